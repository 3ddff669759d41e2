//! Replaces a call by one site that has the same operands, and the callee's handle as its static
//! argument. A call grows by at most two bytes, and no type is inferred.
//!
//! Nothing guards the site. So the callee must be public, link, and not be caller-sensitive, and its
//! receiver must never be null.

use super::bootstraps::Bootstraps;
use super::method::{self, MethodBody};
use super::{HUGE_METHOD_LIMIT, MIN_MAJOR_VERSION, assemble_class, null_message};
use crate::opcode::*;
use crate::pool::{reference_kind, tag};
use crate::{Attribute, Class, Code, Constant, ConstantPool, DynamicRef, Member, Result, Type};

/// HotSpot's `FreqInlineSize`: a longer method is not inlined, however hot.
const INLINE_LIMIT: usize = 325;
const STRING: &str = "Ljava/lang/String;";

/// Which calls to replace, and how their sites link.
pub struct Substitution<'a> {
    /// The pool indexes of the callees: static methods, or interface methods.
    pub callees: &'a [u16],
    pub bootstrap_class: &'a str,
    /// A static method that takes a `MethodHandle` after the usual three arguments.
    pub bootstrap_method: &'static str,
    /// Each site is named `PREFIX OWNER:METHOD:CONSTANT`, without a space. `CONSTANT` is the string
    /// literal that the callee is passed, or empty.
    pub name_prefix: &'a str,
}

/// Applies `substitution` to `class`, which was parsed from `bytes`. Returns none if no call changed.
/// A method that would exceed a limit of the JIT compilers is left unchanged.
pub fn substitute_calls(
    bytes: &[u8],
    class: &Class,
    substitution: &Substitution,
) -> Result<Option<Vec<u8>>> {
    if class.major_version < MIN_MAJOR_VERSION || substitution.callees.is_empty() {
        return Ok(None);
    }
    let mut bootstraps = Bootstraps::new(class, substitution.bootstrap_class)?;
    let mut new_bodies = Vec::new();
    for method in &class.methods {
        let Some(code) = method.code(&class.pool)? else { continue };
        // Most methods are never decoded. An operand that looks like a call only costs time.
        if code.bytecode.windows(3).any(|bytes| substitution.find_callee(bytes).is_some()) {
            let body = substitution.rewrite_method(class, method, &code, &mut bootstraps);
            new_bodies.extend(Attribute::find(&method.attributes, "Code").zip(body.ok().flatten()));
        }
    }
    let is_changed = !new_bodies.is_empty();
    is_changed.then(|| assemble_class(bytes, class, &new_bodies, bootstraps)).transpose()
}

/// The pool index of the static method whose call `site` replaced, if it has no name prefix.
pub(super) fn find_original(pool: &ConstantPool, site: &DynamicRef) -> Option<u16> {
    let mut parts = site.name.split(':');
    let (owner, name) = (parts.next()?.replace('|', "/"), parts.next()?);
    let mut methods = pool.iter().filter(|entry| matches!(entry.1, Constant::Method { .. }));
    let is_original = |index| {
        pool.member(index).is_ok_and(|method| {
            method.name == name && method.owner == owner && method.descriptor == site.descriptor
        })
    };
    methods.find(|entry| is_original(entry.0)).map(|entry| entry.0)
}

impl Substitution<'_> {
    fn find_callee(&self, instruction: &[u8]) -> Option<u16> {
        let &[INVOKESTATIC | INVOKEINTERFACE, high, low, ..] = instruction else { return None };
        Some(u16::from_be_bytes([high, low])).filter(|index| self.callees.contains(index))
    }

    fn rewrite_method(
        &self,
        class: &Class,
        method: &Member,
        code: &Code,
        bootstraps: &mut Bootstraps,
    ) -> Result<Option<Vec<u8>>> {
        let mut body = MethodBody::new(class, method, code)?;
        let (mut literal, mut is_changed) = (None, false);
        for (bci, instruction) in method::split_instructions(code.bytecode)? {
            body.copy_frame(bci)?;
            let following = &code.bytecode[bci + instruction.len()..];
            let site = match self.find_callee(instruction) {
                Some(callee) => {
                    let is_static = instruction[0] == INVOKESTATIC;
                    self.add_site(&class.pool, callee, is_static, literal, following, bootstraps)?
                }
                None => None,
            };
            if let Some([high, low]) = site.map(u16::to_be_bytes) {
                body.relocation.begin(bci);
                body.relocation.code.extend([INVOKEDYNAMIC, high, low, 0, 0]);
                is_changed = true;
            } else {
                body.relocation.copy(bci, instruction)?;
            }
            literal = track_literal(&class.pool, literal, instruction, following)?;
        }
        body.relocation.finish()?;
        let is_too_long = body.exceeds_limit(INLINE_LIMIT) || body.exceeds_limit(HUGE_METHOD_LIMIT);
        let is_accepted = is_changed && !is_too_long;
        is_accepted.then(|| body.encode(&class.pool, &mut bootstraps.pool)).transpose()
    }

    /// Returns the site's constant, or none if the code `following` the call needs the original.
    fn add_site(
        &self,
        pool: &ConstantPool,
        callee: u16,
        is_static: bool,
        literal: Option<u16>,
        following: &[u8],
        bootstraps: &mut Bootstraps,
    ) -> Result<Option<u16>> {
        let target = pool.member(callee)?;
        if target.descriptor.ends_with(")Ljava/lang/Object;") && may_dereference(following) {
            return Ok(None);
        }
        let literal = literal.filter(|_| target.descriptor.contains(STRING));
        let literal = literal.map(|text| pool.utf8(text)).transpose()?;
        let literal = literal.filter(|text| !text.contains(['.', ';', '[', '/', '<', '>']));
        let (prefix, owner) = (self.name_prefix, target.owner.replace('/', "|"));
        let name = format!("{prefix}{owner}:{}:{}", target.name, literal.unwrap_or_default());
        let kind = if is_static {
            reference_kind::INVOKE_STATIC
        } else {
            reference_kind::INVOKE_INTERFACE
        };
        let [high, low] = callee.to_be_bytes();
        let handle = bootstraps.pool.add(tag::METHOD_HANDLE, &[kind, high, low]);
        let (parameters, descriptor) =
            ("Ljava/lang/invoke/MethodHandle;", target.site_descriptor(is_static));
        Ok(Some(bootstraps.add_site(
            self.bootstrap_method,
            parameters,
            &[handle],
            &name,
            &descriptor,
        )))
    }
}

/// Whether the code `following` a call may dereference its result. The JVM's message for a null
/// result names the method, which it cannot do for a site.
fn may_dereference(following: &[u8]) -> bool {
    match following {
        [CHECKCAST, _, _, rest @ ..] => null_message::may_name(Type::OBJECT, rest.first().copied()),
        [next, ..] => matches!(*next, INVOKEVIRTUAL | INVOKEINTERFACE | MONITORENTER),
        [] => false,
    }
}

/// The Utf8 index of the pending string literal after `instruction`. A literal is pending from an
/// `ldc` with a `checkcast`, which is how Groovy passes a name, to a call that takes or returns a string.
fn track_literal(
    pool: &ConstantPool,
    pending: Option<u16>,
    instruction: &[u8],
    following: &[u8],
) -> Result<Option<u16>> {
    let read_string = |index| match pool.get(index) {
        Constant::String(text) if following.first() == Some(&CHECKCAST) => Some(text),
        _ => pending,
    };
    let descriptor = match *instruction {
        [LDC, index] => return Ok(read_string(index.into())),
        [LDC_W, high, low] => return Ok(read_string(u16::from_be_bytes([high, low]))),
        _ if pending.is_none() => return Ok(None),
        [INVOKEDYNAMIC, high, low, ..] => pool.dynamic(u16::from_be_bytes([high, low]))?.descriptor,
        [INVOKEVIRTUAL..=INVOKEINTERFACE, high, low, ..] => {
            pool.member(u16::from_be_bytes([high, low]))?.descriptor
        }
        _ => return Ok(pending),
    };
    Ok(pending.filter(|_| !descriptor.contains(STRING)))
}
