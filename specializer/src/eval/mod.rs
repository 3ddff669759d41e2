//! The online partial evaluator.
//!
//! A pass runs the bytecode on abstract values and emits what it cannot compute. Where control
//! merges, numbers that differ become block parameters, so by default every loop stays a loop. When
//! such a parameter turns out to be *needed* as a constant (it indexes a constant array, say), its
//! slot joins the key of that merge point and the pass starts again, now with one version per
//! value. A slot whose versions break the budget is generalized. [`BindingTimes`] only ever grow in
//! this way, and passes are counted, so evaluation ends.

mod allocation;
mod arrays;
mod binding_times;
mod call_sites;
mod calls;
mod classes;
mod control;
mod copies;
mod fields;
mod finish;
mod heap_arrays;
mod heap_objects;
mod identity;
mod interface;
mod intrinsics;
mod merge;
mod raw_access;
mod sample_profile;
mod state;
mod step;
mod strings;
mod volatiles;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Instant;

use binding_times::{BindingTimes, Variable};
pub(crate) use finish::Residual;
pub(crate) use interface::StubInterfaceBuilder;
use rustc_hash::{FxHashMap, FxHashSet};
use state::{AbstractValue, ProgramPoint, State};
pub(crate) use volatiles::LoopReads;

use crate::ir::{BlockId, ExitId, Graph, InputId, MemoryId, Terminator, ValueId};
use crate::metadata::{MetadataCache, ResolvedMethod};
use crate::{Bailout, Budget, ExitReason, Request};

const MAX_PASSES: usize = 400;
/// Instructions and merged slots in one pass. This also bounds its memory.
const MAX_WORK: usize = 6_000_000;
const MAX_VERSIONS: usize = 40_000;
/// A pass with more versions is interrupted once, to see whether they are of cold methods.
const PROFILING_THRESHOLD: usize = 5000;
const MAX_FAILED_UNROLLS: usize = 4;

/// Why evaluation does not simply go on to the next instruction.
enum EvalInterrupt {
    /// The block is complete.
    Terminator(Terminator),
    /// This path is left to the original method.
    Exit(ExitReason),
    /// Run the instruction again, or arrive at it again if it `merges`, with `value` known to be
    /// each of `keys`. Any other value exits.
    Split {
        value: ValueId,
        keys: Vec<i32>,
        otherwise: ExitId,
        merges: bool,
    },
    /// The binding times have changed.
    Restart,
    /// Too large, through this variable's versions if any is to blame.
    Overflow(Option<Variable>),
    Bailout(Bailout),
}

type Step<T = ()> = Result<T, EvalInterrupt>;

fn side_exit(reason: ExitReason) -> EvalInterrupt {
    EvalInterrupt::Exit(reason)
}

fn malformed(what: &str) -> EvalInterrupt {
    EvalInterrupt::Bailout(Bailout::Malformed(what.into()))
}

/// The host had no answer.
fn unavailable() -> EvalInterrupt {
    side_exit(ExitReason::UnavailableMetadata)
}

/// One pass.
struct Evaluator<'a, 'h> {
    metadata: &'a mut MetadataCache<'h>,
    request: &'a Request,
    binding_times: &'a mut BindingTimes,
    max_operations: usize,
    max_versions: usize,
    deadline: Instant,
    graph: Graph,
    interface: StubInterfaceBuilder,
    heap_objects: heap_objects::HeapObjectTable,
    state: State,
    /// What the current instruction has taken off the stack.
    popped: Vec<AbstractValue>,
    current: BlockId,
    /// Version `i` becomes block `i`.
    versions: Vec<merge::Version>,
    by_key: FxHashMap<Vec<i64>, BlockId>,
    queue: BTreeSet<(Vec<i64>, BlockId)>,
    params: FxHashMap<ValueId, binding_times::Origin>,
    values_seen: FxHashMap<Variable, FxHashSet<i64>>,
    buffers: FxHashMap<ProgramPoint, Vec<MemoryId>>,
    /// For each loop header, the operations and blocks that were built inside the loop.
    loop_sizes: FxHashMap<ProgramPoint, usize>,
    java_arrays: Vec<(ProgramPoint, InputId, MemoryId)>,
    scratch_bytes: usize,
    loop_reads: LoopReads,
    /// Only while the sampled call is profiled: the methods that it has entered.
    entered_methods: Option<FxHashSet<u32>>,
    branches: usize,
    operations: usize,
    work: usize,
}

/// Finds the binding times under which `method` specializes best, and its residual program under them.
pub(crate) fn evaluate(
    metadata: &mut MetadataCache,
    request: &Request,
    method: &Rc<ResolvedMethod>,
) -> Result<Residual, Bailout> {
    let deadline = Instant::now() + request.options.time_limit;
    let mut binding_times = BindingTimes::new(request);
    let mut best: Option<Residual> = None;
    let mut failed_unrolls = 0;
    let mut has_profiled = false;
    let mut limit = Budget::Passes;
    for _ in 0..MAX_PASSES {
        if Instant::now() > deadline {
            limit = Budget::Time;
            break;
        }
        // Unrolling that nothing needs is kept only while it costs little code.
        let allowed = best.as_ref().map_or(usize::MAX, |best| best.operations + 600);
        let may_profile = best.is_none() && !has_profiled;
        let mut evaluator =
            Evaluator::new(metadata, request, &mut binding_times, allowed, deadline);
        evaluator.max_versions = if may_profile { PROFILING_THRESHOLD } else { MAX_VERSIONS };
        match evaluator.run(method) {
            Ok(residual)
                if best.is_none() && binding_times.try_marking_static(&residual.loop_counters) =>
            {
                best = Some(residual)
            }
            Ok(residual) => return Ok(residual),
            Err(EvalInterrupt::Restart) => {}
            Err(EvalInterrupt::Overflow(_)) if may_profile => {
                has_profiled = true;
                let hot_methods =
                    sample_profile::profile_sampled_call(metadata, request, method, deadline);
                if hot_methods.as_ref().is_some_and(|hot| binding_times.is_mostly_cold(hot)) {
                    binding_times = BindingTimes::new(request);
                    binding_times.hot_methods = hot_methods;
                }
            }
            Err(EvalInterrupt::Overflow(Some(variable))) => {
                failed_unrolls += usize::from(best.is_some());
                if !binding_times.generalize_variable(variable, best.is_some())
                    || failed_unrolls > MAX_FAILED_UNROLLS
                {
                    break;
                }
            }
            Err(EvalInterrupt::Bailout(bailout)) => return best.ok_or(bailout),
            // The paths that calls really take may be few enough.
            Err(_) if best.is_none() && !binding_times.is_lazy => binding_times.is_lazy = true,
            Err(_) if best.is_none() && binding_times.recursion_depth > 0 => {
                binding_times.recursion_depth /= 2;
                binding_times.is_recursion_capped = true;
            }
            Err(_) => {
                limit = Budget::CodeSize;
                break;
            }
        }
    }
    best.ok_or(Bailout::OverBudget(limit))
}

impl<'a, 'h> Evaluator<'a, 'h> {
    fn new(
        metadata: &'a mut MetadataCache<'h>,
        request: &'a Request,
        binding_times: &'a mut BindingTimes,
        max_operations: usize,
        deadline: Instant,
    ) -> Self {
        Self {
            metadata,
            request,
            binding_times,
            max_operations: max_operations.min(request.options.max_operations),
            max_versions: MAX_VERSIONS,
            deadline,
            graph: Graph::new(),
            interface: StubInterfaceBuilder::default(),
            heap_objects: heap_objects::HeapObjectTable::default(),
            state: State::new(),
            popped: Vec::new(),
            current: BlockId::ENTRY,
            versions: vec![merge::Version::default()],
            by_key: FxHashMap::default(),
            queue: BTreeSet::new(),
            params: FxHashMap::default(),
            values_seen: FxHashMap::default(),
            buffers: FxHashMap::default(),
            loop_sizes: FxHashMap::default(),
            java_arrays: Vec::new(),
            scratch_bytes: 0,
            loop_reads: LoopReads::None,
            entered_methods: None,
            branches: 0,
            operations: 0,
            work: 0,
        }
    }

    fn run(mut self, method: &Rc<ResolvedMethod>) -> Step<Residual> {
        self.binding_times.block_counts.clear();
        self.enter_root(method).map_err(|interrupt| match interrupt {
            EvalInterrupt::Exit(reason) => EvalInterrupt::Bailout(reason.into()),
            other => other,
        })?;
        self.interface.argument_guard_count = self.interface.assumptions.items.len();
        let first = self.fork(0, self.state.clone());
        self.versions[0].block.end = Terminator::Jump(first, Vec::new());
        while let Some((_, version)) = self.queue.pop_first() {
            self.evaluate_version(version)?;
        }
        self.finish()
    }

    fn evaluate_version(&mut self, version: BlockId) -> Step {
        self.current = version;
        self.operations -= self.versions[version].block.body.len();
        let method = self.versions[version].method();
        *self.binding_times.block_counts.entry(method).or_default() += 1;
        let outcome = self.start_version();
        let headers: Vec<ProgramPoint> = self.state.loop_headers().collect();

        let end = match self.run_block(outcome) {
            EvalInterrupt::Terminator(end) => end,
            EvalInterrupt::Exit(reason) => {
                Terminator::Exit { exit: self.exit_here(reason, None), payload: ValueId::NONE }
            }
            EvalInterrupt::Split { value, keys, otherwise, merges } => {
                self.split(value, keys, otherwise, merges)
            }
            other => return Err(other),
        };
        let block = &mut self.versions[version].block;
        (block.body, block.end) = (std::mem::take(&mut self.graph.body), end);
        self.operations += block.body.len();
        for header in headers {
            *self.loop_sizes.entry(header).or_default() += 1 + block.body.len();
        }
        self.consume_budget(1)
    }

    fn run_block(&mut self, mut outcome: Step) -> EvalInterrupt {
        loop {
            match outcome {
                Ok(()) => outcome = self.consume_budget(1).and_then(|()| self.step()),
                Err(interrupt) => return interrupt,
            }
        }
    }

    fn consume_budget(&mut self, work: usize) -> Step {
        let looks_at_clock = (self.work ^ (self.work + work)) >> 14 != 0;
        self.work += work;
        if looks_at_clock && Instant::now() > self.deadline {
            return Err(EvalInterrupt::Bailout(Bailout::OverBudget(Budget::Time)));
        }
        if self.work > MAX_WORK
            || self.versions.len() > self.max_versions
            || self.operations + self.graph.body.len() > self.max_operations
        {
            return Err(self.find_overflow_cause());
        }
        Ok(())
    }

    /// Builds into the entry block, whose values every block can use.
    fn in_prologue<T>(&mut self, build: impl FnOnce(&mut Graph) -> T) -> T {
        std::mem::swap(&mut self.graph.body, &mut self.versions[0].block.body);
        let built = build(&mut self.graph);
        std::mem::swap(&mut self.graph.body, &mut self.versions[0].block.body);
        built
    }
}
