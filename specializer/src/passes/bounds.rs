//! Bounds checks: dropped where proven, merged with their neighbours, and at last made arithmetic.

use rustc_hash::FxHashMap;

use super::conditions::DominatingConditions;
use crate::ir::{Binary, ExitId, ExitKind, Graph, IntCC, Node, Op, ValueId, ValueType};

/// How many earlier checks of an index are looked at.
const MAX_EARLIER: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Merge {
        optimistic_exit: Option<ExitId>,
    },
    /// Into arithmetic and a check, so that the part which a loop does not change can leave it.
    Expand,
}

/// Offsets from an index that are in bounds throughout a scope.
struct Covered {
    offsets: (i32, i32),
    scope: (u32, u32),
    /// The operation that sees to it, unless branches do.
    check: Option<ValueId>,
}

pub(super) struct Checks {
    mode: Mode,
    /// By index and length.
    covered: FxHashMap<[ValueId; 2], Vec<Covered>>,
}

impl Checks {
    pub fn new(mode: Mode) -> Self {
        Self { mode, covered: FxHashMap::default() }
    }

    /// Builds an [`Op::Bounds`] again, if it is still needed.
    pub fn check(
        &mut self,
        graph: &mut Graph,
        conditions: &DominatingConditions,
        operands @ [index, length]: [ValueId; 2],
        offsets @ (low, high): (i32, i32),
        exit: ExitId,
    ) {
        if conditions.is_in_bounds(graph, index, offsets, length) {
            return;
        }
        let Mode::Merge { optimistic_exit } = self.mode else {
            return expand(graph, index, (low.into(), high.into()), length, exit);
        };
        let scope = conditions.scope;
        let earlier = self.covered.entry(operands).or_default();
        while earlier.pop_if(|covered| covered.scope.1 < scope.0).is_some() {}
        for covered in earlier.iter_mut().rev().take(MAX_EARLIER) {
            let (first, last) = covered.offsets;
            if first <= low && high <= last {
                return;
            }
            // One past an index that is in bounds cannot wrap around.
            if first <= low && high - 1 == last && conditions.is_below(graph, index, high, length) {
                return earlier.push(Covered { offsets: (first, high), scope, check: None });
            }
            let Some(check) = covered.check else { continue };
            let Op::Bounds { exit: own_exit, .. } = graph[check].op else { continue };
            // A test of the index in between is there to keep some calls from going further.
            let is_unconditional = !conditions.is_tested_after(graph, index, covered.scope.0);
            let exit = if covered.scope == scope {
                Some(own_exit)
            } else {
                optimistic_exit.filter(|_| is_unconditional)
            };
            if let Some(exit) = exit {
                let (low, high) = (first.min(low), last.max(high));
                covered.offsets = (low, high);
                return graph
                    .replace(check, Node { op: Op::Bounds { low, high, exit }, ..graph[check] });
            }
        }
        let check = graph.emit(Op::Bounds { low, high, exit }, ValueType::I32, &operands);
        earlier.push(Covered { offsets, scope, check: Some(check) });
    }
}

fn expand(
    graph: &mut Graph,
    index: ValueId,
    (low, high): (i64, i64),
    length: ValueId,
    exit: ExitId,
) {
    let fits = if graph.range(index).0.saturating_add(low) >= 0 {
        let last = graph.binary_with(Binary::Add, index, high);
        match graph.as_constant(last) {
            Some(_) => graph.compare(IntCC::SignedLessThan, last, length),
            None => {
                let limit = graph.binary_with(Binary::Sub, length, high);
                graph.compare(IntCC::SignedLessThan, index, limit)
            }
        }
    } else {
        let first = graph.binary_with(Binary::Add, index, low);
        let limit = graph.binary_with(Binary::Sub, length, high - low);
        let limit = graph.binary_with(Binary::Max, limit, 0);
        graph.compare(IntCC::UnsignedLessThan, first, limit)
    };
    graph.emit(Op::Check(ExitKind::Exit(exit)), ValueType::I32, &[fits]);
}
