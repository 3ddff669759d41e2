//! Mean warm throughput of whole programs.
//!
//! A program hands one round of its work to `Rounds.serve`. Every variant's JVM is started and
//! warmed up; then they work in turn for short slices, while the others wait on stdin.

use crate::{Bench, Times, bench::order_variants, program_file};
use indyscope_integration_tests::{Jdk, Launch, Outcome, Process, Program};
use std::{
    fs,
    time::{Duration, Instant},
};

const SLICE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub struct Workload {
    pub name: String,
    pub program: Program,
    pub warm_up_seconds: f64,
    pub measured_seconds: f64,
    pub pairs: usize,
    /// How long to go on warming up, at most, while the JIT compilers are still busy.
    pub max_compile_seconds: f64,
}

impl Workload {
    /// The program may use the class `Rounds`.
    pub fn new(name: impl Into<String>, program: Program) -> Self {
        let rounds = Program::java(program_file("Rounds.java")).classes();
        let program = program.classpath_entry(rounds);
        Self {
            name: name.into(),
            program,
            warm_up_seconds: 2.0,
            measured_seconds: 1.0,
            pairs: 3,
            max_compile_seconds: 5.0,
        }
    }

    /// How long each JVM warms up, and how long it is then measured.
    pub fn seconds(self, warm_up_seconds: f64, measured_seconds: f64) -> Self {
        Self { warm_up_seconds, measured_seconds, ..self }
    }

    /// For a large program, whose hot code takes the JIT compilers a minute or more.
    pub fn until_compiled(self) -> Self {
        Self { max_compile_seconds: 60.0, ..self }
    }

    pub fn pairs(self, pairs: usize) -> Self {
        Self { pairs, ..self }
    }

    /// A run without the agent. A fixed heap keeps the collector's sizing out of the comparison.
    pub fn on(&self, jdk: &'static Jdk) -> Launch {
        self.program.on(jdk).check_jni(false).jvm_args(["-Xms1g", "-Xmx1g"])
    }
}

/// What one variant achieved.
pub struct Throughput {
    /// The time of one round.
    pub times: Times,
    /// The last JVM's run, whose profile shows what the agent did.
    pub outcome: Outcome,
    /// How many rounds that JVM ran, warm-up included.
    pub rounds: u64,
}

impl Bench {
    /// Compares no agent, which comes first in the result, with each of these sets of its options.
    pub fn with_and_without(
        &self,
        workload: &Workload,
        baseline: &Launch,
        options: &[&str],
    ) -> Vec<Throughput> {
        let with_agent = options.iter().map(|options| baseline.clone().agent(options));
        self.throughput(
            workload,
            &[baseline.clone()].into_iter().chain(with_agent).collect::<Vec<_>>(),
        )
    }

    /// Compares any variants of the workload. All must compute the same result.
    pub fn throughput(&self, workload: &Workload, variants: &[Launch]) -> Vec<Throughput> {
        self.throughput_after(workload, variants, &[])
    }

    /// The same, once the last variant's JVM has been through each step and warmed up after it.
    pub fn throughput_after(
        &self,
        workload: &Workload,
        variants: &[Launch],
        steps: &[fn(&Process)],
    ) -> Vec<Throughput> {
        let mut times = vec![Times::default(); variants.len()];
        let mut results = Vec::new();
        for _ in 0..self.pairs_or(workload.pairs) {
            let mut workers: Vec<Worker> = variants.iter().map(Worker::start).collect();
            // The first round loads and links, which can take longer than the whole warm-up.
            run_interleaved(&mut workers, Duration::ZERO);
            run_interleaved(&mut workers, self.scaled(workload.warm_up_seconds));
            warm_until_compilers_idle(&mut workers, self.scaled(workload.max_compile_seconds));
            for step in steps {
                step(&workers[variants.len() - 1].jvm);
                run_interleaved(&mut workers, self.scaled(workload.warm_up_seconds));
            }
            let measured = run_interleaved(&mut workers, self.scaled(workload.measured_seconds));
            for (times, (rounds, nanoseconds)) in times.iter_mut().zip(measured) {
                times.push(nanoseconds / rounds);
            }
            results = workers.into_iter().zip(times.clone()).map(Worker::finish).collect();
        }
        self.keep_profiles(&workload.name, &results);
        results
    }

    fn keep_profiles(&self, name: &str, results: &[Throughput]) {
        let Some(directory) = &self.profiles else { return };
        fs::create_dir_all(directory).expect("create the directory for profiles");
        let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-");
        for (variant, result) in results.iter().enumerate() {
            let profile = result.outcome.directory().join("profile.json");
            if profile.exists() {
                fs::copy(profile, directory.join(format!("{name}-{variant}.json")))
                    .expect("copy the profile");
            }
        }
    }
}

/// Lets each work for that long. Returns the rounds and nanoseconds of each.
fn run_interleaved(workers: &mut [Worker], length: Duration) -> Vec<(f64, f64)> {
    let mut totals = vec![(0.0, 0.0); workers.len()];
    for round in 0.. {
        for index in order_variants(workers.len(), round) {
            let (rounds, nanoseconds) = workers[index].work(SLICE);
            totals[index] = (totals[index].0 + rounds, totals[index].1 + nanoseconds);
        }
        for worker in workers.iter() {
            assert_eq!(worker.result, workers[0].result, "the variants compute different results");
        }
        if totals[0].1 >= length.as_nanos() as f64 {
            break;
        }
    }
    totals
}

/// Works on until every JVM has nearly stopped compiling, or for `limit` per JVM.
fn warm_until_compilers_idle(workers: &mut [Worker], limit: Duration) {
    const WINDOW: Duration = SLICE.saturating_mul(5);
    const IDLE: Duration = WINDOW.checked_div(10).unwrap();
    let start = Instant::now();
    while start.elapsed() < limit * workers.len() as u32 {
        let before: Vec<Duration> = workers.iter().map(Worker::compile_time).collect();
        run_interleaved(workers, WINDOW);
        let after = workers.iter().map(Worker::compile_time);
        if after.zip(before).all(|(after, before)| after.abs_diff(before) < IDLE) {
            return;
        }
    }
    if !limit.is_zero() {
        eprintln!("warning: the next figures are of JVMs that were still compiling");
    }
}

struct Worker {
    jvm: Process,
    rounds: u64,
    /// A digest of the last round's result.
    result: String,
}

impl Worker {
    fn start(launch: &Launch) -> Self {
        Self { jvm: launch.spawn(), rounds: 0, result: String::new() }
    }

    fn work(&mut self, length: Duration) -> (f64, f64) {
        self.jvm.send(&length.as_nanos().to_string());
        let answer = self.jvm.wait_for("rounds ");
        let mut fields = answer.splitn(3, ' ');
        let mut field = || fields.next().expect("rounds COUNT NANOSECONDS RESULT");
        let rounds: u64 = field().parse().expect("a count");
        let nanoseconds = field().parse().expect("nanoseconds");
        self.result = field().to_owned();
        self.rounds += rounds;
        (rounds as f64, nanoseconds)
    }

    /// The JVM's own figure stands still during a long compilation.
    fn compile_time(&self) -> Duration {
        self.jvm.processor_time("CompilerThre")
    }

    fn finish((worker, times): (Self, Times)) -> Throughput {
        Throughput { times, outcome: worker.jvm.finish().succeeded(), rounds: worker.rounds }
    }
}
