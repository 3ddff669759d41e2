//! The casts, boxing and widening between an interface's method and a lambda's body. They are the
//! instructions that the JDK's own lambda class has, so they fail with the same exceptions.

use indyscope_class_file::opcode::*;
use indyscope_class_file::{MethodWriter, Type};

const BOXES: [(Type, &str); 8] = [
    (Type::Boolean, "java/lang/Boolean"),
    (Type::Byte, "java/lang/Byte"),
    (Type::Char, "java/lang/Character"),
    (Type::Short, "java/lang/Short"),
    (Type::Int, "java/lang/Integer"),
    (Type::Long, "java/lang/Long"),
    (Type::Float, "java/lang/Float"),
    (Type::Double, "java/lang/Double"),
];

/// Converts the value on top of the stack. `promised` is its type once generics are filled in.
pub fn convert(code: &mut MethodWriter, from: Type, promised: Type, to: Type) {
    match (from.is_reference(), to.is_reference()) {
        _ if from == Type::Void || to == Type::Void => {}
        (false, false) => widen(code, from, to),
        (false, true) => {
            let primitive = unboxed(to).unwrap_or(from);
            widen(code, from, primitive);
            let wrapper = boxed(primitive);
            code.invoke(INVOKESTATIC, wrapper, "valueOf", &format!("({primitive})L{wrapper};"));
        }
        (true, to_reference) => {
            let known = if promised.is_reference() { promised } else { from };
            cast(code, from, known);
            if to_reference { cast(code, known, to) } else { unbox(code, known, to) }
        }
    }
}

fn unbox(code: &mut MethodWriter, from: Type, to: Type) {
    let primitive = unboxed(from).unwrap_or(to);
    let is_number = !matches!(primitive, Type::Boolean | Type::Char);
    let holder =
        if is_number && unboxed(from).is_none() { "java/lang/Number" } else { boxed(primitive) };
    cast(code, from, Type::Object(holder));
    let method = format!("{}Value", primitive.java_name());
    code.invoke(INVOKEVIRTUAL, holder, &method, &format!("(){primitive}"));
    widen(code, primitive, to);
}

fn cast(code: &mut MethodWriter, from: Type, to: Type) {
    if let Some(class) = to.class_name().filter(|_| to != from && to != Type::OBJECT) {
        code.class_op(CHECKCAST, class);
    }
}

fn widen(code: &mut MethodWriter, from: Type, to: Type) {
    code.op(match (from, to) {
        _ if from == to => return,
        (Type::Long, Type::Float) => L2F,
        (Type::Long, Type::Double) => L2D,
        (Type::Float, Type::Double) => F2D,
        (_, Type::Long) => I2L,
        (_, Type::Float) => I2F,
        (_, Type::Double) => I2D,
        _ => return,
    });
}

fn boxed(primitive: Type) -> &'static str {
    BOXES.iter().find(|entry| entry.0 == primitive).map_or("java/lang/Object", |entry| entry.1)
}

fn unboxed(wrapper: Type) -> Option<Type<'static>> {
    BOXES.iter().find(|entry| Type::Object(entry.1) == wrapper).map(|entry| entry.0)
}
