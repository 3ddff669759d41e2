//! The text form of a function. Constants and inputs are written where they are used, and other
//! values are numbered in order of definition, so the text does not depend on dead nodes.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{BlockId, ExitKind, Function, Node, Op, Terminator, ValueId, ValueType, arithmetic};

impl Op {
    /// The mnemonic with its immediates, and the number of operands.
    fn describe(self) -> (String, usize) {
        match self {
            Self::Binary(op) => (format!("{op:?}").to_lowercase(), 2),
            Self::Unary(op) => (format!("{op:?}").to_lowercase(), 1),
            Self::Icmp(condition) => (format!("icmp {condition}"), 2),
            Self::Fcmp(condition) => (format!("fcmp {condition}"), 2),
            Self::Order { unordered } => (format!("order nan={unordered}"), 2),
            Self::Select => ("select".into(), 3),
            Self::Fma => ("fma".into(), 3),
            Self::Math(address) => (format!("math {address:#x}"), 2),
            Self::Load { memory, offset } => (format!("load {memory}{offset:+}"), 1),
            Self::Store { memory, offset, is_conditional: false } => {
                (format!("store {memory}{offset:+}"), 2)
            }
            Self::Store { memory, offset, .. } => (format!("store_if {memory}{offset:+}"), 3),
            Self::Clear(memory) => (format!("clear {memory}"), 0),
            Self::Matches { memory, table } => (format!("matches {memory} {table}"), 1),
            Self::Packed { memory, table } => (format!("packed {memory} {table}"), 1),
            Self::Check(ExitKind::Exit(exit)) => (format!("check {exit}"), 1),
            Self::Check(ExitKind::NeedsArray(input)) => (format!("check_allocated {input}"), 2),
            Self::Bounds { low, high, exit } => (format!("bounds {exit} {low:+}..={high:+}"), 2),
            Self::Const(_) | Self::Input(_) | Self::Param => (format!("{self:?}"), 0),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(["i32", "i64", "f32", "f64"][*self as usize])
    }
}

impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { graph, blocks } = self;
        let live_blocks = || {
            BlockId::all(blocks.len())
                .zip(blocks)
                .filter(|(_, block)| !matches!(block.end, Terminator::Unreachable))
        };
        let defined = live_blocks().flat_map(|(_, block)| block.params.iter().chain(&block.body));
        let numbers: FxHashMap<ValueId, usize> =
            defined.copied().filter(|&value| !graph[value].op.has_effect()).zip(0..).collect();
        let name = |&value: &ValueId| match graph[value] {
            Node { op: Op::Const(bits), ty, .. } if ty.is_float() => {
                format!("{:?}", arithmetic::to_float(ty, bits))
            }
            Node { op: Op::Const(bits), .. } => bits.to_string(),
            Node { op: Op::Input(input), .. } => input.to_string(),
            _ => numbers
                .get(&value)
                .map_or("undefined".into(), |&number| ValueId::new(number).to_string()),
        };
        let list = |values: &[ValueId]| values.iter().map(name).collect::<Vec<_>>().join(", ");

        for (id, block) in live_blocks() {
            let params: Vec<String> = block
                .params
                .iter()
                .map(|param| format!("{}: {}", name(param), graph[*param].ty))
                .collect();
            writeln!(out, "{id}({}):", params.join(", "))?;
            for value in &block.body {
                let Node { op, ty, args } = graph[*value];
                let (mnemonic, operand_count) = op.describe();
                let result = if op.has_effect() {
                    String::new()
                } else {
                    format!("{}: {ty} = ", name(value))
                };
                writeln!(out, "    {result}{mnemonic} {}", list(&args[..operand_count]))?;
            }
            let operands = list(block.end.operands());
            match &block.end {
                Terminator::Jump(target, _) => writeln!(out, "    jump {target}({operands})"),
                Terminator::Branch(_, [then, otherwise]) => {
                    writeln!(out, "    branch {operands}, {then}, {otherwise}")
                }
                Terminator::Switch { keys, targets, .. } => {
                    let cases: String = keys
                        .iter()
                        .zip(targets)
                        .map(|(key, target)| format!("{key}: {target}, "))
                        .collect();
                    writeln!(out, "    switch {operands}, {cases}default: {}", targets[keys.len()])
                }
                Terminator::Return(_) => writeln!(out, "    return {operands}"),
                Terminator::Exit { exit, .. } => writeln!(out, "    side_exit {exit} {operands}"),
                Terminator::Unreachable => Ok(()),
            }?;
        }
        Ok(())
    }
}
