//! A decayed histogram of a site's calls by entry, and the cache that would serve them best.
//!
//! Costs and gains are in guards: the time of one class test, about a nanosecond.

use super::types::{EntryId, EntrySample, Layout};
use rustc_hash::FxHashMap;

/// The most entries that a cache tests inline.
pub const MAX_INLINE_ENTRIES: usize = 8;

/// Hashing, an indirect call, and the guards of the bucket.
const TABLE_LOOKUP_COST: f64 = 12.0;
/// What it is worth that a table takes none of the caller's inlining budget, and changes without deoptimization.
const TABLE_BIAS: f64 = 3.0;
/// In front of a table, an entry with a smaller share of the calls is not worth its inlining budget.
const MIN_SHARE_BEFORE_TABLE: f64 = 0.15;

/// A sample counts half after this many newer ones.
const HALF_LIFE: f64 = 1024.0;
/// A rarer entry is not installed inline.
const MIN_INLINE_SHARE: f64 = 0.002;
/// A cache that takes a smaller share of the calls only delays the others.
const MIN_COVERAGE: f64 = 1.0 / 3.0;
/// Gains that differ by less are equal.
const GAIN_TOLERANCE: f64 = 0.25;

#[derive(Clone, Debug, Default)]
pub struct TypeProfile {
    /// With their weights.
    entries: FxHashMap<EntryId, (EntrySample, f64)>,
    /// The keys of `entries`, heaviest first.
    ranking: Vec<EntryId>,
    /// The weight of the calls that belong to no known entry.
    unknown_weight: f64,
    total_weight: f64,
}

impl TypeProfile {
    /// Adds an observation. `samples` lists every entry that the site still knows.
    pub fn add(&mut self, samples: &[EntrySample], unknown_call_count: u32) {
        let call_count = samples.iter().map(|sample| f64::from(sample.call_count)).sum::<f64>();
        let decay = 0.5_f64.powf((call_count + f64::from(unknown_call_count)) / HALF_LIFE);
        let weigh = |sample: &EntrySample| {
            (*sample, self.get_weight(sample.id) * decay + f64::from(sample.call_count))
        };
        let mut weighted: Vec<_> = samples.iter().map(weigh).collect();
        weighted.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.unknown_weight = self.unknown_weight * decay + f64::from(unknown_call_count);
        self.total_weight = weighted.iter().map(|entry| entry.1).sum::<f64>() + self.unknown_weight;
        self.ranking = weighted.iter().map(|entry| entry.0.id).collect();
        self.entries = weighted.into_iter().map(|entry| (entry.0.id, entry)).collect();
    }

    pub fn contains(&self, id: EntryId) -> bool {
        self.entries.contains_key(&id)
    }

    /// How many entries have been called, counting all the unknown ones as one.
    pub fn distinct_count(&self) -> usize {
        self.entries.values().filter(|(_, weight)| *weight > 0.0).count()
            + usize::from(self.unknown_weight > 0.0)
    }

    pub fn most_frequent(&self) -> Option<EntrySample> {
        self.ranking.first().map(|id| self.entries[id].0)
    }

    pub fn get_share(&self, id: EntryId) -> f64 {
        if self.total_weight > 0.0 { self.get_weight(id) / self.total_weight } else { 0.0 }
    }

    /// The share of the calls that `layout` takes.
    pub fn compute_coverage(&self, layout: &Layout) -> f64 {
        layout.iter().map(|id| self.get_share(id)).sum()
    }

    /// What `layout` saves on the average call.
    pub fn compute_gain(&self, layout: &Layout) -> f64 {
        let saving = |id, cache_cost: f64| {
            self.get_share(id) * (f64::from(self.get_cost(id).unwrap_or(0)) - cache_cost)
        };
        let table_cost = if layout.hashed.is_empty() { 1.0 } else { TABLE_LOOKUP_COST };
        let full_cost = layout.inline.len() as f64 + table_cost;
        let inline = layout.inline.iter().zip(1..).map(|(id, index)| saving(*id, f64::from(index)));
        let hashed = layout.hashed.iter().map(|id| saving(*id, full_cost));
        inline.chain(hashed).sum::<f64>() - (1.0 - self.compute_coverage(layout)) * full_cost
    }

    /// The layout that gains the most, which is empty if too few calls would hit.
    ///
    /// The entries of `current` stay while there is room, so that a program that alternates between
    /// phases ends up with one cache for all of them.
    pub fn choose_layout(&self, current: &Layout, allows_table: bool) -> Layout {
        let mut cacheable = self.ranking.clone();
        cacheable.retain(|id| self.get_cost(*id).is_some());
        let mut best = self.choose_inline_layout(&cacheable, current);
        if allows_table && cacheable.len() > MAX_INLINE_ENTRIES {
            let hashed = self.choose_hashed_layout(&cacheable, current);
            let gain = self.compute_gain(&hashed);
            if gain > TABLE_BIAS && gain + TABLE_BIAS > self.compute_gain(&best) {
                best = hashed;
            }
        }
        if self.compute_coverage(&best) < MIN_COVERAGE { Layout::default() } else { best }
    }

    fn choose_inline_layout(&self, cacheable: &[EntryId], current: &Layout) -> Layout {
        let is_eligible =
            |id: &EntryId| current.inline.contains(id) || self.get_share(*id) >= MIN_INLINE_SHARE;
        let ranked: Vec<_> =
            cacheable.iter().copied().filter(is_eligible).take(MAX_INLINE_ENTRIES).collect();
        let prefix = |count| Layout { inline: ranked[..count].to_vec(), hashed: Vec::new() };
        let gains: Vec<f64> =
            (1..=ranked.len()).map(|count| self.compute_gain(&prefix(count))).collect();
        let best = gains.iter().copied().fold(f64::MIN, f64::max);
        prefix(gains.iter().rposition(|gain| *gain >= best - GAIN_TOLERANCE).map_or(0, |i| i + 1))
    }

    /// Keeps the inline entries of `current` unless others gain clearly more, since changing them deoptimizes.
    fn choose_hashed_layout(&self, cacheable: &[EntryId], current: &Layout) -> Layout {
        let with_inline = |inline: Vec<EntryId>| Layout {
            hashed: cacheable.iter().copied().filter(|id| !inline.contains(id)).collect(),
            inline,
        };
        let is_dominant = |id: &EntryId| self.get_share(*id) >= MIN_SHARE_BEFORE_TABLE;
        let fresh = with_inline(cacheable.iter().copied().take_while(is_dominant).collect());
        let kept = with_inline(current.inline.clone());
        let loss = self.compute_gain(&fresh) - self.compute_gain(&kept);
        if !current.hashed.is_empty() && loss < TABLE_BIAS { kept } else { fresh }
    }

    fn get_cost(&self, id: EntryId) -> Option<u32> {
        self.entries.get(&id).and_then(|(sample, _)| sample.cost)
    }

    fn get_weight(&self, id: EntryId) -> f64 {
        self.entries.get(&id).map_or(0.0, |(_, weight)| *weight)
    }
}
