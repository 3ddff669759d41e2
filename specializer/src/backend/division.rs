//! Integer division: by a constant with a multiplication (Granlund and Montgomery), and by anything
//! else without the trap that `MIN_VALUE / -1` would be.

use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::translate::{Translator, machine_type};
use crate::ir::{Binary, IntCC, ValueId};

/// The smallest `shift`, and its `factor`, for which `n * factor >> shift` is `n / divisor` for every
/// non-negative `n` of this width, and one less than that for a negative `n`.
fn reciprocal(divisor: u64, bits: u32) -> (u64, u32) {
    let divisor = u128::from(divisor);
    let factor = |shift: u32| (1u128 << shift) / divisor + 1;
    let is_exact = |&shift: &u32| factor(shift) * divisor - (1 << shift) <= 1 << (shift + 1 - bits);
    let shift = (bits..2 * bits - 1).find(is_exact).unwrap_or(2 * bits - 2);
    (factor(shift) as u64, shift)
}

impl Translator<'_> {
    /// The divisor is not 0.
    pub fn divide(&mut self, op: Binary, dividend: ValueId, divisor: ValueId) -> Value {
        let graph = self.lowering.graph;
        let (a, b) = (self.value(dividend), self.value(divisor));
        let (low, high) = graph.range(divisor);
        if let Some(constant) =
            graph.as_constant(divisor).filter(|constant| constant.unsigned_abs() > 1)
        {
            let mut quotient = self.divide_by_constant(dividend, constant.unsigned_abs());
            if constant < 0 {
                quotient = self.builder.ins().ineg(quotient);
            }
            if op == Binary::Div {
                return quotient;
            }
            let whole = self.builder.ins().imul(quotient, b);
            return self.builder.ins().isub(a, whole);
        }
        match (op, low >= 0 && graph.range(dividend).0 >= 0) {
            (Binary::Rem, true) => self.builder.ins().urem(a, b),
            (Binary::Rem, false) => self.builder.ins().srem(a, b),
            (_, true) => self.builder.ins().udiv(a, b),
            _ if !(low..=high).contains(&-1) => self.builder.ins().sdiv(a, b),
            _ => {
                let after = self.builder.create_block();
                let quotient =
                    self.builder.append_block_param(after, machine_type(graph[dividend].ty));
                let (is_safe, negated) = (
                    self.builder.ins().icmp_imm_s(IntCC::NotEqual, b, -1),
                    self.builder.ins().ineg(a),
                );
                self.continue_if(is_safe, after, &[negated.into()]);
                let divided = self.builder.ins().sdiv(a, b);
                self.builder.ins().jump(after, &[divided.into()]);
                self.builder.switch_to_block(after);
                quotient
            }
        }
    }

    fn divide_by_constant(&mut self, dividend: ValueId, divisor: u64) -> Value {
        let (a, bits) = (self.value(dividend), self.lowering.graph[dividend].ty.bits());
        let sign = self.builder.ins().sshr_imm_u(a, bits - 1);
        if divisor.is_power_of_two() {
            let shift = i64::from(divisor.ilog2());
            let bias = self.builder.ins().ushr_imm_u(sign, bits - shift);
            let biased = self.builder.ins().iadd(a, bias);
            return self.builder.ins().sshr_imm_u(biased, shift);
        }
        let (factor, shift) = reciprocal(divisor, bits as u32);
        let multiplier = self.integer(types::I64, factor as i64);
        let floor = if bits == 32 {
            let wide = self.builder.ins().sextend(types::I64, a);
            let product = self.builder.ins().imul(wide, multiplier);
            let shifted = self.builder.ins().sshr_imm_u(product, i64::from(shift));
            self.builder.ins().ireduce(types::I32, shifted)
        } else {
            let mut high = self.builder.ins().smulhi(a, multiplier);
            if (factor as i64) < 0 {
                high = self.builder.ins().iadd(high, a);
            }
            self.builder.ins().sshr_imm_u(high, i64::from(shift) - 64)
        };
        if self.lowering.graph.range(dividend).0 >= 0 {
            floor
        } else {
            self.builder.ins().isub(floor, sign)
        }
    }
}
