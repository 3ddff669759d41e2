//! Evaluates the timings of live calls that took the original and the stubs in alternating batches.
//!
//! A result waits until both are warm: the JIT compiler has optimized the call, and neither variant is
//! still getting faster.

use std::time::Duration;

/// The least gain that is worth keeping, since the benchmark's own code blurs the last few percent.
const MIN_SPEEDUP: f64 = 1.08;
/// Outside a benchmark the JIT compiler merges the original with its caller, which saves about this much.
const INLINING_GAIN_NS: f64 = 3.0;
/// No call into native code, with its guards, takes less.
const MIN_NATIVE_CALL_NS: f64 = 3.0;

const ROUND: Duration = Duration::from_millis(25);
const MIN_BATCHES: usize = 12;
const EVALUATED_ROUNDS: usize = 3;
const MAX_WARM_ROUNDS: usize = 24;
/// A variant that beats its earlier rounds by this much is still warming up.
const IMPROVEMENT_THRESHOLD: f64 = 0.9;
/// Calls this long warm up in their own loops, and their caller's compilation does not matter.
const LONG_CALL_NS: f64 = 20_000.0;
const LONG_CALLS_WARM_UP: Duration = Duration::from_millis(400);
/// A JVM may have no optimizing compiler, or a site too few calls to reach it.
const WARM_UP_TIMEOUT: Duration = Duration::from_secs(6);
/// Where the original takes this share of the time between calls, that time shows the gain too.
const DENSE_SHARE_THRESHOLD: f64 = 0.25;
/// A call that is this much shorter than another may be made from within it.
const NESTED_CALL_RATIO: f64 = 0.8;

/// The end of one batch of calls.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub is_original: bool,
    /// Whether optimized code made the call.
    pub is_optimized: bool,
    pub call_ns: f64,
    /// The time from one call to the next, the caller's work included. Short batches have none.
    pub inter_call_ns: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BenchmarkResult {
    pub original_ns: f64,
    pub stub_ns: f64,
    /// Whether it was reached in optimized code. Any other may change as the JVM warms up.
    pub is_final: bool,
}

impl BenchmarkResult {
    pub fn speedup(&self) -> f64 {
        self.original_ns / self.stub_ns
    }

    pub fn is_gain(&self) -> bool {
        self.original_ns - INLINING_GAIN_NS >= MIN_SPEEDUP * self.stub_ns
    }

    /// Whether no stub at all could win.
    pub fn is_original_too_short(&self) -> bool {
        !Self { stub_ns: MIN_NATIVE_CALL_NS, ..*self }.is_gain()
    }
}

#[derive(Debug)]
pub struct Benchmark {
    started: Duration,
    round_started: Duration,
    timings: Vec<Timing>,
    /// The warm rounds since the last cold one.
    rounds: Vec<BenchmarkResult>,
    dense_call_ns: Option<f64>,
}

impl Benchmark {
    pub fn new(now: Duration) -> Benchmark {
        Benchmark {
            started: now,
            round_started: now,
            timings: Vec::new(),
            rounds: Vec::new(),
            dense_call_ns: None,
        }
    }

    /// The original's time in the last round, if the calls came in quick succession.
    pub fn dense_call_ns(&self) -> Option<f64> {
        self.dense_call_ns
    }

    /// `min_call_ns` is the least [`Self::dense_call_ns`] of all benchmarks. One that runs inside this
    /// original slows it down, so this benchmark waits for those of shorter calls.
    pub fn add(
        &mut self,
        now: Duration,
        timings: &[Timing],
        min_call_ns: Option<f64>,
    ) -> Option<BenchmarkResult> {
        self.timings.extend(timings);
        let originals = self.timings.iter().filter(|timing| timing.is_original).count();
        if now < self.round_started + ROUND
            || originals.min(self.timings.len() - originals) < MIN_BATCHES
        {
            return None;
        }
        let is_dense = self.timings.iter().any(|timing| timing.inter_call_ns.is_some());
        let round = evaluate_round(&std::mem::take(&mut self.timings));
        let age = self.round_started - self.started;
        self.round_started = now;
        let earlier_ns =
            std::mem::replace(&mut self.dense_call_ns, is_dense.then_some(round.original_ns));
        let is_disturbed = min_call_ns.is_some_and(|ns| {
            ns < NESTED_CALL_RATIO * round.original_ns.min(earlier_ns.unwrap_or(f64::MAX))
        });
        let is_long = round.original_ns >= LONG_CALL_NS && age >= LONG_CALLS_WARM_UP;
        if !is_disturbed && (round.is_final || age >= WARM_UP_TIMEOUT || is_long) {
            self.rounds.push(round);
        } else {
            self.rounds.clear();
        }
        self.find_result()
    }

    fn find_result(&self) -> Option<BenchmarkResult> {
        let (earlier, latest) = self.rounds.split_last_chunk::<EVALUATED_ROUNDS>()?;
        let best = |rounds: &[BenchmarkResult], variant: fn(&BenchmarkResult) -> f64| {
            rounds.iter().map(variant).fold(f64::MAX, f64::min)
        };
        let improves =
            |variant| best(latest, variant) < IMPROVEMENT_THRESHOLD * best(earlier, variant);
        let is_steady = !improves(|round| round.original_ns) && !improves(|round| round.stub_ns);
        let agree = latest.iter().all(|round| round.is_gain() == latest[0].is_gain());
        let mut sorted = *latest;
        sorted.sort_by(|one, other| one.speedup().total_cmp(&other.speedup()));
        (is_steady && agree || self.rounds.len() >= MAX_WARM_ROUNDS)
            .then_some(sorted[EVALUATED_ROUNDS / 2])
    }
}

fn evaluate_round(timings: &[Timing]) -> BenchmarkResult {
    let [original, stub] = [true, false].map(|original| {
        let variant = || timings.iter().filter(move |timing| timing.is_original == original);
        let intervals: Vec<f64> = variant().filter_map(|timing| timing.inter_call_ns).collect();
        let interval = (2 * intervals.len() > variant().count()).then(|| trimmed_mean(intervals));
        // Alone, a call cannot overlap with its neighbours, so it may take longer than the time between calls.
        let alone = trimmed_mean(variant().map(|timing| timing.call_ns).collect());
        (alone.min(interval.unwrap_or(alone)).max(1.0), interval)
    });
    let (original_ns, mut stub_ns) = (original.0, stub.0);
    if let (Some(original_interval), Some(stub_interval)) = (original.1, stub.1)
        && original_ns >= DENSE_SHARE_THRESHOLD * original_interval
    {
        // A saving that the caller does not feel is none.
        stub_ns = stub_ns.max(original_ns - (original_interval - stub_interval));
    }
    tracing::trace!(
        "a round of a benchmark, as (call, time between calls): original {original:.1?}, stub {stub:.1?}"
    );
    let compiled = timings.iter().filter(|timing| timing.is_optimized).count();
    BenchmarkResult { original_ns, stub_ns, is_final: 10 * compiled >= 9 * timings.len() }
}

/// Leaves out the slowest tenth, in which the thread may have lost its processor.
fn trimmed_mean(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times.truncate(times.len() - times.len() / 10);
    times.iter().sum::<f64>() / times.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `variants` gives the original's and the stub's timing in each round. Returns the deciding round too.
    fn simulate(
        variants: impl Fn(u32) -> [(f64, f64); 2],
        compiled_from: u32,
    ) -> (u32, BenchmarkResult) {
        simulate_concurrently(variants, compiled_from, |_| f64::MAX)
    }

    fn simulate_concurrently(
        variants: impl Fn(u32) -> [(f64, f64); 2],
        compiled_from: u32,
        min_call_ns: impl Fn(u32) -> f64,
    ) -> (u32, BenchmarkResult) {
        let mut benchmark = Benchmark::new(Duration::ZERO);
        let round = |round| {
            let timing = |run: usize| {
                let (call_ns, inter_call_ns) = variants(round)[run % 2];
                let call_ns = if run == 7 { 4e6 } else { call_ns };
                let is_optimized = round >= compiled_from;
                Timing {
                    is_original: run.is_multiple_of(2),
                    is_optimized,
                    call_ns,
                    inter_call_ns: Some(inter_call_ns),
                }
            };
            Some((
                round,
                benchmark.add(
                    ROUND * round,
                    &(0..100).map(timing).collect::<Vec<_>>(),
                    Some(min_call_ns(round)),
                )?,
            ))
        };
        (1..1000).find_map(round).expect("a result")
    }

    #[test]
    fn a_faster_stub_is_kept_despite_a_preempted_call() {
        let (_, result) = simulate(|_| [(100.0, 110.0), (20.0, 30.0)], 0);
        assert!(result.is_gain() && result.is_final);
        assert_eq!(result.speedup(), 5.0);
    }

    #[test]
    fn a_stub_that_only_beats_the_cold_original_is_not_kept() {
        let variants =
            |round| [if round < 30 { (900.0, 910.0) } else { (10.0, 20.0) }, (20.0, 30.0)];
        let (round, result) = simulate(variants, 29);
        assert!(round > 30 && !result.is_gain());
    }

    #[test]
    fn a_stub_that_is_quicker_alone_but_slows_the_loop_is_not_kept() {
        assert!(!simulate(|_| [(30.0, 8.0), (6.0, 9.0)], 0).1.is_gain());
    }

    #[test]
    fn a_saving_of_a_nanosecond_or_two_is_not_believed() {
        assert!(!simulate(|_| [(11.0, 13.0), (9.0, 11.0)], 0).1.is_gain());
    }

    #[test]
    fn the_benchmark_of_a_nested_call_is_waited_for() {
        let variants =
            |round| [if round < 30 { (900.0, 910.0) } else { (50.0, 60.0) }, (60.0, 70.0)];
        let (round, result) =
            simulate_concurrently(variants, 0, |round| if round < 30 { 10.0 } else { f64::MAX });
        assert!(round > 30 && !result.is_gain());
    }

    #[test]
    fn without_an_optimizing_compiler_the_result_is_provisional() {
        let (round, result) = simulate(|_| [(100.0, 1e4), (20.0, 1e4)], u32::MAX);
        assert!(ROUND * round >= WARM_UP_TIMEOUT && result.is_gain() && !result.is_final);
    }
}
