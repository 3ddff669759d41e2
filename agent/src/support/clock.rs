//! Profiled time: a clock that runs only while profiling is on, so that a call which spans a
//! `stop` or a `start` is charged just its profiled part.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

struct Clock {
    origin: OnceLock<Instant>,
    /// While running, how far the clock is behind the wall. While stopped, the complement of its reading.
    state: AtomicI64,
    reset_at: AtomicU64,
}

/// Static, since every layer reads it, the exit filter too, which is given nothing but its site.
static CLOCK: Clock =
    Clock { origin: OnceLock::new(), state: AtomicI64::new(!0), reset_at: AtomicU64::new(0) };

fn wall_ns() -> i64 {
    CLOCK.origin.get_or_init(Instant::now).elapsed().as_nanos() as i64
}

pub fn now() -> u64 {
    let state = CLOCK.state.load(Relaxed);
    (if state < 0 { !state } else { wall_ns() - state }) as u64
}

/// A reading as profiles give it: from the last reset.
pub fn since_reset(reading: u64) -> u64 {
    reading.saturating_sub(CLOCK.reset_at.load(Relaxed))
}

pub fn profiled_ns() -> u64 {
    since_reset(now())
}

pub fn reset() {
    CLOCK.reset_at.store(now(), Relaxed);
}

/// The reading at the last reset.
pub fn last_reset() -> u64 {
    CLOCK.reset_at.load(Relaxed)
}

pub fn is_running() -> bool {
    CLOCK.state.load(Relaxed) >= 0
}

pub fn set_running(running: bool) {
    if running != is_running() {
        let reading = now() as i64;
        CLOCK.state.store(if running { wall_ns() - reading } else { !reading }, Relaxed);
    }
}
