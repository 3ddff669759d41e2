//! Decodes bytecode.

pub use classfile_parser::code_attribute::Instruction;
use classfile_parser::code_attribute::instruction_parser;

use crate::bytes::Reader;
use crate::{Error, Result, opcode};

/// Every instruction of a method's code, with its bytecode index. Takes what JVMTI's
/// `GetBytecodes` gives, or [`crate::Code::bytecode`].
pub fn decode(bytecode: &[u8]) -> Result<Vec<(usize, Instruction)>> {
    let mut instructions = Vec::new();
    let mut rest = bytecode;
    while let Some(&first) = rest.first() {
        let bci = bytecode.len() - rest.len();
        if first == opcode::TABLESWITCH && !table_fits(rest, bci).unwrap_or(false) {
            return Err(Error::BadInstruction(bci));
        }
        let (after, instruction) =
            instruction_parser(rest, bci).map_err(|_| Error::BadInstruction(bci))?;
        instructions.push((bci, instruction));
        rest = after;
    }
    Ok(instructions)
}

/// The bytes between a switch's opcode and its first operand, which is aligned to four.
pub(crate) fn switch_padding(bci: usize) -> usize {
    3 - bci % 4
}

/// The library subtracts a table's bounds unchecked, so bad ones must not reach it.
fn table_fits(switch: &[u8], bci: usize) -> Result<bool> {
    let mut reader = Reader::new(switch);
    let _opcode_and_default = reader.take(1 + switch_padding(bci) + 4)?;
    let (low, high) = (reader.u32()? as i32, reader.u32()? as i32);
    Ok(low <= high && (high.abs_diff(low) as usize) < reader.rest().len() / 4)
}
