//! One operation as Cranelift instructions with Java's meaning.

use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

use super::runtime::{self, Helper};
use super::translate::{Translator, machine_type};
use crate::ir::{Binary, FloatCC, IntCC, Node, Op, Unary, ValueId, ValueType};

impl Translator<'_> {
    /// `None` for an operation that has only an effect.
    pub fn operation(&mut self, value: ValueId) -> Option<Value> {
        let Node { op, ty, args: [a, b, c] } = self.lowering.graph[value];
        match op {
            Op::Check(exit_kind) => self.check(a, exit_kind, b),
            Op::Store { memory, offset, is_conditional } => {
                self.store(value, memory, offset, is_conditional)
            }
            Op::Clear(memory) => self.clear(memory),
            Op::Load { memory, offset } => return Some(self.load(value, memory, offset)),
            Op::Matches { memory, table } => return Some(self.matches(memory, table, a)),
            Op::Packed { memory, table } => return Some(self.packed(memory, table, a)),
            Op::Binary(Binary::And)
                if self.flags.contains_key(&a) && self.flags.contains_key(&b) =>
            {
                let both = self.builder.ins().band(self.flags[&a], self.flags[&b]);
                return Some(self.widen_flag(value, both));
            }
            Op::Binary(op) if ty.is_float() => return Some(self.float_binary(op, ty, a, b)),
            Op::Binary(op) => return Some(self.integer_binary(op, a, b)),
            Op::Unary(op) => return Some(self.unary(op, ty, a)),
            Op::Icmp(_) | Op::Fcmp(_) => {
                let flag = self.comparison(op, a, b);
                return Some(self.widen_flag(value, flag));
            }
            Op::Order { unordered } => return Some(self.order(unordered, a, b)),
            Op::Math(routine) => {
                let operands = [a, b].map(|operand| self.value(operand));
                return Some(self.call(Helper::math_routine(routine), &operands, types::F64));
            }
            Op::Select | Op::Fma => {
                let [a, b, c] = [a, b, c].map(|operand| self.value(operand));
                return Some(if op == Op::Fma {
                    self.builder.ins().fma(a, b, c)
                } else {
                    self.builder.ins().select(a, b, c)
                });
            }
            Op::Const(_) | Op::Input(_) | Op::Param | Op::Bounds { .. } => {
                unreachable!("optimized blocks hold no {op:?}")
            }
        }
        None
    }

    fn float_binary(&mut self, op: Binary, ty: ValueType, a: ValueId, b: ValueId) -> Value {
        let (a, b) = (self.value(a), self.value(b));
        let ins = self.builder.ins();
        match op {
            Binary::Add => ins.fadd(a, b),
            Binary::Sub => ins.fsub(a, b),
            Binary::Mul => ins.fmul(a, b),
            Binary::Div => ins.fdiv(a, b),
            Binary::Min => ins.fmin(a, b),
            Binary::Max => ins.fmax(a, b),
            Binary::Rem if ty == ValueType::F32 => {
                self.call(runtime::FLOAT_REMAINDER, &[a, b], types::F32)
            }
            Binary::Rem => self.call(runtime::DOUBLE_REMAINDER, &[a, b], types::F64),
            _ => unreachable!("{op:?} takes integers"),
        }
    }

    /// Cranelift masks a shift's count as Java does.
    fn integer_binary(&mut self, op: Binary, left: ValueId, right: ValueId) -> Value {
        if matches!(op, Binary::Div | Binary::Rem) {
            return self.divide(op, left, right);
        }
        if self.unsigned_bytes.contains(&left)
            && self.lowering.graph.as_constant(right) == Some(0xFF)
        {
            return self.value(left);
        }
        let (a, b) = (self.value(left), self.value(right));
        let ins = self.builder.ins();
        match op {
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::Mul => self.multiply(a, b, self.lowering.graph.as_constant(right)),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::Shl => ins.ishl(a, b),
            Binary::Shr => ins.sshr(a, b),
            Binary::Ushr => ins.ushr(a, b),
            Binary::RotateLeft => ins.rotl(a, b),
            Binary::RotateRight => ins.rotr(a, b),
            Binary::Min => ins.smin(a, b),
            Binary::Max => ins.smax(a, b),
            Binary::Div | Binary::Rem => unreachable!("handled above"),
        }
    }

    /// A shift and an addition have a shorter latency than a multiplication.
    fn multiply(&mut self, a: Value, b: Value, constant: Option<i64>) -> Value {
        match constant {
            Some(factor @ (3 | 5 | 9)) => {
                let shifted = self.builder.ins().ishl_imm_u(a, i64::from(factor.ilog2()));
                self.builder.ins().iadd(a, shifted)
            }
            Some(factor @ (7 | 15 | 31)) => {
                let shifted = self.builder.ins().ishl_imm_u(a, i64::from(factor.ilog2() + 1));
                self.builder.ins().isub(shifted, a)
            }
            _ => self.builder.ins().imul(a, b),
        }
    }

    fn unary(&mut self, op: Unary, ty: ValueType, operand: ValueId) -> Value {
        let (a, from, to) =
            (self.value(operand), self.lowering.graph[operand].ty, machine_type(ty));
        let ins = self.builder.ins();
        match op {
            Unary::Neg if ty.is_float() => ins.fneg(a),
            Unary::Neg => ins.ineg(a),
            Unary::Abs if ty.is_float() => ins.fabs(a),
            Unary::Abs => ins.iabs(a),
            Unary::Convert => match (from, ty) {
                (ValueType::I32, ValueType::I64) if self.lowering.graph.range(operand).0 >= 0 => {
                    ins.uextend(to, a)
                }
                (ValueType::I32, ValueType::I64) => ins.sextend(to, a),
                (ValueType::I64, ValueType::I32) => ins.ireduce(to, a),
                (ValueType::I32 | ValueType::I64, _) => ins.fcvt_from_sint(to, a),
                (_, ValueType::I32 | ValueType::I64) => ins.fcvt_to_sint_sat(to, a),
                (_, ValueType::F64) => ins.fpromote(to, a),
                (_, ValueType::F32) => ins.fdemote(to, a),
            },
            Unary::Reinterpret => ins.bitcast(to, MemFlagsData::new(), a),
            Unary::ToByte | Unary::ToShort => {
                let narrow =
                    ins.ireduce(if op == Unary::ToByte { types::I8 } else { types::I16 }, a);
                self.builder.ins().sextend(to, narrow)
            }
            Unary::Sqrt => ins.sqrt(a),
            Unary::Floor => ins.floor(a),
            Unary::Ceil => ins.ceil(a),
            Unary::Rint => ins.nearest(a),
            Unary::BitCount => ins.popcnt(a),
            Unary::LeadingZeros => ins.clz(a),
            Unary::TrailingZeros => ins.ctz(a),
            Unary::ReverseBytes => ins.bswap(a),
            Unary::Opaque => a,
        }
    }

    fn widen_flag(&mut self, condition: ValueId, flag: Value) -> Value {
        self.flags.insert(condition, flag);
        self.builder.ins().uextend(types::I32, flag)
    }

    fn comparison(&mut self, op: Op, left: ValueId, right: ValueId) -> Value {
        let (a, b) = (self.value(left), self.value(right));
        match op {
            Op::Icmp(condition) => self.builder.ins().icmp(condition, a, b),
            Op::Fcmp(condition) => self.builder.ins().fcmp(condition, a, b),
            _ => unreachable!("{op:?} is no comparison"),
        }
    }

    fn order(&mut self, unordered: i8, left: ValueId, right: ValueId) -> Value {
        let [above, below] = match (self.lowering.graph[left].ty.is_float(), unordered) {
            (false, _) => [IntCC::SignedGreaterThan, IntCC::SignedLessThan].map(Op::Icmp),
            (true, 1) => [FloatCC::UnorderedOrGreaterThan, FloatCC::LessThan].map(Op::Fcmp),
            (true, _) => [FloatCC::GreaterThan, FloatCC::UnorderedOrLessThan].map(Op::Fcmp),
        }
        .map(|op| self.comparison(op, left, right));
        let difference = self.builder.ins().isub(above, below);
        self.builder.ins().sextend(types::I32, difference)
    }
}
