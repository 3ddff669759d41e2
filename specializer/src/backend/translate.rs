//! The residual program as Cranelift IR: the entry, the blocks and their ends.

use cranelift_codegen::ir::{
    self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, StackSlot, StackSlotData,
    StackSlotKind, Type, Value, types,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Tables, unsigned_bytes};
use super::runtime::{Helper, Layout};
use super::safepoints::{Live, SafepointPolls};
use super::signature::Signature;
use super::stores::StorePolicy;
use super::suspend::SuspendCodegen;
use crate::ir::{Block, BlockId, ExitKind, Graph, Terminator, ValueId, ValueType};
use crate::{Convention, Input, status};

#[derive(Clone, Copy)]
pub(super) struct LoweringInput<'a> {
    pub graph: &'a Graph,
    pub blocks: &'a [Block],
    pub signature: &'a Signature,
    pub safepoints: &'a SafepointPolls,
    pub stores: &'a StorePolicy,
    pub tables: &'a Tables,
    pub layout: &'a Layout,
    pub scratch_bytes: usize,
}

pub(super) struct Translator<'a> {
    pub lowering: LoweringInput<'a>,
    pub builder: FunctionBuilder<'a>,
    pub labels: Vec<clif::Block>,
    pub frame: StackSlot,
    pub suspend: SuspendCodegen,
    /// The address of the tables, if this block has needed it.
    pub tables: Option<Value>,
    /// The conditions of this block as single bytes, which combine without being widened.
    pub flags: FxHashMap<ValueId, Value>,
    pub unsigned_bytes: FxHashSet<ValueId>,
    values: FxHashMap<Live, Value>,
    /// For what is live at a poll, and so is defined again when a call resumes.
    variables: FxHashMap<Live, Variable>,
    /// The blocks that failed checks lead to.
    failures: Vec<(clif::Block, ExitKind, Option<Value>)>,
    shared_failures: FxHashMap<ExitKind, clif::Block>,
}

pub(super) fn machine_type(ty: ValueType) -> Type {
    [types::I32, types::I64, types::F32, types::F64][ty as usize]
}

fn argument_types(input: &Input) -> Vec<Type> {
    match input {
        Input::Scalar(_, kind) => vec![machine_type(ValueType::of(*kind))],
        _ if input.is_array() => vec![types::I64, types::I32],
        _ => vec![types::I32],
    }
}

pub(super) fn run(
    lowering: LoweringInput,
    convention: Convention,
    isa: &dyn TargetIsa,
) -> clif::Function {
    let mut function = clif::Function::new();
    let arguments = match convention {
        Convention::Registers => {
            lowering.signature.inputs.iter().flat_map(argument_types).collect()
        }
        Convention::Words | Convention::PinnedWords => vec![types::I64],
    };
    function.signature = clif::Signature::new(isa.default_call_conv());
    function.signature.params.extend([types::I64].into_iter().chain(arguments).map(AbiParam::new));
    function.signature.returns.push(AbiParam::new(types::I64));

    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let suspend = SuspendCodegen::new(&mut builder, lowering);
    let frame_bytes = if suspend.has_frame {
        lowering.layout.state_offset + lowering.layout.state_bytes
    } else {
        0
    };
    let frame = builder.create_sized_stack_slot(StackSlotData::new(
        StackSlotKind::ExplicitSlot,
        frame_bytes as u32,
        4,
    ));
    let labels = lowering.blocks.iter().map(|_| builder.create_block()).collect();
    let mut translator = Translator {
        lowering,
        builder,
        labels,
        frame,
        suspend,
        tables: None,
        flags: FxHashMap::default(),
        unsigned_bytes: unsigned_bytes(lowering.graph, lowering.blocks),
        values: FxHashMap::default(),
        variables: FxHashMap::default(),
        failures: Vec::new(),
        shared_failures: FxHashMap::default(),
    };
    translator.declare();
    translator.entry(convention);
    BlockId::all(lowering.blocks.len()).for_each(|index| translator.block(index));
    for (label, exit_kind, payload) in std::mem::take(&mut translator.failures) {
        translator.builder.switch_to_block(label);
        translator.emit_exit(exit_kind, payload);
    }
    translator.slow_paths();
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
    function
}

impl Translator<'_> {
    pub fn type_of(&self, live: Live) -> Type {
        match live {
            Live::Value(value) => machine_type(self.lowering.graph[value].ty),
            Live::Address(_) => types::I64,
        }
    }

    fn declare(&mut self) {
        for (block, &label) in self.lowering.blocks.iter().zip(&self.labels) {
            for &param in &block.params {
                self.builder.append_block_param(label, machine_type(self.lowering.graph[param].ty));
            }
        }
        for &live in self.lowering.safepoints.polls.iter().flat_map(|poll| &poll.live) {
            let ty = self.type_of(live);
            self.variables.entry(live).or_insert_with(|| self.builder.declare_var(ty));
        }
    }

    pub fn define(&mut self, live: Live, value: Value) {
        match self.variables.get(&live) {
            Some(&variable) => self.builder.def_var(variable, value),
            None => drop(self.values.insert(live, value)),
        }
    }

    pub fn read(&mut self, live: Live) -> Value {
        self.variables
            .get(&live)
            .map_or_else(|| self.values[&live], |&variable| self.builder.use_var(variable))
    }

    /// A constant is made anew at each use, so that it holds no register.
    pub fn value(&mut self, value: ValueId) -> Value {
        match self.lowering.graph.as_constant(value) {
            Some(bits) => self.constant(self.lowering.graph[value].ty, bits),
            None => self.read(Live::Value(value)),
        }
    }

    pub fn integer(&mut self, ty: Type, bits: i64) -> Value {
        self.builder.ins().iconst(ty, if ty == types::I32 { (bits as u32).into() } else { bits })
    }

    pub fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes on in a new block if `condition` is not 0.
    pub fn continue_if(
        &mut self,
        condition: Value,
        otherwise: clif::Block,
        arguments: &[BlockArg],
    ) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, arguments);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    /// Calls a function of the runtime.
    pub fn call(&mut self, helper: Helper, arguments: &[Value], result: Type) -> Value {
        let mut signature = clif::Signature::new(self.builder.func.signature.call_conv);
        signature.params.extend(
            arguments
                .iter()
                .map(|&argument| AbiParam::new(self.builder.func.dfg.value_type(argument))),
        );
        signature.returns.push(AbiParam::new(result));
        let (signature, address) =
            (self.builder.import_signature(signature), self.integer(types::I64, helper.address()));
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call)[0]
    }

    fn entry(&mut self, convention: Convention) {
        let entry = self.builder.create_block();
        self.builder.append_block_params_for_function_params(entry);
        self.builder.switch_to_block(entry);
        let params = self.builder.block_params(entry).to_vec();
        let LoweringInput { signature, graph, .. } = self.lowering;
        let (mut count, mut addresses, mut scalars) = (0, Vec::new(), Vec::new());
        for input in &signature.inputs {
            let mut parts = Vec::new();
            for ty in argument_types(input) {
                let low_half = if cfg!(target_endian = "big") { 8 - ty.bytes() as i32 } else { 0 };
                parts.push(match convention {
                    Convention::Registers => params[1 + count],
                    Convention::Words | Convention::PinnedWords => self.builder.ins().load(
                        ty,
                        MemFlagsData::trusted(),
                        params[1],
                        8 * count as i32 + low_half,
                    ),
                });
                count += 1;
            }
            addresses.push(input.is_array().then_some(parts[0]));
            scalars.push(parts[parts.len() - 1]);
        }
        for &(leaf, position) in &signature.leaves {
            self.define(Live::Value(leaf), scalars[position]);
        }
        for memory in &graph.memories {
            if let crate::ir::Storage::Input(input) = memory.storage
                && let Some(&Some(address)) = addresses.get(signature.position(input))
            {
                self.define(Live::Address(input), address);
            }
        }
        self.begin(params[0], &addresses, &scalars);
        self.builder.ins().jump(self.labels[0], &[]);
    }

    fn block(&mut self, index: BlockId) {
        let (block, label) = (&self.lowering.blocks[index], self.labels[index]);
        self.builder.switch_to_block(label);
        self.tables = None;
        self.flags.clear();
        for (position, &param) in block.params.iter().enumerate() {
            self.define(Live::Value(param), self.builder.block_params(label)[position]);
        }
        if matches!(block.end, Terminator::Exit { .. }) {
            self.builder.set_cold_block(label);
        }
        self.poll(index);
        for &value in &block.body {
            if let Some(result) = self.operation(value) {
                self.define(Live::Value(value), result);
            }
        }
        self.end(&block.end);
    }

    fn end(&mut self, end: &Terminator) {
        let operands: Vec<Value> = end.operands().iter().map(|&value| self.value(value)).collect();
        match *end {
            Terminator::Jump(target, _) => {
                let arguments: Vec<BlockArg> = operands.into_iter().map(BlockArg::from).collect();
                self.builder.ins().jump(self.labels[target], &arguments);
            }
            Terminator::Branch(_, [then, otherwise]) => drop(self.builder.ins().brif(
                operands[0],
                self.labels[then],
                &[],
                self.labels[otherwise],
                &[],
            )),
            Terminator::Switch { ref keys, ref targets, .. } => {
                let mut switch = Switch::new();
                keys.iter().zip(targets).for_each(|(&key, &target)| {
                    switch.set_entry((key as u32).into(), self.labels[target])
                });
                switch.emit(&mut self.builder, operands[0], self.labels[targets[keys.len()]]);
            }
            Terminator::Return(_) => self.finish(operands[0]),
            Terminator::Exit { exit, payload } => self
                .emit_exit(ExitKind::Exit(exit), (payload != ValueId::NONE).then_some(operands[0])),
            Terminator::Unreachable => {
                unreachable!("every block that control reaches has been evaluated")
            }
        }
    }

    pub fn check(&mut self, condition: ValueId, exit_kind: ExitKind, payload: ValueId) {
        let payload = (payload != ValueId::NONE).then(|| self.value(payload));
        let shared = self.shared_failures.get(&exit_kind).copied().filter(|_| payload.is_none());
        let failure = shared.unwrap_or_else(|| {
            let failure = self.cold_block();
            self.failures.push((failure, exit_kind, payload));
            self.shared_failures.extend(payload.is_none().then_some((exit_kind, failure)));
            failure
        });
        let condition = self.value(condition);
        self.continue_if(condition, failure, &[]);
    }

    fn emit_exit(&mut self, exit_kind: ExitKind, payload: Option<Value>) {
        let (kind, index) = match exit_kind {
            ExitKind::Exit(exit) => (status::EXIT, exit.index()),
            ExitKind::NeedsArray(input) => {
                (status::NEEDS_ARRAY, self.lowering.signature.position(input))
            }
        };
        let mut word = self.integer(types::I64, status::make_status(kind, index) as i64);
        if let Some(payload) = payload {
            let payload = self.builder.ins().uextend(types::I64, payload);
            let payload = self.builder.ins().ishl_imm_u(payload, 16);
            word = self.builder.ins().bor(word, payload);
        }
        self.return_status(word);
    }
}
