//! Decodes the result of `IndyscopeCache.poll`, and decides which entries to evict.

use super::policy::{EntryId, EntrySample, Observation};
use crate::shim::bindings::{cache, cache_entry};

/// An entry that falls back on most of its calls, and at least this many, was resolved for an atypical receiver.
const FALLBACK_THRESHOLD: i32 = 32;
/// An entry with a longer idle timeout needs no polls beyond the usual ones.
const SHORT_IDLE_TIMEOUT_MILLIS: i32 = (cache_entry::IDLE_TIMEOUT_NANOS / 1_000_000) as i32;

type EntryWords = [i32; cache::ENTRY_WORDS as usize];

pub struct PollResult {
    /// Leaves out the evicted entries.
    pub observation: Observation,
    /// The entries that are stale or idle, or that are unused and take up a full table.
    pub evicted_ids: Vec<i32>,
}

/// Returns `None` if the delegate site has a target now that the cache was not built for.
///
/// `may_fall_back` tells whether a call can pass an entry's guards and still run the original.
pub fn decode_poll(words: &[i32], may_fall_back: bool) -> Option<PollResult> {
    let (&[site_flags, unknown_call_count], entries) =
        words.split_first_chunk::<{ cache::HEADER_WORDS as usize }>()?;
    if site_flags & cache::TARGET_CHANGED != 0 {
        return None;
    }
    let entries: &[EntryWords] = entries.as_chunks().0;
    let has_installed_entries = entries.iter().any(|[_, flags, ..]| flags & cache::INSTALLED != 0);
    let is_table_full = unknown_call_count > 0;
    let mut evicted_ids = Vec::new();
    let mut observation = Observation {
        unknown_call_count: unknown_call_count.max(0) as u32,
        is_runtime_cache_effective: site_flags & cache::RUNTIME_CACHE_EFFECTIVE != 0,
        ..Observation::default()
    };
    for &[id, flags, cost, call_count, fallback_count, idle_millis, timeout_millis] in entries {
        let (is_installed, cost) = (flags & cache::INSTALLED != 0, u32::try_from(cost).ok());
        let is_atypical =
            may_fall_back && fallback_count >= FALLBACK_THRESHOLD && fallback_count > call_count;
        let is_stale = is_atypical || flags & cache::STALE != 0;
        let is_idle = timeout_millis > 0 && idle_millis > timeout_millis;
        observation.unknown_call_count += fallback_count.max(0) as u32;
        observation.is_invalidated |=
            is_stale && (is_installed || cost.is_some() && !has_installed_entries);
        if is_stale || is_idle || is_table_full && call_count == 0 && !is_installed {
            evicted_ids.push(id);
            continue;
        }
        observation.has_idle_timeout |= (1..=SHORT_IDLE_TIMEOUT_MILLIS).contains(&timeout_millis);
        observation.entries.push(EntrySample {
            id: id as EntryId,
            call_count: call_count.max(0) as u32,
            cost,
            has_callee: flags & cache::HAS_CALLEE != 0,
        });
    }
    Some(PollResult { observation, evicted_ids })
}

#[test]
fn stale_idle_and_unused_entries_are_evicted() {
    // The entry's flags, calls, fallbacks, idle time and timeout; the unknown calls; and whether it is evicted and invalidates.
    for ([flags, calls, fallbacks, idle, timeout], unknown_calls, expected) in [
        ([cache::INSTALLED, 0, 0, 9000, 0], 5, (false, false)),
        ([cache::INSTALLED, 0, 0, 400, 450], 0, (false, false)),
        ([cache::INSTALLED, 0, 0, 500, 450], 0, (true, false)),
        ([cache::INSTALLED | cache::STALE, 9, 0, 0, 0], 0, (true, true)),
        ([cache::INSTALLED, 39, 40, 0, 0], 0, (true, true)),
        ([cache::INSTALLED, 41, 40, 0, 0], 0, (false, false)),
        ([0, 0, 0, 0, 0], 0, (false, false)),
        ([0, 0, 0, 0, 0], 5, (true, false)),
    ] {
        let words = [0, unknown_calls, 7, flags, 100, calls, fallbacks, idle, timeout];
        let PollResult { observation, evicted_ids } = decode_poll(&words, true).unwrap();
        assert_eq!((evicted_ids == [7], observation.is_invalidated), expected, "{words:?}");
        assert_eq!(observation.entries.len() + evicted_ids.len(), 1);
    }
}
