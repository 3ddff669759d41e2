//! Copies instructions to new offsets and patches the branches between them.

use crate::assembler::short_branch;
use crate::bytes::Reader;
use crate::code::CODE_TOO_LONG;
use crate::instruction::switch_padding;
use crate::opcode::*;
use crate::{Error, Result};

struct Branch {
    /// Where the instruction and its offset stand in the new code.
    instruction: usize,
    operand: usize,
    is_wide: bool,
    old_target: i64,
}

pub(super) struct Relocation {
    pub code: Vec<u8>,
    /// By old bytecode index: where that instruction, or what stands for it, now starts.
    starts: Vec<Option<usize>>,
    branches: Vec<Branch>,
}

impl Relocation {
    pub fn new(old_length: usize) -> Self {
        Self { code: Vec::new(), starts: vec![None; old_length + 1], branches: Vec::new() }
    }

    /// Says that what is written next stands for the instruction at `bci`.
    pub fn begin(&mut self, bci: usize) {
        self.starts[bci] = Some(self.code.len());
    }

    pub fn copy(&mut self, bci: usize, instruction: &[u8]) -> Result<()> {
        self.begin(bci);
        let start = self.code.len();
        let mut reader = Reader::new(instruction);
        let opcode = reader.u8()?;
        self.code.push(opcode);
        match opcode {
            IFEQ..=JSR | IFNULL | IFNONNULL => {
                self.branch(start, bci as i64 + i64::from(reader.u16()? as i16), false);
            }
            GOTO_W | JSR_W => self.wide_branch(start, bci, &mut reader)?,
            TABLESWITCH | LOOKUPSWITCH => {
                reader.take(switch_padding(bci))?;
                self.code.resize(self.code.len() + switch_padding(start), 0);
                self.wide_branch(start, bci, &mut reader)?;
                let (bounds, key) = if opcode == TABLESWITCH { (8, 0) } else { (4, 4) };
                self.code.extend_from_slice(reader.take(bounds)?);
                while !reader.rest().is_empty() {
                    self.code.extend_from_slice(reader.take(key)?);
                    self.wide_branch(start, bci, &mut reader)?;
                }
            }
            _ => self.code.extend_from_slice(reader.rest()),
        }
        Ok(())
    }

    /// Patches the branches, once every instruction has its offset.
    pub fn finish(&mut self) -> Result<()> {
        self.begin(self.starts.len() - 1);
        u16::try_from(self.code.len()).map_err(|_| CODE_TOO_LONG)?;
        for branch in &self.branches {
            let target = self.moved(branch.old_target.try_into().unwrap_or(usize::MAX))?;
            let operand = &mut self.code[branch.operand..];
            if branch.is_wide {
                let offset = i32::from(target) - branch.instruction as i32;
                operand[..4].copy_from_slice(&offset.to_be_bytes());
            } else {
                operand[..2].copy_from_slice(&short_branch(branch.instruction, target.into())?);
            }
        }
        Ok(())
    }

    /// The new index of an instruction, or of the end of the code.
    pub fn moved(&self, bci: usize) -> Result<u16> {
        let start = self.starts.get(bci).copied().flatten();
        let start = start.ok_or(Error::Malformed("an offset does not point at an instruction"))?;
        start.try_into().map_err(|_| CODE_TOO_LONG)
    }

    fn wide_branch(&mut self, instruction: usize, bci: usize, reader: &mut Reader) -> Result<()> {
        self.branch(instruction, bci as i64 + i64::from(reader.u32()? as i32), true);
        Ok(())
    }

    fn branch(&mut self, instruction: usize, old_target: i64, is_wide: bool) {
        let operand = self.code.len();
        self.branches.push(Branch { instruction, operand, is_wide, old_target });
        self.code.resize(operand + if is_wide { 4 } else { 2 }, 0);
    }
}
