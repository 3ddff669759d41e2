//! The share of calls that miss, and when enough of those have been sampled.

use std::time::Duration;

const IDLE_TIMEOUT: Duration = Duration::from_millis(200);
/// The share of misses is taken over at least this many calls.
const MIN_WINDOW_CALLS: u64 = 32;

const SAMPLES_PER_POLL: u32 = 16;
const FULL_SAMPLE_COUNT: u32 = crate::shim::bindings::samples::CAPACITY as u32;
/// Enough for a site with few calls, after `SAMPLING_TIMEOUT`.
const MIN_SAMPLE_COUNT: u32 = 12;
const SAMPLING_TIMEOUT: Duration = Duration::from_millis(400);
const STALL_TIMEOUT: Duration = Duration::from_secs(1);
const MIN_GAP: u64 = 3;
const MAX_GAP: u64 = 1 << 20;

#[derive(Debug)]
pub struct CallWindow {
    pub miss_share: f64,
    call_count: u64,
    miss_count: u64,
    last_call_at: Duration,
}

impl CallWindow {
    pub fn new(now: Duration) -> Self {
        Self { miss_share: 0.0, call_count: 0, miss_count: 0, last_call_at: now }
    }

    pub fn add(&mut self, now: Duration, native_calls: u64, misses: u64) {
        if native_calls + misses > 0 {
            self.last_call_at = now;
        }
        self.call_count += native_calls + misses;
        self.miss_count += misses;
        if self.call_count >= MIN_WINDOW_CALLS {
            let miss_share = self.miss_count as f64 / self.call_count as f64;
            *self = Self { miss_share, ..Self::new(self.last_call_at) };
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.last_call_at);
    }

    pub fn is_idle(&self, now: Duration) -> bool {
        now >= self.last_call_at + IDLE_TIMEOUT
    }
}

#[derive(Debug)]
pub struct Sampling {
    pub started_at: Duration,
    required_count: u32,
    count: u32,
    last_sample_at: Duration,
    max_gap: u64,
}

pub enum SamplingProgress {
    Incomplete {
        count: u32,
        max_gap: u32,
    },
    Complete,
    /// The calls have stopped. Samples hold the program's objects, so they must not wait for more.
    Stalled,
}

impl Sampling {
    /// An extension (`is_extension`) only needs a call to specialize for, and no value profile.
    pub fn new(now: Duration, is_extension: bool) -> Self {
        let required_count = if is_extension { MIN_SAMPLE_COUNT } else { FULL_SAMPLE_COUNT };
        Self { started_at: now, required_count, count: 0, last_sample_at: now, max_gap: MIN_GAP }
    }

    /// `count` is the number of samples so far, and `misses` that of the calls since the last poll.
    pub fn advance(&mut self, now: Duration, count: u32, misses: u64) -> SamplingProgress {
        if count > self.count {
            (self.count, self.last_sample_at) = (count, now);
        }
        if misses > 0 && now > self.started_at {
            // Twice the mean gap, so that the samples spread over all the calls between two polls.
            self.max_gap = (2 * misses / u64::from(SAMPLES_PER_POLL)).clamp(MIN_GAP, MAX_GAP);
        }
        let is_timed_out = now >= self.started_at + SAMPLING_TIMEOUT;
        if count >= self.required_count || count >= MIN_SAMPLE_COUNT && is_timed_out {
            SamplingProgress::Complete
        } else if now >= self.last_sample_at + STALL_TIMEOUT {
            SamplingProgress::Stalled
        } else {
            SamplingProgress::Incomplete { count: SAMPLES_PER_POLL, max_gap: self.max_gap as u32 }
        }
    }
}
