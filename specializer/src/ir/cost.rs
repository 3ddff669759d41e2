//! What an operation costs, and whether it may run where the program would not have run it.

use super::{Binary, Graph, Op, Unary, ValueId};

impl Graph {
    pub fn is_speculatable(&self, value: ValueId) -> bool {
        let node = &self[value];
        match node.op {
            Op::Load { memory, offset } => {
                let (memory, (first, last)) = (self.memory(memory), self.range(node.args[0]));
                !memory.written
                    && first.saturating_add(offset.into()) >= 0
                    && last.saturating_add(offset.into()) < self.range(memory.length).0
            }
            Op::Binary(Binary::Div | Binary::Rem) if !node.ty.is_float() => {
                self.as_constant(node.args[1]).is_some_and(|divisor| divisor != 0)
            }
            op => !op.has_effect(),
        }
    }

    /// Roughly, in simple instructions.
    pub fn latency(&self, value: ValueId) -> u32 {
        let node = &self[value];
        match node.op {
            // The remainder of floating point is a call, and takes a step per bit of the quotient.
            Op::Binary(Binary::Rem) if node.ty.is_float() => 300,
            Op::Binary(Binary::Div | Binary::Rem)
                if !node.ty.is_float() && self.as_constant(node.args[1]).is_some() =>
            {
                5
            }
            Op::Binary(Binary::Div | Binary::Rem) | Op::Unary(Unary::Sqrt) => 20,
            Op::Unary(Unary::Convert) if self[node.args[0]].ty.is_float() => 6,
            Op::Matches { table, .. } => 20 + self.range(self.memory(table).length).1 as u32 / 4,
            Op::Clear(memory) => {
                1 + (self.range(self.memory(memory).length).1 as usize
                    * self.memory(memory).element.size()
                    / 32) as u32
            }
            Op::Math(_) => 60,
            Op::Order { .. } => 4,
            _ if node.ty.is_float() => 3,
            _ => 1,
        }
    }
}
