//! Groovy's `@CompileStatic` code reaches array elements through `invokedynamic`.

use indyscope_class_file::{ConstantPool, DynamicRef, MethodDescriptor, Type};

use super::Insn;
use crate::Primitive;

/// The plain instruction, which means the same for an index within bounds. Groovy gives these names
/// to no other site, so a class that has the bootstrap uses it for them.
pub(super) fn array_access(pool: &ConstantPool, site: &DynamicRef) -> Option<Insn> {
    let descriptor = MethodDescriptor::parse(&site.descriptor).ok()?;
    let element = descriptor.parameters.first()?.element()?;
    let primitive = Primitive::from_letter(*element.to_string().as_bytes().first()?);
    let access = match (&*site.name, &descriptor.parameters[1..]) {
        ("get", [Type::Int]) if descriptor.result == element => Insn::ArrayLoad(primitive),
        ("set", &[Type::Int, value]) if (value, descriptor.result) == (element, Type::Void) => {
            Insn::ArrayStore(primitive)
        }
        _ => return None,
    };
    pool.iter()
        .filter_map(|(index, _)| pool.method_handle(index).ok())
        .any(|(_, bootstrap)| {
            bootstrap.name == "staticArrayAccess"
                && bootstrap.owner.starts_with("org/codehaus/groovy/vmplugin/")
        })
        .then_some(access)
}
