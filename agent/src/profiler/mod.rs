//! Measures the sites: the filters' slow paths, stack samples, invalidations and the timeline.

mod adaptive;
pub mod filter;
mod invalidations;
mod relink_series;
pub mod sampler;
mod symbols;
mod timeline;

use crate::context::{Context, Subsystem};
use crate::options::Globs;
use crate::shim::bindings::site as java_site;
use crate::sites::Site;
use crate::sites::registry::Probes;
use crate::support::clock;
use adaptive::AdaptiveController;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Event, Result, hotspot};
use indyscope_profile::{Mode, Profile};
use invalidations::Invalidations;
use parking_lot::{Mutex, MutexGuard};
use sampler::Sampler;
use std::sync::atomic::Ordering::Relaxed;
use timeline::TimelineRecorder;

/// A `start` or `stop` in adaptive mode that switches at most this many sites recompiles them all.
const MAX_RECOMPILED_SITES: usize = 64;

pub struct Profiler {
    context: &'static Context,
    pub sampler: Sampler,
    adaptive: AdaptiveController,
    invalidations: Invalidations,
    timeline: Mutex<TimelineRecorder>,
    last_mode: Mutex<Mode>,
    /// Keeps each site's slot and its copy in Java in step.
    slot_lock: Mutex<()>,
}

impl Profiler {
    pub fn new(context: &'static Context) -> Profiler {
        Profiler {
            context,
            sampler: Sampler::new(context),
            adaptive: AdaptiveController::new(context),
            invalidations: Invalidations::default(),
            timeline: Mutex::default(),
            last_mode: Mutex::new(Mode::Off),
            slot_lock: Mutex::default(),
        }
    }

    /// The last mode that was not `off`. Mode changes, resets and snapshots hold this lock.
    pub fn lock_last_mode(&self) -> MutexGuard<'_, Mode> {
        self.last_mode.lock()
    }

    /// Profiles the sites that match `include_filter`, or all if it is empty.
    ///
    /// In force on return, except that `adaptive` leaves most optimized code as it is.
    pub fn set_mode(&'static self, env: &mut Env, mode: Mode, include_filter: Globs) -> Result<()> {
        let (context, mut last_mode) = (self.context, self.lock_last_mode());
        let running = mode != Mode::Off;
        if running {
            *last_mode = mode;
            drop(self.advance_timeline());
            clock::set_running(true);
            context.jvm.jvmti.set_event(Event::ThreadEnd, true)?;
            self.sampler.resume(env)?;
        }
        let probes = Probes { mode, include_filter, plumbing: context.options.plumbing };
        if context.registry.probes().differ_from(&probes) {
            // Waits that are still going on belong to the sites that are instrumented now.
            self.sampler.flush(env);
            self.change_probes(env, probes)?;
        }
        if !running {
            drop(self.advance_timeline());
            clock::set_running(false);
            self.sampler.pause(env);
        }
        Ok(())
    }

    fn change_probes(&self, env: &mut Env, probes: Probes) -> Result<()> {
        let registry = &self.context.registry;
        let modes = [registry.probes().mode, probes.mode];
        let switched_sites = registry.set_probes(env, probes)?;
        if modes.iter().any(|mode| matches!(mode, Mode::Sample | Mode::Exact)) {
            registry.deoptimize_all_sites(env)?;
            self.adaptive.resume_all_sites(env, false)
        } else if switched_sites.len() <= MAX_RECOMPILED_SITES {
            switched_sites.iter().try_for_each(|site| site.with_java(env, java_site::deoptimize))
        } else {
            let started_sites = switched_sites.iter().filter(|site| site.counters.is_enabled());
            started_sites.for_each(|site| site.counters.mark_lower_bound());
            self.adaptive.forget_chosen_sites();
            self.sampler.request_sampling();
            Ok(())
        }
    }

    /// Runs on a thread that is ending.
    pub fn handle_thread_end(&self) {
        self.sampler.handle_thread_end();
        self.context.registry.counter_tables.threads.free_own_blocks();
    }

    /// Runs on a thread that has invalidated `switch_point_count` switch points.
    pub fn handle_invalidation(&self, switch_point_count: u64) {
        self.invalidations.record_event(self.context, switch_point_count);
    }

    /// Counts a change of the target of `site`.
    pub fn handle_relink(&self, site: &Site) {
        // Under the lock, so that the total and the site's series get it in the same bucket.
        let mut timeline = self.timeline.lock();
        site.counters.count_relink();
        timeline.relinks.record(site);
    }

    /// Returns the timeline, with all events up to now.
    fn advance_timeline(&self) -> MutexGuard<'_, TimelineRecorder> {
        let mut timeline = self.timeline.lock();
        let relink_count = self.context.registry.counter_tables.relink_count.load(Relaxed);
        timeline.advance(relink_count, self.invalidations.get_total_count());
        timeline
    }
}

impl Subsystem for Profiler {
    fn start(&'static self, env: &mut Env) -> Result<()> {
        // Even while profiling is off, since a `start` in adaptive mode keeps the compiled code.
        hotspot::record_inlined_frames();
        let options = &self.context.options;
        if options.delay.is_zero() {
            self.set_mode(env, options.profile, Globs::default())?;
        }
        // It chooses its methods from the stack samples, which need no probe at any site.
        if options.is_specialize_auto && options.profile == Mode::Off {
            hotspot::record_inlined_frames();
            clock::set_running(true);
            self.context.jvm.jvmti.set_event(Event::ThreadEnd, true)?;
            self.sampler.resume(env)?;
        }
        Ok(())
    }

    fn stop(&self, _: &mut Env) {
        self.sampler.shut_down();
    }

    fn reset(&self, env: &mut Env) -> Result<()> {
        clock::reset();
        self.context.registry.deoptimize_all_sites(env)?;
        self.adaptive.resume_all_sites(env, true)?;
        self.context
            .registry
            .change_sites(env, |env, site, java| self.clear_site(env, site, java))?;
        self.context.registry.counter_tables.shadow_stacks.restart_calls();
        self.sampler.clear(env);
        self.invalidations.clear();
        self.advance_timeline().clear();
        Ok(())
    }

    fn snapshot(&self, env: &mut Env, profile: &mut Profile) {
        profile.samples = self.sampler.get_stacks();
        if let Some(jit) = &mut profile.process.jit {
            jit.methods = self.sampler.describe_hot_methods();
        }
        profile.invalidations = self.invalidations.build_rows(env, self.context);
        profile.timeline = self.advance_timeline().build_timeline();
    }

    fn maintain(&self, env: &mut Env, is_sweep: bool) {
        drop(self.advance_timeline());
        self.invalidations.aggregate_samples(env, self.context);
        if let Some(_mode) = self.last_mode.try_lock()
            && let Err(cause) = self.adaptive.review_sites(env, &self.sampler)
        {
            env.exception_clear();
            tracing::debug!("reviewing the hot sites failed: {cause}");
        }
        if is_sweep {
            self.context.registry.counter_tables.shadow_stacks.remove_empty_stacks();
            self.sampler.sweep(env);
            self.invalidations.decay_event_count();
        }
    }
}
