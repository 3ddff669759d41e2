//! Loads and stores, and the tables that a stub reads.

use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Type, Value, types};
use rustc_hash::{FxHashMap, FxHashSet};

use super::runtime;
use super::safepoints::Live;
use super::translate::{Translator, machine_type};
use crate::Primitive;
use crate::ir::{
    Binary, Block, Function, Graph, IntCC, MemoryId, Node, Op, Storage, ValueId, ValueType,
};

const CHECKED: MemFlagsData = MemFlagsData::new().with_notrap();
const LITTLE_ENDIAN: MemFlagsData = CHECKED.with_endianness(Endianness::Little);
const MAX_INLINE_CLEAR_BYTES: usize = 512;

/// The program's tables, and after them its floating point constants.
pub(super) struct Tables {
    words: Box<[u64]>,
    floats: FxHashMap<(ValueType, i64), usize>,
}

impl Tables {
    pub fn new(Function { graph, blocks }: &Function) -> Self {
        let mut words: Vec<u64> =
            graph.data.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
        let mut floats = FxHashMap::default();
        for block in blocks {
            for &value in
                block.body.iter().flat_map(|&value| &graph[value].args).chain(block.end.operands())
            {
                let ty = graph[value].ty;
                let Some(bits) = graph.as_constant(value).filter(|_| ty.is_float()) else {
                    continue;
                };
                floats.entry((ty, bits)).or_insert_with(|| {
                    // A `float` fills both halves, so that byte order does not matter.
                    words.push(if ty.is_wide() {
                        bits as u64
                    } else {
                        u64::from(bits as u32) * 0x1_0000_0001
                    });
                    8 * (words.len() - 1)
                });
            }
        }
        Self { words: words.into(), floats }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }
}

/// The loads of bytes whose every use masks the sign away.
pub(super) fn unsigned_bytes(graph: &Graph, blocks: &[Block]) -> FxHashSet<ValueId> {
    let is_byte = |value: &ValueId| matches!(graph[*value].op, Op::Load { memory, .. } if graph.memory(memory).element == Primitive::Byte);
    let masks = |node: &&Node| {
        node.op == Op::Binary(Binary::And)
            && matches!(graph.as_constant(node.args[1]), Some(0..=0xFF))
    };
    let mut loads: FxHashSet<ValueId> =
        blocks.iter().flat_map(|block| &block.body).copied().filter(is_byte).collect();
    for block in blocks {
        let others = block.body.iter().map(|&value| &graph[value]).filter(|node| !masks(node));
        for operand in others.flat_map(|node| &node.args).chain(block.end.operands()) {
            loads.remove(operand);
        }
    }
    loads
}

fn stored_type(element: Primitive) -> Type {
    match element.size() {
        1 => types::I8,
        2 => types::I16,
        _ => machine_type(ValueType::of(element)),
    }
}

impl Translator<'_> {
    fn tables_address(&mut self) -> Value {
        let address = self.tables.unwrap_or_else(|| {
            self.integer(types::I64, self.lowering.tables.words.as_ptr() as i64)
        });
        *self.tables.insert(address)
    }

    /// Floating point comes from memory, which an instruction can take as an operand.
    pub fn constant(&mut self, ty: ValueType, bits: i64) -> Value {
        match (ty, bits) {
            (ValueType::I32 | ValueType::I64, _) => self.integer(machine_type(ty), bits),
            (ValueType::F32, 0) => self.builder.ins().f32const(0.0),
            (ValueType::F64, 0) => self.builder.ins().f64const(0.0),
            _ => {
                let (tables, offset) =
                    (self.tables_address(), self.lowering.tables.floats[&(ty, bits)]);
                self.builder.ins().load(
                    machine_type(ty),
                    MemFlagsData::trusted(),
                    tables,
                    offset as i32,
                )
            }
        }
    }

    /// The address of element 0, as a value and a displacement.
    fn start(&mut self, memory: MemoryId) -> (Value, i64) {
        match self.lowering.graph.memory(memory).storage {
            Storage::Input(input) => (self.read(Live::Address(input)), 0),
            Storage::Table(start) => (self.tables_address(), start as i64),
            Storage::Scratch(start) => (
                self.builder.ins().stack_addr(
                    types::I64,
                    self.frame,
                    (self.lowering.layout.state_offset + start) as i32,
                ),
                0,
            ),
        }
    }

    fn address(&mut self, memory: MemoryId, index: ValueId, offset: i32) -> (Value, i32) {
        let size = self.lowering.graph.memory(memory).element.size() as i64;
        let (mut address, mut displacement) = self.start(memory);
        displacement += i64::from(offset) * size;
        if let Some(index) = self.lowering.graph.as_constant(index) {
            displacement += index * size;
        } else {
            let mut scaled = self.value(index);
            if size > 1 {
                scaled = self.builder.ins().ishl_imm_u(scaled, i64::from(size.trailing_zeros()));
            }
            address = self.builder.ins().iadd(address, scaled);
        }
        i32::try_from(displacement).map_or_else(
            |_| (self.builder.ins().iadd_imm_s(address, displacement), 0),
            |near| (address, near),
        )
    }

    pub fn load(&mut self, load: ValueId, memory: MemoryId, offset: i32) -> Value {
        let (address, offset) = self.address(memory, self.lowering.graph[load].args[0], offset);
        let ins = self.builder.ins();
        match self.lowering.graph.memory(memory).element {
            _ if self.unsigned_bytes.contains(&load) => {
                ins.uload8(types::I32, CHECKED, address, offset)
            }
            Primitive::Boolean | Primitive::Byte => {
                ins.sload8(types::I32, CHECKED, address, offset)
            }
            Primitive::Char => ins.uload16(types::I32, CHECKED, address, offset),
            Primitive::Short => ins.sload16(types::I32, CHECKED, address, offset),
            element => ins.load(stored_type(element), CHECKED, address, offset),
        }
    }

    pub fn store(&mut self, store: ValueId, memory: MemoryId, offset: i32, is_conditional: bool) {
        let [index, value, condition] = self.lowering.graph[store].args;
        let mut value = self.value(value);
        let after = is_conditional.then(|| {
            let (condition, after) = (self.value(condition), self.builder.create_block());
            self.continue_if(condition, after, &[]);
            after
        });
        self.mark_dirty(memory, index, offset);
        let (address, offset) = self.address(memory, index, offset);
        let ty = stored_type(self.lowering.graph.memory(memory).element);
        if ty.bytes() < 4 {
            value = self.builder.ins().ireduce(ty, value);
        }
        self.builder.ins().store(CHECKED, value, address, offset);
        if let Some(after) = after {
            self.builder.ins().jump(after, &[]);
            self.builder.switch_to_block(after);
        }
    }

    /// For a buffered array, sets the byte of its dirty map for element `index + offset`.
    fn mark_dirty(&mut self, memory: MemoryId, index: ValueId, offset: i32) {
        if let Storage::Input(input) = self.lowering.graph.memory(memory).storage
            && self.lowering.stores.buffered_inputs.contains(&input)
        {
            let (start, index) = (self.read(Live::Address(input)), self.value(index));
            let (address, one) =
                (self.builder.ins().isub(start, index), self.integer(types::I8, 1));
            self.builder.ins().store(CHECKED, one, address, -1 - offset);
        }
    }

    fn fixed_bytes(&self, memory: MemoryId) -> usize {
        let memory = self.lowering.graph.memory(memory);
        self.lowering.graph.range(memory.length).0 as usize * memory.element.size()
    }

    /// Scratch arrays are padded to 16 bytes.
    pub fn clear(&mut self, memory: MemoryId) {
        let (bytes, (start, _)) = (self.fixed_bytes(memory), self.start(memory));
        if bytes > MAX_INLINE_CLEAR_BYTES {
            let bytes = self.integer(types::I64, bytes as i64);
            self.call(runtime::CLEAR, &[start, bytes], types::I64);
            return;
        }
        let zeros = self.builder.func.dfg.constants.insert([0u8; 16].as_slice().into());
        let zeros = self.builder.ins().vconst(types::I8X16, zeros);
        for offset in (0..bytes as i32).step_by(16) {
            self.builder.ins().store(CHECKED, zeros, start, offset);
        }
    }

    /// In two pieces that may overlap, and with no branch.
    pub fn packed(&mut self, memory: MemoryId, table: MemoryId, length: ValueId) -> Value {
        let (count, length) = (self.fixed_bytes(table) as i64, self.value(length));
        let [array, substitute] = [memory, table].map(|memory| {
            let (start, displacement) = self.start(memory);
            self.builder.ins().iadd_imm_s(start, displacement)
        });
        let is_as_long = self.builder.ins().icmp_imm_s(IntCC::Equal, length, count);
        let start = self.builder.ins().select(is_as_long, array, substitute);
        let ty = [types::I8, types::I16, types::I32][count.ilog2() as usize];
        let last = count - i64::from(ty.bytes());
        let [low, high] = [0, last].map(|offset| {
            let piece = self.builder.ins().load(ty, LITTLE_ENDIAN, start, offset as i32);
            self.builder.ins().uextend(types::I64, piece)
        });
        let high = self.builder.ins().ishl_imm_u(high, 8 * last);
        let bits = if last == 0 { low } else { self.builder.ins().bor(low, high) };
        let none = self.integer(types::I64, -1);
        self.builder.ins().select(is_as_long, bits, none)
    }

    /// Compares a word at a time. The last may overlap the one before.
    pub fn matches(&mut self, memory: MemoryId, table: MemoryId, length: ValueId) -> Value {
        let Storage::Table(first) = self.lowering.graph.memory(table).storage else {
            unreachable!("only tables are matched")
        };
        let expected = &self.lowering.graph.data[first..][..self.fixed_bytes(table)];
        let (length, (start, displacement)) = (self.value(length), self.start(memory));
        let after = self.builder.create_block();
        let result = self.builder.append_block_param(after, types::I32);
        let is_as_long = self.builder.ins().icmp_imm_s(IntCC::Equal, length, expected.len() as i64);
        let no = self.integer(types::I32, 0);
        self.continue_if(is_as_long, after, &[no.into()]);

        let mut difference = self.integer(types::I64, 0);
        for offset in (0..expected.len()).step_by(8).map(|offset| offset.min(expected.len() - 8)) {
            let word = expected[offset..].first_chunk().map_or(0, |&word| i64::from_le_bytes(word));
            let actual = self.builder.ins().load(
                types::I64,
                LITTLE_ENDIAN,
                start,
                displacement as i32 + offset as i32,
            );
            let differs = self.builder.ins().bxor_imm_u(actual, word);
            difference = self.builder.ins().bor(difference, differs);
        }
        let same = self.builder.ins().icmp_imm_u(IntCC::Equal, difference, 0);
        let same = self.builder.ins().uextend(types::I32, same);
        self.builder.ins().jump(after, &[same.into()]);
        self.builder.switch_to_block(after);
        result
    }
}
