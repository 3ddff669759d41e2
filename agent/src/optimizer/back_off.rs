//! Exponential back-off for a costly action that is requested repeatedly.

use std::time::Duration;

const MAX_WAIT: Duration = Duration::from_secs(600);

/// After this many times the current wait without an attempt, the wait is `first_wait` again.
const RESET_DELAY_COUNT: u32 = 8;
const MIN_RESET_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct BackOff {
    first_wait: Duration,
    growth: u32,
    wait: Duration,
    until: Duration,
}

impl BackOff {
    pub fn new(first_wait: Duration, growth: u32) -> Self {
        Self { first_wait, growth, wait: Duration::ZERO, until: Duration::ZERO }
    }

    /// Records an attempt at time `now`, and starts a longer wait.
    pub fn record_attempt(&mut self, now: Duration) {
        let is_reset =
            now.saturating_sub(self.until) > MIN_RESET_INTERVAL.max(self.wait * RESET_DELAY_COUNT);
        let longer = if is_reset { Duration::ZERO } else { self.wait * self.growth };
        self.wait = longer.clamp(self.first_wait, MAX_WAIT);
        self.until = now + self.wait;
    }

    pub fn until(&self) -> Duration {
        self.until
    }
}
