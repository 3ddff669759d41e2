//! One site under the optimizer: feeds its policy, and applies the decisions to the JVM and the profile.

use super::Optimizer;
use super::back_off::BackOff;
use super::inline_cache::observation::{PollResult, decode_poll};
use super::inline_cache::policy::{
    CacheState, DisableReason, DispatchMode, EnabledOptimizations, EntryId, Event,
    InlineCachePolicy,
};
use super::reason::Reason;
use super::status::Status;
use super::stub::{StubCompiler, StubTask};
use crate::options::Optimize;
use crate::shim::bindings::optimizer as java;
use crate::sites::Site;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use std::sync::Arc;
use std::time::Duration;

/// Above the thresholds at which runtimes bind a monomorphic site themselves.
const WARM_UP_CALLS: i32 = 1100;
/// A method that is worth a stub may be hot with few, long calls.
const STUB_WARM_UP_CALLS: i32 = 100;

pub struct SiteOptimizer {
    optimizer: &'static Optimizer,
    site: Arc<Site>,
    level: Optimize,
    state: State,
    /// Each new target restarts the site, and some sites get one on every call.
    restart_back_off: BackOff,
}

enum State {
    /// Runs its original target. It starts at that time, or else after it gets a new target.
    Idle(Option<Duration>),
    Active(Box<ActiveSite>),
}

struct ActiveSite {
    policy: InlineCachePolicy,
    installed: DispatchMode,
    may_fall_back: bool,
    /// Why its most frequent uncacheable types have no entry.
    bailout: Option<Reason>,
    stub_task: Option<(EntryId, StubTask)>,
    /// The site's calls as of the last poll. It stays 0 while calls are not counted.
    polled_call_count: u64,
}

impl SiteOptimizer {
    pub fn new(optimizer: &'static Optimizer, site: Arc<Site>, level: Optimize) -> Self {
        let restart_back_off = BackOff::new(Duration::from_millis(10), 2);
        Self { optimizer, site, level, state: State::Idle(Some(Duration::ZERO)), restart_back_off }
    }

    pub fn next_deadline(&self) -> Option<Duration> {
        match &self.state {
            State::Idle(start) => *start,
            State::Active(active) => active.policy.next_deadline(),
        }
    }

    /// Removes the site's status and returns true, once the registry has dropped the site.
    pub fn release_if_unloaded(&self) -> bool {
        let is_unloaded = Arc::strong_count(&self.site) == 1;
        if is_unloaded {
            self.optimizer.statuses.remove(&self.site);
        }
        is_unloaded
    }

    pub fn handle_poll_request(&mut self, now: Duration) {
        match &mut self.state {
            State::Idle(start) => *start = Some(self.restart_back_off.until()),
            State::Active(active) => active.policy.handle_event(now, Event::PollRequest),
        }
    }

    pub fn poll_site(&mut self, now: Duration) {
        match self.with_java_peer(|this, env, peer| this.advance_state(env, peer, now)) {
            Ok(Some(())) => {}
            Ok(None) => self.state = State::Idle(None),
            Err(error) => {
                tracing::debug!("site {} keeps its original target: {error}", self.site.id);
                self.remove_cache(Reason::InternalError);
            }
        }
    }

    /// Gives the site its original target back. It starts again at `level`, unless that enables nothing.
    pub fn restart(&mut self, level: Optimize) {
        self.remove_cache(Reason::SwitchedOff);
        self.level = level;
        self.state = State::Idle((level != Optimize::default()).then_some(Duration::ZERO));
    }

    fn remove_cache(&mut self, reason: Reason) {
        let was_active = matches!(self.state, State::Active(_));
        self.state = State::Idle(None);
        if let Err(error) = self.with_java_peer(|_, env, peer| java::remove_cache(env, peer)) {
            tracing::debug!("site {} keeps its cache: {error}", self.site.id);
        }
        if was_active {
            self.update_status(|status| status.mark_unoptimized(reason));
        }
    }

    /// Returns `None` if the `IndyscopeSite` has been collected.
    fn with_java_peer(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Env, &JObject) -> Result<()>,
    ) -> Result<Option<()>> {
        self.optimizer
            .context
            .jvm
            .jvmti
            .with_env(|env| self.site.java(env)?.map(|peer| work(self, env, &peer)).transpose())
    }

    fn update_status(&self, change: impl FnOnce(&mut Status)) {
        self.optimizer.statuses.update(&self.site, change);
    }

    fn advance_state(&mut self, env: &mut Env, peer: &JObject, now: Duration) -> Result<()> {
        let State::Active(active) = &mut self.state else {
            return self.begin_profiling(env, peer, now);
        };
        let is_disabled = matches!(active.policy.state(), CacheState::Disabled(_));
        let words = java::poll(env, peer, is_disabled)?;
        let Some(PollResult { observation, evicted_ids }) =
            decode_poll(&words, active.may_fall_back)
        else {
            let had_entries = matches!(active.installed, DispatchMode::Cache { .. });
            self.state = State::Idle(Some(self.restart_back_off.until().max(now)));
            self.update_status(|status| {
                status.cache.invalidations += u64::from(had_entries);
                status.mark_unoptimized(Reason::TargetChanged);
            });
            return java::remove_cache(env, peer);
        };
        if !evicted_ids.is_empty() {
            java::evict_entries(env, peer, &evicted_ids)?;
        }
        let mut status = self.optimizer.statuses.get(&self.site).unwrap_or_default();
        let call_count = self.site.counters.calls();
        let new_call_count = call_count.saturating_sub(active.polled_call_count);
        active.polled_call_count = call_count;
        status.cache_saved_ns += new_call_count as f64 * active.policy.compute_gain();
        active.policy.handle_event(now, Event::Observed(observation));
        if let Some((_, task)) = &active.stub_task {
            let is_rejected = task.is_abandoned();
            status.stub = Some(task.get_status());
            if is_rejected {
                active.policy.handle_event(now, Event::StubRejected);
            }
        }
        active.apply_decision(env, &self.optimizer.stub_compiler, peer, &mut status)?;
        status.add_statistics(active.policy.take_statistics());
        status.reason = active.explain_state(&status);
        self.update_status(|published| *published = status);
        Ok(())
    }

    fn begin_profiling(&mut self, env: &mut Env, peer: &JObject, now: Duration) -> Result<()> {
        let Optimize { pic, native } = self.level;
        self.state = State::Idle(None);
        if !pic && !native {
            return Ok(());
        }
        self.restart_back_off.record_attempt(now);
        if let Some(bailout) = Reason::decode_bailout(java::create_cache(env, peer, pic, native)?) {
            self.update_status(|status| status.mark_unoptimized(bailout));
            return Ok(());
        }
        let capabilities = java::get_capabilities(env, peer)?;
        let enabled = EnabledOptimizations {
            caches: pic && capabilities & java::SUPPORTS_INLINE_CACHE != 0,
            dispatch_table: capabilities & java::SUPPORTS_DISPATCH_TABLE != 0,
            stubs: native,
        };
        let may_fall_back = capabilities & java::MAY_FALL_BACK != 0;
        let is_stub_candidate = capabilities & java::HAS_CALLEES != 0 && !may_fall_back;
        java::install_probe(
            env,
            peer,
            if is_stub_candidate { STUB_WARM_UP_CALLS } else { WARM_UP_CALLS },
        )?;
        self.state = State::Active(Box::new(ActiveSite {
            policy: InlineCachePolicy::new(enabled, may_fall_back),
            may_fall_back,
            installed: DispatchMode::Profiling,
            bailout: None,
            stub_task: None,
            polled_call_count: 0,
        }));
        if let Some(status) = self.optimizer.statuses.get(&self.site) {
            let reason = if status.cache.hits > 0 { Reason::Reprofiling } else { Reason::Cold };
            self.update_status(|status| status.mark_unoptimized(reason));
        }
        Ok(())
    }
}

impl ActiveSite {
    fn apply_decision(
        &mut self,
        env: &mut Env,
        stub_compiler: &'static StubCompiler,
        peer: &JObject,
        status: &mut Status,
    ) -> Result<()> {
        if *self.policy.mode() != self.installed {
            self.installed = self.policy.mode().clone();
            status.cache.entries.clear();
            match &self.installed {
                DispatchMode::Original => {
                    self.bailout = Reason::decode_bailout(java::disable_cache(env, peer)?)
                }
                DispatchMode::Profiling => java::install_probe(env, peer, 0)?,
                DispatchMode::Cache { layout, counts_hits } => {
                    let [inline, hashed] = [&layout.inline, &layout.hashed]
                        .map(|ids| ids.iter().map(|&id| id as i32).collect::<Vec<_>>());
                    status.cache.entries =
                        java::install_entries(env, peer, &inline, &hashed, *counts_hits)?;
                }
            }
        }
        if self.stub_task.as_ref().map(|(entry, _)| *entry) != self.policy.stub_entry() {
            self.stub_task = None;
            if let Some(entry) = self.policy.stub_entry() {
                let callee = java::get_callee_for_stub(env, peer, entry as i32)?;
                if !callee.is_null() {
                    self.stub_task = Some((entry, stub_compiler.begin_task(env, &callee)?));
                }
            }
        }
        status.is_specializing = self.stub_task.is_some();
        status.are_caches_enabled = self.policy.are_caches_enabled();
        Ok(())
    }

    fn explain_state(&self, status: &Status) -> Reason {
        match (self.policy.state(), &self.bailout) {
            (CacheState::Cold, _) => Reason::Cold,
            (CacheState::Profiling, _) if status.cache.hits + status.cache.invalidations > 0 => {
                Reason::Reprofiling
            }
            (CacheState::Profiling, _) => Reason::Profiling,
            (CacheState::Disabled(DisableReason::Uncacheable), Some(bailout)) => bailout.clone(),
            (CacheState::Disabled(reason), _) => Reason::Disabled(reason),
            (state, _) => Reason::Cached {
                entry_count: status.cache.entries.len(),
                hashed_count: self.policy.layout().hashed.len(),
                coverage: self.policy.compute_coverage(),
                is_megamorphic: state == CacheState::Megamorphic,
            },
        }
    }
}
