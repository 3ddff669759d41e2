//! Keeps a rewritten call in the JVM's helpful `NullPointerException` messages.
//!
//! The JVM names a null by the one instruction that made it, and says nothing where two paths join,
//! as they do after a rewritten call. It does name a local variable. So a result that may turn up in
//! a message passes through a variable whose name encodes the call, and [`restore`] decodes it.

use std::borrow::Cow;
use std::fmt::Write;

use crate::opcode::*;
use crate::{MemberRef, MethodDescriptor, Type};

/// A variable's name may not hold a dot or a bracket, so hex digits and a `$` follow this.
const PREFIX: &str = "indyscope$result$";

/// The message that the JVM would have given for the class before its calls were rewritten.
pub fn restore(message: &str) -> Cow<'_, str> {
    let Some((before, rest)) = message.split_once(PREFIX) else { return message.into() };
    let Some((digits, after)) = rest.split_once('$') else { return message.into() };
    let Some(call) = decode(digits) else { return message.into() };
    match before.strip_suffix("because \"") {
        Some(action) if after == "\" is null" => {
            format!("{action}because the return value of \"{call}{after}").into()
        }
        _ => format!("{before}{call}{}", restore(after)).into(),
    }
}

/// Whether a message could name a result that the instruction `next` finds on the stack.
pub(super) fn may_name(result: Type, next: Option<u8>) -> bool {
    match result {
        Type::Object(_) | Type::Array(_) => !matches!(
            next,
            Some(ASTORE | ASTORE_0..=ASTORE_3 | ARETURN | POP | PUTFIELD | PUTSTATIC | AASTORE)
                | Some(IFNULL | IFNONNULL | IF_ACMPEQ | IF_ACMPNE | INSTANCEOF)
        ),
        // As an index, in "table[Keys.hash(String)]" is null.
        Type::Byte | Type::Char | Type::Short | Type::Int => matches!(next, Some(AALOAD | IALOAD)),
        _ => false,
    }
}

pub(super) fn local_name(target: &MemberRef, descriptor: &MethodDescriptor) -> String {
    // HotSpot shortens these two classes, and any parameter type that starts like them.
    let well_known = ["java.lang.Object", "java.lang.String"];
    let shorten = |name: String, applies: fn(&str, &str) -> bool| {
        if well_known.iter().any(|known| applies(&name, known)) {
            name.replacen("java.lang.", "", 1)
        } else {
            name
        }
    };
    let owner = shorten(target.owner.replace('/', "."), |name, known| name == known);
    let parameters: Vec<String> = (descriptor.parameters.iter())
        .map(|parameter| shorten(parameter.java_name(), |name, known| name.starts_with(known)))
        .collect();
    let mut name = PREFIX.to_owned();
    for byte in format!("{owner}.{}({})", target.name, parameters.join(", ")).bytes() {
        let _ = write!(name, "{byte:02x}");
    }
    name + "$"
}

fn decode(digits: &str) -> Option<String> {
    let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
}
