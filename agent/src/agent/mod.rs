//! Owns the subsystems, and carries out the commands that span them.

mod auto_specialization;
mod maintenance_thread;

use crate::context::{Context, Subsystem};
use crate::control::{Commands, ControlServer};
use crate::instrumentation::call_rewriting::CallRewriter;
use crate::instrumentation::linkage::Linkage;
use crate::optimizer::Optimizer;
use crate::options::{Globs, Optimize};
use crate::profiler::Profiler;
use crate::report::Reporter;
use crate::support::clock;
use indyscope_control::{Activity, Status};
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Mode, Profile, Site};

/// The subsystems live as long as the process, since the JVM may call in until it ends.
pub struct Agent {
    pub context: &'static Context,
    pub linkage: Linkage,
    pub call_rewriter: &'static CallRewriter,
    pub profiler: &'static Profiler,
    pub optimizer: &'static Optimizer,
    pub reporter: Reporter,
    pub control: ControlServer,
}

impl Agent {
    pub fn new(context: Context) -> Agent {
        let context = Box::leak(Box::new(context));
        let call_rewriter = Box::leak(Box::new(CallRewriter::new(context)));
        let profiler = Box::leak(Box::new(Profiler::new(context)));
        let optimizer = Box::leak(Box::new(Optimizer::new(context)));
        Agent {
            context,
            linkage: Linkage::new(context),
            call_rewriter,
            profiler,
            optimizer,
            reporter: Reporter::new(context, profiler, optimizer, call_rewriter),
            control: ControlServer::new(context),
        }
    }

    /// The final profile is written after the others have stopped, and before the profiler has.
    fn list_subsystems(&self) -> [&dyn Subsystem; 5] {
        [&self.linkage, self.profiler, &self.reporter, self.optimizer, self.call_rewriter]
    }

    pub fn start(&'static self, env: &mut Env) -> Result<()> {
        self.list_subsystems().into_iter().try_for_each(|subsystem| subsystem.start(env))?;
        self.context
            .threads
            .spawn(env, "indyscope worker", move || maintenance_thread::run(self))?;
        self.control.start(env, self)
    }

    pub fn stop(&self, env: &mut Env) {
        self.control.remove_socket();
        self.list_subsystems().into_iter().rev().for_each(|subsystem| subsystem.stop(env));
        self.context.threads.shut_down();
    }
}

impl Commands for Agent {
    fn set_profiling(&self, env: &mut Env, mode: Mode, include_filter: Globs) -> Result<()> {
        self.profiler.set_mode(env, mode, include_filter)
    }

    fn set_optimizer_enabled(&self, env: &mut Env, is_enabled: bool) -> Result<()> {
        self.call_rewriter.set_optimizer_enabled(env, is_enabled)?;
        self.optimizer.set_enabled(env, is_enabled)
    }

    fn reset(&self, env: &mut Env) -> Result<()> {
        let _commands = self.profiler.lock_last_mode();
        self.list_subsystems().into_iter().try_for_each(|subsystem| subsystem.reset(env))
    }

    fn take_snapshot(&self, env: &mut Env) -> Profile {
        self.reporter.take_snapshot(env)
    }

    fn get_status(&self) -> Status {
        let (probes, process) = (self.context.registry.probes(), self.reporter.describe_process());
        let optimize = match self.optimizer.current_level() {
            Optimize { pic: true, native: true } => Some("all"),
            Optimize { pic: true, .. } => Some("pic"),
            Optimize { native, .. } => native.then_some("native"),
        };
        Status {
            mode: probes.mode,
            include: probes.include_filter.patterns().to_vec(),
            optimize: optimize.map(String::from),
            sites: self.context.registry.len(),
            profiled_ns: clock::profiled_ns(),
            jvm: process.jvm,
            command: process.command,
            attached: self.context.attached,
        }
    }

    fn get_activity(&self, env: &mut Env) -> Vec<Activity> {
        self.reporter.get_activity(env)
    }

    fn get_rows(&self, env: &mut Env, site_ids: Vec<u32>) -> Vec<Site> {
        self.reporter.get_rows(env, &site_ids.into_iter().collect())
    }
}
