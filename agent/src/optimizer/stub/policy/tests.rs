//! Runs the policy against a model of a callee, on a simulated clock.

use super::benchmark::Timing;
use super::*;

const SECOND: Duration = Duration::from_secs(1);
const DAY: Duration = Duration::from_secs(86_400);

struct Simulation {
    policy: SpecializationPolicy,
    now: Duration,
    log: Vec<(Duration, Action)>,

    calls_per_poll: u64,
    miss_share: f64,
    original_ns: f64,
    stub_ns: f64,
    is_caller_optimized: bool,
    has_constants: bool,
    has_budget: bool,
    outcome: CompileOutcome,
    compile_time: Duration,

    specialization_count: usize,
    sample_count: u32,
    is_installed: bool,
    is_benchmarked: bool,
}

impl Simulation {
    fn new(now: Duration) -> Self {
        Self {
            policy: SpecializationPolicy::new(now, true),
            now,
            log: Vec::new(),
            calls_per_poll: 10_000,
            miss_share: 0.0,
            original_ns: 100.0,
            stub_ns: 20.0,
            is_caller_optimized: true,
            has_constants: true,
            has_budget: true,
            outcome: CompileOutcome::Added,
            compile_time: Duration::from_millis(5),
            specialization_count: 0,
            sample_count: 0,
            is_installed: false,
            is_benchmarked: false,
        }
    }

    fn observe(&self) -> Observation {
        let calls = if self.is_installed { self.calls_per_poll } else { 0 };
        let miss_share = if self.specialization_count == 0 { 1.0 } else { self.miss_share };
        let misses = (calls as f64 * miss_share) as u64;
        let timings = (0..if self.is_benchmarked { calls.min(30) } else { 0 }).map(|batch| {
            let is_original = batch % 2 == 0;
            let call_ns = if is_original { self.original_ns } else { self.stub_ns };
            let is_optimized = self.is_caller_optimized;
            Timing { is_original, is_optimized, call_ns, inter_call_ns: Some(call_ns + 5.0) }
        });
        Observation {
            native_calls: calls - misses,
            misses,
            sample_count: self.sample_count,
            timings: timings.collect(),
            specialization_count: self.specialization_count,
            has_constants: self.has_constants,
            has_budget: self.has_budget,
            ..Observation::default()
        }
    }

    fn send_event(&mut self, event: Event) {
        for action in self.policy.handle_event(self.now, event) {
            self.log.push((self.now, action));
            match action {
                Action::RequestSamples { count, .. } => {
                    assert!(self.is_installed, "samples requested from an uninstalled callee");
                    self.sample_count += count.min(self.calls_per_poll as u32);
                }
                Action::DropSamples => self.sample_count = 0,
                Action::Compile { requires_constants, .. } => self.compile(requires_constants),
                Action::Install { is_benchmarked } => {
                    assert!(!is_benchmarked || self.specialization_count > 0);
                    (self.is_installed, self.is_benchmarked) = (true, is_benchmarked);
                }
                Action::Uninstall => {
                    (self.is_installed, self.is_benchmarked) = (false, false);
                    (self.specialization_count, self.sample_count) = (0, 0);
                }
                Action::Keep(_) | Action::Reject { .. } => {}
            }
        }
    }

    fn compile(&mut self, requires_constants: bool) {
        assert!(self.has_budget, "compiled without a budget");
        let is_skipped = requires_constants && !self.has_constants;
        let outcome = if is_skipped { CompileOutcome::Unchanged } else { self.outcome };
        self.specialization_count += usize::from(outcome == CompileOutcome::Added);
        self.now += self.compile_time;
        self.send_event(Event::Compiled(Compilation {
            outcome,
            specialization_count: self.specialization_count,
            has_evicted: false,
            has_constants: self.has_constants,
            cpu_time: self.compile_time,
        }));
    }

    fn run_for(&mut self, duration: Duration) -> &mut Self {
        let end = self.now + duration;
        while let Some(interval) = self.policy.next_poll_interval(self.now) {
            self.now += interval.max(BUSY_POLL_INTERVAL);
            if self.now > end {
                break;
            }
            self.send_event(Event::Polled(self.observe()));
        }
        self.now = end;
        self
    }

    fn find_times(&self, predicate: impl Fn(&Action) -> bool) -> Vec<Duration> {
        self.log.iter().filter(|(_, action)| predicate(action)).map(|(time, _)| *time).collect()
    }

    fn compile_times(&self) -> Vec<Duration> {
        self.find_times(|action| matches!(action, Action::Compile { .. }))
    }

    fn benchmark_times(&self) -> Vec<Duration> {
        self.find_times(|action| *action == Action::Install { is_benchmarked: true })
    }
}

#[test]
fn a_faster_stub_is_installed_and_then_left_alone() {
    let mut simulation = Simulation::new(Duration::ZERO);
    let action_count = simulation.run_for(SECOND).log.len();
    assert!(matches!(simulation.policy.state(), State::Installed { next_benchmark_at: None }));
    assert_eq!(simulation.run_for(600 * SECOND).log.len(), action_count);
    assert_eq!(simulation.compile_times().len(), 1);
    assert!(!simulation.is_benchmarked && simulation.sample_count == 0);
}

#[test]
fn a_slower_stub_is_abandoned_and_leaves_nothing_installed() {
    let mut simulation = Simulation { stub_ns: 120.0, ..Simulation::new(Duration::ZERO) };
    assert!(matches!(simulation.run_for(SECOND).policy.state(), State::Abandoned));
    assert!(!simulation.is_installed);
    assert_eq!(simulation.policy.next_poll_interval(simulation.now), None);
}

#[test]
fn a_callee_without_constants_is_retried_three_times_and_benchmarked_once() {
    let mut simulation =
        Simulation { stub_ns: 120.0, has_constants: false, ..Simulation::new(Duration::ZERO) };
    assert!(matches!(simulation.run_for(600 * SECOND).policy.state(), State::Abandoned));
    assert_eq!((simulation.compile_times().len(), simulation.benchmark_times().len()), (4, 1));
}

#[test]
fn an_original_that_is_shorter_than_a_native_call_is_not_retried() {
    let mut simulation =
        Simulation { original_ns: 3.0, has_constants: false, ..Simulation::new(Duration::ZERO) };
    assert!(matches!(simulation.run_for(SECOND).policy.state(), State::Abandoned));
}

#[test]
fn the_second_benchmark_does_not_depend_on_the_age_of_the_process() {
    let [early, late] = [Duration::ZERO, DAY].map(|start| {
        let mut simulation = Simulation { is_caller_optimized: false, ..Simulation::new(start) };
        simulation.run_for(60 * SECOND).benchmark_times()[1] - start
    });
    assert_eq!(early, late);
}

#[test]
fn a_rise_in_misses_starts_a_benchmark_that_can_remove_the_stub() {
    let mut simulation = Simulation::new(Duration::ZERO);
    simulation.run_for(SECOND);
    (simulation.miss_share, simulation.stub_ns) = (0.9, 110.0);
    simulation.outcome = CompileOutcome::Unchanged;
    assert!(matches!(simulation.run_for(SECOND).policy.state(), State::Disabled { .. }));
    let is_rejection =
        |action: &Action| matches!(action, Action::Reject { miss_share: Some(_), .. });
    assert_eq!(simulation.find_times(is_rejection).len(), 1);
}

#[test]
fn a_callee_that_always_misses_compiles_for_under_one_percent_of_the_time() {
    for outcome in [CompileOutcome::Unchanged, CompileOutcome::Extended, CompileOutcome::Added] {
        let mut simulation = Simulation::new(Duration::ZERO);
        simulation.run_for(SECOND);
        (simulation.miss_share, simulation.outcome) = (0.1, outcome);
        simulation.compile_time = Duration::from_millis(800);
        let compile_count = simulation.run_for(1000 * SECOND).compile_times().len() as u32;
        assert!(compile_count * simulation.compile_time < 10 * SECOND, "{outcome:?}");
    }
}

#[test]
fn samples_are_dropped_when_the_calls_stop() {
    let mut simulation = Simulation { calls_per_poll: 1, ..Simulation::new(Duration::ZERO) };
    assert!(simulation.run_for(4 * BUSY_POLL_INTERVAL).sample_count > 0);
    simulation.calls_per_poll = 0;
    assert_eq!(simulation.run_for(2 * SECOND).sample_count, 0);
    assert!(simulation.compile_times().is_empty());
}

#[test]
fn losing_the_last_specialization_returns_to_profiling() {
    let mut simulation = Simulation::new(Duration::ZERO);
    simulation.run_for(SECOND).specialization_count = 0;
    let observation = Observation { has_lost_specialization: true, ..simulation.observe() };
    simulation.send_event(Event::Polled(observation));
    assert!(matches!(simulation.policy.state(), State::Profiling));
    assert!(matches!(simulation.run_for(SECOND).policy.state(), State::Installed { .. }));
}

#[test]
fn random_workloads_keep_the_state_and_the_installed_code_consistent() {
    use CompileOutcome::*;
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut simulation = Simulation::new(Duration::ZERO);
        for _ in 0..40 {
            simulation.calls_per_poll = [0, 1, 10_000][random.usize(..3)];
            simulation.miss_share = [0.0, 0.1, 0.9][random.usize(..3)];
            simulation.stub_ns = [20.0, 20.0, 150.0][random.usize(..3)];
            simulation.outcome = [Unchanged, MemoryFull, Extended, Added, Added][random.usize(..5)];
            (simulation.has_budget, simulation.has_constants) = (random.bool(), random.bool());
            simulation.is_caller_optimized = random.bool();
            simulation.run_for(Duration::from_millis(random.u64(..3000)));
            let expected = match simulation.policy.state() {
                State::Profiling => (true, false, false),
                State::Benchmarking { .. } => (true, true, true),
                State::Installed { .. } => (true, false, true),
                State::Disabled { .. } | State::Abandoned => (false, false, false),
            };
            let Simulation { is_installed, is_benchmarked, specialization_count, .. } = simulation;
            assert_eq!(
                (is_installed, is_benchmarked, specialization_count > 0),
                expected,
                "{seed}"
            );
        }
    }
}
