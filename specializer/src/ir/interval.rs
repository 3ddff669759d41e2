//! Two comparisons of one value with constants, as a single comparison.

use super::{Binary, Graph, IntCC, Node, Op, ValueId, ValueType, range};

impl Graph {
    /// The value that a condition tests, and the inclusive bounds within which it holds.
    fn as_interval(&self, condition: ValueId) -> Option<(ValueId, i64, i64)> {
        let Node { op: Op::Icmp(test), args: [value, bound, _], .. } = self[condition] else {
            return None;
        };
        let (bound, (min, max)) = (self.as_constant(bound)?, range::of_type(self[value].ty));
        Some(match test {
            IntCC::Equal => (value, bound, bound),
            IntCC::SignedLessThan => (value, min, bound.checked_sub(1)?),
            IntCC::SignedLessThanOrEqual => (value, min, bound),
            IntCC::SignedGreaterThan => (value, bound.checked_add(1)?, max),
            IntCC::SignedGreaterThanOrEqual => (value, bound, max),
            _ => return None,
        })
    }

    /// Whether both conditions bound the same value.
    pub fn bound_same_value(&self, a: ValueId, b: ValueId) -> bool {
        self.as_interval(a).zip(self.as_interval(b)).is_some_and(|(a, b)| a.0 == b.0)
    }

    /// `a & b`, where `b` may be a conjunction that starts with the other bound.
    pub(super) fn intersect(&mut self, a: ValueId, b: ValueId) -> Option<ValueId> {
        if let Node { op: Op::Binary(Binary::And), args: [first, rest, _], .. } = self[b]
            && self.bound_same_value(a, first)
        {
            let both = self.intersect(a, first)?;
            return Some(self.binary(Binary::And, both, rest));
        }
        let ((value, a_low, a_high), (_, b_low, b_high)) =
            self.as_interval(a).zip(self.as_interval(b)).filter(|(a, b)| a.0 == b.0)?;
        let (low, high) = (a_low.max(b_low), a_high.min(b_high));
        Some(match low.cmp(&high) {
            std::cmp::Ordering::Greater => self.constant(ValueType::I32, 0),
            std::cmp::Ordering::Equal => self.compare_with(IntCC::Equal, value, low),
            std::cmp::Ordering::Less => {
                let distance = self.binary_with(Binary::Sub, value, low);
                self.compare_with(IntCC::UnsignedLessThanOrEqual, distance, high.wrapping_sub(low))
            }
        })
    }
}
