//! The residual program: SSA with block parameters, in program order.
//!
//! Leaving for the original method is right at any moment, so a check may be moved earlier or made
//! stricter. It may never be moved later or be dropped unproven.

mod arithmetic;
mod cost;
mod graph;
mod ids;
mod interval;
pub(crate) mod range;
mod rewrite;
mod text;

pub(crate) use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
pub(crate) use graph::{Graph, Numbering};
pub(crate) use ids::{BlockId, ExitId, InputId, MemoryId, ValueId};

use crate::Primitive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ValueType {
    I32,
    I64,
    F32,
    F64,
}

impl ValueType {
    pub fn of(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Long => Self::I64,
            Primitive::Float => Self::F32,
            Primitive::Double => Self::F64,
            _ => Self::I32,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Self::I64 | Self::F64)
    }

    pub fn bits(self) -> i64 {
        if self.is_wide() { 64 } else { 32 }
    }

    /// The integer type of the same width.
    pub fn as_integer(self) -> Self {
        if self.is_wide() { Self::I64 } else { Self::I32 }
    }
}

/// Each has Java's meaning. An integer division comes after a check of its divisor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    RotateLeft,
    RotateRight,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Neg,
    Abs,
    /// Java's cast to the node's type.
    Convert,
    /// The same bits, as the node's type.
    Reinterpret,
    ToByte,
    ToShort,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    BitCount,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
    /// Its operand, hidden from the evaluator.
    Opaque,
}

/// Why control leaves the stub early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExitKind {
    Exit(ExitId),
    /// For this input.
    NeedsArray(InputId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The bits; 32 of them are sign-extended.
    Const(i64),
    /// A scalar input, or the length of an array input.
    Input(InputId),
    Param,
    Binary(Binary),
    Unary(Unary),
    Icmp(IntCC),
    Fcmp(FloatCC),
    /// -1, 0 or 1, and `unordered` for a NaN.
    Order {
        unordered: i8,
    },
    Select,
    Fma,
    /// Calls the [`MathRoutine`](crate::MathRoutine) at this address.
    Math(usize),
    /// The element at the `long` operand plus `offset`, which an earlier `Bounds` covers.
    Load {
        memory: MemoryId,
        offset: i32,
    },
    /// Stores its second operand. With `is_conditional`, only if the third is not 0.
    Store {
        memory: MemoryId,
        offset: i32,
        is_conditional: bool,
    },
    /// Zeroes a scratch array.
    Clear(MemoryId),
    /// Whether a byte array, whose length is the operand, equals a table of 8 bytes or more.
    Matches {
        memory: MemoryId,
        table: MemoryId,
    },
    /// A short byte array as a little-endian `long`, or -1 unless its length, the operand, is the
    /// table's. The table is there to be read in its place.
    Packed {
        memory: MemoryId,
        table: MemoryId,
    },
    /// Leaves if its first operand is 0. The second is the status's payload.
    Check(ExitKind),
    /// Leaves unless `0 <= index + low` and `index + high < length`, in `long` arithmetic.
    Bounds {
        low: i32,
        high: i32,
        exit: ExitId,
    },
}

impl Op {
    /// The array that it reads or writes.
    pub fn memory(self) -> Option<MemoryId> {
        match self {
            Self::Load { memory, .. }
            | Self::Store { memory, .. }
            | Self::Clear(memory)
            | Self::Packed { memory, .. }
            | Self::Matches { memory, .. } => Some(memory),
            _ => None,
        }
    }

    pub fn has_effect(self) -> bool {
        matches!(self, Self::Store { .. } | Self::Clear(_) | Self::Check(_) | Self::Bounds { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: ValueType,
    pub args: [ValueId; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Input(InputId),
    /// At this byte of [`Graph::data`].
    Table(usize),
    /// At this byte of the stub's scratch space.
    Scratch(usize),
}

/// An array that exists when the stub runs. One that is written overlaps no other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    pub storage: Storage,
    pub element: Primitive,
    /// An `int` constant or input.
    pub length: ValueId,
    pub written: bool,

    /// Bounds on its elements, if they are integers.
    pub range: (i64, i64),
}

/// Only a jump carries arguments.
#[derive(Clone, Debug, Default)]
pub(crate) enum Terminator {
    Jump(BlockId, Vec<ValueId>),
    /// To the first block if the `int` is not 0.
    Branch(ValueId, [BlockId; 2]),
    /// To `targets[i]` for `keys[i]`, else to the last target.
    Switch {
        value: ValueId,
        keys: Vec<i32>,
        targets: Vec<BlockId>,
    },
    Return(ValueId),
    Exit {
        exit: ExitId,
        payload: ValueId,
    },
    /// The block is not evaluated yet, or is no longer used.
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Self::Jump(target, _) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Switch { targets, .. } => targets,
            _ => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(target, _) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
            Self::Switch { targets, .. } => targets,
            _ => &mut [],
        }
    }

    pub fn operands(&self) -> &[ValueId] {
        match self {
            Self::Jump(_, arguments) => arguments,
            Self::Branch(value, _)
            | Self::Switch { value, .. }
            | Self::Return(value)
            | Self::Exit { payload: value, .. } => std::slice::from_ref(value),
            Self::Unreachable => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [ValueId] {
        match self {
            Self::Jump(_, arguments) => arguments,
            Self::Branch(value, _)
            | Self::Switch { value, .. }
            | Self::Return(value)
            | Self::Exit { payload: value, .. } => std::slice::from_mut(value),
            Self::Unreachable => &mut [],
        }
    }
}

/// Constants and inputs belong to no block.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub params: Vec<ValueId>,
    pub body: Vec<ValueId>,
    pub end: Terminator,
}

/// Block 0 is the entry, and nothing jumps to it.
pub(crate) struct Function {
    pub graph: Graph,
    pub blocks: Vec<Block>,
}
