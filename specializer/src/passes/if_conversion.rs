//! Turns short branches into straight code. There is no profile to go by, and one wrong prediction
//! costs more than a few dozen needless operations.

use super::Cfg;
use super::simplify_cfg::count_edges;
use crate::ir::{
    Binary, Block, BlockId, Function, Graph, IntCC, Op, Terminator, ValueId, ValueType,
};

/// The most that is computed in vain to save a branch, outside loops and in them.
const MAX_SPECULATION_COST: [u32; 2] = [16, 6];

/// Makes two returns the arms of a branch that meet again.
pub(super) fn unify_returns(Function { graph, blocks }: &mut Function) {
    let (last, mut result) = (BlockId::new(blocks.len()), None);
    for block in blocks.iter_mut() {
        if let Terminator::Return(value) = block.end {
            result.get_or_insert_with(|| graph.leaf(Op::Param, graph[value].ty));
            block.end = Terminator::Jump(last, vec![value]);
        }
    }
    blocks.extend(result.map(|result| Block {
        params: vec![result],
        body: Vec::new(),
        end: Terminator::Return(result),
    }));
}

struct IfConversion<'a> {
    graph: &'a mut Graph,
    blocks: &'a mut [Block],
    edges: Vec<u32>,
    max_cost: u32,
}

pub(super) fn run(Function { graph, blocks }: &mut Function) {
    let depths = Cfg::new(blocks).loop_depths();
    let mut pass = IfConversion { graph, edges: count_edges(blocks), blocks, max_cost: 0 };
    for (index, &depth) in BlockId::all(depths.len()).zip(&depths).rev() {
        pass.max_cost = MAX_SPECULATION_COST[usize::from(depth > 0)];
        while pass.select_arguments(index) || pass.combine_conditions(index, depth > 0) {}
    }
}

impl IfConversion<'_> {
    /// What it costs to run a block although its branch was not taken, if that is possible.
    fn speculation_cost(&self, block: BlockId) -> Option<u32> {
        let body = &self.blocks[block].body;
        if !body.is_empty() && (self.edges[block] != 1 || body.len() > self.max_cost as usize) {
            return None;
        }
        body.iter()
            .map(|&value| self.graph.is_speculatable(value).then(|| self.graph.latency(value)))
            .sum()
    }

    /// Where an edge leads if the block on it runs early, and at what cost.
    fn arm(&self, block: BlockId) -> (BlockId, &[ValueId], u32) {
        match (&self.blocks[block].end, self.speculation_cost(block)) {
            (Terminator::Jump(target, arguments), Some(speculation_cost)) if *target != block => {
                (*target, arguments, speculation_cost)
            }
            _ => (block, &[], 0),
        }
    }

    /// Replaces the end of `index`, after moving the operations of `absorbed` into it.
    fn replace_terminator(&mut self, index: BlockId, absorbed: &[BlockId], end: Terminator) {
        for &block in absorbed {
            let body = std::mem::take(&mut self.blocks[block].body);
            self.blocks[index].body.extend(body);
        }
        self.blocks[index].body.append(&mut self.graph.body);
        end.targets().iter().for_each(|&target| self.edges[target] += 1);
        let mut dropped = std::mem::replace(&mut self.blocks[index].end, end).targets().to_vec();
        while let Some(block) = dropped.pop() {
            self.edges[block] -= 1;
            if self.edges[block] == 0 {
                dropped.extend(std::mem::take(&mut self.blocks[block].end).targets());
            }
        }
    }

    fn select_arguments(&mut self, index: BlockId) -> bool {
        let Terminator::Branch(condition, targets) = self.blocks[index].end else { return false };
        let [(join, then, first), (other, otherwise, second)] =
            targets.map(|target| self.arm(target));
        let pairs: Vec<(ValueId, ValueId)> =
            then.iter().copied().zip(otherwise.iter().copied()).collect();
        let mut differing = pairs.iter().filter(|(a, b)| a != b);
        let speculation_cost = first + second + differing.clone().count() as u32;
        // Cranelift selects floating point by branching.
        if join != other
            || speculation_cost > self.max_cost
            || differing.any(|&(a, _)| self.graph[a].ty.is_float())
        {
            return false;
        }
        let arguments = pairs.iter().map(|&(a, b)| self.graph.select(condition, a, b)).collect();
        let absorbed: Vec<BlockId> = targets.into_iter().filter(|&target| target != join).collect();
        self.replace_terminator(index, &absorbed, Terminator::Jump(join, arguments));
        true
    }

    /// `a && b` and `a || b`. A loop's tests stay apart unless they become one comparison, since each
    /// proves something about its indices.
    fn combine_conditions(&mut self, index: BlockId, is_in_loop: bool) -> bool {
        let Terminator::Branch(outer, targets) = self.blocks[index].end else { return false };
        for side in 0..2 {
            let (next, shared) = (targets[side], targets[1 - side]);
            let Terminator::Branch(inner, onward) = self.blocks[next].end else { continue };
            let leads_to_shared = |&target: &BlockId| {
                let (a, b) = (self.arm(target), self.arm(shared));
                target == shared
                    || (a == b
                        && self.blocks[target].body.is_empty()
                        && self.blocks[shared].body.is_empty())
            };
            let Some(same) = onward.iter().position(leads_to_shared) else { continue };
            if self.edges[next] != 1
                || self
                    .speculation_cost(next)
                    .is_none_or(|speculation_cost| speculation_cost > self.max_cost)
            {
                continue;
            }
            let [outer, inner] =
                [(outer, side == 0), (inner, same == 1)].map(|(condition, holds)| {
                    self.graph.compare_with(
                        if holds { IntCC::NotEqual } else { IntCC::Equal },
                        condition,
                        0,
                    )
                });
            if is_in_loop && !self.graph.bound_same_value(outer, inner) {
                self.graph.body.clear();
                continue;
            }
            let both = self.graph.emit(Op::Binary(Binary::And), ValueType::I32, &[outer, inner]);
            self.replace_terminator(
                index,
                &[next],
                Terminator::Branch(both, [onward[1 - same], shared]),
            );
            return true;
        }
        false
    }
}
