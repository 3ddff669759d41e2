//! Checks the exports against the compiled shim, without a JVM.

use super::{call_rewriting, inline_cache, linkage, profiler, stub};
use crate::shim::bindings::NATIVE_METHODS;
use indyscope_class_file::{MethodDescriptor, Type};
use std::collections::BTreeSet;

/// The basic type of the Java value that the Rust type `name` receives or returns.
fn get_basic_type(name: &str) -> Type<'static> {
    match name.split('<').next().unwrap().trim() {
        "" => Type::Void,
        "bool" => Type::Boolean,
        "i8" | "u8" => Type::Byte,
        "i16" => Type::Short,
        "i32" | "u32" => Type::Int,
        "i64" | "u64" | "Handle" => Type::Long,
        "f32" => Type::Float,
        "f64" => Type::Double,
        name if name.starts_with(['J', 'j']) => Type::OBJECT,
        name => panic!("{name} has no Java counterpart"),
    }
}

#[test]
fn exports_match_the_native_methods_of_the_shim() {
    let modules = [
        call_rewriting::EXPORTS,
        inline_cache::EXPORTS,
        linkage::EXPORTS,
        profiler::EXPORTS,
        stub::EXPORTS,
    ];
    let exported = modules.into_iter().flatten().map(|&(class, method, parameters, result)| {
        let types: Vec<Type> =
            parameters.iter().copied().chain([result]).map(get_basic_type).collect();
        format!("java/lang/invoke/{class}.{method}{types:?}")
    });
    let declared = NATIVE_METHODS.iter().map(|method| {
        let descriptor = MethodDescriptor::parse(method.descriptor).unwrap();
        let types = descriptor.parameters.into_iter().chain([descriptor.result]);
        let types: Vec<Type> =
            types.map(|it| if it.is_reference() { Type::OBJECT } else { it }).collect();
        format!("{}.{}{types:?}", method.class, method.name)
    });
    let (exported, declared) = (BTreeSet::from_iter(exported), BTreeSet::from_iter(declared));
    assert_eq!(exported.symmetric_difference(&declared).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_java_api_keeps_its_released_entry_point() {
    let parameters: &[&str] = &["JString", "JString"];
    assert_eq!(
        super::java_api::EXPORTS,
        [("AgentLink", "call1", parameters, "JByteArray<'local>")]
    );
}
