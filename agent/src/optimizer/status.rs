//! What the optimizer has done at each site, as the profile shows it.

use super::inline_cache::policy::CacheStatistics;
use super::reason::Reason;
use super::stub::StubStatus;
use crate::sites::Site;
use indyscope_profile::{CacheReport, Optimization, OptimizationKind};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Status {
    pub reason: Reason,
    pub cache: CacheReport,
    /// Whether its entries are there for their own sake, and not only to hold a stub.
    pub are_caches_enabled: bool,
    /// Of its latest stub, which may be gone.
    pub stub: Option<StubStatus>,
    pub is_specializing: bool,
    /// The sum, over the polls, of the calls since the poll before times the modelled saving per call.
    pub cache_saved_ns: f64,
}

/// Where a site stands with stubs. Of several sites of one call, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum StubVerdict {
    /// It has had too few calls to be examined.
    #[default]
    Cold,
    Rejected,
    Pending,
    Kept,
}

impl Status {
    pub fn stub_verdict(&self) -> StubVerdict {
        match self.reason {
            _ if self.kind() == OptimizationKind::Native => StubVerdict::Kept,
            Reason::Cold | Reason::SwitchedOff => StubVerdict::Cold,
            Reason::Profiling | Reason::Reprofiling | Reason::TargetChanged => StubVerdict::Pending,
            _ if self.is_specializing && self.stub.as_ref().is_none_or(StubStatus::is_pending) => {
                StubVerdict::Pending
            }
            _ => StubVerdict::Rejected,
        }
    }

    pub fn add_statistics(&mut self, statistics: CacheStatistics) {
        self.cache.hits += statistics.hits;
        self.cache.misses += statistics.misses;
        self.cache.invalidations += statistics.invalidations;
    }

    pub fn mark_unoptimized(&mut self, reason: Reason) {
        self.cache.entries.clear();
        self.is_specializing = false;
        self.reason = reason;
    }

    pub fn kind(&self) -> OptimizationKind {
        if self.is_specializing && self.stub.as_ref().is_some_and(|stub| stub.is_kept()) {
            OptimizationKind::Native
        } else if self.are_caches_enabled && !self.cache.entries.is_empty() {
            OptimizationKind::Pic
        } else {
            OptimizationKind::None
        }
    }

    /// Returns the code and the wording of the reason, which may be the stub's.
    pub fn describe_reason(&self) -> (String, String) {
        let describe = |reason: &Reason| (reason.code().into(), reason.to_string());
        match &self.stub {
            _ if matches!(self.reason, Reason::SwitchedOff | Reason::TargetChanged) => {
                describe(&self.reason)
            }
            Some(stub)
                if self.kind() == OptimizationKind::Native
                    || !stub.is_kept() && !self.are_caches_enabled =>
            {
                (stub.reason.code().into(), stub.reason.to_string())
            }
            Some(stub) if !stub.is_kept() => {
                (self.reason.code().into(), format!("{}; no stub: {}", self.reason, stub.reason))
            }
            None if self.is_specializing && !self.are_caches_enabled => {
                describe(&Reason::SamplingForStub)
            }
            _ => describe(&self.reason),
        }
    }

    pub fn build_report(&self) -> Optimization {
        let (reason_code, reason) = self.describe_reason();
        let has_cache = self.are_caches_enabled && self.cache != CacheReport::default();
        let cache_ns = if has_cache { self.cache_saved_ns } else { 0.0 };
        let stub_ns = self.stub.as_ref().map_or(0.0, |stub| stub.saved_ns);
        Optimization {
            kind: self.kind(),
            reason,
            reason_code,
            saved_ns: (cache_ns + stub_ns) as u64,
            cache: has_cache.then(|| self.cache.clone()),
            stub: self.stub.as_ref().map(|stub| stub.report.clone()),
            ..Optimization::default()
        }
    }
}

/// By site serial. Its lock is never held across a call into Java, so a snapshot does not wait for a poll.
#[derive(Default)]
pub struct StatusTable(Mutex<FxHashMap<u64, Status>>);

impl StatusTable {
    pub fn get(&self, site: &Site) -> Option<Status> {
        self.0.lock().get(&site.serial).cloned()
    }

    /// The same, with the counters of the site's stub read now.
    pub fn get_refreshed(&self, site: &Site) -> Option<Status> {
        let mut status = self.get(site)?;
        status.stub = status.stub.as_ref().map(StubStatus::refresh_counters);
        Some(status)
    }

    pub fn update(&self, site: &Site, change: impl FnOnce(&mut Status)) {
        change(self.0.lock().entry(site.serial).or_default());
    }

    pub fn remove(&self, site: &Site) {
        self.0.lock().remove(&site.serial);
    }

    pub fn reset_counts(&self) {
        let mut stubs = Vec::new();
        for status in self.0.lock().values_mut() {
            (status.cache.hits, status.cache.misses, status.cache.invalidations) = (0, 0, 0);
            status.cache_saved_ns = 0.0;
            stubs.extend(status.stub.clone());
        }
        stubs.iter().for_each(StubStatus::reset_counters);
    }
}
