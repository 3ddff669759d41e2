//! Moves out of a loop what every iteration would compute alike.

use super::Cfg;
use crate::ir::{BlockId, Function, Op};

/// More would push the loop's own values out of the registers.
const MAX_HOISTED: usize = 24;

pub(super) fn run(Function { graph, blocks }: &mut Function) {
    let cfg = Cfg::new(blocks);
    // The header of the loop at hand, for the values that it defines.
    let mut defined_in = vec![BlockId::INVALID; graph.len()];
    for members in cfg.loops() {
        let (header, last) = (members[0], members[members.len() - 1]);
        for value in
            members.iter().flat_map(|&block| blocks[block].params.iter().chain(&blocks[block].body))
        {
            defined_in[value.index()] = header;
        }
        let mut hoisted = Vec::new();
        for &block in members.iter().filter(|&&block| cfg.dominates(block, last)) {
            blocks[block].body.retain(|&value| {
                let node = graph[value];
                // Cranelift repeats a comparison at each branch on it anyway.
                let moves = hoisted.len() < MAX_HOISTED
                    && !matches!(node.op, Op::Icmp(_) | Op::Fcmp(_))
                    && node.args.iter().all(|arg| defined_in[arg.index()] != header)
                    && graph.is_speculatable(value);
                if moves {
                    defined_in[value.index()] = BlockId::INVALID;
                    hoisted.push(value);
                }
                !moves
            });
        }
        blocks[cfg.dominator[header]].body.append(&mut hoisted);
    }
}
