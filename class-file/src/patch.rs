//! Changes to a class in which no instruction moves.

use crate::pool::{HEADER_LENGTH, tag};
use crate::pool_builder::{PoolBuilder, utf8_body};
use crate::{Class, Constant, ConstantPool, Error, Instruction, Result, decode, opcode};

/// Points every reference to a method `owner.name` at `new_owner`, with the same name and
/// descriptor. Class names are internal: `java/lang/invoke/CallSite`.
pub fn repoint_method(class: &[u8], owner: &str, name: &str, new_owner: &str) -> Result<Vec<u8>> {
    let pool = ConstantPool::of_class(class)?;
    let mut constants = PoolBuilder::extending(&pool);
    let new_class = constants.class(new_owner);
    let mut patched = with_pool(class, &pool, &constants)?;

    let mut found = false;
    for (index, constant) in pool.iter() {
        if matches!(constant, Constant::Method { .. }) {
            let method = pool.member(index)?;
            if method.owner == owner && method.name == name {
                let class_field = pool.offset_in_class(index) + 1;
                patched[class_field..][..2].copy_from_slice(&new_class.to_be_bytes());
                found = true;
            }
        }
    }
    found.then_some(patched).ok_or_else(|| Error::NoSuchReference(format!("{owner}.{name}")))
}

/// Turns every virtual call of `owner.name` into a call of the static `new_owner.name`, which takes
/// the receiver as its first argument.
pub fn make_call_static(bytes: &[u8], owner: &str, name: &str, new_owner: &str) -> Result<Vec<u8>> {
    let class = Class::parse(bytes)?;
    let mut constants = PoolBuilder::extending(&class.pool);
    let mut changed = bytes.to_vec();
    for method in &class.methods {
        let Some(code) = method.code(&class.pool)? else { continue };
        let start = code.bytecode.as_ptr().addr() - bytes.as_ptr().addr();
        for (bci, instruction) in decode(code.bytecode)? {
            let Instruction::Invokevirtual(index) = instruction else { continue };
            let callee = class.pool.member(index)?;
            if callee.owner == owner && callee.name == name {
                let descriptor = callee.site_descriptor(false);
                let [high, low] =
                    constants.member(tag::METHOD, new_owner, name, &descriptor).to_be_bytes();
                changed[start + bci..][..3].copy_from_slice(&[opcode::INVOKESTATIC, high, low]);
            }
        }
    }
    if changed == bytes {
        return Err(Error::NoSuchReference(format!("{owner}.{name}")));
    }
    with_pool(&changed, &class.pool, &constants)
}

fn with_pool(class: &[u8], old: &ConstantPool, new: &PoolBuilder) -> Result<Vec<u8>> {
    let mut patched = class[..HEADER_LENGTH].to_vec();
    new.write(&mut patched)?;
    patched.extend_from_slice(&class[old.end_in_class()..]);
    Ok(patched)
}

/// Replaces every Utf8 constant that equals `from`. A class without one comes back unchanged.
pub fn rename_utf8(class: &[u8], from: &str, to: &str) -> Result<Vec<u8>> {
    let pool = ConstantPool::of_class(class)?;
    let (from, to) = (cesu8::to_java_cesu8(from), utf8_body(to)?);
    let mut patched = Vec::with_capacity(class.len() + to.len());
    let mut copied = 0;
    for (index, _) in pool.iter().filter(|(_, constant)| *constant == Constant::Utf8(&from)) {
        let body = pool.offset_in_class(index) + 1;
        patched.extend_from_slice(&class[copied..body]);
        patched.extend_from_slice(&to);
        copied = body + 2 + from.len();
    }
    patched.extend_from_slice(&class[copied..]);
    Ok(patched)
}
