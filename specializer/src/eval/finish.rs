//! The end of a pass: what it learned about arrays, and the assumptions that follow.

use super::binding_times::{Access, Slot, Variable};
use super::{EvalInterrupt, Evaluator, LoopReads, Step, StubInterfaceBuilder};
use crate::ir::{BlockId, ExitId, Function, Node, Op, Storage, Terminator};
use crate::{AccessPath, Assumption, Bailout, ExitReason, Input};

const STRICT_BOUNDS_EXIT_KEY: u64 = 1;
const MAX_DEFERRED_ELEMENTS: usize = 64;
const NO_PREDICATION_EXIT_KEY: u64 = 2;

pub(crate) struct Residual {
    pub function: Function,
    pub interface: StubInterfaceBuilder,
    pub scratch_bytes: usize,
    /// For a bounds check that was made too strict, unless an earlier stub has failed one.
    pub optimistic_exit: Option<ExitId>,
    /// The same for a check ahead of a loop. Only code that stores to an array input gets those.
    pub predication_exit: Option<ExitId>,
    pub loop_reads: LoopReads,
    /// The total size of the array inputs in the sampled call.
    pub sampled_array_bytes: usize,
    pub(super) operations: usize,
    /// Variables that would decide the branch of a loop, were they static.
    pub(super) loop_counters: Vec<Variable>,
}

impl Evaluator<'_, '_> {
    pub(super) fn finish(mut self) -> Step<Residual> {
        self.choose_access()?;
        let reachable = self.find_reachable_versions();
        self.require_return(&reachable)?;
        for &version in &reachable {
            self.connect_jump(version);
        }
        for id in 0..self.heap_objects.objects.len() {
            self.finalize_array(id);
        }
        self.forbid_aliases();
        self.fold_null_tests();
        let loop_counters = self.loop_counters(&reachable);
        let is_optimistic = self.taken_exit_values(STRICT_BOUNDS_EXIT_KEY).next().is_none();
        let optimistic_exit = is_optimistic.then(|| {
            self.interface.add_exit(
                0,
                0,
                ExitReason::MergedBoundsCheck,
                Some(STRICT_BOUNDS_EXIT_KEY),
            )
        });
        let writes_array = self.heap_objects.objects.iter().any(|object| object.array.is_written);
        let predication_exit = (writes_array
            && self.taken_exit_values(NO_PREDICATION_EXIT_KEY).next().is_none())
        .then(|| {
            self.interface.add_exit(0, 0, ExitReason::LoopPredicate, Some(NO_PREDICATION_EXIT_KEY))
        });
        let sampled_array_bytes = (0..self.heap_objects.objects.len())
            .filter_map(|id| {
                let array = &self.heap_objects.objects[id].array;
                let element = array.memory.and(array.element)?;
                Some(self.sample_length(id)? as usize * element.size())
            })
            .sum();
        let blocks = self.versions.into_iter().map(|version| version.block).collect();
        let function = Function { graph: self.graph, blocks };
        Ok(Residual {
            function,
            interface: self.interface,
            scratch_bytes: self.scratch_bytes,
            optimistic_exit,
            predication_exit,
            loop_reads: self.loop_reads,
            sampled_array_bytes,
            operations: self.operations,
            loop_counters,
        })
    }

    fn find_reachable_versions(&self) -> Vec<BlockId> {
        crate::passes::reverse_postorder(self.versions.len(), |version| {
            self.versions[version].block.end.targets()
        })
    }

    fn require_return(&self, reachable: &[BlockId]) -> Step {
        let mut exits = Vec::new();
        for &version in reachable {
            match self.versions[version].block.end {
                Terminator::Return(_) => return Ok(()),
                Terminator::Exit { exit, .. } => exits.push(&self.interface.exits.items[exit]),
                _ => {}
            }
        }
        if exits.iter().any(|exit| exit.exit_key.is_some()) {
            return Ok(());
        }
        let most_specific = exits.into_iter().min_by_key(|exit| exit.reason == ExitReason::Throws);
        Err(EvalInterrupt::Bailout(most_specific.map_or_else(
            || ExitReason::NeverReturns.into(),
            |exit| Bailout::Unsupported(exit.describe(self.metadata)),
        )))
    }

    /// The highest fixed index, if the program takes the array to be that long, as the sample is.
    fn speculated_index(&mut self, id: usize) -> Option<u32> {
        let length = self.sample_length(id);
        let array = &self.heap_objects.objects[id].array;
        let last = array
            .fixed_indices
            .last()
            .copied()
            .filter(|_| !array.length_is_read && !array.has_dynamic_index);
        last.filter(|&last| length.is_none_or(|length| last < length))
    }

    fn choose_access(&mut self) -> Step {
        let mut changed = false;
        for id in 0..self.heap_objects.objects.len() {
            let length = self.sample_length(id);
            let object = &self.heap_objects.objects[id];
            let array = &object.array;
            let fits_sample = array
                .fixed_indices
                .last()
                .is_some_and(|&last| length.is_none_or(|length| last < length));
            if !array.is_read
                || array.has_dynamic_index
                || !fits_sample
                || object.is_frozen
                || self.binding_times.access.contains_key(&object.path)
            {
                continue;
            }
            let (access, limit) = if array.is_written {
                (Access::Deferred, MAX_DEFERRED_ELEMENTS)
            } else {
                (Access::Scalars, self.request.options.scalar_elements)
            };
            if array.fixed_indices.len() <= limit {
                self.binding_times.access.insert(object.path.clone(), access);
                changed = true;
            }
        }
        if changed { Err(EvalInterrupt::Restart) } else { Ok(()) }
    }

    fn finalize_array(&mut self, id: usize) {
        let Some(element) = self.heap_objects.objects[id].array.element else { return };
        let required = self.speculated_index(id).max(self.heap_objects.objects[id].array.required);
        let bytes = self.heap_objects.objects[id]
            .array
            .folded
            .and_then(|_| self.constant_bytes(id, element));
        let object = &self.heap_objects.objects[id];
        let (path, array) = (object.path.clone(), &object.array);
        if let (Some((first, last)), Some(bytes), false) = (array.folded, bytes, object.is_frozen) {
            let bytes = bytes
                [first as usize * element.size()..(last as usize + 1) * element.size()]
                .to_vec();
            self.interface.assume(Assumption::Contents {
                array: path.clone(),
                element,
                start: first,
                bytes,
            });
        }
        let Some(length) = array.length else { return };
        if let (Some(index), false) = (required, object.is_constant) {
            self.interface.assume(Assumption::LongerThan(path.clone(), index));
            self.graph.restrict(length, (i64::from(index) + 1, i32::MAX.into()));
        }
        let Some(memory) = array.memory else { return };
        let converged = self.graph.memory_mut(memory);
        converged.written = array.is_written;
        if let Storage::Input(input) = converged.storage {
            self.interface.inputs[input] =
                Input::Array { path, element, written: array.is_written };
            if !object.is_constant {
                self.graph.replace(length, Node { op: Op::Input(input), ..self.graph[length] });
            }
        }
    }

    /// What is written through one path must not be seen through another.
    fn forbid_aliases(&mut self) {
        let mut distinct = |a: &AccessPath, b: &AccessPath| {
            let are_constants =
                matches!((a, b), (AccessPath::Constant(_), AccessPath::Constant(_)));
            if a != b
                && !are_constants
                && !self.interface.assumptions.contains(&Assumption::Distinct(b.clone(), a.clone()))
            {
                self.interface.assume(Assumption::Distinct(a.clone(), b.clone()));
            }
        };
        let objects = &self.heap_objects.objects;
        for written in objects.iter().filter(|object| object.array.is_written) {
            for other in objects
                .iter()
                .filter(|other| other.array.element == written.array.element && !other.is_frozen)
            {
                if other.array.is_read || other.array.is_written || other.array.folded.is_some() {
                    distinct(&written.path, &other.path);
                }
            }
        }
        for owners in self
            .heap_objects
            .assigned
            .iter()
            .filter_map(|field| self.heap_objects.owners.get(field))
        {
            owners.iter().for_each(|a| owners.iter().for_each(|b| distinct(a, b)));
        }
    }

    fn fold_null_tests(&mut self) {
        for (input, &(leaf, _)) in &self.heap_objects.scalars {
            if matches!(input, Input::IsNull(path) if self.interface.assumptions.contains(&Assumption::NotNull(path.clone())))
            {
                self.graph.replace(leaf, Node { op: Op::Const(0), ..self.graph[leaf] });
            }
        }
    }

    fn loop_counters(&self, reachable: &[BlockId]) -> Vec<Variable> {
        let mut counters = Vec::new();
        for &version in reachable {
            let (Terminator::Branch(condition, _) | Terminator::Switch { value: condition, .. }) =
                self.versions[version].block.end
            else {
                continue;
            };
            let origins = self.trace_parameters(condition).unwrap_or_default();
            // Array cells are left out: an interpreter's registers would unroll its guest's loops.
            if origins.iter().any(|origin| self.versions[origin.version].is_loop_header)
                && origins.iter().all(|origin| matches!(origin.variable.1, Slot::Frame { .. }))
            {
                counters.extend(origins.iter().map(|origin| origin.variable));
            }
        }
        counters
    }
}
