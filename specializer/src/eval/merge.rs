//! Versions of blocks: which one a path continues in, and what its state becomes.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::binding_times::{MAX_TENTATIVE_VALUES, Origin, Slot};
use super::state::{AbstractValue, Iteration, STORE_BUFFER, Shape, State};
use super::{EvalInterrupt, Evaluator, Step};
use crate::bytecode::Insn;
use crate::ir::{Block, BlockId, IntCC, Op, Terminator, ValueId, ValueType};

/// A position in states that have the same key.
#[derive(Clone, Copy)]
enum Address {
    Slot(usize),
    Cell(usize, u32),
}

#[derive(Default)]
pub(super) struct Version {
    pub block: Block,
    state: State,
    /// Where each parameter sits.
    addresses: Vec<Address>,
    is_merge: bool,
    is_in_place: bool,
    pub is_loop_header: bool,
    /// Of the constants in its key.
    pub digest: u64,
    /// The only version that has ever led here.
    sole_predecessor: Option<BlockId>,
    /// The blocks for its branch's edges, which it keeps when it is evaluated again.
    children: Vec<BlockId>,
    /// The state at its jump.
    outgoing: Option<State>,
    /// The lowest is evaluated first, so that a merge point waits for the paths that reach it.
    priority: Vec<i64>,
}

impl Version {
    /// The method that a queued version starts in.
    pub fn method(&self) -> u32 {
        self.state.top().point.method
    }
}

fn position(state: &State) -> Vec<i64> {
    state.frames.iter().map(|frame| 2 * frame.point.at as i64).collect()
}

impl Evaluator<'_, '_> {
    /// The block for the current version's `ordinal`th edge.
    pub(super) fn reset_child(&mut self, ordinal: usize) -> BlockId {
        while self.versions[self.current].children.len() <= ordinal {
            let child = BlockId::new(self.versions.len());
            self.versions.push(Version::default());
            self.versions[self.current].children.push(child);
        }
        let child = self.versions[self.current].children[ordinal];
        let version = &mut self.versions[child];
        self.queue.remove(&(std::mem::take(&mut version.priority), child));
        self.operations -= std::mem::take(&mut version.block).body.len();
        child
    }

    pub(super) fn fork(&mut self, ordinal: usize, state: State) -> BlockId {
        let child = self.reset_child(ordinal);
        self.work += state.slots.len() + state.heap.len();
        self.versions[child].priority = position(&state);
        self.versions[child].state = state;
        self.versions[child].is_in_place = false;
        self.enqueue(child);
        child
    }

    /// Like [`Self::fork`], for a state whose instruction is to be evaluated again.
    pub(super) fn fork_in_place(&mut self, ordinal: usize, state: State) -> BlockId {
        let child = self.fork(ordinal, state);
        self.versions[child].is_in_place = true;
        child
    }

    fn enqueue(&mut self, version: BlockId) {
        self.queue.insert((self.versions[version].priority.clone(), version));
    }

    pub(super) fn start_version(&mut self) -> Step {
        let version = &mut self.versions[self.current];
        version.outgoing = None;
        self.state = if version.is_merge {
            version.state.clone()
        } else {
            std::mem::take(&mut version.state)
        };
        self.state.frames.iter_mut().for_each(|frame| frame.forked = true);
        let (depth, at) = (self.state.frames.len() - 1, self.state.top().point.at);
        if version.is_loop_header {
            self.state.iterations.push(Iteration { depth, header: at, version: self.current });
        }
        if version.is_merge || version.is_in_place { Ok(()) } else { self.go_to(at) }
    }

    /// Ends the block with a jump to the version that the current state belongs to.
    pub(super) fn merge(&mut self) -> Step {
        if self.is_profiling() {
            self.state.canonicalize();
            return self.consume_budget(self.state.size());
        }
        let (depth, at) = (self.state.frames.len() - 1, self.state.top().point.at);
        let loop_end = self.state.top().body.loop_ends[at];
        let repeats = self
            .state
            .iterations
            .iter()
            .any(|iteration| (iteration.depth, iteration.header) == (depth, at));
        self.follow_computed_jump()?;
        self.state.canonicalize();
        self.consume_budget(self.state.size())?;
        let mut key = self.shape_key();
        let constants = self.collect_static_values()?;
        key.extend(&constants);

        let count = BlockId::new(self.versions.len());
        let target = *self.by_key.entry(key).or_insert(count);
        if target == count {
            let (mut priority, digest) =
                (position(&self.state), FxBuildHasher.hash_one(&constants));
            if let (true, Some(end)) = (repeats, loop_end) {
                priority[depth] = 2 * end as i64 + 1;
                priority.push(-(at as i64));
                priority.extend(constants);
            }
            let (sole_predecessor, is_loop_header) = (Some(self.current), loop_end.is_some());
            self.versions.push(Version {
                is_merge: true,
                digest,
                is_loop_header,
                sole_predecessor,
                priority,
                ..Version::default()
            });
        }
        let incoming = std::mem::take(&mut self.state);
        if self.versions[target].sole_predecessor == Some(self.current) {
            self.versions[target].state = incoming.clone();
            self.enqueue(target);
        } else {
            self.versions[target].sole_predecessor = None;
            self.generalize(target, &incoming);
        }
        self.versions[self.current].outgoing = Some(incoming);
        Err(EvalInterrupt::Terminator(Terminator::Jump(target, Vec::new())))
    }

    /// All of the state but the values of its numbers.
    fn shape_key(&self) -> Vec<i64> {
        let tag = |kind: i64, index: usize| (index as i64) << 4 | kind;
        let describe = |value: AbstractValue| match value {
            AbstractValue::Number(number) => self.graph[number].ty as i64,
            AbstractValue::Unset => 4,
            AbstractValue::Null => 5,
            AbstractValue::HeapObject(index) => tag(6, index),
            AbstractValue::Virtual(index) => tag(7, index),
            AbstractValue::Buffer(memory) => tag(8, memory.index()),
            AbstractValue::Class(class) => tag(9, class.0 as usize),
        };
        let state = &self.state;
        let mut key = Vec::with_capacity(
            state.slots.len() + 2 * state.frames.len() + 5 * state.heap.len() + 8,
        );
        key.extend(
            [state.frames.len(), state.iterations.len(), state.slots.len()]
                .map(|count| count as i64),
        );
        key.extend(state.frames.iter().flat_map(|frame| {
            [frame.point.method.into(), (frame.base << 20 | frame.point.at) as i64]
        }));
        key.extend(state.iterations.iter().map(|iteration| iteration.version.index() as i64));
        key.extend(state.slots.iter().map(|&value| describe(value)));
        for object in &state.heap[1..] {
            key.extend(match object.shape {
                Shape::StoreBuffer => [0, 0],
                Shape::Instance(class) => [1, class.0.into()],
                Shape::Boxed(class, _) => [2, class.0.into()],
                Shape::Numbers { element, length } => [tag(3, element as usize), length.into()],
                Shape::References { component, length } => {
                    [tag(4, component.0 as usize), length.into()]
                }
                Shape::Row(matrix) => [5, matrix as i64],
                Shape::Lambda(lambda) => [6, lambda as i64],
            });
            let references =
                object.cells.iter().filter(|(_, value)| !matches!(value, AbstractValue::Number(_)));
            key.extend(references.flat_map(|&(cell, value)| [cell.into(), describe(value)]));
            key.push(-1);
        }
        // A condition that is about to be tested goes straight to its branch.
        let top = state.top();
        let tested = match top.body.insns[top.point.at..] {
            [Insn::If(..) | Insn::Return, ..] => state.slots.last(),
            [Insn::Load(local), Insn::If(IntCC::Equal | IntCC::NotEqual, _), ..]
                if top.body.loop_ends[top.point.at].is_none() =>
            {
                state.slots.get(top.base + local)
            }
            _ => None,
        };
        if let Some(&AbstractValue::Number(flag)) = tested {
            key.push(
                self.graph.as_constant(flag).filter(|flag| matches!(flag, 0 | 1)).unwrap_or(-1),
            );
        }
        key
    }

    /// Two words for each number that is part of the key here.
    fn collect_static_values(&mut self) -> Step<Vec<i64>> {
        let point = self.state.top().point;
        let mut words = Vec::new();
        for (up, frame) in self.state.frames.iter().rev().enumerate() {
            for &index in &frame.body.marked_locals {
                self.binding_times
                    .mark_static_unless_generalized((point, Slot::Frame { up, index }));
            }
        }
        for slot in self.binding_times.static_slots_at(point).to_vec() {
            for value in self.values_in(slot) {
                let Some(constant) = self.graph.as_constant(value) else {
                    self.require_static(value)?;
                    words.extend([1, 0]);
                    continue;
                };
                words.extend([0, constant]);
                let seen = self.values_seen.entry((point, slot)).or_default();
                if seen.insert(constant)
                    && seen.len() > MAX_TENTATIVE_VALUES
                    && self.binding_times.is_tentative(&(point, slot))
                {
                    return Err(EvalInterrupt::Overflow(Some((point, slot))));
                }
            }
        }
        Ok(words)
    }

    pub(super) fn values_in(&mut self, slot: Slot) -> Vec<ValueId> {
        let number = |value: AbstractValue| {
            if let AbstractValue::Number(number) = value { Some(number) } else { None }
        };
        match slot {
            Slot::Frame { up, index } => {
                let frame = self.state.frames.iter().rev().nth(up);
                frame
                    .and_then(|frame| number(*self.state.slots.get(frame.base + index)?))
                    .into_iter()
                    .collect()
            }
            Slot::Cell { origin, key } if origin == self.state.heap[STORE_BUFFER].origin => {
                self.state.heap[STORE_BUFFER]
                    .get(key)
                    .and_then(number)
                    .or_else(|| self.entry_value(key))
                    .into_iter()
                    .collect()
            }
            Slot::Cell { origin, key } => {
                let objects = self.state.heap.iter().filter(|object| object.origin == origin);
                objects
                    .filter_map(|object| object.get(key).map_or(Some(ValueId::NONE), number))
                    .collect()
            }
        }
    }

    /// The number at an address, where the number `like` stands in another state.
    fn read(&mut self, state: &State, address: Address, like: ValueId) -> ValueId {
        let found = match address {
            Address::Slot(index) => Some(state.slots[index]),
            Address::Cell(object, key) => state.heap[object].get(key),
        };
        let zero = self.graph.constant(self.graph[like].ty, 0);
        match (found, address) {
            (Some(AbstractValue::Number(number)), _) => number,
            (_, Address::Cell(STORE_BUFFER, key)) => self.entry_value(key).unwrap_or(zero),
            _ => zero,
        }
    }

    /// Makes a parameter of every number on which `incoming` and the version disagree.
    fn generalize(&mut self, version: BlockId, incoming: &State) {
        let mut state = std::mem::take(&mut self.versions[version].state);
        let mut differing = Vec::new();
        let slots = state
            .slots
            .iter()
            .zip(&incoming.slots)
            .enumerate()
            .filter(|(_, (old, new))| old != new);
        differing.extend(slots.map(|(index, (old, _))| (Address::Slot(index), *old)));
        for (index, (old, new)) in state.heap.iter().zip(&incoming.heap).enumerate() {
            if !std::rc::Rc::ptr_eq(old, new) {
                let changed = old.cells.iter().filter(|(key, value)| new.get(*key) != Some(*value));
                let added = new.cells.iter().filter(|(key, _)| old.get(*key).is_none());
                differing.extend(
                    changed.chain(added).map(|&(key, value)| (Address::Cell(index, key), value)),
                );
            }
        }

        let effects = (state.new_arrays_used, state.new_arrays_written);
        state.new_arrays_used |= incoming.new_arrays_used;
        state.new_arrays_written |= incoming.new_arrays_written;
        let mut changed = effects != (state.new_arrays_used, state.new_arrays_written);
        changed |= incoming.last_volatile_rank > state.last_volatile_rank;
        state.last_volatile_rank = state.last_volatile_rank.max(incoming.last_volatile_rank);
        for (address, sample) in differing {
            let AbstractValue::Number(like) = sample else { continue };
            let sources = [self.read(&state, address, like), self.read(incoming, address, like)];
            if sources[0] != sources[1]
                && self.params.get(&sources[0]).is_none_or(|origin| origin.version != version)
            {
                self.add_parameter(version, &mut state, address, self.graph[like].ty, sources);
                changed = true;
            }
        }
        self.versions[version].state = state;
        if changed {
            self.enqueue(version);
        }
    }

    fn add_parameter(
        &mut self,
        version: BlockId,
        state: &mut State,
        address: Address,
        ty: ValueType,
        sources: [ValueId; 2],
    ) {
        let param = self.graph.leaf(Op::Param, ty);
        let slot = match address {
            Address::Slot(index) => {
                state.slots[index] = AbstractValue::Number(param);
                let up = state.frames.iter().rev().take_while(|frame| frame.base > index).count();
                Slot::Frame { up, index: index - state.frames[state.frames.len() - 1 - up].base }
            }
            Address::Cell(object, key) => {
                state.set_cell(object, key, AbstractValue::Number(param));
                Slot::Cell { origin: state.heap[object].origin, key }
            }
        };
        self.params.insert(param, Origin { variable: (state.top().point, slot), version, sources });
        self.versions[version].block.params.push(param);
        self.versions[version].addresses.push(address);
    }

    /// Fills in the arguments of the version's jump, once all parameters are known.
    pub(super) fn connect_jump(&mut self, version: BlockId) {
        let (Some(state), &Terminator::Jump(target, _)) =
            (self.versions[version].outgoing.take(), &self.versions[version].block.end)
        else {
            return;
        };
        let arguments = (0..self.versions[target].addresses.len())
            .map(|index| {
                self.read(
                    &state,
                    self.versions[target].addresses[index],
                    self.versions[target].block.params[index],
                )
            })
            .collect();
        self.versions[version].block.end = Terminator::Jump(target, arguments);
    }
}
