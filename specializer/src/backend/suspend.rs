//! The code around the runtime's helpers: polls, resuming, and the two ways out of a stub.
//!
//! A poll that runs out of fuel saves all that is live and later loads it again, so no value lives
//! across a helper's call and loops keep every register.

use std::mem::offset_of;

use cranelift_codegen::ir::{
    self as clif, BlockArg, InstBuilder, JumpTableData, MemFlagsData, Type, Value, types,
};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::runtime::{self, Frame, Helper, WORDS_PER_INPUT};
use super::safepoints::{FUEL, Live, Poll, SafepointPolls};
use super::translate::{LoweringInput, Translator};
use crate::ir::{Block, BlockId, IntCC, Terminator};
use crate::status;

pub(super) struct SuspendCodegen {
    pub has_frame: bool,

    fuel: Variable,
    /// For each poll, the block that saves its state.
    saves: Vec<clif::Block>,
    /// Takes a helper's result, and returns it or goes on at a poll.
    dispatch: Option<clif::Block>,
    /// Takes a status, and returns it after discarding the buffered stores.
    discard: Option<clif::Block>,
}

fn saved_values<'a>(blocks: &'a [Block], poll: &'a Poll) -> impl Iterator<Item = Live> + 'a {
    let params = blocks[poll.block].params.iter().map(|&param| Live::Value(param));
    params.chain(poll.live.iter().copied().filter(|live| matches!(live, Live::Value(_))))
}

fn address_offset(position: usize) -> usize {
    size_of::<Frame>() + 8 * WORDS_PER_INPUT * position
}

/// The offset of the state in a frame with `input_count` inputs.
pub(super) fn state_offset(input_count: usize) -> usize {
    address_offset(input_count).next_multiple_of(16)
}

/// The most bytes of live values that a poll saves. They follow the scratch arrays in the state.
pub(super) fn saved_bytes(blocks: &[Block], safepoints: &SafepointPolls) -> usize {
    8 * safepoints.polls.iter().map(|poll| saved_values(blocks, poll).count()).max().unwrap_or(0)
}

impl SuspendCodegen {
    pub fn new(builder: &mut FunctionBuilder, lowering: LoweringInput) -> Self {
        let (polls, buffers) =
            (!lowering.safepoints.polls.is_empty(), !lowering.layout.copies.arrays.is_empty());
        let fuel = builder.declare_var(types::I32);
        let mut cold_block = |takes_word: bool| {
            let block = builder.create_block();
            builder.set_cold_block(block);
            if takes_word {
                builder.append_block_param(block, types::I64);
            }
            block
        };
        let saves = lowering.safepoints.polls.iter().map(|_| cold_block(false)).collect();
        let (dispatch, discard) =
            (polls.then(|| cold_block(true)), buffers.then(|| cold_block(true)));
        Self {
            has_frame: polls || buffers || lowering.scratch_bytes > 0,
            fuel,
            saves,
            dispatch,
            discard,
        }
    }
}

impl Translator<'_> {
    fn save(&mut self, value: Value, offset: usize) {
        self.builder.ins().stack_store(types::I64, value, self.frame, offset as i32);
    }

    fn restore(&mut self, ty: Type, offset: usize) -> Value {
        self.builder.ins().stack_load(types::I64, ty, self.frame, offset as i32)
    }

    fn call_helper(&mut self, helper: Helper, word: Value) -> Value {
        let frame = self.builder.ins().stack_addr(types::I64, self.frame, 0);
        let layout = self.integer(types::I64, std::ptr::from_ref(self.lowering.layout) as i64);
        self.call(helper, &[frame, layout, word], types::I64)
    }

    /// Emits a rare path, which ends its block, and goes on where `condition` was 0.
    fn emit_slow_path(&mut self, condition: Value, path: impl FnOnce(&mut Self)) {
        let (rare, next) = (self.cold_block(), self.builder.create_block());
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.switch_to_block(rare);
        path(self);
        self.builder.switch_to_block(next);
    }

    fn can_escape(&self) -> bool {
        let graph = self.lowering.graph;
        let tagged = ((status::TAG << 48) as i64, ((status::TAG + 1) << 48) as i64);
        self.lowering.blocks.iter().any(|block| {
            matches!(block.end, Terminator::Return(result) if graph[result].ty.is_wide() && graph.range(result).0 < tagged.1 && graph.range(result).1 >= tagged.0)
        })
    }

    /// Sets up the frame, and follows a token. `addresses` and `lengths` have an entry per input.
    pub fn begin(&mut self, token: Value, addresses: &[Option<Value>], lengths: &[Value]) {
        if self.suspend.dispatch.is_some() {
            let zero = self.integer(types::I64, 0);
            self.save(zero, offset_of!(Frame, slice_start));
            self.save(zero, offset_of!(Frame, slice_count));
            for (position, address) in addresses.iter().enumerate() {
                address.inspect(|&address| self.save(address, address_offset(position)));
            }
        }
        for array in &self.lowering.layout.copies.arrays {
            let length = self.builder.ins().uextend(types::I64, lengths[array.input]);
            self.save(length, address_offset(array.input) + 8);
            addresses[array.input]
                .inspect(|&address| self.save(address, address_offset(array.input) + 16));
        }
        if let Some(dispatch) = self.suspend.dispatch {
            self.emit_slow_path(token, |this| {
                let word = this.call_helper(runtime::RESUME, token);
                this.builder.ins().jump(dispatch, &[word.into()]);
            });
            self.reset_fuel(0);
        } else if self.can_escape() {
            self.emit_slow_path(token, |this| {
                let result = this.call(runtime::UNESCAPE, &[token], types::I64);
                this.builder.ins().return_(&[result]);
            });
        }
        if self.suspend.discard.is_some() {
            self.copy_buffered_arrays();
        }
    }

    fn copy_buffered_arrays(&mut self) {
        let zero = self.integer(types::I64, 0);
        let failure = self.call_helper(runtime::COPY_IN, zero);
        self.emit_slow_path(failure, |this| _ = this.builder.ins().return_(&[failure]));
        for &input in &self.lowering.stores.buffered_inputs {
            let address =
                self.restore(types::I64, address_offset(self.lowering.signature.position(input)));
            self.define(Live::Address(input), address);
        }
    }

    fn reset_fuel(&mut self, extra: u32) {
        let fuel = self.integer(types::I32, (FUEL + extra).into());
        self.builder.def_var(self.suspend.fuel, fuel);
    }

    pub fn poll(&mut self, block: BlockId) {
        let polls = &self.lowering.safepoints.polls;
        let Ok(index) = polls.binary_search_by_key(&block, |poll| poll.block) else { return };
        let fuel = self.builder.use_var(self.suspend.fuel);
        let fuel = self.builder.ins().iadd_imm_s(fuel, -i64::from(polls[index].cost));
        self.builder.def_var(self.suspend.fuel, fuel);
        let has_fuel = self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, fuel, 0);
        self.continue_if(has_fuel, self.suspend.saves[index], &[]);
    }

    pub fn finish(&mut self, result: Value) {
        let mut word = self.bits_of(result);
        if self.builder.func.dfg.value_type(word) == types::I32 {
            word = self.builder.ins().uextend(types::I64, word);
        }
        if self.suspend.discard.is_some() {
            word = self.call_helper(runtime::COMMIT, word);
        }
        if self.can_escape() {
            let top = self.builder.ins().ushr_imm_u(word, 48);
            let is_tagged = self.builder.ins().icmp_imm_u(IntCC::Equal, top, status::TAG as i64);
            self.emit_slow_path(is_tagged, |this| {
                let token = this.call(runtime::ESCAPE, &[word], types::I64);
                this.builder.ins().return_(&[token]);
            });
        }
        self.builder.ins().return_(&[word]);
    }

    pub fn bits_of(&mut self, value: Value) -> Value {
        let ty = self.builder.func.dfg.value_type(value);
        if ty.is_float() {
            self.builder.ins().bitcast(ty.as_int(), MemFlagsData::new(), value)
        } else {
            value
        }
    }

    pub fn return_status(&mut self, status: Value) {
        match self.suspend.discard {
            Some(discard) => self.builder.ins().jump(discard, &[status.into()]),
            None => self.builder.ins().return_(&[status]),
        };
    }

    pub fn slow_paths(&mut self) {
        if let Some(discard) = self.suspend.discard {
            self.builder.switch_to_block(discard);
            let word = self.call_helper(runtime::DISCARD, self.builder.block_params(discard)[0]);
            self.builder.ins().return_(&[word]);
        }
        let Some(dispatch) = self.suspend.dispatch else { return };
        let (pause, done) = (self.cold_block(), self.cold_block());
        let resumes: Vec<clif::Block> =
            (0..self.suspend.saves.len()).map(|index| self.save_and_resume(index, pause)).collect();

        self.builder.switch_to_block(pause);
        let zero = self.integer(types::I64, 0);
        let word = self.call_helper(runtime::PAUSE, zero);
        self.builder.ins().jump(dispatch, &[word.into()]);

        self.builder.switch_to_block(dispatch);
        let word = self.builder.block_params(dispatch)[0];
        let poll = self.restore(types::I64, offset_of!(Frame, poll));
        let poll = self.builder.ins().ireduce(types::I32, poll);
        let targets: Vec<_> = [done]
            .iter()
            .chain(&resumes)
            .map(|&block| self.builder.func.dfg.block_call(block, &[]))
            .collect();
        let default = self.builder.func.dfg.block_call(done, &[]);
        let table = self.builder.create_jump_table(JumpTableData::new(default, &targets));
        self.builder.ins().br_table(poll, table);

        self.builder.switch_to_block(done);
        self.builder.ins().return_(&[word]);
    }

    /// Fills the poll's block that saves, and gives the one that resumes.
    fn save_and_resume(&mut self, index: usize, pause: clif::Block) -> clif::Block {
        let LoweringInput { blocks, safepoints, layout, signature, scratch_bytes, .. } =
            self.lowering;
        let poll = &safepoints.polls[index];
        let saved =
            || saved_values(blocks, poll).zip((layout.state_offset + scratch_bytes..).step_by(8));
        self.builder.switch_to_block(self.suspend.saves[index]);
        for (live, offset) in saved() {
            let value = self.read(live);
            self.save(value, offset);
        }
        let number = self.integer(types::I64, index as i64 + 1);
        self.save(number, offset_of!(Frame, poll));
        self.builder.ins().jump(pause, &[]);

        let resume = self.cold_block();
        self.builder.switch_to_block(resume);
        let mut arguments = Vec::<BlockArg>::new();
        for (live, offset) in saved() {
            let value = self.restore(self.type_of(live), offset);
            if arguments.len() < blocks[poll.block].params.len() {
                arguments.push(value.into())
            } else {
                self.define(live, value)
            }
        }
        for &live in &poll.live {
            if let Live::Address(input) = live {
                let address = self.restore(types::I64, address_offset(signature.position(input)));
                self.define(live, address);
            }
        }
        self.reset_fuel(poll.cost);
        self.builder.ins().jump(self.labels[poll.block], &arguments);
        resume
    }
}
