//! Finds the instructions of a method that always run together.

use indyscope_class_file::opcode::*;
use indyscope_class_file::{Instruction, decode};

/// The sorted bytecode indices at which a basic block of `bytecode` starts, or `None` if it is malformed.
/// An exception handler follows a jump, a return or a throw, and so starts a block too.
pub fn find_block_starts(bytecode: &[u8]) -> Option<Vec<usize>> {
    let mut starts = Vec::new();
    for (bci, instruction) in decode(bytecode).ok()? {
        let operands = &bytecode[bci + 1..];
        let offsets: Vec<i32> = match (bytecode[bci], instruction) {
            (IFEQ..=JSR | IFNULL | IFNONNULL, _) => {
                vec![i16::from_be_bytes(*operands.first_chunk()?).into()]
            }
            (GOTO_W | JSR_W, _) => vec![i32::from_be_bytes(*operands.first_chunk()?)],
            (_, Instruction::Tableswitch { default, offsets, .. }) => {
                offsets.into_iter().chain([default]).collect()
            }
            (_, Instruction::Lookupswitch { default, pairs }) => {
                pairs.into_iter().map(|(_, offset)| offset).chain([default]).collect()
            }
            (IRETURN..=RETURN | ATHROW, _) => Vec::new(),
            _ => continue,
        };
        starts.push(bci + 1);
        starts.extend(offsets.into_iter().map(|offset| bci.wrapping_add_signed(offset as isize)));
    }
    starts.sort_unstable();
    starts.dedup();
    Some(starts)
}

#[test]
fn branches_and_their_targets_start_blocks() {
    let bytecode = [ICONST_0, ICONST_0, IFEQ, 0, 5, DUP, POP, DUP, GOTO, 0xff, 0xf9, RETURN];
    assert_eq!(find_block_starts(&bytecode), Some(vec![1, 3, 7, 9, 12]));
}
