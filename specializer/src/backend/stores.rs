//! Decides how stores reach arrays that other threads can see.
//!
//! A side exit runs the original method from its start, so no store may be visible before one. An
//! array with a store that a side exit can follow is *buffered*: see [`crate::copying`].
//!
//! A stub reads fields and buffered arrays once, and publishes its buffered stores last. A loop that
//! waits for another thread would therefore never end, so long calls time out with a side exit.

use rustc_hash::FxHashSet;

use crate::Input;
use crate::ir::{Block, BlockId, Function, InputId, Op, Storage, Terminator, ValueId};
use crate::passes::{Cfg, find_loops};

pub(super) struct StorePolicy {
    /// The evaluator's indices of the buffered array inputs.
    pub buffered_inputs: FxHashSet<InputId>,
    /// For each block, whether a call may time out at its start.
    pub can_time_out: Vec<bool>,
}

impl StorePolicy {
    /// With `buffers_all`, the caller passes copies of all arrays. `reads_in_loop` says whether a
    /// loop reads a location that another thread could write.
    pub fn new(
        function: &Function,
        inputs: &[Input],
        buffers_all: bool,
        reads_in_loop: bool,
    ) -> Self {
        let Function { graph, blocks } = function;
        let cfg = Cfg::new(blocks);
        let shared_store = |value: ValueId| match graph[value].op {
            Op::Store { memory, .. } => match graph.memory(memory).storage {
                Storage::Input(input) if matches!(inputs[input], Input::Array { .. }) => {
                    Some(input)
                }
                _ => None,
            },
            _ => None,
        };
        let has_timeout = reads_in_loop
            || inputs
                .iter()
                .any(|input| matches!(input, Input::Outputs | Input::Array { written: true, .. }));
        let mut must_time_out: Vec<bool> = BlockId::all(blocks.len())
            .map(|block| has_timeout && cfg.closes_cycle(block))
            .collect();
        for counted in find_loops(function, &cfg).iter().filter(|it| !it.inductions.is_empty()) {
            // A retreating edge from outside the loop belongs to another cycle.
            let header = counted.header();
            must_time_out[header] &= cfg.predecessors[header]
                .iter()
                .any(|&from| from > header && !counted.contains(from));
        }

        let is_check = |value: &ValueId| matches!(graph[*value].op, Op::Check(_));
        let ends_in_exit = |block: &Block| matches!(block.end, Terminator::Exit { .. });
        let exiting = BlockId::all(blocks.len()).filter(|&index| {
            must_time_out[index]
                || ends_in_exit(&blocks[index])
                || blocks[index].body.iter().any(is_check)
        });
        let precedes_exit = find_reachable(blocks.len(), exiting, |block| &cfg.predecessors[block]);
        let speculative = blocks.iter().zip(precedes_exit).flat_map(|(block, precedes_exit)| {
            let count = match buffers_all || precedes_exit || ends_in_exit(block) {
                true => block.body.len(),
                false => block.body.iter().rposition(is_check).unwrap_or(0),
            };
            &block.body[..count]
        });
        let buffered_inputs: FxHashSet<InputId> =
            speculative.filter_map(|&value| shared_store(value)).collect();

        let is_direct = |&value: &ValueId| {
            shared_store(value).is_some_and(|input| !buffered_inputs.contains(&input))
        };
        let storing =
            BlockId::all(blocks.len()).filter(|&index| blocks[index].body.iter().any(is_direct));
        let follows_store =
            find_reachable(blocks.len(), storing, |block| blocks[block].end.targets());
        let can_time_out =
            follows_store.into_iter().map(|follows| has_timeout && !follows).collect();
        Self { buffered_inputs, can_time_out }
    }
}

/// For each of `count` blocks, whether a path of at least one of `edges` leads to it from `starts`.
fn find_reachable<'a>(
    count: usize,
    starts: impl Iterator<Item = BlockId>,
    edges: impl Fn(BlockId) -> &'a [BlockId],
) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; count], starts.collect::<Vec<_>>());
    while let Some(block) = pending.pop() {
        pending.extend(
            edges(block).iter().filter(|&&next| !std::mem::replace(&mut reached[next], true)),
        );
    }
    reached
}
