//! The method that is being specialized.

use super::annotations::SpecializeAnnotations;
use super::host::Members;
use super::java::{JavaObject, StubSiteRefs};
use crate::shim::bindings::{handle_table, stub_site};
use indyscope_class_file::{MethodDescriptor, Type, access, decode, opcode::*};
use indyscope_jvm_glue::{Error, MethodId, Result};
use indyscope_specializer::{ClassId, Primitive};

const MAX_TRIVIAL_BYTES: usize = 48;

pub struct Target {
    pub class: ClassId,
    pub name: String,
    pub descriptor: String,
    /// Such as `com.acme.Vm.run`.
    pub display: String,
    /// The receiver, if there is one, and then the parameters.
    pub arguments: Vec<Parameter>,
    /// `None` for a reference or `void`.
    pub result: Option<Primitive>,
    pub returns_value: bool,
    pub annotations: SpecializeAnnotations,
    /// It has too little to do for a call into native code to pay.
    pub is_trivial: bool,
}

pub struct Parameter {
    /// Such as `parameter 2 (int[])`.
    pub display: String,
    pub primitive: Option<Primitive>,
    pub has_static_annotation: bool,
}

fn to_primitive(declared: Type) -> Option<Primitive> {
    declared.to_string().bytes().next().and_then(Primitive::from_letter)
}

/// Short, with no loop and no call.
pub fn is_trivial(code: &[u8]) -> bool {
    let is_simple = |&(at, _): &(usize, _)| match code[at] {
        IFEQ..=JSR | IFNULL | IFNONNULL => code[at + 1].cast_signed() >= 0,
        opcode => !(INVOKEVIRTUAL..=INVOKEDYNAMIC).contains(&opcode),
    };
    (1..=MAX_TRIVIAL_BYTES).contains(&code.len())
        && decode(code).is_ok_and(|instructions| instructions.iter().all(is_simple))
}

/// The JVM names the class that inherits a default method as its holder.
fn find_declaration(
    handles: JavaObject,
    holder: ClassId,
    name: &str,
    descriptor: &str,
) -> Result<(Members, MethodId)> {
    let members = Members::read(handles, holder)?;
    if let Some(method) = members.find_method(name, descriptor) {
        return Ok((members, method));
    }
    let supertypes = |class: ClassId| handles.query(handle_table::list_supertypes, class.0);
    let mut declarations = Vec::new();
    for id in supertypes(holder)? {
        let members = Members::read(handles, ClassId(id as u32))?;
        if let Some(method) = members.find_method(name, descriptor)
            && handles.jvmti.method_flags(method)? & (access::STATIC | access::PRIVATE) == 0
        {
            declarations.push((members, method));
        }
    }
    let declaring: Vec<i32> =
        declarations.iter().map(|(members, _)| members.class.0 as i32).collect();
    for (members, method) in declarations {
        let overridden = supertypes(members.class)?;
        if declaring.iter().all(|other| overridden.contains(other)) {
            return Ok((members, method));
        }
    }
    Err(Error::other("unrelated interfaces declare the method"))
}

impl Target {
    pub fn read(java: StubSiteRefs) -> Result<Target> {
        let name = java.site.call(stub_site::get_method_name)?.unwrap_or_default();
        let descriptor = java.site.call(stub_site::get_method_descriptor)?.unwrap_or_default();
        let holder = ClassId(java.site.call(stub_site::get_holder)? as u32);
        let (members, method) = find_declaration(java.handles, holder, &name, &descriptor)?;
        let is_trivial = is_trivial(&members.read_code(java.handles, method)?.code);
        let annotations = members.read_method_annotations(java.handles, method)?;
        let has_receiver = java.handles.jvmti.method_flags(method)? & access::STATIC == 0;

        let parsed = MethodDescriptor::parse(&descriptor).map_err(Error::other)?;
        let receiver = Parameter {
            display: "the receiver".into(),
            primitive: None,
            has_static_annotation: false,
        };
        let parameters = parsed.parameters.iter().enumerate().map(|(index, &declared)| Parameter {
            display: format!("parameter {} ({})", index + 1, declared.java_name()),
            primitive: to_primitive(declared),
            has_static_annotation: annotations.static_parameters.get(index) == Some(&true),
        });
        let arguments = has_receiver.then_some(receiver).into_iter().chain(parameters).collect();
        let (result, returns_value) = (to_primitive(parsed.result), parsed.result != Type::Void);
        let display = format!("{}.{name}", members.name);
        let class = members.class;
        Ok(Target {
            class,
            name,
            descriptor,
            display,
            arguments,
            result,
            returns_value,
            annotations,
            is_trivial,
        })
    }
}
