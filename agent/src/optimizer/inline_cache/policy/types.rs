//! The inputs and outputs of the state machine.

/// Names one combination of guarded types at one site. Never reused.
pub type EntryId = u32;

/// What a site may be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnabledOptimizations {
    pub caches: bool,
    pub dispatch_table: bool,
    pub stubs: bool,
}

/// The entries of a cache.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Tested in this order, in the caller's own code.
    pub inline: Vec<EntryId>,
    /// Found through the dispatch table after that.
    pub hashed: Vec<EntryId>,
}

impl Layout {
    pub fn iter(&self) -> impl Iterator<Item = EntryId> {
        self.inline.iter().chain(&self.hashed).copied()
    }

    pub fn contains(&self, id: EntryId) -> bool {
        self.inline.contains(&id) || self.hashed.contains(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.inline.is_empty() && self.hashed.is_empty()
    }

    pub fn retain(&mut self, predicate: impl Fn(EntryId) -> bool) {
        self.inline.retain(|id| predicate(*id));
        self.hashed.retain(|id| predicate(*id));
    }

    /// Whether the two differ at most in the table's content, which changes without deoptimization.
    pub fn has_same_code(&self, other: &Layout) -> bool {
        self.inline == other.inline && self.hashed.is_empty() == other.hashed.is_empty()
    }
}

/// What runs in place of the site's own target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DispatchMode {
    Original,
    /// The original, with its calls sampled.
    Profiling,
    Cache {
        layout: Layout,
        /// Counting costs a load and a branch, so a cache that has shown that it never misses stops.
        counts_hits: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheState {
    Cold,
    Profiling,
    Monomorphic,
    Polymorphic,
    /// More types than fit inline: the others are in the dispatch table, or have no entry.
    Megamorphic,
    Disabled(DisableReason),
}

/// Why a hot site runs its original target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisableReason {
    Megamorphic,
    /// The original lookup is no slower than a cache would be.
    NoGain,
    /// Its most frequent types cannot have an entry.
    Uncacheable,
    /// The runtime's own cache takes every call.
    RuntimeCacheHit,
    /// It is invalidated faster than it can be profiled.
    Unstable,
}

/// An entry that the site knows, installed or not, with its calls since the last observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntrySample {
    pub id: EntryId,
    pub call_count: u32,
    /// What the original lookup costs for it. `None` if it cannot be installed.
    pub cost: Option<u32>,
    /// Whether it is known to reach one Java method, which a stub could replace.
    pub has_callee: bool,
}

/// The calls sampled at a site since it was last polled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// Every entry that the site still knows. It removes those that are stale or idle.
    pub entries: Vec<EntrySample>,
    /// The calls that belong to none of `entries`.
    pub unknown_call_count: u32,
    /// Whether something that an entry depended on has changed.
    pub is_invalidated: bool,
    /// Whether the runtime's own fast path took every call.
    pub is_runtime_cache_effective: bool,
    /// Whether some entry holds an object that could otherwise be collected.
    pub has_idle_timeout: bool,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// The site has warmed up, or has a new target.
    PollRequest,
    Observed(Observation),
    StubRejected,
}

/// What the caches of a site have done. Hits and misses are of the sampled calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheStatistics {
    pub hits: u64,
    pub misses: u64,
    pub invalidations: u64,
}
