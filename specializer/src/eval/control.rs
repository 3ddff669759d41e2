//! Branches, checks and exits.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::heap_objects::HeapObject;
use super::state::AbstractValue;
use super::{EvalInterrupt, Evaluator, Step};
use crate::ir::{
    BlockId, ExitId, ExitKind, IntCC, Node, Op, Terminator, Unary, ValueId, ValueType,
};
use crate::{AccessPath, ExitReason};

/// How many dynamic branches lazy evaluation follows from one that is known to be reached.
pub(super) const LOOKAHEAD: u32 = 3;
/// The most versions that one value is split into.
pub(super) const MAX_CASES: usize = 256;
const MAX_EAGER_CASES: i64 = 64;
const MIN_JUMP_TARGETS: usize = 4;
const MAX_JUMP_TARGETS: usize = 32;
const MAX_LENGTH_TESTS: usize = 3;

/// The path that a call takes if this array's length is not the presumed one.
pub(super) fn length_exit_key(array: &AccessPath) -> u64 {
    FxBuildHasher.hash_one((array, "length"))
}

impl Evaluator<'_, '_> {
    pub(super) fn go_to(&mut self, at: usize) -> Step {
        let frame = self.state.top_mut();
        frame.point.at = at;
        if frame.body.merges[at] { self.merge() } else { Ok(()) }
    }

    pub(super) fn exit_here(&mut self, reason: ExitReason, exit_key: Option<u64>) -> ExitId {
        let frame = self.state.top();
        self.interface.add_exit(
            frame.point.method,
            frame.body.bcis[frame.point.at],
            reason,
            exit_key,
        )
    }

    /// Goes on only if `condition` holds; otherwise the original method throws.
    pub(super) fn require(&mut self, condition: ValueId) -> Step {
        if self.graph.as_constant(condition) == Some(0) {
            return Err(EvalInterrupt::Exit(ExitReason::Throws));
        }
        let exit = self.exit_here(ExitReason::Throws, None);
        self.graph.emit(Op::Check(ExitKind::Exit(exit)), ValueType::I32, &[condition]);
        Ok(())
    }

    /// Names an edge of the current instruction, in the same way in every compilation.
    fn exit_key(&self, edge: usize) -> u64 {
        let point = self.state.top().point;
        let method = &self.metadata.methods[point.method as usize];
        FxBuildHasher.hash_one((
            &method.class_name,
            &method.name,
            &method.descriptor,
            point.at,
            edge,
        ))
    }

    /// Tells apart the versions of an instruction, in the same way in every compilation.
    fn static_context(&self) -> u64 {
        let state = &self.state;
        let mut hasher = FxHasher::default();
        state.frames.iter().for_each(|frame| frame.point.at.hash(&mut hasher));
        state
            .iterations
            .iter()
            .for_each(|iteration| self.versions[iteration.version].digest.hash(&mut hasher));
        for &slot in &state.slots {
            if let AbstractValue::HeapObject(id) = slot
                && self.heap_objects.objects[id].is_pinned()
            {
                self.heap_objects.objects[id].sample.hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    pub(super) fn taken_exit_values(&self, exit_key: u64) -> impl Iterator<Item = i32> {
        self.request
            .taken_exits
            .iter()
            .filter(move |taken_exits| taken_exits.exit_key == exit_key)
            .map(|taken_exits| taken_exits.value)
    }

    fn exit_edge(&mut self, ordinal: usize, exit: ExitId, payload: ValueId) -> BlockId {
        let child = self.reset_child(ordinal);
        self.versions[child].block.end = Terminator::Exit { exit, payload };
        child
    }

    fn create_edge(&mut self, ordinal: usize, target: usize) -> BlockId {
        let mut state = self.state.clone();
        state.top_mut().point.at = target;
        self.branches += usize::from(ordinal > 0);
        if self.binding_times.is_lazy {
            let exit_key = self.exit_key(target) ^ self.static_context();
            let lookahead = self
                .taken_exit_values(exit_key)
                .next()
                .map(|_| LOOKAHEAD)
                .or(state.lookahead.checked_sub(1));
            let Some(lookahead) = lookahead else {
                let exit = self.exit_here(ExitReason::LazyBranch, Some(exit_key));
                return self.exit_edge(ordinal, exit, ValueId::NONE);
            };
            state.lookahead = lookahead;
        }
        self.fork(ordinal, state)
    }

    /// A loop that is unrolled up to a changing array's length is tested once, against the sample's.
    fn speculate_length(&mut self, condition: ValueId) -> Step {
        let Node { op: Op::Icmp(_), args: [length, bound, _], .. } = self.graph[condition] else {
            return Ok(());
        };
        let is_that_array =
            |object: &&mut HeapObject| object.array.length == Some(length) && !object.is_frozen;
        let (Some(bound), Some(object)) = (
            self.graph.as_constant(bound),
            self.heap_objects.objects.iter_mut().find(is_that_array),
        ) else {
            return Ok(());
        };
        object.array.compared_with.insert(bound);
        let is_due = object.array.compared_with.len() > MAX_LENGTH_TESTS && object.sample.is_some();
        let (path, exit_key) = (object.path.clone(), length_exit_key(&object.path));
        if is_due
            && self.taken_exit_values(exit_key).next().is_none()
            && self.binding_times.speculated_lengths.insert(path)
        {
            return Err(EvalInterrupt::Restart);
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, condition: ValueId, target: usize) -> Step {
        let next = self.state.top().point.at + 1;
        match self.graph.as_constant(condition) {
            Some(0) => self.go_to(next),
            Some(_) => self.go_to(target),
            None => {
                self.speculate_length(condition)?;
                // Falling through comes first, so that blocks keep the order of the source.
                let condition = self.graph.not(condition);
                Err(EvalInterrupt::Terminator(Terminator::Branch(
                    condition,
                    [self.create_edge(0, next), self.create_edge(1, target)],
                )))
            }
        }
    }

    pub(super) fn switch(&mut self, value: ValueId, keys: &[i32], targets: &[usize]) -> Step {
        if let Some(constant) = self.graph.as_constant(value) {
            return self
                .go_to(targets[keys.binary_search(&(constant as i32)).unwrap_or(keys.len())]);
        }
        self.consume_budget(keys.len())?;
        let (low, high) = self.graph.range(value);
        let default = targets[keys.len()];
        let cases = keys.iter().copied().zip(targets.iter().copied());
        let (keys, mut targets): (Vec<i32>, Vec<usize>) = cases
            .filter(|&(key, target)| target != default && (low..=high).contains(&key.into()))
            .unzip();
        targets.push(default);
        let mut distinct = targets.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let edges: Vec<BlockId> = distinct
            .iter()
            .enumerate()
            .map(|(ordinal, &target)| self.create_edge(ordinal, target))
            .collect();
        let targets = targets
            .iter()
            .map(|target| edges[distinct.partition_point(|other| other < target)])
            .collect();
        Err(EvalInterrupt::Terminator(Terminator::Switch { value, keys, targets }))
    }

    /// The value of an operand, in one version of the rest for each value that it has had.
    pub(super) fn make_static(&mut self, value: ValueId) -> Step<i64> {
        if let Some(constant) = self.graph.as_constant(value) {
            return Ok(constant);
        }
        self.require_static(value)?;
        let exit_key = self.exit_key(usize::MAX);
        let mut keys: Vec<i32> = self.taken_exit_values(exit_key).collect();
        keys.extend(
            self.graph
                .evaluate_with(value, &|input| self.heap_objects.samples.get(&input).copied(), 6)
                .map(|sample| sample as i32),
        );
        if let (false, (low @ -0x8000..0x8000, high)) =
            (self.binding_times.is_lazy, self.graph.range(value))
            && high < low + MAX_EAGER_CASES
        {
            keys.extend(low as i32..=high as i32);
        }
        keys.sort_unstable();
        keys.dedup();
        keys.truncate(MAX_CASES);
        let otherwise = self.exit_here(
            ExitReason::UnspecializedValue,
            (keys.len() < MAX_CASES).then_some(exit_key),
        );
        Err(EvalInterrupt::Split { value, keys, otherwise, merges: false })
    }

    /// Keeps a guest's program counter static where it comes back from memory, as after a call in
    /// the guest. Otherwise all the rest would be interpreted.
    pub(super) fn follow_computed_jump(&mut self) -> Step {
        let point = self.state.top().point;
        for slot in self.binding_times.static_slots_at(point).to_vec() {
            let has_many_targets = self
                .values_seen
                .get(&(point, slot))
                .is_some_and(|seen| seen.len() >= MIN_JUMP_TARGETS);
            let [value] = self.values_in(slot)[..] else { continue };
            if !has_many_targets
                || !self.is_from_memory(value)
                || self.binding_times.is_tentative(&(point, slot))
            {
                continue;
            }
            let exit_key = self.exit_key(usize::MAX - 1);
            let mut keys: Vec<i32> = self.taken_exit_values(exit_key).collect();
            keys.sort_unstable();
            keys.dedup();
            if keys.len() < MAX_JUMP_TARGETS {
                self.popped.clear();
                let otherwise = self.exit_here(ExitReason::UnspecializedJump, Some(exit_key));
                return Err(EvalInterrupt::Split { value, keys, otherwise, merges: true });
            }
        }
        Ok(())
    }

    fn is_from_memory(&self, value: ValueId) -> bool {
        match self.graph[value] {
            Node { op: Op::Load { memory, .. }, ty: ValueType::I32 | ValueType::I64, .. } => {
                self.graph.memory(memory).written
            }
            Node { op: Op::Unary(Unary::Convert), ty: ValueType::I32, args: [wide, ..] } => {
                self.is_from_memory(wide)
            }
            _ => false,
        }
    }

    pub(super) fn split(
        &mut self,
        value: ValueId,
        keys: Vec<i32>,
        otherwise: ExitId,
        merges: bool,
    ) -> Terminator {
        self.state.slots.extend(self.popped.drain(..).rev());
        let ty = self.graph[value].ty;
        let selector = self.graph.convert(value, ValueType::I32);
        let widened = self.graph.convert(selector, ty);
        let fits = self.graph.compare(IntCC::Equal, widened, value);
        let too_large = self.exit_here(ExitReason::WideValue, None);
        self.graph.emit(Op::Check(ExitKind::Exit(too_large)), ValueType::I32, &[fits]);

        let mut targets = Vec::new();
        for (ordinal, &key) in keys.iter().enumerate() {
            let constant = AbstractValue::Number(self.graph.constant(ty, key.into()));
            let mut state = self.state.clone();
            state.substitute(AbstractValue::Number(value), constant);
            targets.push(if merges {
                self.fork(ordinal, state)
            } else {
                self.fork_in_place(ordinal, state)
            });
        }
        targets.push(self.exit_edge(keys.len(), otherwise, selector));
        Terminator::Switch { value: selector, keys, targets }
    }
}
