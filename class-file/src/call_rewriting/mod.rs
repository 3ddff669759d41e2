//! Turns ordinary calls into invokedynamic sites, in two ways: [`guard_calls`] for any method, and the
//! cheaper [`substitute_calls`] for methods that the caller of this module knows.
//!
//! The result depends only on the class and on the choice of calls, and has no new member.

mod bootstraps;
mod frames;
mod guarded;
mod inference;
mod method;
pub mod null_message;
mod offsets;
mod relocation;
mod sequence;
mod substitution;

pub use guarded::{GuardedClass, find_candidates, guard_calls};
pub use substitution::{Substitution, substitute_calls};

use crate::bytes::Put;
use crate::pool::HEADER_LENGTH;
use crate::{Class, ConstantPool, Error, Instruction, Result, decode, opcode};
use bootstraps::Bootstraps;

/// Java 7, the first version with invokedynamic.
const MIN_MAJOR_VERSION: u16 = 51;
/// HotSpot's `HugeMethodLimit`: a longer method stays in the interpreter.
const HUGE_METHOD_LIMIT: usize = 8000;

/// Why calls were not rewritten.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Bailout {
    #[error("it is too old for invokedynamic (class file version {0}, before Java 7)")]
    TooOld(u16),
    #[error("it is too large (past 8,000 bytes of code, the JVM would no longer compile it)")]
    HugeMethod,
    #[error("{0} takes too many arguments for a method handle")]
    TooManyArguments(String),
    #[error(transparent)]
    Class(#[from] Error),
}

/// Edits `bytecode`, a copy of a method's code, so that an analysis which follows constant branches
/// finds the original calls: guards fail, and substituted static calls are back. No instruction moves.
pub fn restore_calls(bytecode: &mut [u8], pool: &ConstantPool) -> Result<()> {
    use opcode::{ICONST_0, INVOKESTATIC, NOP, POP};
    for (bci, instruction) in decode(bytecode)? {
        let Instruction::Invokedynamic(index) = instruction else { continue };
        let site = pool.dynamic(index)?;
        let replacement = if site.name == guarded::GUARD_NAME {
            [if site.descriptor.starts_with("()") { NOP } else { POP }, ICONST_0, NOP, NOP, NOP]
        } else if let Some(method) = substitution::find_original(pool, &site) {
            let [high, low] = method.to_be_bytes();
            [INVOKESTATIC, high, low, NOP, NOP]
        } else {
            continue;
        };
        bytecode[bci..][..replacement.len()].copy_from_slice(&replacement);
    }
    Ok(())
}

/// Copies the class with a longer pool, each old Code body replaced, and more bootstrap methods.
fn assemble_class(
    bytes: &[u8],
    class: &Class,
    new_bodies: &[(&[u8], Vec<u8>)],
    mut bootstraps: Bootstraps,
) -> Result<Vec<u8>> {
    let (table_name, table) = bootstraps.encode_attribute()?;
    let mut out = bytes[..HEADER_LENGTH].to_vec();
    bootstraps.pool.write(&mut out)?;
    let mut copied = class.pool.end_in_class();
    for (old, new) in new_bodies {
        let start = old.as_ptr().addr() - bytes.as_ptr().addr();
        out.extend_from_slice(&bytes[copied..start - size_of::<u32>()]);
        out.extend((new.len() as u32).to_be_bytes());
        out.extend_from_slice(new);
        copied = start + old.len();
    }
    let attributes_length: usize = class.attributes.iter().map(|kept| 6 + kept.body.len()).sum();
    out.extend_from_slice(&bytes[copied..bytes.len() - attributes_length - size_of::<u16>()]);
    let kept = class.attributes.iter().filter(|kept| kept.name != b"BootstrapMethods");
    out.put_count(kept.clone().count() + 1)?;
    kept.for_each(|kept| out.put_attribute(kept.name_index, kept.body));
    out.put_attribute(table_name, &table);
    Ok(out)
}
