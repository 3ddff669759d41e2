//! What goes into the policy, and what comes out.

use super::benchmark::{BenchmarkResult, Timing};
use std::time::Duration;

#[derive(Debug)]
pub enum Event {
    Polled(Observation),
    Compiled(Compilation),
}

/// What has happened at a callee since its last poll.
#[derive(Debug, Default)]
pub struct Observation {
    /// Calls that a stub finished.
    pub native_calls: u64,
    /// Calls that failed every guard or took a side exit.
    pub misses: u64,
    /// The calls sampled since the last [`Action::DropSamples`].
    pub sample_count: u32,
    pub timings: Vec<Timing>,
    /// The least time per call among the originals of all benchmarks in progress.
    pub min_call_ns: Option<f64>,
    pub specialization_count: usize,
    /// Whether a specialization was dropped, because one of its constants has been collected.
    pub has_lost_specialization: bool,
    /// Whether any specialization has a constant argument or field.
    pub has_constants: bool,
    /// Whether calls have taken a side exit that a recompilation would cover.
    pub can_extend: bool,
    /// Whether the compiler thread may start work, by its processor time budget.
    pub has_budget: bool,
}

/// The result of compiling for a set of samples, from the least change to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompileOutcome {
    Unchanged,
    /// The code would exceed `stub-memory`.
    MemoryFull,
    /// A specialization now covers more paths.
    Extended,
    Added,
}

#[derive(Clone, Copy, Debug)]
pub struct Compilation {
    pub outcome: CompileOutcome,
    pub specialization_count: usize,
    /// Whether a specialization was removed.
    pub has_evicted: bool,
    /// Whether the samples had a constant argument.
    pub has_constants: bool,
    pub cpu_time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Sample `count` more of the calls that miss, skipping up to `max_gap` calls between two.
    RequestSamples { count: u32, max_gap: u32 },
    /// Release the samples, which hold the program's objects.
    DropSamples,
    /// Compile for the first `sample_count` samples, which were taken from time `since` on. With
    /// `requires_constants`, compile nothing unless they have a constant argument.
    Compile { sample_count: u32, since: Duration, requires_constants: bool },
    /// Send calls to the current specializations, and count those that miss.
    Install { is_benchmarked: bool },
    /// Report that the specializations stay. The result is `None` with `stub-trial=off`.
    Keep(Option<BenchmarkResult>),
    /// Report a lost benchmark. `miss_share` is given if it is high enough to be the cause.
    Reject { result: BenchmarkResult, miss_share: Option<f64> },
    /// Discard all specializations, and send calls straight to the original method.
    Uninstall,
}
