//! The inputs that the optimized program still uses.

use crate::copying::{CopiedArray, WriteBack};
use crate::eval::StubInterfaceBuilder;
use crate::ir::{Function, InputId, Op, Storage, ValueId};
use crate::{Bailout, Budget, Input, Primitive, Returned, Returns};

/// A method handle has room for 255 words, and a `long` takes two.
const MAX_ARGUMENTS: usize = 120;

pub(super) struct Signature {
    pub inputs: Vec<Input>,
    /// Where each of the evaluator's inputs is in `inputs`.
    positions: Vec<usize>,
    /// The nodes that stand for scalars and lengths, with their positions.
    pub leaves: Vec<(ValueId, usize)>,
}

impl Signature {
    pub fn new(
        Function { graph, blocks }: &Function,
        interface: &mut StubInterfaceBuilder,
    ) -> Result<Self, Bailout> {
        let mut needs_address = vec![false; interface.inputs.len()];
        let mut leaves = Vec::new();
        for block in blocks {
            let nodes = block.body.iter().map(|&value| &graph[value]);
            for memory in nodes.clone().filter_map(|node| node.op.memory()) {
                if let Storage::Input(input) = graph.memory(memory).storage {
                    needs_address[input] = true;
                }
            }
            for &value in nodes.flat_map(|node| &node.args).chain(block.end.operands()) {
                if let Op::Input(input) = graph[value].op {
                    leaves.push((value, input.index()));
                }
            }
        }
        leaves.sort_unstable();
        leaves.dedup();

        let (mut inputs, mut positions) = (Vec::new(), Vec::new());
        for (index, input) in interface.inputs.iter().enumerate() {
            positions.push(inputs.len());
            let is_read = leaves.iter().any(|leaf| leaf.1 == index);
            inputs.extend(match input {
                Input::NewArray { .. } | Input::Outputs => Some(input.clone()),
                _ if needs_address[index] => Some(input.clone()),
                Input::Array { path, .. } => is_read.then(|| Input::Length(path.clone())),
                _ => is_read.then(|| input.clone()),
            });
        }
        if inputs.len() + inputs.iter().filter(|input| input.is_array()).count() > MAX_ARGUMENTS {
            return Err(Bailout::OverBudget(Budget::Inputs));
        }
        leaves.iter_mut().for_each(|leaf| leaf.1 = positions[leaf.1]);
        if let Some(Returns::OneOf(results)) = &mut interface.returns {
            for result in results {
                if let Returned::NewArray(input) = result {
                    *input = positions[*input];
                }
            }
        }
        Ok(Self { inputs, positions, leaves })
    }

    /// How to copy each array input. `first_word` gives the index of its address from its position.
    pub fn describe_copies(
        &self,
        Function { graph, blocks }: &Function,
        first_word: impl Fn(usize) -> usize,
    ) -> Vec<CopiedArray> {
        let mut is_read = vec![false; self.inputs.len()];
        for node in blocks.iter().flat_map(|block| &block.body).map(|&value| &graph[value]) {
            if let Some(Storage::Input(input)) =
                node.op.memory().map(|memory| graph.memory(memory).storage)
            {
                is_read[self.position(input)] |= !matches!(node.op, Op::Store { .. });
            }
        }
        let describe = |(position, input): (usize, &Input)| {
            let (element, write_back) = match *input {
                Input::Array { element, written: false, .. } => (element, WriteBack::Never),
                Input::Array { element, .. } => (element, WriteBack::DirtyElements),
                Input::NewArray { element, .. } => (element, WriteBack::AllElements),
                Input::Outputs => (Primitive::Long, WriteBack::AllElements),
                _ => return None,
            };
            let is_read = is_read[position] && write_back != WriteBack::AllElements;
            Some(CopiedArray {
                input: position,
                word: first_word(position),
                element,
                is_read,
                write_back,
            })
        };
        self.inputs.iter().enumerate().filter_map(describe).collect()
    }

    pub fn position(&self, input: InputId) -> usize {
        self.positions[input]
    }
}
