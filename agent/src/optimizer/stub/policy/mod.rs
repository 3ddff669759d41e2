//! When one callee is sampled, compiled, benchmarked and given up, as a pure state machine: events
//! and the time go in, actions come out.
//!
//! ```text
//! profiling -> benchmarking <-> installed
//!   ^   |           |
//!   |   v           |
//!  disabled <-------'-> abandoned
//! ```
//!
//! Calls that miss are sampled in the first three states. No result depends on this machine: a
//! specialization guards itself, so a late or poor decision only costs time.

pub mod benchmark;
pub mod constants;
mod sampling;
#[cfg(test)]
mod tests;
mod types;

use crate::optimizer::back_off::BackOff;
use benchmark::{Benchmark, BenchmarkResult};
use sampling::{CallWindow, Sampling, SamplingProgress};
use std::time::Duration;
pub use types::{Action, Compilation, CompileOutcome, Event, Observation};

const BUSY_POLL_INTERVAL: Duration = Duration::from_millis(5);
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(50);
const STEADY_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// The share of misses at which they are sampled.
const SAMPLING_MISS_THRESHOLD: f64 = 0.02;
/// The rise in that share at which the gain is measured again.
const BENCHMARK_MISS_THRESHOLD: f64 = 0.2;

/// Each change deoptimizes the caller, so the delay before the next one grows between these limits.
const MIN_RECOMPILE_DELAY: Duration = Duration::from_millis(10);
const MAX_RECOMPILE_DELAY: Duration = Duration::from_secs(30);
/// A lazy stub needs many extensions, so this many of them count as one recompilation.
const EXTENSIONS_PER_ATTEMPT: u32 = 8;
/// A failed benchmark is ignored while `recompile_delay` is below this value and calls still miss,
/// because the set of specializations is still growing.
const MIN_STABLE_RECOMPILE_DELAY: Duration = Duration::from_millis(500);
/// Once a callee has used this much compile time, each compilation is followed by a delay of
/// `COMPILE_DELAY_FACTOR` times its length. One callee so cannot use up the budget of all.
const COMPILE_TIME_ALLOWANCE: Duration = Duration::from_secs(1);
const COMPILE_DELAY_FACTOR: u32 = 200;

/// How often a callee without a stub is tried again, in case its values have yet to stabilize.
const MAX_RETRIES: u32 = 3;

#[derive(Debug)]
pub enum State {
    /// No specialization is installed, and the calls are sampled.
    Profiling,
    /// `is_kept` tells whether the specializations passed an earlier benchmark.
    Benchmarking {
        benchmark: Benchmark,
        is_kept: bool,
    },
    /// A result from code that was not yet optimized is measured again at `next_benchmark_at`.
    Installed {
        next_benchmark_at: Option<Duration>,
    },
    /// The original method runs, with no counter, until `retry_at`.
    Disabled {
        retry_at: Duration,
    },
    Abandoned,
}

#[derive(Debug)]
pub struct SpecializationPolicy {
    is_benchmark_enabled: bool,
    state: State,
    sampling: Option<Sampling>,
    calls: CallWindow,
    /// The share of misses at which the specializations were last found faster.
    benchmarked_miss_share: f64,
    /// The last attempt had no constant and failed, so another one without any would fail too.
    requires_constants: bool,
    last_outcome: CompileOutcome,
    last_compile_at: Duration,
    total_compile_time: Duration,
    recompile_delay: Duration,
    extension_count: u32,
    retry_count: u32,
    recompilations: BackOff,
    retries: BackOff,
    benchmarks: BackOff,
}

impl SpecializationPolicy {
    /// Without `is_benchmark_enabled`, every specialization is kept.
    pub fn new(now: Duration, is_benchmark_enabled: bool) -> Self {
        Self {
            is_benchmark_enabled,
            state: State::Disabled { retry_at: now },
            sampling: None,
            calls: CallWindow::new(now),
            benchmarked_miss_share: 0.0,
            requires_constants: false,
            last_outcome: CompileOutcome::Unchanged,
            last_compile_at: now,
            total_compile_time: Duration::ZERO,
            recompile_delay: Duration::ZERO,
            extension_count: 0,
            retry_count: 0,
            recompilations: BackOff::new(MIN_RECOMPILE_DELAY, 2),
            retries: BackOff::new(Duration::from_secs(2), 5),
            benchmarks: BackOff::new(Duration::from_secs(10), 2),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn is_idle(&self, now: Duration) -> bool {
        self.calls.is_idle(now)
    }

    /// The original's time per call, while it is being benchmarked with calls in quick succession.
    pub fn benchmarked_call_ns(&self, now: Duration) -> Option<f64> {
        let State::Benchmarking { benchmark, .. } = &self.state else { return None };
        benchmark.dense_call_ns().filter(|_| !self.is_idle(now))
    }

    /// The time from `now` to the next [`Event::Polled`], or `None` if there is to be none.
    pub fn next_poll_interval(&self, now: Duration) -> Option<Duration> {
        let is_busy = self.sampling.is_some()
            || matches!(self.state, State::Benchmarking { .. })
            || self.recompile_delay < IDLE_POLL_INTERVAL && self.is_missing();
        Some(match self.state {
            State::Abandoned => return None,
            State::Disabled { retry_at } => retry_at.saturating_sub(now),
            _ if is_busy && !self.is_idle(now) => BUSY_POLL_INTERVAL,
            _ if is_busy || now < self.last_compile_at + 8 * STEADY_POLL_INTERVAL => {
                IDLE_POLL_INTERVAL
            }
            _ => STEADY_POLL_INTERVAL,
        })
    }

    /// Returns the actions to apply, in order. [`Action::Compile`] comes last, and is answered by
    /// [`Event::Compiled`].
    pub fn handle_event(&mut self, now: Duration, event: Event) -> Vec<Action> {
        let mut actions = Vec::new();
        match (event, &self.state) {
            (_, State::Abandoned) => {}
            (Event::Polled(observation), &State::Disabled { retry_at }) => {
                if now >= retry_at && observation.has_budget {
                    (self.state, self.calls) = (State::Profiling, CallWindow::new(now));
                    self.reset_recompile_delay();
                    actions.push(Action::Install { is_benchmarked: false });
                    self.sample_misses(now, &observation, &mut actions);
                }
            }
            (Event::Polled(observation), _) => self.handle_poll(now, observation, &mut actions),
            (Event::Compiled(compilation), _) => {
                actions.push(Action::DropSamples);
                self.handle_compilation(now, compilation, &mut actions);
            }
        }
        actions
    }

    fn is_missing(&self) -> bool {
        self.calls.miss_share >= SAMPLING_MISS_THRESHOLD
    }

    fn handle_poll(&mut self, now: Duration, seen: Observation, actions: &mut Vec<Action>) {
        self.calls.add(now, seen.native_calls, seen.misses);
        match &mut self.state {
            _ if seen.has_lost_specialization && seen.specialization_count == 0 => {
                self.state = State::Profiling;
                actions.push(Action::Install { is_benchmarked: false });
            }
            _ if seen.has_lost_specialization => self.install(now, false, actions),
            State::Benchmarking { benchmark, is_kept } => {
                let was_kept = *is_kept;
                if let Some(result) = benchmark.add(now, &seen.timings, seen.min_call_ns) {
                    self.evaluate_benchmark(now, result, was_kept, seen.has_constants, actions);
                }
            }
            State::Installed { next_benchmark_at: Some(at) } if now >= *at && seen.has_budget => {
                self.install(now, true, actions);
            }
            _ => {}
        }
        if !matches!(self.state, State::Disabled { .. } | State::Abandoned) {
            self.sample_misses(now, &seen, actions);
        }
    }

    fn sample_misses(&mut self, now: Duration, seen: &Observation, actions: &mut Vec<Action>) {
        let is_needed =
            matches!(self.state, State::Profiling) || self.is_missing() || seen.can_extend;
        let is_due = now >= self.last_compile_at + self.recompile_delay;
        if self.sampling.is_none() && is_needed && is_due && seen.has_budget {
            self.sampling = Some(Sampling::new(now, seen.can_extend));
        }
        let Some(sampling) = &mut self.sampling else { return };
        match sampling.advance(now, seen.sample_count, seen.misses) {
            SamplingProgress::Incomplete { count, max_gap } => {
                return actions.push(Action::RequestSamples { count, max_gap });
            }
            SamplingProgress::Complete if seen.has_budget => actions.push(Action::Compile {
                sample_count: seen.sample_count,
                since: sampling.started_at,
                requires_constants: self.requires_constants,
            }),
            SamplingProgress::Complete | SamplingProgress::Stalled => {
                self.recompile_delay = self.recompile_delay.max(MIN_STABLE_RECOMPILE_DELAY);
                (self.last_outcome, self.last_compile_at) = (CompileOutcome::Unchanged, now);
                self.calls.clear();
                actions.push(Action::DropSamples);
            }
        }
        self.sampling = None;
    }

    fn handle_compilation(&mut self, now: Duration, done: Compilation, actions: &mut Vec<Action>) {
        self.update_recompile_delay(now, &done);
        if done.specialization_count == 0 {
            let is_memory_full = done.outcome == CompileOutcome::MemoryFull;
            self.requires_constants = !is_memory_full && !done.has_constants;
            return self.disable(now, is_memory_full || self.requires_constants, actions);
        }
        self.requires_constants = false;
        let is_gain_uncertain = matches!(self.state, State::Installed { .. })
            && self.calls.miss_share >= self.benchmarked_miss_share + BENCHMARK_MISS_THRESHOLD;
        if done.outcome >= CompileOutcome::Extended || done.has_evicted || is_gain_uncertain {
            self.install(now, done.outcome == CompileOutcome::Added || is_gain_uncertain, actions);
        }
    }

    fn reset_recompile_delay(&mut self) {
        self.recompilations = BackOff::new(MIN_RECOMPILE_DELAY, 2);
        (self.recompile_delay, self.extension_count) = (Duration::ZERO, 0);
    }

    fn update_recompile_delay(&mut self, now: Duration, done: &Compilation) {
        if now > self.last_compile_at + 2 * self.recompile_delay + Duration::from_secs(1) {
            self.reset_recompile_delay();
        }
        let is_extension = done.outcome == CompileOutcome::Extended;
        if !is_extension || self.extension_count.is_multiple_of(EXTENSIONS_PER_ATTEMPT) {
            self.recompilations.record_attempt(now);
            self.recompile_delay = MAX_RECOMPILE_DELAY.min(self.recompilations.until() - now);
        }
        self.extension_count += u32::from(is_extension);
        self.total_compile_time += done.cpu_time;
        if self.total_compile_time > COMPILE_TIME_ALLOWANCE && self.is_benchmark_enabled {
            self.recompile_delay = self.recompile_delay.max(done.cpu_time * COMPILE_DELAY_FACTOR);
        }
        (self.last_outcome, self.last_compile_at) = (done.outcome, now);
    }

    /// Installs the current specializations. A benchmark that is in progress starts again.
    fn install(&mut self, now: Duration, needs_benchmark: bool, actions: &mut Vec<Action>) {
        let is_kept = matches!(
            self.state,
            State::Installed { .. } | State::Benchmarking { is_kept: true, .. }
        );
        let is_benchmarked = self.is_benchmark_enabled
            && (needs_benchmark || !matches!(self.state, State::Installed { .. }));
        self.calls.clear();
        actions.push(Action::Install { is_benchmarked });
        if is_benchmarked {
            self.state = State::Benchmarking { benchmark: Benchmark::new(now), is_kept };
        } else if !self.is_benchmark_enabled {
            self.state = State::Installed { next_benchmark_at: None };
            actions.push(Action::Keep(None));
        }
    }

    fn evaluate_benchmark(
        &mut self,
        now: Duration,
        result: BenchmarkResult,
        was_kept: bool,
        has_constants: bool,
        actions: &mut Vec<Action>,
    ) {
        let miss_share = self.calls.miss_share;
        let is_growing = self.is_missing()
            && self.last_outcome >= CompileOutcome::Extended
            && self.recompile_delay < MIN_STABLE_RECOMPILE_DELAY;
        if result.is_gain() {
            let next_benchmark_at = (!result.is_final).then(|| {
                self.benchmarks.record_attempt(now);
                self.benchmarks.until()
            });
            self.state = State::Installed { next_benchmark_at };
            (self.benchmarked_miss_share, self.retry_count) = (miss_share, 0);
            self.calls.clear();
            actions.extend([Action::Install { is_benchmarked: false }, Action::Keep(Some(result))]);
        } else if !is_growing || result.is_original_too_short() {
            let miss_share = (miss_share >= BENCHMARK_MISS_THRESHOLD).then_some(miss_share);
            actions.push(Action::Reject { result, miss_share });
            self.requires_constants = !has_constants;
            let may_change = was_kept || !has_constants || !result.is_final;
            self.disable(now, may_change && !result.is_original_too_short(), actions);
        }
    }

    fn disable(&mut self, now: Duration, is_retried: bool, actions: &mut Vec<Action>) {
        self.retry_count += 1;
        self.retries.record_attempt(now);
        self.sampling = None;
        self.state = match is_retried && self.retry_count <= MAX_RETRIES {
            true => State::Disabled { retry_at: self.retries.until() },
            false => State::Abandoned,
        };
        actions.push(Action::Uninstall);
    }
}
