//! One callee on the compiler thread: feeds its policy, and applies the actions to the JVM and the status.

use super::code_memory::CodeMemory;
use super::compilation::Compiler;
use super::host::Fields;
use super::java::StubSiteRefs;
use super::policy::benchmark::BenchmarkResult;
use super::policy::{
    Action, Compilation, CompileOutcome, Event, Observation, SpecializationPolicy, State,
};
use super::reason::{RejectionCause, StubReason};
use super::specializations::Specializations;
use super::target::Target;
use super::task::TaskState;
use crate::context::Context;
use crate::optimizer::cpu_budget::get_thread_cpu_time;
use crate::shim::bindings::stub_site;
use indyscope_jvm_glue::Result;
use indyscope_specializer::AccessPath;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// How often the strong references to constants are cleared, so that those can be collected.
const RELEASE_INTERVAL: Duration = Duration::from_millis(200);
const MAX_NAMED_FIELDS: usize = 8;

/// What the compiler thread gives a callee for one poll.
pub struct PollContext<'a> {
    pub context: &'static Context,
    pub clock: Instant,
    pub min_call_ns: Option<f64>,
    pub has_budget: bool,
    pub code_memory: &'a mut CodeMemory,
    pub disabled_flag: &'static AtomicBool,
    pub is_jni_intercepted: bool,
}

pub struct CalleeOptimizer {
    pub policy: SpecializationPolicy,
    task: Arc<TaskState>,
    target: Target,
    fields: Fields,
    specializations: Specializations,
    miss_count: u64,
    next_release_at: Duration,
    /// The side exit that most of the latest misses took, if they took one.
    last_exit: Option<String>,
    /// Why the latest compilation failed for some of its samples.
    last_failure: Option<StubReason>,
}

impl CalleeOptimizer {
    pub fn new(task: Arc<TaskState>, java: StubSiteRefs, poll: &PollContext) -> Result<Self> {
        let target = Target::read(java)?;
        task.status.lock().report.method.clone_from(&target.display);
        let policy = SpecializationPolicy::new(
            poll.clock.elapsed(),
            poll.context.options.stubs.benchmarks_stubs,
        );
        let (fields, specializations, miss_count, next_release_at) = Default::default();
        Ok(Self {
            policy,
            task,
            target,
            fields,
            specializations,
            miss_count,
            next_release_at,
            last_exit: None,
            last_failure: None,
        })
    }

    /// Returns the time until the next poll, or `None` if the callee is abandoned.
    pub fn poll(&mut self, java: StubSiteRefs, poll: &mut PollContext) -> Result<Option<Duration>> {
        if self.target.is_trivial && poll.context.options.stubs.benchmarks_stubs {
            self.set_reason(StubReason::MethodTooShort);
            return Ok(None);
        }
        let event = Event::Polled(self.observe(java, poll)?);
        self.handle_event(java, poll, event)?;
        let now = poll.clock.elapsed();
        if let State::Benchmarking { is_kept: false, .. } = self.policy.state() {
            self.set_reason(StubReason::Benchmarking { is_idle: self.policy.is_idle(now) });
        }
        if now >= self.next_release_at {
            self.next_release_at = now + RELEASE_INTERVAL;
            java.site.call(stub_site::release_constants)?;
            self.task.update_counters(|_| {});
        }
        Ok(self.policy.next_poll_interval(now))
    }

    fn set_reason(&self, reason: StubReason) {
        self.task.status.lock().reason = reason;
    }

    fn observe(&mut self, java: StubSiteRefs, poll: &PollContext) -> Result<Observation> {
        let total = java.site.call(stub_site::count_misses)?.cast_unsigned().max(self.miss_count);
        let misses = total - std::mem::replace(&mut self.miss_count, total);
        let activity = self.specializations.poll(java, misses, poll.clock.elapsed())?;
        if misses > 0 {
            self.last_exit = activity.last_exit.filter(|_| 2 * activity.exits >= misses);
        }
        Ok(Observation {
            native_calls: activity.calls,
            misses,
            sample_count: java.site.call(stub_site::count_samples)? as u32,
            timings: java.take_timings()?,
            min_call_ns: poll.min_call_ns,
            specialization_count: self.specializations.all.len(),
            has_lost_specialization: activity.has_lost_specialization,
            has_constants: !self.task.status.lock().report.constants.is_empty(),
            can_extend: self.specializations.all.iter().any(|it| it.can_extend()),
            has_budget: poll.has_budget,
        })
    }

    fn handle_event(
        &mut self,
        java: StubSiteRefs,
        poll: &mut PollContext,
        event: Event,
    ) -> Result<()> {
        for action in self.policy.handle_event(poll.clock.elapsed(), event) {
            match action {
                Action::RequestSamples { count, max_gap } => java.site.call(|env, site| {
                    let by_identity = self.target.annotations.is_unchecked;
                    stub_site::request_samples(env, site, count as i32, max_gap as i32, by_identity)
                })?,
                Action::DropSamples => java.site.call(stub_site::drop_samples)?,
                Action::Compile { sample_count, since, requires_constants } => {
                    let compilation =
                        self.compile(java, poll, sample_count as usize, since, requires_constants)?;
                    self.handle_event(java, poll, Event::Compiled(compilation))?;
                }
                Action::Install { is_benchmarked } => {
                    let numbers: Vec<i32> =
                        self.specializations.all.iter().map(|it| it.number as i32).collect();
                    java.site.call(|env, site| {
                        stub_site::install(env, site, &numbers, is_benchmarked)
                    })?;
                    if !numbers.is_empty() {
                        self.describe_specializations();
                    } else if self.task.status.lock().is_kept() {
                        self.record_result(None, StubReason::Profiling);
                    }
                }
                Action::Keep(result) => {
                    let constants = self.task.status.lock().report.constants.clone();
                    self.record_result(result, StubReason::Specialized(constants));
                }
                Action::Reject { result, miss_share } => {
                    let cause = self.find_rejection_cause(miss_share);
                    self.record_result(Some(result), StubReason::Rejected(result, cause));
                }
                Action::Uninstall => {
                    let reason = self.task.status.lock().reason.clone();
                    tracing::info!("{}: no stub: {reason}", self.target.display);
                    self.specializations.all.clear();
                    java.site.call(stub_site::uninstall)?;
                }
            }
        }
        Ok(())
    }

    /// The parameters after `poll` are those of [`Action::Compile`].
    fn compile(
        &mut self,
        java: StubSiteRefs,
        poll: &mut PollContext,
        sample_count: usize,
        since: Duration,
        requires_constants: bool,
    ) -> Result<Compilation> {
        let (cpu_time_before, now) = (get_thread_cpu_time(), poll.clock.elapsed());
        let choice = self.specializations.choose_constants(java, &self.target, sample_count)?;
        let has_constants = choice.is_constant.contains(&true);
        let (mut outcome, count_before) =
            (CompileOutcome::Unchanged, self.specializations.all.len());
        let mut compiler = Compiler { java, target: &self.target, fields: &mut self.fields, poll };
        self.last_failure = None;
        for &(index, count) in choice.calls.iter().filter(|_| has_constants || !requires_constants)
        {
            let sample = (index, count as f64 / sample_count as f64);
            let is_constant = &choice.is_constant;
            match self.specializations.compile_for_sample(
                &mut compiler,
                is_constant,
                sample,
                [since, now],
            ) {
                Ok(sample_outcome) => outcome = outcome.max(sample_outcome),
                Err(reason) => {
                    if matches!(reason, StubReason::MemoryFull) {
                        outcome = outcome.max(CompileOutcome::MemoryFull);
                    }
                    self.last_failure = Some(reason);
                }
            }
        }
        let specialization_count = self.specializations.all.len();
        if let Some(reason) = self.last_failure.take_if(|_| specialization_count == 0) {
            self.describe_specializations();
            self.task.status.lock().report.constants =
                self.name_arguments(|index| choice.is_constant[index]);
            self.record_result(None, reason);
        }
        Ok(Compilation {
            outcome,
            specialization_count,
            has_evicted: specialization_count < count_before,
            has_constants,
            cpu_time: get_thread_cpu_time().saturating_sub(cpu_time_before),
        })
    }

    fn find_rejection_cause(&self, miss_share: Option<f64>) -> RejectionCause {
        match (miss_share, self.last_exit.clone(), self.last_failure.clone()) {
            (Some(share), Some(exit), _) => RejectionCause::SideExits { share, exit },
            (Some(share), _, Some(reason)) => {
                RejectionCause::Bailouts { share, reason: reason.into() }
            }
            (Some(share), ..) => RejectionCause::GuardFailures {
                share,
                limit: self.target.annotations.max_specializations,
            },
            _ if self.task.status.lock().report.constants.is_empty() => RejectionCause::NoConstants,
            _ => RejectionCause::NoGain,
        }
    }

    fn record_result(&self, result: Option<BenchmarkResult>, reason: StubReason) {
        let gain = result.filter(BenchmarkResult::is_gain);
        let saved_ns = gain.map(|result| result.original_ns - result.stub_ns);
        if let Some(gain) = gain {
            tracing::info!("{}: a stub runs {:.2}x as fast", self.target.display, gain.speedup());
        }
        self.task.update_counters(|status| {
            (status.reason, status.saved_ns_per_call) = (reason, saved_ns.unwrap_or(0.0));
            let report = &mut status.report;
            report.gain = result.map(|result| (result.speedup() * 100.0).round() / 100.0);
            report.break_even_calls =
                saved_ns.map(|saved_ns| (report.compile_ns as f64 / saved_ns).ceil() as u64);
        });
    }

    fn name_arguments(&self, predicate: impl Fn(usize) -> bool) -> Vec<String> {
        let arguments = self.target.arguments.iter().enumerate();
        arguments.filter(|(index, _)| predicate(*index)).map(|(_, it)| it.display.clone()).collect()
    }

    fn describe_specializations(&self) {
        let all = &self.specializations.all;
        let stubs = || all.iter().map(|it| &it.compiled.code.stub);
        let paths =
            stubs().flat_map(|stub| &stub.assumptions).filter_map(|it| it.invalidation_source());
        let field_names: BTreeSet<String> = paths
            .filter_map(|path| match path {
                AccessPath::Static(field) | AccessPath::Field(_, field) => {
                    Some(&self.fields[*field])
                }
                _ => None,
            })
            .filter(|field| field.has_static_annotation || !field.is_untrusted_final)
            .map(|field| format!("field {}", field.display))
            .collect();
        let report = &mut self.task.status.lock().report;
        report.constants =
            self.name_arguments(|index| all.iter().any(|it| it.keys[index].is_some()));
        report.constants.extend(field_names.into_iter().take(MAX_NAMED_FIELDS));
        report.versions = all.len() as u32;
        report.code_bytes = stubs().map(|stub| stub.code_bytes() as u64).sum();
        report.compile_ns = self.specializations.compile_time.as_nanos() as u64;
    }
}
