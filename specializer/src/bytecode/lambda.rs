//! The method that the metafactory would write for a lambda.

use indyscope_class_file::{MethodDescriptor, Type};

use super::{Body, Dispatch, Insn, Member};
use crate::ir::ValueType;
use crate::{Handle, Primitive};

const INVOKE_VIRTUAL: u8 = 5;
const INVOKE_STATIC: u8 = 6;
const INVOKE_SPECIAL: u8 = 7;
const NEW: u8 = 8;
const INVOKE_INTERFACE: u8 = 9;

const BOXES: [(&str, Type); 8] = [
    ("java/lang/Boolean", Type::Boolean),
    ("java/lang/Byte", Type::Byte),
    ("java/lang/Character", Type::Char),
    ("java/lang/Short", Type::Short),
    ("java/lang/Integer", Type::Int),
    ("java/lang/Long", Type::Long),
    ("java/lang/Float", Type::Float),
    ("java/lang/Double", Type::Double),
];

fn machine_type(primitive: Type) -> Option<ValueType> {
    Primitive::from_letter(primitive.to_string().bytes().next()?).map(ValueType::of)
}

fn unboxed(class: &str) -> Option<Type<'static>> {
    BOXES.iter().find(|(name, _)| *name == class).map(|&(_, primitive)| primitive)
}

/// Converts the top of the stack. `None` for the few conversions that are left to the JVM.
fn convert(insns: &mut Vec<Insn>, from: Type, to: Type) -> Option<()> {
    match (from.class_name(), to.class_name()) {
        _ if from == to => {}
        _ if to == Type::Void => insns.push(Insn::Pop { words: from.slots().into() }),
        (Some(_), Some(_)) if to == Type::OBJECT => {}
        (Some(_), Some(class)) => insns.push(Insn::Cast(class.into())),
        (None, None) => insns.push(Insn::Convert(machine_type(from)?, machine_type(to)?)),
        (Some(class), None) => {
            let inner = unboxed(class)?;
            let getter = Member::method(
                class,
                &format!("{}Value", inner.java_name()),
                &format!("(){inner}"),
            );
            insns.push(Insn::Invoke(Dispatch::Virtual, getter.ok()?));
            convert(insns, inner, to)?;
        }
        (None, Some(class)) => {
            let inner = unboxed(class).unwrap_or(from);
            let (class, _) = BOXES.iter().find(|(_, primitive)| *primitive == inner)?;
            convert(insns, from, inner)?;
            let factory = Member::method(class, "valueOf", &format!("({inner})L{class};"));
            insns.push(Insn::Invoke(Dispatch::Static, factory.ok()?));
        }
    }
    Some(())
}

impl Body {
    /// A static method that takes the captured values, then the interface method's arguments.
    pub fn lambda(
        captured: &[Type],
        erased: &MethodDescriptor,
        instantiated: &MethodDescriptor,
        target: &Handle,
    ) -> Option<Self> {
        let callee = MethodDescriptor::parse(&target.descriptor).ok()?;
        let owner = Type::of_class(&target.owner);
        let (dispatch, receiver, result) = match target.kind {
            INVOKE_STATIC => (Dispatch::Static, None, callee.result),
            INVOKE_VIRTUAL | INVOKE_INTERFACE => (Dispatch::Virtual, Some(owner), callee.result),
            INVOKE_SPECIAL => (Dispatch::Special, Some(owner), callee.result),
            NEW => (Dispatch::Special, None, owner),
            _ => return None,
        };
        let mut insns = Vec::new();
        if target.kind == NEW {
            insns.extend([Insn::New(target.owner.clone()), Insn::Dup { words: 1, under: 0 }]);
        }
        let passed = captured
            .iter()
            .chain(&erased.parameters)
            .zip(captured.iter().chain(&instantiated.parameters));
        let mut locals = 0;
        for ((&passed, &exact), &expected) in passed.zip(receiver.iter().chain(&callee.parameters))
        {
            insns.push(Insn::Load(locals));
            locals += usize::from(passed.slots());
            convert(&mut insns, passed, exact)?;
            convert(&mut insns, exact, expected)?;
        }
        insns.push(Insn::Invoke(
            dispatch,
            Member::method(&target.owner, &target.name, &target.descriptor).ok()?,
        ));
        convert(&mut insns, result, erased.result)?;
        insns.push(Insn::Return);
        let bcis = vec![0; insns.len()];
        Some(Self::new(insns, bcis, locals, None))
    }
}
