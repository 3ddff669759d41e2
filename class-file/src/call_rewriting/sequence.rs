//! The instructions that stand for one rewritten call. They are few, since the JIT compilers inline
//! by bytecode size, and branch only forward: a loop with values on the stack defeats on-stack
//! replacement.

use std::ops::Range;

use super::guarded::Call;
use crate::assembler::put_local;
use crate::bytes::Put;
use crate::opcode::*;
use crate::{Error, MethodDescriptor, Result, Type};

pub(super) const EXTRA_STACK: u16 = 2;
/// The stack instructions reach a receiver under this many slots. Further arguments are spilled to local variables.
const REACHABLE_SLOTS: u16 = 2;
/// The guard's result, and every argument that a method can have.
const MAX_SCRATCH_SLOTS: u16 = 256;

/// The two InvokeDynamic constants of a call.
#[derive(Clone, Copy)]
pub(super) struct Sites {
    pub guard: u16,
    pub call: u16,
}

pub(super) struct Sequence<'a> {
    code: &'a mut Vec<u8>,
    /// The first local variable that the original method does not use.
    scratch: u16,
    scratch_used: u16,
}

impl<'a> Sequence<'a> {
    pub fn new(code: &'a mut Vec<u8>, scratch: u16) -> Result<Self> {
        match scratch.checked_add(MAX_SCRATCH_SLOTS) {
            Some(_) => Ok(Self { code, scratch, scratch_used: 0 }),
            None => Err(Error::TooLarge("a method has no local variables to spare")),
        }
    }

    pub fn max_locals(&self) -> u16 {
        self.scratch + self.scratch_used
    }

    /// Writes the guard, the site and the `original` instruction, and returns the index of that instruction.
    pub fn emit_guarded_call(
        &mut self,
        call: &Call,
        descriptor: &MethodDescriptor,
        sites: Sites,
        original: &[u8],
    ) -> usize {
        if call.is_static {
            self.emit_site(sites.guard);
        } else {
            self.emit_receiver_guard(&descriptor.parameters, sites.guard);
        }
        const BRANCH_LENGTH: u8 = 3;
        const SITE_LENGTH: u8 = 5;
        self.code.extend([IFEQ, 0, BRANCH_LENGTH + SITE_LENGTH + BRANCH_LENGTH]);
        self.emit_site(sites.call);
        self.code.extend([GOTO, 0, BRANCH_LENGTH + original.len() as u8]);
        self.code.extend_from_slice(original);
        self.code.len() - original.len()
    }

    /// Passes the result through the first scratch variable, and returns where it is loaded.
    pub fn pass_through_local(&mut self, result: Type) -> Range<usize> {
        self.scratch_used = self.scratch_used.max(result.slots());
        put_local(self.code, ISTORE, result, self.scratch);
        self.reload_local(result, self.scratch)
    }

    /// Leaves the receiver and the arguments as they were, with the guard's result on top.
    fn emit_receiver_guard(&mut self, parameters: &[Type], guard: u16) {
        let mut above: u16 = parameters.iter().map(|parameter| parameter.slots()).sum();
        let mut spilled = Vec::new();
        let mut slot = self.scratch + 1;
        for &parameter in parameters.iter().rev() {
            if above <= REACHABLE_SLOTS {
                break;
            }
            put_local(self.code, ISTORE, parameter, slot);
            spilled.push((parameter, slot));
            slot += parameter.slots();
            above -= parameter.slots();
        }
        self.code.extend_from_slice(match above {
            0 => &[DUP],
            1 => &[DUP2, POP],
            _ => &[DUP2_X1, POP2, DUP_X2],
        });
        self.emit_site(guard);
        if !spilled.is_empty() {
            self.scratch_used = slot - self.scratch;
            put_local(self.code, ISTORE, Type::Int, self.scratch);
            for &(parameter, slot) in spilled.iter().rev() {
                self.reload_local(parameter, slot);
            }
            put_local(self.code, ILOAD, Type::Int, self.scratch);
        }
    }

    /// Loads a scratch variable and clears it, so that it keeps no object alive.
    fn reload_local(&mut self, value: Type, slot: u16) -> Range<usize> {
        let start = self.code.len();
        put_local(self.code, ILOAD, value, slot);
        let load = start..self.code.len();
        if value.is_reference() {
            self.code.push(ACONST_NULL);
            put_local(self.code, ISTORE, value, slot);
        }
        load
    }

    fn emit_site(&mut self, constant: u16) {
        self.code.push(INVOKEDYNAMIC);
        self.code.put_u16(constant);
        self.code.put_u16(0);
    }
}
