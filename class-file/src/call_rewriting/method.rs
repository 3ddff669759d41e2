//! The Code attribute of a method whose instructions move.

use super::frames::{self, Frame, Frames};
use super::offsets;
use super::relocation::Relocation;
use crate::bytes::Put;
use crate::pool_builder::PoolBuilder;
use crate::{Attribute, Class, Code, ConstantPool, Handler, Member, Result, decode};

pub(super) struct MethodBody<'a> {
    original: &'a Code<'a>,
    original_frames: Frames,
    pub entry_frame: Frame,
    pub relocation: Relocation,
    /// By their index in the new code.
    pub frames: Frames,
    /// Rows of an additional LocalVariableTable.
    pub added_variables: Vec<[u16; 5]>,
    pub max_locals: u16,
    pub max_stack: u16,
}

/// The index and the bytes of each instruction of `bytecode`.
pub(super) fn split_instructions(bytecode: &[u8]) -> Result<Vec<(usize, &[u8])>> {
    let starts = decode(bytecode)?.into_iter().map(|(bci, _)| bci);
    let bounds: Vec<usize> = starts.chain([bytecode.len()]).collect();
    Ok(bounds.windows(2).map(|pair| (pair[0], &bytecode[pair[0]..pair[1]])).collect())
}

impl<'a> MethodBody<'a> {
    /// An empty body that will replace `original`, the code of `method`.
    pub fn new(class: &Class, method: &Member, original: &'a Code<'a>) -> Result<Self> {
        let entry_frame = Frame::at_entry(class, method)?;
        let stack_map = Attribute::find(&original.attributes, frames::ATTRIBUTE);
        Ok(Self {
            original,
            original_frames: frames::read(stack_map, &entry_frame)?,
            entry_frame,
            relocation: Relocation::new(original.bytecode.len()),
            frames: Frames::default(),
            added_variables: Vec::new(),
            max_locals: original.max_locals,
            max_stack: original.max_stack,
        })
    }

    /// Declares the original frame at `bci`, if any, for the next instruction, and returns it.
    pub fn copy_frame(&mut self, bci: usize) -> Result<Option<&Frame>> {
        let frame = self.original_frames.by_index.get(&bci);
        if let Some(frame) = frame {
            self.frames.insert(self.relocation.code.len(), frame.clone())?;
        }
        Ok(frame)
    }

    /// Whether the new code is longer than `limit` bytes, and the original was not.
    pub fn exceeds_limit(&self, limit: usize) -> bool {
        (self.original.bytecode.len()..self.relocation.code.len()).contains(&limit)
    }

    /// The attribute's body, once `relocation` is finished.
    pub fn encode(&self, original_pool: &ConstantPool, pool: &mut PoolBuilder) -> Result<Vec<u8>> {
        let relocation = &self.relocation;
        let stack_map = frames::write(&self.frames.by_index, &self.entry_frame, relocation, pool)?;
        let mut bodies = vec![(pool.utf8(frames::ATTRIBUTE), stack_map)];
        for attribute in &self.original.attributes {
            let body = offsets::relocate(attribute, relocation, original_pool)?;
            bodies.extend(Some(attribute.name_index).zip(body));
        }
        if !self.added_variables.is_empty() {
            let mut table = Vec::new();
            table.put_count(self.added_variables.len())?;
            self.added_variables.as_flattened().iter().for_each(|&value| table.put_u16(value));
            bodies.push((pool.utf8("LocalVariableTable"), table));
        }
        let moved = |bci: u16| relocation.moved(bci.into());
        let handlers = self.original.handlers.iter().map(|old| {
            let (start, end, handler) = (moved(old.start)?, moved(old.end)?, moved(old.handler)?);
            Ok(Handler { start, end, handler, catch_type: old.catch_type })
        });
        let code = Code {
            max_stack: self.max_stack,
            max_locals: self.max_locals,
            bytecode: &relocation.code,
            handlers: handlers.collect::<Result<_>>()?,
            attributes: bodies
                .iter()
                .map(|(name_index, body)| Attribute { name: &[], name_index: *name_index, body })
                .collect(),
        };
        code.to_bytes()
    }
}
