//! Algebraic identities that hold for every value under Java's rules.

use super::arithmetic::{float_condition, from_float, holds, to_float};
use super::{Binary, CondCode, Graph, IntCC, Node, Op, Storage, Unary, ValueId, ValueType, range};
use crate::Primitive;

impl Graph {
    /// A simpler value that equals the node's. For a check that cannot fail it is [`ValueId::NONE`].
    pub(super) fn rewrite(&mut self, Node { op, ty, args: [a, b, c] }: Node) -> Option<ValueId> {
        match op {
            Op::Binary(op) if ty.is_float() => self.rewrite_float(op, ty, a, b),
            Op::Binary(op) => self.rewrite_integer(op, ty, a, b),
            Op::Unary(op) => self.rewrite_unary(op, ty, a),
            Op::Icmp(condition) => self.rewrite_comparison(condition, a, b),
            Op::Select => self.rewrite_select(ty, a, b, c),
            Op::Check(_) => self.as_constant(a).filter(|&holds| holds != 0).map(|_| ValueId::NONE),
            Op::Bounds { low, high, .. } => {
                let (first, last) = self.range(a);
                (first.saturating_add(low.into()) >= 0
                    && last.saturating_add(high.into()) < self.range(b).0)
                    .then_some(ValueId::NONE)
            }
            Op::Load { memory, offset } => {
                let table = *self.memory(memory);
                let Storage::Table(start) = table.storage else { return None };
                let index = self.as_constant(a)? + i64::from(offset);
                let index = (0..self.as_constant(table.length)?)
                    .contains(&index)
                    .then_some(index as usize)?;
                let bits = Self::element_at(&self.data[start..], table.element, index)?;
                Some(self.constant(ty, bits))
            }
            _ => None,
        }
    }

    /// An integer as a value plus a constant.
    pub fn as_sum(&self, value: ValueId) -> (ValueId, i64) {
        let Node { op, args: [base, addend, _], .. } = self[value];
        match (op, self.as_constant(addend)) {
            (Op::Const(bits), _) => (ValueId::NONE, bits),
            (Op::Binary(Binary::Add), Some(constant)) => (base, constant),
            _ => (value, 0),
        }
    }

    /// `x * 0` stays, since `x` may be infinite, NaN or negative; so does `x + 0`, for `-0.0`.
    fn rewrite_float(
        &mut self,
        op: Binary,
        ty: ValueType,
        a: ValueId,
        b: ValueId,
    ) -> Option<ValueId> {
        if matches!(op, Binary::Add | Binary::Mul)
            && self.as_constant(a).is_some_and(|bits| !to_float(ty, bits).is_nan())
        {
            return Some(self.binary(op, b, a));
        }
        let constant = to_float(ty, self.as_constant(b)?);
        let is_zero = |negative: bool| constant == 0.0 && constant.is_sign_negative() == negative;
        match op {
            Binary::Mul | Binary::Div if constant == 1.0 => Some(a),
            Binary::Add if is_zero(true) => Some(a),
            Binary::Sub if is_zero(false) => Some(a),
            // The reciprocal of a moderate power of two is exact.
            Binary::Div
                if constant.to_bits() << 12 == 0 && (1e-30..1e30).contains(&constant.abs()) =>
            {
                Some(self.binary_with(Binary::Mul, a, from_float(ty, constant.recip())))
            }
            _ => None,
        }
    }

    fn rewrite_integer(
        &mut self,
        op: Binary,
        ty: ValueType,
        a: ValueId,
        b: ValueId,
    ) -> Option<ValueId> {
        use Binary::{Add, And, Max, Min, Mul, Or, Sub, Xor};
        if let Some(constant) = self.as_constant(b) {
            return self.rewrite_with_constant(op, ty, a, constant);
        }
        match (op, self.as_constant(a)) {
            (Add | Mul | And | Or | Xor | Min | Max, Some(_)) => Some(self.binary(op, b, a)),
            (Sub | Xor, _) if a == b => Some(self.constant(ty, 0)),
            (And | Or | Min | Max, _) if a == b => Some(a),
            (And, None) => self.intersect(a, b),
            (Add | Sub, _) if self[b].op == Op::Unary(Unary::Neg) => {
                Some(self.binary(if op == Add { Sub } else { Add }, a, self[b].args[0]))
            }
            (Add, _) if self[a].op == Op::Unary(Unary::Neg) => {
                Some(self.binary(Sub, b, self[a].args[0]))
            }
            // Constants move outward, where they meet each other and become address offsets.
            (Add | Sub, None) if ty == ValueType::I32 => {
                let ((x, first), (y, second)) = (self.as_sum(a), self.as_sum(b));
                (first != 0 || second != 0).then(|| {
                    let inner = self.binary(op, x, y);
                    self.binary_with(
                        Add,
                        inner,
                        if op == Add { first + second } else { first - second },
                    )
                })
            }
            _ => None,
        }
    }

    fn rewrite_with_constant(
        &mut self,
        op: Binary,
        ty: ValueType,
        a: ValueId,
        constant: i64,
    ) -> Option<ValueId> {
        use Binary::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
        let (low, high) = self.range(a);
        let power =
            (constant > 0 && constant.count_ones() == 1).then(|| constant.trailing_zeros().into());
        let Node { op: inner, args: [x, y, _], .. } = self[a];
        Some(match (op, constant) {
            (Add | Sub | Or | Xor, 0) | (Mul | Div, 1) | (And, -1) => a,
            (Shl | Shr | Ushr, _) if constant & (ty.bits() - 1) == 0 => a,
            (Mul | And, 0) | (Rem, 1 | -1) => self.constant(ty, 0),
            (Mul | Div, -1) => self.unary(Unary::Neg, a),
            (Sub, _) => self.binary_with(Add, a, constant.wrapping_neg()),
            (Add | Mul | And | Or | Xor, _)
                if inner == Op::Binary(op) && self.as_constant(y).is_some() =>
            {
                let both = self.binary_with(op, y, constant);
                self.binary(op, x, both)
            }
            (Mul, _)
                if ty == ValueType::I32
                    && inner == Op::Binary(Add)
                    && self.as_constant(y).is_some() =>
            {
                let (scaled, offset) =
                    (self.binary_with(Mul, x, constant), self.binary_with(Mul, y, constant));
                self.binary(Add, scaled, offset)
            }
            (And, _)
                if low >= 0 && high <= constant && constant & constant.wrapping_add(1) == 0 =>
            {
                a
            }
            (Rem, _) if low >= 0 && high < constant => a,
            (Binary::Max, _) if low >= constant => a,
            (Binary::Min, _) if high <= constant => a,
            // A sum absorbs the negation.
            (Mul, -9..=-2) => {
                let product = self.binary_with(Mul, a, -constant);
                self.unary(Unary::Neg, product)
            }
            (Mul, _) => self.binary_with(Shl, a, power?),
            (Div, _) if low >= 0 => self.binary_with(Shr, a, power?),
            (Rem, _) if low >= 0 && power.is_some() => self.binary_with(And, a, constant - 1),
            _ => return None,
        })
    }

    fn rewrite_unary(&mut self, op: Unary, ty: ValueType, a: ValueId) -> Option<ValueId> {
        let Node { op: inner, ty: from, args: [x, ..] } = self[a];
        let fits = |element| range::contains(range::of_element(element), self.range(a));
        match op {
            Unary::Convert | Unary::Reinterpret if from == ty => Some(a),
            Unary::Convert
                if inner == Op::Unary(op)
                    && (self[x].ty, from, ty)
                        == (ValueType::I32, ValueType::I64, ValueType::I32) =>
            {
                Some(x)
            }
            Unary::Neg | Unary::Reinterpret if inner == Op::Unary(op) => Some(x),
            Unary::ToByte if fits(Primitive::Byte) => Some(a),
            Unary::ToShort if fits(Primitive::Short) => Some(a),
            _ => None,
        }
    }

    fn rewrite_comparison(&mut self, condition: IntCC, a: ValueId, b: ValueId) -> Option<ValueId> {
        if self.as_constant(a).is_some() {
            return Some(self.compare(condition.swap_args(), b, a));
        }
        let (left, right) = (self.range(a), self.range(b));
        let is_equality = matches!(condition, IntCC::Equal | IntCC::NotEqual);
        let is_signed = condition != condition.unsigned();
        if a == b {
            return Some(self.int(holds(condition, 0, 0).into()));
        }
        if let Some(outcome) = range::decide(condition, left, right) {
            return Some(self.int(outcome.into()));
        }
        if self.as_constant(b) != Some(0) {
            return None;
        }
        let Node { op, ty, args: [x, y, _] } = self[a];
        match (op, condition) {
            (Op::Order { unordered }, _) if self[x].ty.is_float() => Some(self.emit(
                Op::Fcmp(float_condition(condition, unordered)?),
                ValueType::I32,
                &[x, y],
            )),
            (Op::Order { .. }, _) if is_signed || is_equality => {
                Some(self.compare(condition, x, y))
            }
            (_, IntCC::NotEqual) if ty == ValueType::I32 && left == (0, 1) => Some(a),
            (Op::Icmp(inner), IntCC::Equal) => Some(self.compare(inner.complement(), x, y)),
            (Op::Fcmp(inner), IntCC::Equal) => {
                Some(self.emit(Op::Fcmp(inner.complement()), ValueType::I32, &[x, y]))
            }
            (Op::Binary(Binary::Rem), _) if is_equality => {
                let divisor = self
                    .as_constant(y)
                    .filter(|divisor| *divisor > 0 && divisor.count_ones() == 1)?;
                let remainder = self.binary_with(Binary::And, x, divisor - 1);
                Some(self.compare(condition, remainder, b))
            }
            _ => None,
        }
    }

    fn rewrite_select(
        &mut self,
        ty: ValueType,
        condition: ValueId,
        then: ValueId,
        otherwise: ValueId,
    ) -> Option<ValueId> {
        if let Some(known) = self.as_constant(condition) {
            return Some(if known != 0 { then } else { otherwise });
        }
        let test = match (self.as_constant(then), self.as_constant(otherwise)) {
            _ if then == otherwise => return Some(then),
            _ if ty.is_float() => return None,
            (Some(1), Some(0)) => IntCC::NotEqual,
            (Some(0), Some(1)) => IntCC::Equal,
            _ => return None,
        };
        let flag = self.compare_with(test, condition, 0);
        Some(self.convert(flag, ty))
    }
}
