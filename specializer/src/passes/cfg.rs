//! The shape of the control flow: order, dominators and loops.

use crate::ir::{Block, BlockId};

/// The blocks that block 0 reaches. A branch's first target comes before its second.
pub(crate) fn reverse_postorder<'a>(
    count: usize,
    successors: impl Fn(BlockId) -> &'a [BlockId],
) -> Vec<BlockId> {
    let mut seen = vec![false; count];
    let mut order = Vec::new();
    let mut stack = vec![(BlockId::ENTRY, successors(BlockId::ENTRY))];
    seen[0] = true;
    while let Some((block, rest)) = stack.last_mut() {
        match rest.split_off_last() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => {
                stack.push((next, successors(next)))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// For blocks that are all reachable, and numbered in reverse postorder.
pub(crate) struct Cfg {
    /// One entry per edge, in ascending order.
    pub predecessors: Vec<Vec<BlockId>>,
    pub dominator: Vec<BlockId>,
    /// Each block's position in a preorder walk of the dominator tree, and its last descendant's.
    pub scopes: Vec<(u32, u32)>,
}

impl Cfg {
    pub fn new(blocks: &[Block]) -> Self {
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (index, block) in BlockId::all(blocks.len()).zip(blocks.iter()) {
            block.end.targets().iter().for_each(|&target| predecessors[target].push(index));
        }
        let dominator = dominators(&predecessors);
        let mut sizes = vec![1; blocks.len()];
        for block in BlockId::all(blocks.len()).skip(1).rev() {
            sizes[dominator[block]] += sizes[block];
        }
        let mut scopes = vec![(0, sizes[0] - 1); blocks.len()];
        let mut next_free = vec![1; blocks.len()];
        for block in BlockId::all(blocks.len()).skip(1) {
            let position = next_free[dominator[block]];
            next_free[dominator[block]] += sizes[block];
            next_free[block] = position + 1;
            scopes[block] = (position, position + sizes[block] - 1);
        }
        Self { predecessors, dominator, scopes }
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        (self.scopes[a].0..=self.scopes[a].1).contains(&self.scopes[b].0)
    }

    /// Every cycle passes through such a block, also a cycle with several entries.
    pub fn closes_cycle(&self, block: BlockId) -> bool {
        self.predecessors[block].last().is_some_and(|&last| last >= block)
    }

    /// The blocks of each loop that has one entry, sorted, so the header first. Inner loops lead.
    pub fn loops(&self) -> Vec<Vec<BlockId>> {
        let mut marks = vec![BlockId::INVALID; self.dominator.len()];
        let mut loops = Vec::new();
        for header in BlockId::all(marks.len()).rev() {
            let latches =
                self.predecessors[header].iter().filter(|&&from| self.dominates(header, from));
            let mut pending: Vec<BlockId> = latches.copied().collect();
            if pending.is_empty() {
                continue;
            }
            let mut members = vec![header];
            marks[header] = header;
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut marks[block], header) != header {
                    members.push(block);
                    pending.extend(&self.predecessors[block]);
                }
            }
            members.sort_unstable();
            loops.push(members);
        }
        loops
    }

    pub fn loop_depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.dominator.len()];
        self.loops().iter().flatten().for_each(|&block| depths[block] += 1);
        depths
    }
}

/// The iterative algorithm of Cooper, Harvey and Kennedy.
fn dominators(predecessors: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut dominator = vec![BlockId::INVALID; predecessors.len()];
    dominator[BlockId::ENTRY] = BlockId::ENTRY;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in BlockId::all(predecessors.len()).skip(1) {
            let known = predecessors[block]
                .iter()
                .rev()
                .copied()
                .filter(|&from| dominator[from] != BlockId::INVALID);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (dominator[a.max(b)], a.min(b));
                }
                a
            });
            let common = common.unwrap_or(BlockId::ENTRY);
            changed |= std::mem::replace(&mut dominator[block], common) != common;
        }
    }
    dominator
}
