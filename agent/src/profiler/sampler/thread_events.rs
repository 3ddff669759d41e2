//! What threads do for the sampler as they start and end: each gets a timer, and reports itself.

use super::running_time::RunningTime;
use crate::context::Context;
use crate::support::clock;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::hotspot::{
    CpuTimer, NativeThread, OsThread, RunningStack, SchedulerStatistics, SignalStacks,
};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::jni::refs::Weak;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use std::time::Duration;

/// A thread that has just been created has used less processor time than this.
const MAX_START_CPU_NS: u64 = 500_000;

const SAFEPOINT_BIAS: &str =
    "only at safepoints, so the times of hot sites whose targets are inlined are too low.";

/// A thread that the sampler does not know yet, with its totals at `added_at`.
pub struct AddedThread {
    pub os: OsThread,
    pub java: Weak<JObject<'static>>,
    pub has_timer: bool,
    /// Whether it has started while sampling was on.
    pub is_new: bool,
    pub added_at: u64,
    pub cpu_ns: u64,
    pub running_time: RunningTime,
}

/// The final totals of a thread.
pub struct EndedThread {
    pub os: OsThread,
    pub ended_at: u64,
    pub cpu_ns: Option<u64>,
    pub statistics: Option<SchedulerStatistics>,
}

#[derive(Default)]
pub struct ThreadEvents {
    signal_stacks: OnceLock<Option<&'static SignalStacks>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    timers: FxHashMap<OsThread, CpuTimer>,
    /// `None` while sampling is off.
    period: Option<Duration>,
    added: Vec<AddedThread>,
    ended: Vec<EndedThread>,
}

impl ThreadEvents {
    /// Starts to accept threads, with timers of `period`. Returns whether they can take their own stacks.
    pub fn enable(&self, context: &Context, period: Duration) -> bool {
        self.signal_stacks
            .get_or_init(|| context.options.signals.then(SignalStacks::install).flatten());
        self.set_period(period);
        if self.get_signal_stacks().is_none() {
            context.metadata.add_diagnostic(format!("Stacks were taken {SAFEPOINT_BIAS}"));
        }
        self.get_signal_stacks().is_some()
    }

    /// Deletes all timers, and discards what has not been taken.
    pub fn disable(&self) {
        let state = std::mem::take(&mut *self.state.lock());
        drop(state);
        self.take_stacks();
    }

    fn get_signal_stacks(&self) -> Option<&'static SignalStacks> {
        *self.signal_stacks.get()?
    }

    /// Adds the thread `java`. If it `is_new`, this runs on it as it starts.
    pub fn add_thread(
        &self,
        env: &mut Env,
        context: &Context,
        native: NativeThread,
        java: &JObject,
        is_new: bool,
    ) -> Result<()> {
        let timer = self.get_signal_stacks().map(|stacks| stacks.create_timer(native)).transpose();
        let cpu_ns = native.os.cpu_ns();
        // A thread that has just ended has no timer either.
        if let (Err(cause), Some(_)) = (&timer, cpu_ns) {
            context.metadata.add_diagnostic(format!(
                "timer_create failed: {cause}; see `ulimit -i`. The stacks of some threads were \
                 taken {SAFEPOINT_BIAS}"
            ));
        }
        let timer = timer.ok().flatten();
        // A native thread that attaches to the JVM is new to that, and yet has totals of its own.
        let has_history = !is_new || cpu_ns > Some(MAX_START_CPU_NS);
        let statistics = has_history.then(|| native.os.read_scheduler_statistics()).flatten();
        let thread = AddedThread {
            os: native.os,
            java: env.new_weak_ref(java)?,
            has_timer: timer.is_some(),
            is_new,
            added_at: clock::now(),
            cpu_ns: cpu_ns.unwrap_or(0),
            running_time: statistics.map(RunningTime::starting_at).unwrap_or_default(),
        };
        let mut state = self.state.lock();
        if let Some(period) = state.period {
            state.added.push(thread);
            if let Some(timer) = timer {
                timer.set_period(period);
                state.timers.insert(native.os, timer);
            }
        }
        Ok(())
    }

    /// Runs on a thread that is ending.
    pub fn end_current_thread(&self) {
        let os = OsThread::current();
        if self.delete_timer(os) {
            let statistics = os.read_scheduler_statistics();
            let ended = EndedThread { os, ended_at: clock::now(), cpu_ns: os.cpu_ns(), statistics };
            self.state.lock().ended.push(ended);
        }
    }

    /// Returns whether `thread` had a timer.
    pub fn delete_timer(&self, thread: OsThread) -> bool {
        let timer = self.state.lock().timers.remove(&thread);
        timer.is_some()
    }

    pub fn set_period(&self, period: Duration) {
        let mut state = self.state.lock();
        if state.period.replace(period) != Some(period) {
            state.timers.values().for_each(|timer| timer.set_period(period));
        }
    }

    /// The threads that were added and those that ended since the last call.
    pub fn take_threads(&self) -> (Vec<AddedThread>, Vec<EndedThread>) {
        let mut state = self.state.lock();
        (std::mem::take(&mut state.added), std::mem::take(&mut state.ended))
    }

    /// The stacks that the timers' signals have taken since the last call.
    pub fn take_stacks(&self) -> Vec<RunningStack> {
        self.get_signal_stacks().map(SignalStacks::drain).unwrap_or_default()
    }
}
