//! When a site's timing stops being instrumented, and how often its calls are sampled after that.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The timing mode of a site is reviewed after each window of this many sampled calls.
pub const WINDOW_CALL_COUNT: u64 = 1024;

/// Timing a call costs about 0.1 µs, which is negligible for calls this long.
pub const LONG_CALL_NS: u64 = 20_000;

/// Short calls are timed too, while all sites together fill no more than one window in this time.
const TIMING_BUDGET_NS: u64 = 20_000_000;
const MAX_SAVED_BUDGET_NS: u64 = 16 * TIMING_BUDGET_NS;

/// The largest mean number of calls between two sampled ones.
pub const MAX_MEAN_INTERVAL: u16 = 8192;

#[derive(Default)]
pub struct TimingBudget {
    spent_until: AtomicU64,
}

impl TimingBudget {
    /// Whether a site whose last window of calls took `window_ns` keeps its instrumented timing.
    pub fn admit_window(&self, window_ns: u64, now: u64) -> bool {
        let spend = |spent_until: u64| {
            Some(spent_until.max(now) + TIMING_BUDGET_NS)
                .filter(|&until| until <= now + MAX_SAVED_BUDGET_NS)
        };
        window_ns >= WINDOW_CALL_COUNT * LONG_CALL_NS
            || self.spent_until.fetch_update(Relaxed, Relaxed, spend).is_ok()
    }
}

/// How many calls to count before the next sampled one, at a site that has had `call_count` calls on
/// `receiver_count` types. Random, so that it cannot lock onto a periodic program.
pub fn next_sampling_interval(call_count: u64, receiver_count: usize) -> u16 {
    // The error of a receiver's share falls with the root of this. Among many receivers the shares
    // are small, and the profile shows those that the error has made the largest.
    let samples_per_doubling = match receiver_count {
        0..=1 => 64,
        2..=8 => 1024,
        _ => 32_768,
    };
    let mean = (call_count / samples_per_doubling).min(MAX_MEAN_INTERVAL.into());
    fastrand::u64(0..=2 * mean) as u16
}
