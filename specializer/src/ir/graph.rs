//! Holds the nodes, and builds them in simplified form.

use rustc_hash::FxHashMap;

use super::{
    Binary, IntCC, Memory, MemoryId, Node, Op, Storage, Unary, ValueId, ValueType, arithmetic,
    range,
};
use crate::Primitive;

pub(crate) struct Graph {
    nodes: Vec<Node>,
    ranges: Vec<(i64, i64)>,
    constants: FxHashMap<(ValueType, i64), ValueId>,
    pub memories: Vec<Memory>,
    /// The bytes of all tables.
    pub data: Vec<u8>,
    /// The body of the block being built.
    pub body: Vec<ValueId>,
    pub numbering: Option<Numbering>,
}

/// What is already computed, while blocks are built in preorder of the dominator tree.
#[derive(Default)]
pub(crate) struct Numbering {
    /// The last preorder position that the current block dominates, and its own.
    pub scope_end: u32,
    pub position: u32,
    known: FxHashMap<Node, (ValueId, u32)>,
}

impl Numbering {
    fn find(&self, node: &Node) -> Option<ValueId> {
        self.known
            .get(node)
            .filter(|(_, scope_end)| self.position <= *scope_end)
            .map(|found| found.0)
    }

    pub fn record(&mut self, node: Node, value: ValueId) {
        self.known.insert(node, (value, self.scope_end));
    }
}

impl std::ops::Index<ValueId> for Graph {
    type Output = Node;

    fn index(&self, value: ValueId) -> &Node {
        &self.nodes[value.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            ranges: Vec::new(),
            constants: FxHashMap::default(),
            memories: Vec::new(),
            data: Vec::new(),
            body: Vec::new(),
            numbering: None,
        };
        graph.int(0);
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Changes a node in place, to one whose value is within the old one's range.
    pub fn replace(&mut self, value: ValueId, node: Node) {
        self.nodes[value.index()] = node;
    }

    /// Adds a node as it is, to no block.
    pub fn add(&mut self, node: Node) -> ValueId {
        self.ranges.push(range::of(self, &node));
        self.nodes.push(node);
        ValueId::new(self.nodes.len() - 1)
    }

    pub fn leaf(&mut self, op: Op, ty: ValueType) -> ValueId {
        self.add(Node { op, ty, args: [ValueId::NONE; 3] })
    }

    pub fn constant(&mut self, ty: ValueType, bits: i64) -> ValueId {
        let bits = if ty.is_wide() { bits } else { (bits as i32).into() };
        if let Some(&known) = self.constants.get(&(ty, bits)) {
            return known;
        }
        let value = self.leaf(Op::Const(bits), ty);
        self.constants.insert((ty, bits), value);
        value
    }

    pub fn int(&mut self, value: i32) -> ValueId {
        self.constant(ValueType::I32, value.into())
    }

    pub fn as_constant(&self, value: ValueId) -> Option<i64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// Inclusive bounds on an integer.
    pub fn range(&self, value: ValueId) -> (i64, i64) {
        self.ranges[value.index()]
    }

    pub fn restrict(&mut self, value: ValueId, range: (i64, i64)) {
        self.ranges[value.index()] = range;
    }

    /// Appends an operation to the current block, unless something simpler has its value.
    pub fn emit(&mut self, op: Op, ty: ValueType, operands: &[ValueId]) -> ValueId {
        let mut args = [ValueId::NONE; 3];
        args[..operands.len()].copy_from_slice(operands);
        let node = Node { op, ty, args };
        if let [Some(a), Some(b), Some(c)] = args.map(|arg| self.as_constant(arg))
            && let Some(bits) = arithmetic::evaluate(op, ty, self[args[0]].ty, [a, b, c])
        {
            return self.constant(ty, bits);
        }
        if let Some(simpler) = self.rewrite(node) {
            return simpler;
        }
        let repeatable = match op {
            Op::Load { memory, .. } | Op::Matches { memory, .. } => !self.memory(memory).written,
            _ => !op.has_effect(),
        };
        if let Some(known) =
            self.numbering.as_ref().filter(|_| repeatable).and_then(|known| known.find(&node))
        {
            return known;
        }
        let value = self.add(node);
        let (low, high) = self.range(value);
        if low == high && !ty.is_float() && !op.has_effect() {
            return self.constant(ty, low);
        }
        if let Some(numbering) = self.numbering.as_mut().filter(|_| repeatable) {
            numbering.record(node, value);
        }
        self.body.push(value);
        value
    }

    pub fn binary(&mut self, op: Binary, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::Binary(op), self[a].ty, &[a, b])
    }

    pub fn binary_with(&mut self, op: Binary, a: ValueId, constant: i64) -> ValueId {
        let is_count = matches!(op, Binary::Shl | Binary::Shr | Binary::Ushr);
        let b = self.constant(if is_count { ValueType::I32 } else { self[a].ty }, constant);
        self.binary(op, a, b)
    }

    pub fn unary(&mut self, op: Unary, a: ValueId) -> ValueId {
        self.emit(Op::Unary(op), self[a].ty, &[a])
    }

    pub fn convert(&mut self, a: ValueId, ty: ValueType) -> ValueId {
        self.emit(Op::Unary(Unary::Convert), ty, &[a])
    }

    pub fn reinterpret(&mut self, a: ValueId, ty: ValueType) -> ValueId {
        self.emit(Op::Unary(Unary::Reinterpret), ty, &[a])
    }

    pub fn compare(&mut self, condition: IntCC, a: ValueId, b: ValueId) -> ValueId {
        self.emit(Op::Icmp(condition), ValueType::I32, &[a, b])
    }

    pub fn compare_with(&mut self, condition: IntCC, a: ValueId, constant: i64) -> ValueId {
        let b = self.constant(self[a].ty, constant);
        self.compare(condition, a, b)
    }

    pub fn not(&mut self, condition: ValueId) -> ValueId {
        self.compare_with(IntCC::Equal, condition, 0)
    }

    pub fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        self.emit(Op::Select, self[then].ty, &[condition, then, otherwise])
    }

    /// The value as it reads back from a field or an element of this type.
    pub fn narrow(&mut self, value: ValueId, to: Primitive) -> ValueId {
        match to {
            Primitive::Boolean => self.binary_with(Binary::And, value, 1),
            Primitive::Char => self.binary_with(Binary::And, value, 0xFFFF),
            Primitive::Byte => self.unary(Unary::ToByte, value),
            Primitive::Short => self.unary(Unary::ToShort, value),
            _ => value,
        }
    }

    pub fn memory(&self, memory: MemoryId) -> &Memory {
        &self.memories[memory]
    }

    pub fn memory_mut(&mut self, memory: MemoryId) -> &mut Memory {
        &mut self.memories[memory]
    }

    pub fn add_memory(
        &mut self,
        storage: Storage,
        element: Primitive,
        length: ValueId,
    ) -> MemoryId {
        let range = range::of_element(element);
        self.memories.push(Memory { storage, element, length, written: false, range });
        MemoryId::new(self.memories.len() - 1)
    }

    pub fn add_table(&mut self, element: Primitive, bytes: &[u8]) -> MemoryId {
        let count = bytes.len() / element.size();
        let length = self.int(count as i32);
        let table = self.add_memory(Storage::Table(self.data.len()), element, length);
        self.data.extend_from_slice(bytes);
        self.data.resize(self.data.len().next_multiple_of(8), 0);
        let values = (0..count).filter_map(|index| Self::element_at(bytes, element, index));
        if let Some(range) = values.map(|value| (value, value)).reduce(range::union) {
            self.memory_mut(table).range = range;
        }
        table
    }

    /// An element of an array's bytes, as the bits of a constant.
    pub fn element_at(bytes: &[u8], element: Primitive, index: usize) -> Option<i64> {
        let bytes = bytes.get(index.checked_mul(element.size())?..)?;
        Some(match element {
            Primitive::Boolean | Primitive::Byte => (*bytes.first()? as i8).into(),
            Primitive::Char => u16::from_ne_bytes(*bytes.first_chunk()?).into(),
            Primitive::Short => i16::from_ne_bytes(*bytes.first_chunk()?).into(),
            Primitive::Int | Primitive::Float => i32::from_ne_bytes(*bytes.first_chunk()?).into(),
            Primitive::Long | Primitive::Double => i64::from_ne_bytes(*bytes.first_chunk()?),
        })
    }

    /// Splits an `int` index into a `long` and a small offset, so that neighbours share the first.
    pub fn split_index(&mut self, index: ValueId) -> (ValueId, i32) {
        let (base, offset) = match self.as_sum(index) {
            (base, offset) if offset.abs() < 1 << 24 => (base, offset as i32),
            _ => (index, 0),
        };
        (self.convert(base, ValueType::I64), offset)
    }

    /// The integer that `value` is when each input has the value that `input` gives.
    pub fn evaluate_with(
        &self,
        value: ValueId,
        input: &dyn Fn(ValueId) -> Option<i64>,
        depth: u32,
    ) -> Option<i64> {
        let Node { op, ty, args } = self[value];
        let operand = |index: usize| self.evaluate_with(args[index], input, depth.checked_sub(1)?);
        match op {
            Op::Const(bits) => Some(bits),
            Op::Input(_) => input(value),
            _ if ty.is_float() || self[args[0]].ty.is_float() => None,
            _ => arithmetic::evaluate(op, ty, self[args[0]].ty, [operand(0)?, operand(1)?, 0])
                .map(|bits| if ty.is_wide() { bits } else { (bits as i32).into() }),
        }
    }
}
