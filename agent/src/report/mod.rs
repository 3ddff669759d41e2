//! From the live counters to a profile, and from a profile to files.

mod file_reservation;
mod live;
mod rows;
mod runtime_diagnostics;
mod schedule;
mod snapshot;
mod times;
mod unloaded;

pub use file_reservation::reserve_files;

use crate::context::{Context, Subsystem};
use crate::instrumentation::call_rewriting::CallRewriter;
use crate::optimizer::Optimizer;
use crate::profiler::Profiler;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use parking_lot::Mutex;
use schedule::Schedule;
use unloaded::UnloadedSiteTotals;

pub struct Reporter {
    context: &'static Context,
    profiler: &'static Profiler,
    optimizer: &'static Optimizer,
    call_rewriter: &'static CallRewriter,
    /// Held while sites move here, so that a snapshot finds each exactly once.
    unloaded: Mutex<UnloadedSiteTotals>,
    /// Also serializes writers, so that a periodic file never replaces the final one.
    schedule: Mutex<Schedule>,
}

impl Reporter {
    pub fn new(
        context: &'static Context,
        profiler: &'static Profiler,
        optimizer: &'static Optimizer,
        call_rewriter: &'static CallRewriter,
    ) -> Reporter {
        let schedule = Mutex::new(Schedule::new(context));
        Reporter {
            context,
            profiler,
            optimizer,
            call_rewriter,
            unloaded: Mutex::default(),
            schedule,
        }
    }
}

impl Subsystem for Reporter {
    fn start(&'static self, _: &mut Env) -> Result<()> {
        self.write_placeholders();
        Ok(())
    }

    fn stop(&self, env: &mut Env) {
        self.write_final_profile(env);
    }

    fn reset(&self, _: &mut Env) -> Result<()> {
        *self.unloaded.lock() = UnloadedSiteTotals::default();
        Ok(())
    }

    fn maintain(&self, env: &mut Env, is_sweep: bool) {
        if is_sweep {
            self.collect_unloaded_sites(env);
        }
        self.write_due_files(env);
    }
}
