//! Natural loops, and the `int` counters that bound them.

use super::Cfg;
use crate::ir::{
    BlockId, CondCode, Function, Graph, IntCC, Node, Op, Terminator, ValueId, ValueType,
};

const MAX_INVARIANT_DEPTH: u32 = 4;

pub(crate) struct Loop {
    /// Sorted, so the header comes first.
    blocks: Vec<BlockId>,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    /// The only block outside the loop that leads to the header, if it leads nowhere else.
    pub preheader: Option<BlockId>,
    /// The loop is *counted* if it has one.
    pub inductions: Vec<Induction>,
}

/// A parameter of the header that moves by a constant `step` toward a loop-invariant `limit`.
pub(crate) struct Induction {
    pub param: ValueId,
    pub initial: ValueId,
    pub step: i64,
    /// Each iteration enters `body` only if `param + offset` has not reached `limit`, or with
    /// `is_inclusive` has not passed it.
    pub offset: i64,
    pub limit: ValueId,
    pub is_inclusive: bool,
    pub body: BlockId,
}

impl Loop {
    pub fn header(&self) -> BlockId {
        self.blocks[0]
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// Whether `value`, whose block `definitions` gives, is the same in all iterations.
    fn is_invariant(
        &self,
        graph: &Graph,
        definitions: &[BlockId],
        value: ValueId,
        depth: u32,
    ) -> bool {
        !self.contains(definitions[value.index()])
            || (depth > 0
                && matches!(graph[value].op, Op::Binary(_) | Op::Unary(_))
                && graph[value]
                    .args
                    .iter()
                    .all(|&arg| self.is_invariant(graph, definitions, arg, depth - 1)))
    }

    /// The induction variable that the branch at the end of block `test` bounds.
    fn find_induction(
        &self,
        Function { graph, blocks }: &Function,
        cfg: &Cfg,
        definitions: &[BlockId],
        test: BlockId,
    ) -> Option<Induction> {
        let Terminator::Branch(condition, targets) = blocks[test].end else { return None };
        let Node { op: Op::Icmp(comparison), args: [a, b, _], .. } = graph[condition] else {
            return None;
        };
        let (body, comparison) = match targets.map(|target| self.contains(target)) {
            [true, false] => (targets[0], comparison),
            [false, true] => (targets[1], comparison.complement()),
            _ => return None,
        };
        if graph[a].ty != ValueType::I32
            || cfg.predecessors[body] != [test]
            || !self.latches.iter().all(|&latch| cfg.dominates(body, latch))
        {
            return None;
        }
        [(a, comparison, b), (b, comparison.swap_args(), a)].into_iter().find_map(
            |(counter, comparison, limit)| {
                let (param, offset) = graph.as_sum(counter);
                let position =
                    blocks[self.header()].params.iter().position(|&other| other == param)?;
                let argument = |from: BlockId| blocks[from].end.operands()[position];
                let (base, step) = graph.as_sum(argument(self.latches[0]));
                let is_inclusive = match (comparison, step.signum()) {
                    (IntCC::SignedLessThan, 1) | (IntCC::SignedGreaterThan, -1) => false,
                    (IntCC::SignedLessThanOrEqual, 1) | (IntCC::SignedGreaterThanOrEqual, -1) => {
                        true
                    }
                    _ => return None,
                };
                let is_regular = base == param
                    && self
                        .latches
                        .iter()
                        .all(|&latch| graph.as_sum(argument(latch)) == (param, step))
                    && self.is_invariant(graph, definitions, limit, MAX_INVARIANT_DEPTH);
                let initial = argument(self.preheader.filter(|_| is_regular)?);
                Some(Induction { param, initial, step, offset, limit, is_inclusive, body })
            },
        )
    }
}

/// The block that defines each value. Constants and inputs count as block 0's.
pub(super) fn find_definitions(Function { graph, blocks }: &Function) -> Vec<BlockId> {
    let mut definitions = vec![BlockId::ENTRY; graph.len()];
    for (index, block) in BlockId::all(blocks.len()).zip(blocks.iter()) {
        block.params.iter().chain(&block.body).for_each(|value| definitions[value.index()] = index);
    }
    definitions
}

/// The loops of `function` that have one entry. Inner loops come first.
pub(crate) fn find_loops(function: &Function, cfg: &Cfg) -> Vec<Loop> {
    let definitions = find_definitions(function);
    let analyze = |blocks: Vec<BlockId>| {
        let (latches, entries): (Vec<BlockId>, Vec<BlockId>) =
            cfg.predecessors[blocks[0]].iter().partition(|from| blocks.binary_search(from).is_ok());
        let preheader = match entries[..] {
            [entry] if matches!(function.blocks[entry].end, Terminator::Jump(..)) => Some(entry),
            _ => None,
        };
        let found = Loop { blocks, latches, preheader, inductions: Vec::new() };
        let tests = found.blocks.iter();
        let inductions = tests
            .filter_map(|&test| found.find_induction(function, cfg, &definitions, test))
            .collect();
        Loop { inductions, ..found }
    };
    cfg.loops().into_iter().map(analyze).collect()
}
