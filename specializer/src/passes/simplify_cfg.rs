//! Removes needless blocks, parameters and operations, and puts the blocks in reverse postorder.

use rustc_hash::FxHashMap;

use super::reverse_postorder;
use crate::ir::{Block, BlockId, Function, Node, Op, Terminator, ValueId};

const MAX_ROUNDS: usize = 32;

pub(super) fn run(function: &mut Function) {
    sort(&mut function.blocks);
    let incoming = incoming_values(&function.blocks);
    replace_redundant_parameters(function, &incoming);
    remove_dead_values(function);
    skip_empty_blocks(&mut function.blocks);
    sort(&mut function.blocks);
    join_blocks(&mut function.blocks);
    sort(&mut function.blocks);
}

/// Puts the reachable `blocks` in reverse postorder, and drops the others.
pub(super) fn sort(blocks: &mut Vec<Block>) {
    let order = reverse_postorder(blocks.len(), |block| blocks[block].end.targets());
    let mut numbers = vec![BlockId::ENTRY; blocks.len()];
    order.iter().enumerate().for_each(|(number, &block)| numbers[block] = BlockId::new(number));
    *blocks = order.iter().map(|&block| std::mem::take(&mut blocks[block])).collect();
    for target in blocks.iter_mut().flat_map(|block| block.end.targets_mut()) {
        *target = numbers[*target];
    }
}

/// The arguments that each parameter gets.
fn incoming_values(blocks: &[Block]) -> FxHashMap<ValueId, Vec<ValueId>> {
    let mut incoming = FxHashMap::<ValueId, Vec<ValueId>>::default();
    for block in blocks {
        if let Terminator::Jump(target, arguments) = &block.end {
            for (&param, &argument) in blocks[*target].params.iter().zip(arguments) {
                incoming.entry(param).or_default().push(argument);
            }
        }
    }
    incoming
}

/// A parameter is redundant if one value reaches it on all paths, also through other parameters.
fn replace_redundant_parameters(
    Function { graph, blocks }: &mut Function,
    incoming: &FxHashMap<ValueId, Vec<ValueId>>,
) {
    let params: Vec<ValueId> = blocks.iter().flat_map(|block| &block.params).copied().collect();
    let mut values = FxHashMap::<ValueId, ValueId>::default();
    let converged = (0..MAX_ROUNDS).any(|_| {
        let mut changed = false;
        for &param in &params {
            let resolve = |&value: &ValueId| {
                if graph[value].op == Op::Param { values.get(&value).copied() } else { Some(value) }
            };
            let mut known =
                incoming[&param].iter().filter(|&&value| value != param).filter_map(resolve);
            let first = known.next().filter(|&first| known.all(|other| other == first));
            let value = first.unwrap_or(param);
            changed |= values.insert(param, value) != Some(value);
        }
        !changed
    });
    values.retain(|param, value| param != value);
    if !converged || values.is_empty() {
        return;
    }
    let replaced = |value: ValueId| values.get(&value).copied().unwrap_or(value);
    for block in blocks {
        for &value in &block.body {
            graph.replace(value, Node { args: graph[value].args.map(replaced), ..graph[value] });
        }
        block.end.operands_mut().iter_mut().for_each(|value| *value = replaced(*value));
    }
}

fn remove_dead_values(Function { graph, blocks }: &mut Function) {
    let incoming = incoming_values(blocks);
    let mut pending = Vec::<ValueId>::new();
    for block in blocks.iter() {
        pending.extend(block.body.iter().filter(|&&value| graph[value].op.has_effect()));
        if !matches!(block.end, Terminator::Jump(..)) {
            pending.extend(block.end.operands());
        }
    }
    let mut live = vec![false; graph.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            let node = &graph[value];
            pending.extend(if node.op == Op::Param { &incoming[&value][..] } else { &node.args });
        }
    }
    for index in BlockId::all(blocks.len()) {
        if let Terminator::Jump(target, arguments) = &blocks[index].end {
            let pairs = blocks[*target].params.iter().zip(arguments);
            let kept =
                pairs.filter(|(param, _)| live[param.index()]).map(|(_, &argument)| argument);
            blocks[index].end = Terminator::Jump(*target, kept.collect());
        }
    }
    for block in blocks {
        block.params.retain(|param| live[param.index()]);
        block.body.retain(|value| live[value.index()]);
    }
}

fn skip_empty_blocks(blocks: &mut [Block]) {
    for index in BlockId::all(blocks.len()).rev() {
        let mut end = std::mem::take(&mut blocks[index].end);
        let onward = |target: BlockId| match &blocks[target] {
            Block { params, body, end: Terminator::Jump(next, arguments) }
                if params.is_empty() && body.is_empty() =>
            {
                Some((*next, arguments))
            }
            _ => None,
        };
        if let Terminator::Jump(target, _) = end {
            end = onward(target)
                .map_or(end, |(next, arguments)| Terminator::Jump(next, arguments.clone()));
        } else {
            for target in end.targets_mut() {
                *target = onward(*target)
                    .filter(|(_, arguments)| arguments.is_empty())
                    .map_or(*target, |(next, _)| next);
            }
            if let [first, others @ ..] = end.targets()
                && others.iter().all(|other| other == first)
            {
                end = Terminator::Jump(*first, Vec::new());
            }
        }
        blocks[index].end = end;
    }
}

pub(super) fn count_edges(blocks: &[Block]) -> Vec<u32> {
    let mut edges = vec![0; blocks.len()];
    blocks.iter().flat_map(|block| block.end.targets()).for_each(|&target| edges[target] += 1);
    edges
}

fn join_blocks(blocks: &mut [Block]) {
    let edges = count_edges(blocks);
    for index in BlockId::all(blocks.len()) {
        while let Terminator::Jump(target, _) = blocks[index].end
            && edges[target] == 1
            && blocks[target].params.is_empty()
        {
            let next = std::mem::take(&mut blocks[target]);
            blocks[index].body.extend(next.body);
            blocks[index].end = next.end;
        }
    }
}
