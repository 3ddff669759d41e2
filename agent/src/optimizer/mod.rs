//! Gives hot sites inline caches and offers their callees to the stubs.
//!
//! [`inline_cache::policy`] decides and knows no JVM. [`site_optimizer`] applies its decisions at one
//! site through the shim's `inline_cache` group, and [`scheduler`] polls the sites on the optimizer's thread.

mod back_off;
mod cpu_budget;
pub mod inline_cache;
mod prediction;
mod reason;
mod scheduler;
mod site_optimizer;
mod status;
pub mod stub;
mod summary;

pub use status::StubVerdict;

use crate::context::{Context, Subsystem};
use crate::options::Optimize;
use crate::shim::bindings::redefinitions;
use crate::sites::Site;
use crossbeam_channel::{Receiver, Sender};
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JClass;
use indyscope_profile::{Optimization, Profile};
use parking_lot::Mutex;
use reason::Reason;
use scheduler::{Scheduler, SiteHandle};
use status::{Status, StatusTable};
use std::sync::atomic::{AtomicBool, Ordering};
use stub::StubCompiler;

const ALL_OPTIMIZATIONS: Optimize = Optimize { pic: true, native: true };
const MAX_POLL_REQUESTS: usize = 4096;

pub struct Optimizer {
    context: &'static Context,
    /// Set the first time that the optimizer is on. Its lock is held for a whole round of polls.
    scheduler: Mutex<Option<Scheduler>>,
    /// Apart from the scheduler, so that reading it never waits for a poll.
    level: Mutex<Optimize>,
    statuses: StatusTable,
    poll_requests: (Sender<SiteHandle>, Receiver<SiteHandle>),
    stub_compiler: StubCompiler,
    were_stubs_enabled: AtomicBool,
}

impl Optimizer {
    pub fn new(context: &'static Context) -> Optimizer {
        let (scheduler, level, statuses, were_stubs_enabled) = Default::default();
        let poll_requests = crossbeam_channel::bounded(MAX_POLL_REQUESTS);
        let stub_compiler = StubCompiler::new(context);
        Optimizer {
            context,
            scheduler,
            level,
            statuses,
            poll_requests,
            stub_compiler,
            were_stubs_enabled,
        }
    }

    pub fn current_level(&self) -> Optimize {
        *self.level.lock()
    }

    fn is_enabled(&self) -> bool {
        self.current_level() != Optimize::default()
    }

    /// Enabled means what the `optimize` option chose, or everything if that was nothing.
    pub fn set_enabled(&'static self, env: &mut Env, is_enabled: bool) -> Result<()> {
        let chosen = Some(self.context.options.optimize).filter(|it| *it != Optimize::default());
        self.set_level(
            env,
            if is_enabled { chosen.unwrap_or(ALL_OPTIMIZATIONS) } else { Optimize::default() },
        )
    }

    /// On return, no site has a cache from the level before.
    fn set_level(&'static self, env: &mut Env, level: Optimize) -> Result<()> {
        let mut scheduler = self.scheduler.lock();
        if level == self.current_level() {
            return Ok(());
        }
        let scheduler = match &mut *scheduler {
            Some(scheduler) => scheduler,
            absent => {
                self.context.shim.define(env, "inline_cache")?;
                self.context
                    .threads
                    .spawn(env, "indyscope optimizer", || scheduler::run_thread(self))?;
                absent.insert(Scheduler::new(self))
            }
        };
        self.were_stubs_enabled.fetch_or(level.native, Ordering::SeqCst);
        scheduler.restart(env, level)?;
        *self.level.lock() = level;
        Ok(())
    }

    /// Returns false if the request was dropped. `site` is the site's native handle.
    pub fn request_poll(&self, site: SiteHandle) -> bool {
        self.poll_requests.0.try_send(site).is_ok()
    }

    /// Returns what the optimizer has done at `site`, or why nothing.
    pub fn describe_site(&self, site: &Site) -> Optimization {
        self.get_status(site).map(|status| status.build_report()).unwrap_or_default()
    }

    pub fn get_stub_verdict(&self, site: &Site) -> StubVerdict {
        self.get_status(site).map(|status| status.stub_verdict()).unwrap_or_default()
    }

    /// Returns `None` for a site that the optimizer has never been on for.
    fn get_status(&self, site: &Site) -> Option<Status> {
        self.statuses.get_refreshed(site).or_else(|| {
            let reason = Reason::find_exclusion(site).unwrap_or(Reason::Cold);
            (self.is_enabled() && site.is_wrapped()).then(|| Status { reason, ..Status::default() })
        })
    }

    /// Runs as `class` is about to be redefined or retransformed.
    pub fn handle_redefinition(&self, env: &mut Env, class: &JClass) {
        if self.were_stubs_enabled.load(Ordering::SeqCst)
            && let Err(cause) = redefinitions::begins(env, class)
        {
            env.exception_clear();
            self.stub_compiler.disable_stubs();
            tracing::info!(
                "stubs are off, since they could not be revoked for a redefinition: {cause}"
            );
        }
    }
}

impl Subsystem for Optimizer {
    fn start(&'static self, env: &mut Env) -> Result<()> {
        if self.context.options.optimize.native && !self.context.attached {
            self.stub_compiler.intercept_jni(env)?;
        }
        self.set_level(env, self.context.options.optimize)
    }

    fn stop(&self, _: &mut Env) {
        self.log_exit_summary();
    }

    fn reset(&self, _: &mut Env) -> Result<()> {
        let _between_polls = self.scheduler.lock();
        self.statuses.reset_counts();
        Ok(())
    }

    fn snapshot(&self, env: &mut Env, profile: &mut Profile) {
        if self.current_level().pic {
            return;
        }
        for site in self.context.registry.sites() {
            let Ok(index) = profile.sites.binary_search_by_key(&site.id, |row| row.id) else {
                continue;
            };
            let row = &mut profile.sites[index];
            if row.calls > 0
                && !row.optimization.cacheable
                && let Err(error) =
                    env.with_local_frame(8, |env| self.predict_gain(env, &site, row))
            {
                env.exception_clear();
                tracing::debug!("cannot tell whether site {} is cacheable: {error}", site.id);
            }
        }
    }
}
