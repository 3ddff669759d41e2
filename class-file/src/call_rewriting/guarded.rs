//! Rewrites calls of arbitrary methods.
//!
//! The original instruction stays, behind a guard:
//!
//! ```text
//!            copy the receiver, if there is one
//!            invokedynamic guard
//!            ifeq original
//!            invokedynamic call
//!            goto done
//! original:  invokevirtual, invokeinterface or invokestatic
//! done:
//! ```
//!
//! The guard passes only for a call that a method handle makes exactly as the instruction would. So a
//! null receiver, a link error or a caller-sensitive target behaves as ever, and the second site,
//! which loads every class in its descriptor, is linked only once that is known to work.

use std::collections::BTreeSet;

use super::bootstraps::Bootstraps;
use super::inference::Inference;
use super::method::{self, MethodBody};
use super::sequence::{EXTRA_STACK, Sequence, Sites};
use super::{Bailout, HUGE_METHOD_LIMIT, MIN_MAJOR_VERSION, assemble_class, null_message};
use crate::pool::tag;
use crate::{Attribute, Class, Code, Constant, ConstantPool, Error, Instruction, Member};
use crate::{MemberRef, MethodDescriptor, Result, decode};

/// Marks a guard where only the pool is available: JVMTI does not give the bootstrap methods.
pub(super) const GUARD_NAME: &str = "indyscope$guard";
const STATIC_PARAMETERS: &str = "Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;I";
/// A method handle takes 254 slots, and linking a site needs some of them.
const MAX_ARGUMENT_SLOTS: u16 = 250;

/// The result of [`guard_calls`].
#[derive(Debug, Default)]
pub struct GuardedClass {
    /// The new class file; none if no call was rewritten.
    pub bytes: Option<Vec<u8>>,
    /// The pool indexes of the methods whose calls were rewritten.
    pub rewritten: BTreeSet<u16>,
    /// The names of the methods that were left unchanged, with the reasons.
    pub bailouts: Vec<(String, Bailout)>,
}

/// The methods in `pool` that a rewritten call could reach, with their indexes.
pub fn find_candidates<'a>(pool: &ConstantPool<'a>) -> Vec<(u16, MemberRef<'a>)> {
    let is_ordinary = |method: &MemberRef| {
        // Calls of these two take their type from the call site, and are handle calls already.
        let polymorphic = ["java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle"];
        !method.name.starts_with('<')
            && !method.owner.starts_with('[')
            && !polymorphic.contains(&method.owner.as_ref())
    };
    pool.iter()
        .filter(|entry| {
            matches!(entry.1, Constant::Method { .. } | Constant::InterfaceMethod { .. })
        })
        .filter_map(|(index, _)| Some((index, pool.member(index).ok().filter(is_ordinary)?)))
        .collect()
}

/// Rewrites, in the class file `bytes`, the static, virtual and interface calls of the `chosen` pool
/// indexes, which come from [`find_candidates`].
///
/// `bootstrap_class` has the static methods `guard` and `call`. After the usual three arguments
/// they take the target's class, name and descriptor, and its flags: 1 if it is static, plus 2 if
/// its class is an interface.
pub fn guard_calls(
    bytes: &[u8],
    chosen: &BTreeSet<u16>,
    bootstrap_class: &str,
) -> std::result::Result<GuardedClass, Bailout> {
    let class = Class::parse(bytes)?;
    let mut result = GuardedClass::default();
    if class.pool.iter().any(|(index, _)| is_guard(&class.pool, index)) {
        return Ok(result);
    }
    let mut bootstraps = Bootstraps::new(&class, bootstrap_class)?;
    let mut new_bodies = Vec::new();
    for member in &class.methods {
        let Some(code) = member.code(&class.pool)? else { continue };
        let calls = find_chosen_calls(code.bytecode, chosen, &class.pool)?;
        if calls.is_empty() {
            continue;
        }
        if class.major_version < MIN_MAJOR_VERSION {
            return Err(Bailout::TooOld(class.major_version));
        }
        match rewrite_method(&class, member, &code, &calls, &mut bootstraps) {
            Ok(body) => {
                result.rewritten.extend(calls.iter().map(|call| call.index));
                new_bodies.extend(Attribute::find(&member.attributes, "Code").zip(Some(body)));
            }
            Err(bailout) => result.bailouts.push((member.name.to_string(), bailout)),
        }
    }
    if !new_bodies.is_empty() {
        result.bytes = Some(assemble_class(bytes, &class, &new_bodies, bootstraps)?);
    }
    Ok(result)
}

fn is_guard(pool: &ConstantPool, index: u16) -> bool {
    matches!(pool.get(index), Constant::InvokeDynamic { .. })
        && pool.dynamic(index).is_ok_and(|site| site.name == GUARD_NAME)
}

/// One instruction to rewrite.
pub(super) struct Call<'a> {
    bci: usize,
    index: u16,
    pub is_static: bool,
    target: MemberRef<'a>,
}

impl Call<'_> {
    fn descriptor(&self) -> std::result::Result<MethodDescriptor<'_>, Bailout> {
        let descriptor = MethodDescriptor::parse(&self.target.descriptor)?;
        if descriptor.parameter_slots() > MAX_ARGUMENT_SLOTS {
            return Err(Bailout::TooManyArguments(self.target.name.to_string()));
        }
        Ok(descriptor)
    }

    /// Adds the two sites of this call to `bootstraps`.
    fn add_sites(&self, bootstraps: &mut Bootstraps) -> Sites {
        let (pool, target) = (&mut bootstraps.pool, &self.target);
        let flags = i32::from(self.is_static) + 2 * i32::from(target.on_interface);
        let arguments = [
            pool.named(tag::STRING, &target.owner),
            pool.named(tag::STRING, &target.name),
            pool.named(tag::STRING, &target.descriptor),
            pool.add(tag::INTEGER, &flags.to_be_bytes()),
        ];
        let mut add_site = |bootstrap, name, descriptor| {
            bootstraps.add_site(bootstrap, STATIC_PARAMETERS, &arguments, name, descriptor)
        };
        let guard_descriptor = if self.is_static { "()Z" } else { "(Ljava/lang/Object;)Z" };
        Sites {
            guard: add_site("guard", GUARD_NAME, guard_descriptor),
            call: add_site("call", &target.name, &target.site_descriptor(self.is_static)),
        }
    }
}

fn find_chosen_calls<'a>(
    bytecode: &[u8],
    chosen: &BTreeSet<u16>,
    pool: &ConstantPool<'a>,
) -> Result<Vec<Call<'a>>> {
    let mut calls = Vec::new();
    for (bci, instruction) in decode(bytecode)? {
        if let Instruction::Invokestatic(index)
        | Instruction::Invokevirtual(index)
        | Instruction::Invokeinterface { index, .. } = instruction
            && chosen.contains(&index)
        {
            let is_static = matches!(instruction, Instruction::Invokestatic(_));
            calls.push(Call { bci, index, is_static, target: pool.member(index)? });
        }
    }
    Ok(calls)
}

/// The new body of `method`'s Code attribute. `calls` are in the order of `code`.
fn rewrite_method(
    class: &Class,
    method: &Member,
    code: &Code,
    calls: &[Call],
    bootstraps: &mut Bootstraps,
) -> std::result::Result<Vec<u8>, Bailout> {
    let mut body = MethodBody::new(class, method, code)?;
    let mut inference = Inference::new(class, code.bytecode, body.entry_frame.clone());
    let mut calls = calls.iter().peekable();
    for (bci, instruction) in method::split_instructions(code.bytecode)? {
        if let Some(frame) = body.copy_frame(bci)? {
            inference.reset(frame.clone());
        }
        let Some(call) = calls.next_if(|call| call.bci == bci) else {
            inference.step(bci, instruction)?;
            body.relocation.copy(bci, instruction)?;
            continue;
        };
        body.relocation.begin(bci);
        let (descriptor, sites) = (call.descriptor()?, call.add_sites(bootstraps));
        let mut sequence = Sequence::new(&mut body.relocation.code, code.max_locals)?;
        let original = sequence.emit_guarded_call(call, &descriptor, sites, instruction);
        body.frames.insert(original, inference.frame()?)?;
        inference.step(bci, instruction)?;
        body.frames.insert(original + instruction.len(), inference.frame()?)?;
        let next_opcode = code.bytecode.get(bci + instruction.len()).copied();
        if null_message::may_name(descriptor.result, next_opcode) {
            let load = sequence.pass_through_local(descriptor.result);
            let name = bootstraps.pool.utf8(&null_message::local_name(&call.target, &descriptor));
            let result = bootstraps.pool.utf8(&descriptor.result.to_string());
            let (start, length) = (load.start as u16, load.len() as u16);
            body.added_variables.push([start, length, name, result, code.max_locals]);
        }
        body.max_locals = body.max_locals.max(sequence.max_locals());
    }
    body.relocation.finish()?;
    if body.exceeds_limit(HUGE_METHOD_LIMIT) {
        return Err(Bailout::HugeMethod);
    }
    let max_stack = code.max_stack.checked_add(EXTRA_STACK);
    body.max_stack = max_stack.ok_or(Error::TooLarge("a method's operand stack is full"))?;
    Ok(body.encode(&class.pool, &mut bootstraps.pool)?)
}
