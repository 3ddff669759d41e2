//! What the branches and checks on the way to a block prove about integers.
//!
//! This holds only in that block's part of the dominator tree. It never becomes an operation's
//! range, because the operation may later move out of there.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, CondCode, Graph, IntCC, Node, Op, Unary, ValueId, ValueType, range};

/// How many of a value's latest relations are looked at.
const MAX_RELATIONS: usize = 12;

#[derive(Clone, Copy)]
struct Relation {
    condition: IntCC,
    other: ValueId,
    scope_end: u32,
}

#[derive(Default)]
pub(super) struct DominatingConditions {
    relations: FxHashMap<ValueId, Vec<Relation>>,
    /// For a value, the last block that a comparison of it, give or take a constant, led to.
    last_tested: FxHashMap<ValueId, u32>,
    /// The operands of comparisons, each as a value plus a constant.
    shifted: FxHashMap<(ValueId, i64), ValueId>,
    /// The current block's entry of [`Cfg::scopes`](super::Cfg::scopes).
    pub scope: (u32, u32),
}

/// The `int` that a `long` was widened from, or else the value itself.
fn unwidened(graph: &Graph, value: ValueId) -> ValueId {
    match graph[value] {
        Node { op: Op::Unary(Unary::Convert), args: [narrow, ..], .. }
            if graph[narrow].ty == ValueType::I32 =>
        {
            narrow
        }
        _ => value,
    }
}

impl DominatingConditions {
    /// From here on, `condition` is known to be true or known to be false.
    pub fn learn(&mut self, graph: &Graph, condition: ValueId, holds: bool) {
        self.relate(
            graph,
            condition,
            if holds { IntCC::NotEqual } else { IntCC::Equal },
            ValueId::NONE,
        );
        if let Node { op: Op::Icmp(test), args: [a, b, _], .. } = graph[condition] {
            let test = if holds { test } else { test.complement() };
            self.relate(graph, a, test, b);
            self.relate(graph, b, test.swap_args(), a);
            self.last_tested.extend([a, b].map(|operand| (graph.as_sum(operand).0, self.scope.0)));
            self.shifted.insert(graph.as_sum(a), a);
            self.shifted.insert(graph.as_sum(b), b);
        }
        // Each operand of a bitwise "and" that is not 0 is not 0 either.
        if let (Node { op: Op::Binary(Binary::And), args: [a, b, _], .. }, true) =
            (graph[condition], holds)
        {
            let is_comparison = |operand: &ValueId| matches!(graph[*operand].op, Op::Icmp(_));
            [a, b]
                .into_iter()
                .filter(is_comparison)
                .for_each(|operand| self.learn(graph, operand, true));
        }
    }

    fn relate(&mut self, graph: &Graph, value: ValueId, condition: IntCC, other: ValueId) {
        if graph.as_constant(value).is_none() {
            let relations = self.relations.entry(value).or_default();
            while relations.pop_if(|last| last.scope_end < self.scope.0).is_some() {}
            relations.push(Relation { condition, other, scope_end: self.scope.1 });
        }
    }

    fn relations(&self, value: ValueId) -> impl Iterator<Item = &Relation> {
        let all = self.relations.get(&value).into_iter().flatten();
        all.rev().skip_while(|relation| relation.scope_end < self.scope.0).take(MAX_RELATIONS)
    }

    pub fn range(&self, graph: &Graph, value: ValueId) -> (i64, i64) {
        let (mut low, mut high) = graph.range(value);
        for relation in self.relations(value) {
            let (min, max) = graph.range(relation.other);
            match relation.condition {
                IntCC::SignedLessThan => high = high.min(max.saturating_sub(1)),
                IntCC::SignedLessThanOrEqual => high = high.min(max),
                IntCC::SignedGreaterThan => low = low.max(min.saturating_add(1)),
                IntCC::SignedGreaterThanOrEqual => low = low.max(min),
                IntCC::UnsignedLessThanOrEqual if min >= 0 => {
                    (low, high) = (low.max(0), high.min(max))
                }
                IntCC::Equal => (low, high) = (low.max(min), high.min(max)),
                IntCC::NotEqual if (min, max) == (low, low) => low = low.saturating_add(1),
                _ => {}
            }
        }
        // A contradiction means that the block cannot run.
        if low <= high { (low, high) } else { graph.range(value) }
    }

    /// The value of a branch's or a check's condition, if it is certain here.
    pub fn decide(&self, graph: &Graph, condition: ValueId) -> Option<bool> {
        let own = range::decide(IntCC::NotEqual, self.range(graph, condition), (0, 0));
        let Node { op: Op::Icmp(test), args: [a, b, _], .. } = graph[condition] else { return own };
        let mut stated = self.relations(a).filter(|relation| relation.other == b);
        own.or_else(|| {
            stated.find_map(|known| {
                (known.condition == test || known.condition == test.complement())
                    .then_some(known.condition == test)
            })
        })
        .or_else(|| range::decide(test, self.range(graph, a), self.range(graph, b)))
    }

    pub fn is_tested_after(&self, graph: &Graph, index: ValueId, position: u32) -> bool {
        self.last_tested.get(&unwidened(graph, index)).is_some_and(|&tested| tested > position)
    }

    /// Whether `index + offset`, in `int` arithmetic, is known to be less than `length`.
    pub fn is_below(&self, graph: &Graph, index: ValueId, offset: i32, length: ValueId) -> bool {
        let sum = self.shifted.get(&(unwidened(graph, index), offset.into()));
        sum.into_iter().flat_map(|&sum| self.relations(sum)).any(|relation| {
            (relation.condition, relation.other)
                == (IntCC::SignedLessThan, unwidened(graph, length))
        })
    }

    /// Whether an [`Op::Bounds`] with these operands cannot fail.
    pub fn is_in_bounds(
        &self,
        graph: &Graph,
        index: ValueId,
        (low, high): (i32, i32),
        length: ValueId,
    ) -> bool {
        let (index, length) = (unwidened(graph, index), unwidened(graph, length));
        let (first, last) = self.range(graph, index);
        let is_below = |relation: &Relation| {
            let slack = match relation.condition {
                IntCC::SignedLessThan => 0,
                IntCC::SignedLessThanOrEqual => 1,
                _ => return false,
            };
            // Taking a constant from a length cannot wrap around.
            let (base, offset) = graph.as_sum(relation.other);
            base == length && offset <= 0 && offset + slack + i64::from(high) <= 0
        };
        first.saturating_add(low.into()) >= 0
            && (last.saturating_add(high.into()) < self.range(graph, length).0
                || self.relations(index).any(is_below))
    }

    /// What a jump that passes `argument` adds to the range of `param`. A step that cannot wrap
    /// around leaves the bound behind it alone, so the result may be an empty range.
    pub fn contribution(&self, graph: &Graph, param: ValueId, argument: ValueId) -> (i64, i64) {
        let (base, step) = graph.as_sum(argument);
        let (low, high) = self.range(graph, base);
        let moved = low.checked_add(step).zip(high.checked_add(step));
        match moved.filter(|&moved| {
            base == param && range::contains(range::of_type(graph[param].ty), moved)
        }) {
            Some((_, high)) if step > 0 => (i64::MAX, high),
            Some((low, _)) if step < 0 => (low, i64::MIN),
            Some(_) => (i64::MAX, i64::MIN),
            None => self.range(graph, argument),
        }
    }
}
