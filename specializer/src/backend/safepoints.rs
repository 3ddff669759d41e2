//! Bounds the work between two clock reads.
//!
//! Every cycle has a poll, which pays in fuel for the longest path up to the next poll. A unit of
//! fuel is one simple instruction, and at worst (a cache miss, a denormal) about 12 ns.

use rustc_hash::FxHashSet;

use crate::ir::{Block, BlockId, Function, Graph, InputId, Op, Storage, ValueId};
use crate::passes::Cfg;
use crate::{Bailout, Budget};

pub(super) const FUEL: u32 = 24_000;
const MAX_PATH_COST: u32 = 64_000;
const ACCESS_COST: u32 = 10;
const BRANCH_COST: u32 = 2;

/// The start of a block at which a call can be suspended.
pub(super) struct Poll {
    pub block: BlockId,
    pub cost: u32,
    /// What is used from here on, besides the block's parameters.
    pub live: Vec<Live>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Live {
    Value(ValueId),
    /// Of this array input, which may move while the call is suspended.
    Address(InputId),
}

pub(super) struct SafepointPolls {
    /// In the order of their blocks.
    pub polls: Vec<Poll>,
}

impl SafepointPolls {
    pub fn new(function: &Function) -> Result<Self, Bailout> {
        let cfg = Cfg::new(&function.blocks);

        let mut costs = vec![0; function.blocks.len()];
        for (index, block) in BlockId::all(function.blocks.len()).zip(function.blocks.iter()).rev()
        {
            let onward = block.end.targets().iter().filter(|&&target| !cfg.closes_cycle(target));
            costs[index] = cost(&function.graph, block)
                + onward.map(|&target| costs[target]).max().unwrap_or(0);
            if costs[index] > MAX_PATH_COST {
                return Err(Bailout::OverBudget(Budget::SafepointInterval));
            }
        }
        let headers = BlockId::all(costs.len()).filter(|&block| cfg.closes_cycle(block));
        let mut polls: Vec<Poll> =
            headers.map(|block| Poll { block, cost: costs[block], live: Vec::new() }).collect();
        if !polls.is_empty() {
            find_live(function, &cfg, &mut polls);
        }
        Ok(Self { polls })
    }
}

fn cost(graph: &Graph, block: &Block) -> u32 {
    let mut touched = FxHashSet::default();
    let each = block.body.iter().map(|&value| match graph[value].op {
        // Neighbours share a cache line.
        Op::Load { memory, offset } | Op::Store { memory, offset, .. }
            if touched.insert((memory, graph[value].args[0], offset >> 4)) =>
        {
            ACCESS_COST
        }
        _ => graph.latency(value),
    });
    each.sum::<u32>() + BRANCH_COST
}

/// Walks back from each use to the definition.
fn find_live(Function { graph, blocks }: &Function, cfg: &Cfg, polls: &mut [Poll]) {
    let mut definitions = vec![BlockId::ENTRY; graph.len()];
    let mut uses = Vec::new();
    for (index, block) in BlockId::all(blocks.len()).zip(blocks.iter()).skip(1) {
        block.params.iter().chain(&block.body).for_each(|value| definitions[value.index()] = index);
        let nodes = block.body.iter().map(|&value| &graph[value]);
        let operands = nodes.clone().flat_map(|node| &node.args).chain(block.end.operands());
        let live_in = operands.filter(|&&value| {
            graph.as_constant(value).is_none() && definitions[value.index()] != index
        });
        uses.extend(live_in.map(|&value| (Live::Value(value), index)));
        for memory in nodes.filter_map(|node| node.op.memory()) {
            if let Storage::Input(input) = graph.memory(memory).storage {
                uses.push((Live::Address(input), index));
            }
        }
    }
    uses.sort_unstable();
    let mut visited_for = vec![None; blocks.len()];
    let mut pending = Vec::new();
    for (live, user) in uses {
        let definition =
            if let Live::Value(value) = live { definitions[value.index()] } else { BlockId::ENTRY };
        pending.push(user);
        while let Some(block) = pending.pop() {
            if block != definition && visited_for[block].replace(live) != Some(live) {
                pending.extend(&cfg.predecessors[block]);
                if let Ok(poll) = polls.binary_search_by_key(&block, |poll| poll.block) {
                    polls[poll].live.push(live);
                }
            }
        }
    }
}
