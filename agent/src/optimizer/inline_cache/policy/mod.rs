//! The inline cache policy, as a pure state machine: events and the time go in, a dispatch mode comes out.
//!
//! ```text
//! cold -> profiling -> cached (monomorphic, polymorphic or megamorphic)
//!            ^  |        |
//!            |  v        v
//!          disabled (the original runs, with no probe)
//! ```
//!
//! No result depends on this machine: an entry guards itself, so a late or poor decision only
//! costs time. A new mode deoptimizes the code that holds the site, so changes back off.

#[cfg(test)]
mod tests;
mod type_profile;
mod types;

use crate::optimizer::back_off::BackOff;
use std::time::Duration;
pub use type_profile::MAX_INLINE_ENTRIES;
use type_profile::TypeProfile;
pub use types::*;

/// A decision needs this many sampled calls, or [`MIN_SAMPLES`] after [`PROFILING_TIMEOUT`].
const SAMPLE_THRESHOLD: u32 = 768;
const MIN_SAMPLES: u32 = 64;
const PROFILING_TIMEOUT: Duration = Duration::from_millis(400);

/// The least gain, in guards a call, for which a cache is installed, and for which one is changed.
const MIN_INSTALL_BENEFIT: f64 = 2.0;
const MIN_CHANGE_BENEFIT: f64 = 0.5;
/// A change that deoptimizes must also add this share to the gain.
const MIN_CHANGE_BENEFIT_SHARE: f64 = 0.015;
/// Each entry that joins a table delays the next update by this much, which bounds class definition and compilation.
const TABLE_ENTRY_DELAY: Duration = Duration::from_millis(25);

/// The share of the calls at which an entry is given a stub, and the share below which it loses it.
const STUB_SHARE: f64 = 0.9;
const MIN_STUB_SHARE: f64 = 0.1;

/// A cache stops counting after this many consecutive hits, and starts again, for good, after this many misses.
const HIT_THRESHOLD: u32 = 512;
const MISS_THRESHOLD: u32 = 16;

/// A site is unstable after this many invalidations, each within [`INVALIDATION_WINDOW`] of the one before.
const MAX_INVALIDATIONS: u32 = 4;
const INVALIDATION_WINDOW: Duration = Duration::from_secs(1);

const MIN_POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Short enough to release an idle class loader in about a second.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(150);

const NO_ENTRIES: &Layout = &Layout { inline: Vec::new(), hashed: Vec::new() };

#[derive(Clone, Debug)]
pub struct InlineCachePolicy {
    enabled: EnabledOptimizations,
    /// Whether only a count shows the hit rate: entries may fall back, or the cache has begun to miss.
    needs_counts: bool,
    state: CacheState,
    mode: DispatchMode,
    stub_entry: Option<EntryId>,
    profile: TypeProfile,
    /// The calls sampled since `profiling_start`.
    sample_count: u32,
    profiling_start: Duration,
    consecutive_hit_count: u32,
    /// Misses of a cache that does not count its hits.
    uncounted_miss_count: u32,
    /// As last observed while the original took the calls.
    is_runtime_cache_effective: bool,
    /// Once set, the site is not left to its runtime again.
    has_runtime_cache_failed: bool,
    recent_invalidation_count: u32,
    last_invalidation: Duration,
    change_back_off: BackOff,
    retry_back_off: BackOff,
    next_table_update: Duration,
    poll_interval: Duration,
    next_deadline: Option<Duration>,
    statistics: CacheStatistics,
}

impl InlineCachePolicy {
    /// `may_fall_back` tells whether a call can pass an entry's guards and still run the original.
    pub fn new(enabled: EnabledOptimizations, may_fall_back: bool) -> Self {
        Self {
            enabled,
            needs_counts: may_fall_back,
            state: CacheState::Cold,
            mode: DispatchMode::Profiling,
            stub_entry: None,
            profile: TypeProfile::default(),
            sample_count: 0,
            profiling_start: Duration::ZERO,
            consecutive_hit_count: 0,
            uncounted_miss_count: 0,
            is_runtime_cache_effective: false,
            has_runtime_cache_failed: false,
            recent_invalidation_count: 0,
            last_invalidation: Duration::ZERO,
            change_back_off: BackOff::new(Duration::from_millis(20), 2),
            retry_back_off: BackOff::new(Duration::from_secs(1), 4),
            next_table_update: Duration::ZERO,
            poll_interval: MIN_POLL_INTERVAL,
            next_deadline: None,
            statistics: CacheStatistics::default(),
        }
    }

    pub fn state(&self) -> CacheState {
        self.state
    }

    pub fn mode(&self) -> &DispatchMode {
        &self.mode
    }

    /// The installed entries.
    pub fn layout(&self) -> &Layout {
        match &self.mode {
            DispatchMode::Cache { layout, .. } => layout,
            DispatchMode::Original | DispatchMode::Profiling => NO_ENTRIES,
        }
    }

    /// The entry whose callee is being specialized, or has a stub.
    pub fn stub_entry(&self) -> Option<EntryId> {
        self.stub_entry
    }

    pub fn are_caches_enabled(&self) -> bool {
        self.enabled.caches
    }

    /// The share of recent calls that the entries fit.
    pub fn compute_coverage(&self) -> f64 {
        match self.profile.distinct_count() {
            0 => 1.0,
            _ => self.profile.compute_coverage(self.layout()),
        }
    }

    /// What the entries save on the average recent call, in guards.
    pub fn compute_gain(&self) -> f64 {
        self.profile.compute_gain(self.layout()).max(0.0)
    }

    pub fn take_statistics(&mut self) -> CacheStatistics {
        std::mem::take(&mut self.statistics)
    }

    /// When the site should next be observed.
    pub fn next_deadline(&self) -> Option<Duration> {
        self.next_deadline
    }

    pub fn handle_event(&mut self, now: Duration, event: Event) {
        match (event, self.state) {
            (Event::PollRequest, CacheState::Cold) => self.begin_profiling(now),
            (Event::Observed(_), CacheState::Cold) => {}
            (Event::PollRequest, _) => self.next_deadline = Some(now),
            (Event::Observed(observation), CacheState::Disabled(reason)) => {
                self.resume_profiling_if_due(now, reason, &observation)
            }
            (Event::Observed(observation), _) => self.add_observation(now, &observation),
            (Event::StubRejected, _) => {
                self.enabled.stubs = false;
                if self.stub_entry.take().is_some() {
                    self.choose_cache_entries(now);
                }
            }
        }
    }

    fn resume_profiling_if_due(
        &mut self,
        now: Duration,
        reason: DisableReason,
        observation: &Observation,
    ) {
        let is_left_to_runtime = reason == DisableReason::RuntimeCacheHit;
        if !self.enabled.caches && !self.enabled.stubs {
            self.next_deadline = None;
        } else if is_left_to_runtime && observation.is_runtime_cache_effective {
            self.next_deadline = Some(now + MAX_POLL_INTERVAL);
        } else if !is_left_to_runtime && now < self.retry_back_off.until() {
            self.next_deadline = Some(self.retry_back_off.until());
        } else {
            self.has_runtime_cache_failed |= is_left_to_runtime;
            self.begin_profiling(now);
        }
    }

    fn add_observation(&mut self, now: Duration, observation: &Observation) {
        let (mut hit_count, mut call_count) = (0, observation.unknown_call_count);
        for entry in &observation.entries {
            call_count += entry.call_count;
            hit_count += if self.layout().contains(entry.id) { entry.call_count } else { 0 };
        }
        self.profile.add(&observation.entries, observation.unknown_call_count);
        self.sample_count = self.sample_count.saturating_add(call_count);
        self.schedule_poll(now, hit_count, call_count, observation.has_idle_timeout);

        self.statistics.invalidations += u64::from(observation.is_invalidated);
        // Among many entries some are always changing, and the others stay useful.
        if observation.is_invalidated && self.layout().hashed.is_empty() {
            return self.handle_invalidation(now);
        }
        let DispatchMode::Cache { layout, counts_hits } = self.mode.clone() else {
            self.is_runtime_cache_effective = observation.is_runtime_cache_effective;
            return self.choose_entries_if_ready(now);
        };
        let miss_count = call_count - hit_count;
        self.statistics.hits += u64::from(hit_count);
        if counts_hits {
            self.statistics.misses += u64::from(miss_count);
            self.consecutive_hit_count = if miss_count == 0 {
                self.consecutive_hit_count.saturating_add(hit_count)
            } else {
                0
            };
        } else {
            self.uncounted_miss_count += miss_count;
        }
        let can_stop_counting = !self.needs_counts && layout.hashed.is_empty();
        if layout.iter().any(|id| !self.profile.contains(id)) {
            self.uninstall_removed_entries(now, layout);
        } else if counts_hits && can_stop_counting && self.consecutive_hit_count >= HIT_THRESHOLD {
            self.mode = DispatchMode::Cache { layout, counts_hits: false };
        } else if counts_hits {
            self.choose_entries_if_ready(now);
        } else if self.uncounted_miss_count >= MISS_THRESHOLD {
            self.needs_counts = true;
            self.mode = DispatchMode::Cache { layout, counts_hits: true };
            self.reset_profile(now);
        }
    }

    fn schedule_poll(
        &mut self,
        now: Duration,
        hit_count: u32,
        call_count: u32,
        has_idle_timeout: bool,
    ) {
        let may_change = now >= self.change_back_off.until().max(self.next_table_update);
        let limit = if has_idle_timeout { IDLE_POLL_INTERVAL } else { MAX_POLL_INTERVAL };
        // A site that keeps missing without a better layout to be had is polled at the slow rate.
        let is_profile_young = self.sample_count < 16 * SAMPLE_THRESHOLD;
        self.poll_interval = match self.mode {
            DispatchMode::Profiling if call_count > 0 && (may_change || is_profile_young) => {
                MIN_POLL_INTERVAL
            }
            DispatchMode::Cache { .. }
                if hit_count < call_count / 2 && may_change && is_profile_young =>
            {
                MIN_POLL_INTERVAL
            }
            _ => (self.poll_interval * 2).min(limit),
        };
        if hit_count >= call_count / 2 && matches!(self.mode, DispatchMode::Cache { .. }) {
            self.sample_count = self.sample_count.min(SAMPLE_THRESHOLD);
        }
        self.next_deadline = Some(now + self.poll_interval);
    }

    fn handle_invalidation(&mut self, now: Duration) {
        let is_recent = now.saturating_sub(self.last_invalidation) < INVALIDATION_WINDOW;
        self.recent_invalidation_count =
            if is_recent { self.recent_invalidation_count + 1 } else { 1 };
        self.last_invalidation = now;
        if self.recent_invalidation_count >= MAX_INVALIDATIONS {
            self.disable_cache(now, DisableReason::Unstable);
        } else {
            self.begin_profiling(now);
        }
    }

    /// Ignores the back-off, since an idle entry may hold a class loader.
    fn uninstall_removed_entries(&mut self, now: Duration, mut layout: Layout) {
        layout.retain(|id| self.profile.contains(id));
        self.stub_entry = self.stub_entry.filter(|id| layout.contains(*id));
        if layout.is_empty() {
            return self.begin_profiling(now);
        }
        let is_table_update = layout.has_same_code(self.layout());
        self.install_entries(now, layout, true);
        // A table may lose an entry at every poll, and must still gain new ones.
        if is_table_update {
            self.choose_entries_if_ready(now);
        }
    }

    fn choose_entries_if_ready(&mut self, now: Duration) {
        let has_timed_out = now >= self.profiling_start + PROFILING_TIMEOUT;
        let threshold = if has_timed_out { MIN_SAMPLES } else { SAMPLE_THRESHOLD };
        if self.sample_count >= threshold
            && now >= self.change_back_off.until().max(self.next_table_update)
        {
            self.choose_cache_entries(now);
        }
    }

    fn choose_cache_entries(&mut self, now: Duration) {
        let previous_stub_entry = self.stub_entry;
        self.choose_stub_entry();
        let current = self.layout();
        let is_left_to_runtime = self.profile.distinct_count() == 1
            && current.iter().count() <= 1
            && self.is_runtime_cache_effective
            && !self.has_runtime_cache_failed;
        let mut best = self.profile.choose_layout(current, self.enabled.dispatch_table);
        let min_benefit = if current.is_empty() { MIN_INSTALL_BENEFIT } else { 0.0 };
        if !self.enabled.caches || self.profile.compute_gain(&best) < min_benefit {
            best = Layout::default();
        }
        if let Some(id) = self.stub_entry.filter(|id| !best.contains(*id)) {
            best.inline.truncate(MAX_INLINE_ENTRIES - 1);
            best.inline.push(id);
        }
        let gain = self.profile.compute_gain(&best);
        let benefit = gain - self.profile.compute_gain(current);
        let is_better = match best.has_same_code(current) {
            true => benefit > 0.0 && best.hashed.len() > current.hashed.len(),
            false => benefit >= MIN_CHANGE_BENEFIT.max(gain * MIN_CHANGE_BENEFIT_SHARE),
        };
        if is_left_to_runtime && self.stub_entry.is_none() {
            self.disable_cache(now, DisableReason::RuntimeCacheHit);
        } else if best.is_empty() {
            self.disable_cache(now, self.explain_empty_layout());
        } else if current.is_empty() || is_better || self.stub_entry != previous_stub_entry {
            // An entry that only holds a stub has no hits to report.
            let counts_hits = self.enabled.caches
                || self.needs_counts
                || self.profile.compute_coverage(&best) < 0.999;
            self.install_entries(now, best, counts_hits);
        }
    }

    fn choose_stub_entry(&mut self) {
        let kept = self.stub_entry.filter(|id| self.profile.get_share(*id) >= MIN_STUB_SHARE);
        self.stub_entry = kept.or_else(|| {
            let entry = self.profile.most_frequent()?;
            let is_dominant = self.profile.get_share(entry.id) >= STUB_SHARE;
            (self.enabled.stubs && entry.has_callee && is_dominant).then_some(entry.id)
        });
    }

    fn explain_empty_layout(&self) -> DisableReason {
        if self.profile.distinct_count() > MAX_INLINE_ENTRIES {
            DisableReason::Megamorphic
        } else if self.profile.most_frequent().is_some_and(|entry| entry.cost.is_some()) {
            DisableReason::NoGain
        } else {
            DisableReason::Uncacheable
        }
    }

    fn install_entries(&mut self, now: Duration, layout: Layout, counts_hits: bool) {
        self.state = match layout.iter().count() {
            _ if self.profile.distinct_count() > MAX_INLINE_ENTRIES => CacheState::Megamorphic,
            1 => CacheState::Monomorphic,
            _ => CacheState::Polymorphic,
        };
        let current = self.layout();
        let added_count = layout.hashed.iter().filter(|id| !current.hashed.contains(id)).count();
        if current.hashed.is_empty() || !layout.has_same_code(current) {
            self.change_back_off.record_attempt(now);
        }
        self.next_table_update =
            self.next_table_update.max(now) + TABLE_ENTRY_DELAY * added_count as u32;
        self.mode = DispatchMode::Cache { layout, counts_hits };
        self.is_runtime_cache_effective &= self.stub_entry.is_some();
        (self.consecutive_hit_count, self.uncounted_miss_count) = (0, 0);
    }

    fn begin_profiling(&mut self, now: Duration) {
        (self.state, self.mode, self.stub_entry) =
            (CacheState::Profiling, DispatchMode::Profiling, None);
        self.reset_profile(now);
    }

    fn reset_profile(&mut self, now: Duration) {
        self.profile = TypeProfile::default();
        self.sample_count = 0;
        self.profiling_start = now;
        self.poll_interval = MIN_POLL_INTERVAL;
        self.next_deadline = Some(now);
    }

    fn disable_cache(&mut self, now: Duration, reason: DisableReason) {
        (self.state, self.mode, self.stub_entry) =
            (CacheState::Disabled(reason), DispatchMode::Original, None);
        self.profile = TypeProfile::default();
        self.recent_invalidation_count = 0;
        self.next_deadline = if !self.enabled.caches && !self.enabled.stubs {
            None
        } else if reason == DisableReason::RuntimeCacheHit {
            Some(now + MAX_POLL_INTERVAL)
        } else {
            // Each retry deoptimizes twice, and a site that never had a use for a cache seldom finds one.
            let is_unlikely_to_gain =
                matches!(reason, DisableReason::Uncacheable | DisableReason::NoGain)
                    && self.change_back_off.until().is_zero();
            if is_unlikely_to_gain && !self.retry_back_off.until().is_zero() {
                self.retry_back_off.record_attempt(now);
            }
            self.retry_back_off.record_attempt(now);
            Some(self.retry_back_off.until())
        };
    }
}
