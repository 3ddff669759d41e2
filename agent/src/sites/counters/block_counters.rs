//! The counters that optimized code increments in place of a suspended site's filters.
//!
//! The sites of a basic block share one. An increment is a plain load and store with no slow path, so
//! the counter has a *stripe* for each group of thread ids. Threads that share a stripe and run at
//! once may lose increments, which is one reason why these counts are estimates.

use super::map_words;
use crate::shim::bindings::suspension;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const STRIPE_COUNT: usize = suspension::STRIPE_COUNT as usize;
/// The words from one stripe of a counter to the next. They belong to other counters.
const STRIPE_WORDS: usize = suspension::STRIPE_BYTES as usize / size_of::<u64>();

/// From a counter's first stripe to its last.
type Words = &'static [AtomicU64];

#[derive(Default)]
pub struct BlockCounterTable {
    free_counters: Mutex<Vec<Words>>,
}

/// Only ever rises, and need not start at zero. No code may increment it once it is dropped.
pub struct BlockCounter {
    table: &'static BlockCounterTable,
    words: Words,
}

impl BlockCounterTable {
    /// Returns `None` without address space.
    pub fn allocate_counter(&'static self) -> Option<BlockCounter> {
        let mut free_counters = self.free_counters.lock();
        if free_counters.is_empty() {
            let words = map_words(STRIPE_COUNT * STRIPE_WORDS)?;
            free_counters.extend((0..STRIPE_WORDS).rev().map(|index| &words[index..]));
        }
        Some(BlockCounter { table: self, words: free_counters.pop()? })
    }
}

impl BlockCounter {
    /// The address of the first stripe.
    pub fn get_address(&self) -> usize {
        self.words.as_ptr().expose_provenance()
    }

    pub fn read_count(&self) -> u64 {
        self.words.iter().step_by(STRIPE_WORDS).map(|stripe| stripe.load(Relaxed)).sum()
    }
}

impl Drop for BlockCounter {
    fn drop(&mut self) {
        self.table.free_counters.lock().push(self.words);
    }
}

/// The calls that block counters have counted for one site.
#[derive(Default)]
pub(super) struct EstimatedCalls {
    /// Of the periods that have ended.
    finished_count: u64,
    pub counter: Option<Arc<BlockCounter>>,
    /// The counter's reading when the current period began, if one has.
    start_count: Option<u64>,
}

impl EstimatedCalls {
    pub fn get_count(&self) -> u64 {
        let period = self.counter.as_ref().zip(self.start_count);
        self.finished_count
            + period.map_or(0, |(counter, start)| counter.read_count().saturating_sub(start))
    }

    /// Ends the current period, and begins one of `counter` if profiling `is_enabled`.
    pub fn begin_period(&mut self, counter: Option<Arc<BlockCounter>>, is_enabled: bool) {
        self.finished_count = self.get_count();
        self.start_count =
            counter.as_ref().filter(|_| is_enabled).map(|counter| counter.read_count());
        self.counter = counter;
    }
}
