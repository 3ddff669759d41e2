//! What one pass teaches the next, above all which variables to keep static.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::RECURSION_EXIT_KEY;
use super::state::{ProgramPoint, Shape};
use super::{EvalInterrupt, Evaluator, Step};
use crate::ir::{BlockId, Op, Storage, Unary, ValueId};
use crate::{AccessPath, Request};

/// The most versions for a loop counter that nothing needs as a constant.
pub(super) const MAX_TENTATIVE_VALUES: usize = 65;
/// Past this an array is a stack of return addresses, whose combinations have no end.
const MAX_STATIC_ELEMENTS: usize = 4;
const MAX_TRACED_NODES: usize = 2000;
/// A finished loop that is this many times smaller than all the code is not what made it too large.
const MINOR_LOOP_RATIO: usize = 16;

/// A position in the state, named so that it means the same in every pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Slot {
    /// In the frame that is `up` calls from the innermost.
    Frame { up: usize, index: usize },
    /// In the objects that were made at `origin`.
    Cell { origin: ProgramPoint, key: u32 },
}

/// A slot at a merge point.
pub(super) type Variable = (ProgramPoint, Slot);

/// How a block parameter came to be.
pub(super) struct Origin {
    pub variable: Variable,
    pub version: BlockId,
    /// The first two values that differed.
    pub sources: [ValueId; 2],
}

/// Where a primitive array that the method allocates has to live, if not in plain values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ArrayStorage {
    Scratch,
    JavaHeap,
}

/// How the stub gets at the elements of a caller's array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Memory,
    /// It is read and written at fixed indices: they are plain values until the method returns.
    Deferred,
    /// Java passes the elements.
    Scalars,
}

#[derive(Default)]
pub(super) struct BindingTimes {
    static_slots: FxHashMap<ProgramPoint, Vec<Slot>>,
    generalized: FxHashSet<Variable>,
    /// Keyed only to see whether that unrolls a loop cheaply.
    tentative: FxHashSet<Variable>,
    pub dynamic_paths: FxHashSet<AccessPath>,
    /// The changing arrays that are taken to be as long as their samples.
    pub speculated_lengths: FxHashSet<AccessPath>,
    pub is_lazy: bool,
    /// If there are any, calls of all other methods are side exits until they are taken.
    pub hot_methods: Option<FxHashSet<u32>>,
    /// For each method, how many blocks of it the last pass evaluated.
    pub block_counts: FxHashMap<u32, usize>,
    /// How many times a call may be inlined into one that has the same constants.
    pub recursion_depth: usize,
    /// Whether a larger `recursion_depth` breaks a budget.
    pub is_recursion_capped: bool,
    pub array_storage: FxHashMap<ProgramPoint, ArrayStorage>,
    pub access: FxHashMap<AccessPath, Access>,
    /// The keys of the deferred cells.
    pub cells: FxHashMap<AccessPath, u32>,
}

impl BindingTimes {
    pub fn new(request: &Request) -> Self {
        Self {
            dynamic_paths: request.dynamic_paths.iter().cloned().collect(),
            is_lazy: request.options.lazy,
            recursion_depth: request
                .taken_exits
                .iter()
                .filter(|exit| exit.exit_key == RECURSION_EXIT_KEY)
                .map(|exit| exit.value as usize)
                .max()
                .unwrap_or(0),
            ..Self::default()
        }
    }

    pub fn static_slots_at(&self, point: ProgramPoint) -> &[Slot] {
        self.static_slots.get(&point).map_or(&[], Vec::as_slice)
    }

    /// Whether the last pass spent most of its blocks outside the `hot` methods.
    pub fn is_mostly_cold(&self, hot: &FxHashSet<u32>) -> bool {
        let cold = self.block_counts.iter().filter(|(method, _)| !hot.contains(method));
        2 * cold.map(|(_, count)| count).sum::<usize>() > self.block_counts.values().sum()
    }

    pub fn is_tentative(&self, variable: &Variable) -> bool {
        self.tentative.contains(variable)
    }

    /// Whether it is new.
    fn mark_static(&mut self, (point, slot): Variable) -> bool {
        let slots = self.static_slots.entry(point).or_default();
        let is_new = !slots.contains(&slot);
        slots.extend(is_new.then_some(slot));
        is_new
    }

    pub fn mark_static_unless_generalized(&mut self, variable: Variable) {
        if !self.generalized.contains(&variable) {
            self.mark_static(variable);
        }
    }

    /// Whether there is anything to try.
    pub fn try_marking_static(&mut self, variables: &[Variable]) -> bool {
        for &variable in variables {
            if self.mark_static(variable) {
                self.tentative.insert(variable);
            }
        }
        !self.tentative.is_empty()
    }

    /// Whether another pass has a point: it has none once the last trial has failed.
    pub fn generalize_variable(&mut self, variable: Variable, is_unrolling: bool) -> bool {
        self.static_slots.entry(variable.0).or_default().retain(|slot| *slot != variable.1);
        self.generalized.insert(variable);
        self.tentative.remove(&variable);
        !is_unrolling || !self.tentative.is_empty()
    }

    /// The loops that were unrolled for this array's sake can be loops again.
    pub fn materialize_array(
        &mut self,
        site: ProgramPoint,
        storage: ArrayStorage,
    ) -> EvalInterrupt {
        self.array_storage.insert(site, storage);
        self.static_slots.retain(|point, slots| {
            slots.retain(|&slot| self.tentative.contains(&(*point, slot)));
            !slots.is_empty()
        });
        EvalInterrupt::Restart
    }
}

impl Evaluator<'_, '_> {
    /// The parameters that make `value` dynamic, if it would be a constant but for them.
    pub(super) fn trace_parameters(&self, value: ValueId) -> Option<Vec<&Origin>> {
        let mut origins = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            let node = &self.graph[value];
            match node.op {
                _ if seen.len() > MAX_TRACED_NODES => return None,
                Op::Const(_) => {}
                Op::Param => {
                    let origin = self.params.get(&value).filter(|origin| {
                        !self.binding_times.generalized.contains(&origin.variable)
                    })?;
                    pending.extend(origin.sources);
                    origins.push(origin);
                }
                Op::Input(_)
                | Op::Unary(Unary::Opaque)
                | Op::Matches { .. }
                | Op::Packed { .. } => return None,
                Op::Load { memory, .. }
                    if !matches!(self.graph.memory(memory).storage, Storage::Table(_)) =>
                {
                    return None;
                }
                _ => pending.extend(node.args),
            }
        }
        Some(origins)
    }

    /// Starts again if more versions would make `value` a constant.
    pub(super) fn require_static(&mut self, value: ValueId) -> Step {
        if self.graph.as_constant(value).is_some() {
            return Ok(());
        }
        let variables: Vec<Variable> =
            self.trace_parameters(value).iter().flatten().map(|origin| origin.variable).collect();
        let mut changed = false;
        for variable in variables {
            changed |= self.binding_times.mark_static(variable);
            if let (point, Slot::Cell { origin, .. }) = variable {
                let is_sibling = |slot: &&Slot| matches!(slot, Slot::Cell { origin: other, .. } if *other == origin);
                let is_array = self.state.heap.iter().any(|object| {
                    object.origin == origin && matches!(object.shape, Shape::Numbers { .. })
                });
                if is_array
                    && self.binding_times.static_slots_at(point).iter().filter(is_sibling).count()
                        > MAX_STATIC_ELEMENTS
                {
                    return Err(self
                        .binding_times
                        .materialize_array(origin, ArrayStorage::Scratch));
                }
            }
        }
        if changed { Err(EvalInterrupt::Restart) } else { Ok(()) }
    }

    /// Blames the outermost loop that is tentatively unrolled, or else the variable with the most values.
    pub(super) fn find_overflow_cause(&self) -> EvalInterrupt {
        let headers = self.state.loop_headers();
        let is_minor_loop = |point: &ProgramPoint| {
            let total = self.operations + self.versions.len();
            self.loop_sizes.get(point).is_some_and(|size| size * MINOR_LOOP_RATIO < total)
                && self.state.loop_headers().all(|header| header != *point)
        };
        let mut around = headers.flat_map(|point| {
            self.binding_times.static_slots_at(point).iter().map(move |&slot| (point, slot))
        });
        let most_values = || {
            let rank = |(variable, values): &(&Variable, &FxHashSet<i64>)| {
                (self.binding_times.is_tentative(variable), values.len(), **variable)
            };
            self.values_seen
                .iter()
                .filter(|(variable, values)| {
                    values.len() > 1
                        && (self.binding_times.is_tentative(variable)
                            || !is_minor_loop(&variable.0))
                })
                .max_by_key(rank)
                .map(|(variable, _)| *variable)
        };
        EvalInterrupt::Overflow(
            around.find(|variable| self.binding_times.is_tentative(variable)).or_else(most_values),
        )
    }
}
