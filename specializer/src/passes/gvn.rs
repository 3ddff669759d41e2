//! Builds every operation again, down the dominator tree: repeats are shared, checks that cannot
//! fail go, neighbouring bounds checks become one, and parameters get ranges.

use rustc_hash::FxHashMap;

use super::Cfg;
use super::bounds::{Checks, Mode};
use super::conditions::DominatingConditions;
use crate::ir::{
    BlockId, Function, Graph, MemoryId, Node, Numbering, Op, Terminator, ValueId, range,
};

struct ValueNumbering<'a> {
    graph: &'a mut Graph,
    checks: Checks,
    /// The new value of each old one.
    values: Vec<ValueId>,
    conditions: DominatingConditions,
    /// The elements of written arrays whose values this block has at hand.
    elements: Vec<(MemoryId, (ValueId, i32), ValueId)>,
    /// The stores of this block that no load has followed.
    unread: Vec<ValueId>,
    /// For each parameter, the range of the arguments seen so far.
    arriving: FxHashMap<ValueId, (i64, i64)>,
}

const MAX_KNOWN_ELEMENTS: usize = 32;

pub(super) fn run(Function { graph, blocks }: &mut Function, mode: Mode) {
    let cfg = Cfg::new(blocks);
    let mut order: Vec<BlockId> = BlockId::all(blocks.len()).collect();
    order.sort_unstable_by_key(|&block| cfg.scopes[block].0);
    let values = (0..graph.len()).map(ValueId::new).collect();
    let mut pass = ValueNumbering {
        graph,
        checks: Checks::new(mode),
        values,
        conditions: DominatingConditions::default(),
        elements: Vec::new(),
        unread: Vec::new(),
        arriving: FxHashMap::default(),
    };
    for index in order {
        pass.enter(cfg.scopes[index]);
        if let &[from] = &cfg.predecessors[index][..]
            && let Terminator::Branch(condition, [first, _]) = blocks[from].end
        {
            pass.conditions.learn(pass.graph, condition, first == index);
        }
        if !cfg.closes_cycle(index) {
            blocks[index].params.iter().for_each(|&param| pass.narrow_range(param));
        }
        for old in std::mem::take(&mut blocks[index].body) {
            pass.values[old.index()] = pass.operation(pass.graph[old]);
        }
        let end = pass.end(std::mem::take(&mut blocks[index].end));
        if let Terminator::Jump(target, arguments) = &end {
            blocks[*target]
                .params
                .iter()
                .zip(arguments)
                .for_each(|(&param, &argument)| pass.arrive(param, argument));
        }
        (blocks[index].body, blocks[index].end) = (std::mem::take(&mut pass.graph.body), end);
    }
    blocks.iter().flat_map(|block| &block.params).for_each(|&param| pass.narrow_range(param));
    graph.numbering = None;
}

impl ValueNumbering<'_> {
    fn enter(&mut self, scope: (u32, u32)) {
        let numbering = self.graph.numbering.get_or_insert_with(Numbering::default);
        (numbering.position, numbering.scope_end) = scope;
        self.conditions.scope = scope;
        self.elements.clear();
        self.unread.clear();
    }

    fn arrive(&mut self, param: ValueId, argument: ValueId) {
        if !self.graph[param].ty.is_float() {
            let added = self.conditions.contribution(self.graph, param, argument);
            self.arriving
                .entry(param)
                .and_modify(|known| *known = range::union(*known, added))
                .or_insert(added);
        }
    }

    fn narrow_range(&mut self, param: ValueId) {
        let Some(&(low, high)) = self.arriving.get(&param) else { return };
        let (min, max) = self.graph.range(param);
        if low.max(min) <= high.min(max) {
            self.graph.restrict(param, (low.max(min), high.min(max)));
        }
    }

    fn operation(&mut self, Node { op, ty, args }: Node) -> ValueId {
        let mut args = args.map(|arg| self.values[arg.index()]);
        match op {
            Op::Bounds { low, high, exit } => self.checks.check(
                self.graph,
                &self.conditions,
                [args[0], args[1]],
                (low, high),
                exit,
            ),
            Op::Check(_) if self.conditions.decide(self.graph, args[0]) == Some(true) => {}
            Op::Check(_) => {
                self.graph.emit(op, ty, &args);
                self.conditions.learn(self.graph, args[0], true);
            }
            Op::Load { memory, offset } if self.graph.memory(memory).written => {
                let known = self
                    .elements
                    .iter()
                    .find(|known| (known.0, known.1) == (memory, (args[0], offset)));
                return known.map(|known| known.2).unwrap_or_else(|| {
                    let value = self.graph.emit(op, ty, &args);
                    self.unread.retain(|&store| self.graph[store].op.memory() != Some(memory));
                    self.remember(memory, (args[0], offset), value);
                    value
                });
            }
            Op::Store { memory, offset, is_conditional } => {
                self.elements.retain(|&(other, (index, at), _)| {
                    other != memory || (index == args[0] && at != offset)
                });
                let store = self.graph.emit(op, ty, &args);
                if !is_conditional {
                    self.remember(memory, (args[0], offset), args[1]);
                    self.drop_overwritten(store);
                }
            }
            Op::Clear(memory) => {
                self.elements.retain(|known| known.0 != memory);
                self.graph.emit(op, ty, &args);
            }
            _ => {
                if op == Op::Select {
                    args[0] = self
                        .conditions
                        .decide(self.graph, args[0])
                        .map_or(args[0], |holds| self.graph.int(holds.into()));
                }
                return self.graph.emit(op, ty, &args);
            }
        }
        ValueId::NONE
    }

    /// An exit in between is no reason to keep a store: it discards the call's stores.
    fn drop_overwritten(&mut self, store: ValueId) {
        let position = |store: ValueId| (self.graph[store].op, self.graph[store].args[0]);
        match self.unread.iter().position(|&earlier| position(earlier) == position(store)) {
            Some(index) => {
                let earlier = self.unread.remove(index);
                let at = self.graph.body.iter().rposition(|&value| value == earlier);
                at.map(|at| self.graph.body.remove(at));
            }
            None if self.unread.len() == MAX_KNOWN_ELEMENTS => drop(self.unread.remove(0)),
            None => {}
        }
        self.unread.push(store);
    }

    fn remember(&mut self, memory: MemoryId, position: (ValueId, i32), value: ValueId) {
        if self.elements.len() == MAX_KNOWN_ELEMENTS {
            self.elements.remove(0);
        }
        self.elements.push((memory, position, value));
    }

    fn end(&mut self, mut end: Terminator) -> Terminator {
        end.operands_mut().iter_mut().for_each(|value| *value = self.values[value.index()]);
        let target = match &end {
            Terminator::Branch(condition, targets) => self
                .conditions
                .decide(self.graph, *condition)
                .map(|holds| targets[usize::from(!holds)]),
            Terminator::Switch { value, keys, targets } => {
                let (low, high) = self.conditions.range(self.graph, *value);
                (low == high)
                    .then(|| targets[keys.binary_search(&(low as i32)).unwrap_or(keys.len())])
            }
            _ => None,
        };
        target.map_or(end, |target| Terminator::Jump(target, Vec::new()))
    }
}
