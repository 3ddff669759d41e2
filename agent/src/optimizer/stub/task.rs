//! The work on one callee, as other threads see it.

use super::java::{Counters, JavaObject, StubSiteRefs};
use super::reason::StubReason;
use crate::context::Context;
use crate::shim::bindings::stub_site;
use crossbeam_channel::Sender;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::jni::refs::Weak;
use indyscope_jvm_glue::{Error, Result};
use indyscope_profile::StubReport;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Dropping it uninstalls the callee's stubs.
pub struct StubTask {
    pub(super) state: Arc<TaskState>,
    pub(super) wakeup_sender: Sender<Option<Arc<TaskState>>>,
}

pub(super) struct TaskState {
    context: &'static Context,
    /// The `IndyscopeStubSite`, which its callee keeps alive.
    site: Weak<JObject<'static>>,
    /// Never held during a compilation, so a snapshot or a reset does not wait for one.
    pub status: Mutex<StubStatus>,
    pub is_abandoned: AtomicBool,
    pub is_cancelled: AtomicBool,
}

/// What the profile says of a callee's stubs.
#[derive(Clone, Default)]
pub struct StubStatus {
    pub reason: StubReason,
    pub report: StubReport,
    /// The time that the stubs have saved, by the benchmark that was in force for each call.
    pub saved_ns: f64,
    pub(super) saved_ns_per_call: f64,
    /// The calls and side exits that have been added to `report`. A reset leaves them unchanged.
    counted: (u64, u64),
    is_violation_reported: bool,
    task: Option<Arc<TaskState>>,
}

impl StubTask {
    /// Whether the callee will never have a stub.
    pub fn is_abandoned(&self) -> bool {
        self.state.is_abandoned.load(Ordering::Acquire)
    }

    /// Returns the status as of the task's last poll.
    pub fn get_status(&self) -> StubStatus {
        self.state.get_status()
    }
}

impl Drop for StubTask {
    fn drop(&mut self) {
        self.state.is_cancelled.store(true, Ordering::Release);
        // Fails only after shutdown.
        let _ = self.wakeup_sender.send(None);
    }
}

impl StubStatus {
    /// Whether stubs take the calls.
    pub fn is_kept(&self) -> bool {
        matches!(self.reason, StubReason::Specialized(_))
    }

    /// Whether the callee has yet to get its first result.
    pub fn is_pending(&self) -> bool {
        matches!(self.reason, StubReason::Profiling | StubReason::Benchmarking { .. })
    }

    /// Returns the current status, with the calls up to this moment.
    pub fn refresh_counters(&self) -> StubStatus {
        let Some(task) = &self.task else { return self.clone() };
        task.update_counters(|_| {});
        task.get_status()
    }

    /// Discards the calls up to this moment.
    pub fn reset_counters(&self) {
        self.task.iter().for_each(|task| task.update_counters(StubStatus::clear_counters));
    }

    fn clear_counters(&mut self) {
        (self.report.native_calls, self.report.exits, self.saved_ns) = (0, 0, 0.0);
    }

    fn add_totals(&mut self, totals: &Counters) {
        // A racing thread can set a total back.
        let new_calls = totals.calls.saturating_sub(self.counted.0);
        let new_exits = totals.exits.saturating_sub(self.counted.1);
        self.counted = (self.counted.0 + new_calls, self.counted.1 + new_exits);
        self.report.native_calls += new_calls;
        self.report.exits += new_exits;
        self.saved_ns += new_calls as f64 * self.saved_ns_per_call;
    }
}

impl TaskState {
    pub fn new(context: &'static Context, site: Weak<JObject<'static>>) -> Self {
        let (status, is_abandoned, is_cancelled) = Default::default();
        Self { context, site, status, is_abandoned, is_cancelled }
    }

    fn get_status(self: &Arc<Self>) -> StubStatus {
        StubStatus { task: Some(self.clone()), ..self.status.lock().clone() }
    }

    /// Fails if the site has been collected.
    pub fn with_java<T>(&self, work: impl FnOnce(StubSiteRefs) -> Result<T>) -> Result<T> {
        let jvmti = self.context.jvm.jvmti;
        jvmti.with_env(|env| {
            let site = self.site.upgrade_local(env)?;
            let site = site.ok_or_else(|| Error::other("its site has been collected"))?;
            let handles = stub_site::get_handles(env, &site)?;
            work(StubSiteRefs {
                site: JavaObject { jvmti, object: &site },
                handles: JavaObject { jvmti, object: &handles },
            })
        })
    }

    /// Adds the calls up to this moment to the status and applies `change`, as one atomic step.
    pub fn update_counters(&self, change: impl FnOnce(&mut StubStatus)) {
        let mut status = self.status.lock();
        // A collected site has no more calls to count.
        let totals = self.with_java(|java| java.read_totals()).unwrap_or_default();
        status.add_totals(&totals);
        if totals.is_assumption_violated && !status.is_violation_reported {
            status.is_violation_reported = true;
            let method = &status.report.method;
            let message =
                format!("{method} has an unchecked policy, but its @Static data has changed");
            tracing::error!("{message}");
            self.context.metadata.add_diagnostic(message + ".");
        }
        change(&mut status);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_from_before_a_reset_are_never_counted_again() {
        let create_totals = |calls, exits| Counters { calls, exits, ..Counters::default() };
        let mut status = StubStatus { saved_ns_per_call: 10.0, ..StubStatus::default() };
        status.add_totals(&create_totals(1000, 50));
        status.clear_counters();
        for (calls, exits) in [(1000, 50), (990, 50), (1007, 52)] {
            status.add_totals(&create_totals(calls, exits));
        }
        let StubReport { native_calls, exits, .. } = status.report;
        assert_eq!((native_calls, exits, status.saved_ns), (7, 2, 70.0));
    }
}
