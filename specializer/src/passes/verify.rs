//! Checks the invariants of the IR. Debug builds do so after evaluation and after each pass.

use super::{Cfg, simplify_cfg};
use crate::ir::{Binary, BlockId, Function, Graph, Node, Op, Terminator, ValueId, ValueType};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Violation {
    #[error("a block jumps to the entry")]
    EntryHasPredecessor,
    #[error("a reachable block has no terminator")]
    MissingTerminator,
    #[error("the arguments of an edge do not match the parameters of its target")]
    ArgumentMismatch,
    #[error("{0:?} is defined twice")]
    DuplicateDefinition(Op),
    #[error("a use of {0:?} is not dominated by its definition")]
    UndominatedUse(Op),
    #[error("an operand of {0:?} has the wrong type")]
    OperandType(Op),
}

/// Ignores the blocks of `function` that the entry does not reach.
pub(crate) fn verify(Function { graph, blocks }: &Function) -> Result<(), Violation> {
    let mut blocks = blocks.clone();
    simplify_cfg::sort(&mut blocks);
    let cfg = Cfg::new(&blocks);
    if !cfg.predecessors[BlockId::ENTRY].is_empty() {
        return Err(Violation::EntryHasPredecessor);
    }
    // In reverse postorder a dominating definition is seen before its uses.
    let mut definitions = vec![None; graph.len()];
    for (id, block) in BlockId::all(blocks.len()).zip(&blocks) {
        let check_uses = |definitions: &[Option<BlockId>], uses: &[ValueId]| {
            let is_available = |value: ValueId| {
                matches!(graph[value].op, Op::Const(_) | Op::Input(_))
                    || definitions[value].is_some_and(|definition| cfg.dominates(definition, id))
            };
            let missing = uses.iter().find(|&&value| !is_available(value));
            missing.map_or(Ok(()), |&value| Err(Violation::UndominatedUse(graph[value].op)))
        };
        for &value in block.params.iter().chain(&block.body) {
            let node = &graph[value];
            check_uses(&definitions, &node.args)?;
            if !has_valid_types(graph, node) {
                return Err(Violation::OperandType(node.op));
            }
            if definitions[value].replace(id).is_some() {
                return Err(Violation::DuplicateDefinition(node.op));
            }
        }
        check_uses(&definitions, block.end.operands())?;
        let arguments = match &block.end {
            Terminator::Unreachable => return Err(Violation::MissingTerminator),
            Terminator::Jump(_, arguments) => &arguments[..],
            _ => &[],
        };
        let type_of = |&value: &ValueId| graph[value].ty;
        let accepts = |&target: &BlockId| {
            blocks[target].params.iter().map(type_of).eq(arguments.iter().map(type_of))
        };
        if !block.end.targets().iter().all(accepts) {
            return Err(Violation::ArgumentMismatch);
        }
    }
    Ok(())
}

fn has_valid_types(graph: &Graph, &Node { op, ty, args }: &Node) -> bool {
    use Binary::{RotateLeft, RotateRight, Shl, Shr, Ushr};
    use ValueType::{F64, I32, I64};
    let [a, b, c] = args.map(|arg| graph[arg].ty);
    match op {
        Op::Binary(Shl | Shr | Ushr | RotateLeft | RotateRight) => {
            (a, b) == (ty, I32) && !ty.is_float()
        }
        Op::Binary(_) => (a, b) == (ty, ty),
        Op::Icmp(_) => a == b && !a.is_float(),
        Op::Fcmp(_) => a == b && a.is_float(),
        Op::Order { .. } => a == b,
        Op::Select => (a, b, c) == (I32, ty, ty),
        Op::Fma => (a, b, c) == (ty, ty, ty),
        Op::Math(_) => (a, b) == (F64, F64),
        Op::Load { memory, .. } => (a, ty) == (I64, ValueType::of(graph.memory(memory).element)),
        Op::Store { memory, .. } => {
            (a, b, c) == (I64, ValueType::of(graph.memory(memory).element), I32)
        }
        Op::Bounds { .. } => (a, b) == (I64, I64),
        Op::Check(_) | Op::Matches { .. } | Op::Packed { .. } => a == I32,
        Op::Const(_) | Op::Input(_) | Op::Param | Op::Unary(_) | Op::Clear(_) => true,
    }
}
