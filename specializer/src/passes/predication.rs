//! Loop predication: replaces the bounds checks in counted loops by one check ahead of the loops.
//! A loop with no check left can store to shared arrays directly, since no side exit follows.
//!
//! The check ahead covers all iterations, so it may fail for a call whose loop ends early.

use super::Cfg;
use super::induction::{Induction, Loop, find_definitions, find_loops};
use crate::ir::{
    Binary, BlockId, ExitId, ExitKind, Function, Graph, IntCC, Node, Op, Unary, ValueId, ValueType,
};

const MAX_EXPRESSION_DEPTH: u32 = 8;
/// An index that is no function of the counters is covered if its range ends below this.
const MAX_STATIC_RANGE: i64 = 1 << 16;

/// Inclusive bounds, as `long` values that are computed ahead of the loops.
type Interval = (ValueId, ValueId);

/// Builds the condition under which one bounds check cannot fail.
struct Predicate<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    definitions: &'a [BlockId],
    /// The block of the bounds check, and the loops around it from the innermost on.
    block: BlockId,
    loops: &'a [&'a Loop],
    /// True if no `int` operation wraps around.
    is_exact: ValueId,
    /// True if a loop has no iteration, so that the check is never reached.
    is_unreached: ValueId,
}

/// A failed predicate takes the side exit `exit`.
pub(super) fn run(function: &mut Function, exit: ExitId) {
    let cfg = Cfg::new(&function.blocks);
    let (loops, definitions) = (find_loops(function, &cfg), find_definitions(function));
    let Function { graph, blocks } = function;
    for block in BlockId::all(blocks.len()) {
        // A check that only some iterations reach is often there for fewer indices.
        let mut inner = block;
        let runs_every_iteration = |outer: &&Loop| {
            let inner = std::mem::replace(&mut inner, outer.header());
            outer.preheader.is_some()
                && outer.latches.iter().all(|&latch| cfg.dominates(inner, latch))
        };
        let around: Vec<&Loop> =
            loops.iter().filter(|it| it.contains(block)).take_while(runs_every_iteration).collect();
        let mut body = std::mem::take(&mut blocks[block].body);
        body.retain(|&value| {
            let Node { op: Op::Bounds { low, high, .. }, args: [index, length, _], .. } =
                graph[value]
            else {
                return true;
            };
            let hoisted = (0..around.len()).rev().find_map(|outermost| {
                graph.body.clear();
                let (is_exact, is_unreached) = (graph.int(1), graph.int(0));
                let (loops, definitions) = (&around[..=outermost], &definitions[..]);
                let predicate = Predicate {
                    graph,
                    cfg: &cfg,
                    definitions,
                    block,
                    loops,
                    is_exact,
                    is_unreached,
                };
                let condition = predicate.build(index, (low, high), length)?;
                graph.emit(Op::Check(ExitKind::Exit(exit)), ValueType::I32, &[condition]);
                around[outermost].preheader
            });
            let operations = std::mem::take(&mut graph.body);
            hoisted.map(|preheader| blocks[preheader].body.extend(operations)).is_none()
        });
        blocks[block].body = body;
    }
}

impl Predicate<'_> {
    /// `None` if the condition cannot be computed ahead of the loops, or can never hold.
    fn build(
        mut self,
        index: ValueId,
        (low, high): (i32, i32),
        length: ValueId,
    ) -> Option<ValueId> {
        let (first, last) = self.find_interval(index, MAX_EXPRESSION_DEPTH)?;
        let (length, _) = self.find_interval(length, MAX_EXPRESSION_DEPTH)?;
        let graph = self.graph;
        let starts_inside =
            graph.compare_with(IntCC::SignedGreaterThanOrEqual, first, -i64::from(low));
        let last = graph.binary_with(Binary::Add, last, high.into());
        let ends_inside = graph.compare(IntCC::SignedLessThan, last, length);
        let is_inside = graph.binary(Binary::And, starts_inside, ends_inside);
        let is_safe = graph.binary(Binary::Or, is_inside, self.is_unreached);
        (graph.as_constant(is_inside) != Some(0))
            .then(|| graph.binary(Binary::And, is_safe, self.is_exact))
    }

    /// Bounds on an `int`, or on one that was widened, wherever the check is reached.
    fn find_interval(&mut self, value: ValueId, depth: u32) -> Option<Interval> {
        let Node { op, ty, args: [a, b, _] } = self.graph[value];
        let depth = depth.checked_sub(1)?;
        if ty != ValueType::I32 && self.graph.as_constant(value).is_none() {
            let is_widened = op == Op::Unary(Unary::Convert) && self.graph[a].ty == ValueType::I32;
            return is_widened.then(|| self.find_interval(a, depth))?;
        }
        if !self.loops.last()?.contains(self.definitions[value.index()]) {
            let wide = self.graph.convert(value, ValueType::I64);
            return Some((wide, wide));
        }
        let mut inductions = self.loops.iter().flat_map(|it| &it.inductions);
        let induction = inductions.find(|it| {
            (it.param, it.offset) == (value, 0) && self.cfg.dominates(it.body, self.block)
        });
        let interval = match (induction, op) {
            (Some(induction), _) => self.find_induction_interval(induction, depth),
            (_, Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl))) => {
                self.find_binary_interval(op, [a, b], depth)
            }
            _ => None,
        };
        interval.or_else(|| {
            let (low, high) = self.graph.range(value);
            (low >= 0 && high < MAX_STATIC_RANGE).then(|| {
                (
                    self.graph.constant(ValueType::I64, low),
                    self.graph.constant(ValueType::I64, high),
                )
            })
        })
    }

    fn find_binary_interval(
        &mut self,
        op: Binary,
        [a, b]: [ValueId; 2],
        depth: u32,
    ) -> Option<Interval> {
        let left = self.find_interval(a, depth)?;
        let right = if op == Binary::Shl {
            let factor =
                self.graph.constant(ValueType::I64, 1 << (self.graph.as_constant(b)? & 31));
            (factor, factor)
        } else {
            self.find_interval(b, depth)?
        };
        let graph = &mut *self.graph;
        let interval = match op {
            Binary::Add => (graph.binary(op, left.0, right.0), graph.binary(op, left.1, right.1)),
            Binary::Sub => (graph.binary(op, left.0, right.1), graph.binary(op, left.1, right.0)),
            _ => {
                let corners =
                    [(left.0, right.0), (left.0, right.1), (left.1, right.0), (left.1, right.1)];
                let [first, others @ ..] = corners.map(|(a, b)| graph.binary(Binary::Mul, a, b));
                others.into_iter().fold((first, first), |(low, high), corner| {
                    (
                        graph.binary(Binary::Min, low, corner),
                        graph.binary(Binary::Max, high, corner),
                    )
                })
            }
        };
        self.require_int(interval.0);
        self.require_int(interval.1);
        Some(interval)
    }

    fn find_induction_interval(&mut self, induction: &Induction, depth: u32) -> Option<Interval> {
        let &Induction { initial, step, limit, is_inclusive, .. } = induction;
        let (initial, limit) =
            (self.find_interval(initial, depth)?, self.find_interval(limit, depth)?);
        let (start, limit) = if step > 0 { (initial.0, limit.1) } else { (initial.1, limit.0) };
        let graph = &mut *self.graph;
        let mut end =
            graph.binary_with(Binary::Sub, limit, if is_inclusive { 0 } else { step.signum() });
        let passed = if step > 0 { IntCC::SignedGreaterThan } else { IntCC::SignedLessThan };
        let is_empty = graph.compare(passed, start, end);
        self.is_unreached = graph.binary(Binary::Or, self.is_unreached, is_empty);
        if initial.0 == initial.1 {
            let distance = graph.binary(Binary::Sub, end, start);
            let excess = graph.binary_with(Binary::Rem, distance, step.abs());
            end = graph.binary(Binary::Sub, end, excess);
        }
        let next = graph.binary_with(Binary::Add, end, step);
        self.require_int(next);
        Some(if step > 0 { (start, end) } else { (end, start) })
    }

    fn require_int(&mut self, value: ValueId) {
        let biased = self.graph.binary_with(Binary::Sub, value, i32::MIN.into());
        let fits = self.graph.compare_with(IntCC::UnsignedLessThanOrEqual, biased, u32::MAX.into());
        self.is_exact = self.graph.binary(Binary::And, self.is_exact, fits);
    }
}
