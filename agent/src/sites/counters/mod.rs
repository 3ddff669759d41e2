//! What happens on the program's own threads: exact counts, observed types and timed calls.
//!
//! A site starts with *instrumented* timing: every call takes the slow path, which records its types
//! and its time. Once its calls prove many and short it becomes *stack-sampled*: each thread counts
//! down in its own memory, only a *sampled call* now and then takes the slow path, and the sampler
//! supplies the time. In `exact` mode every call takes the slow path. In `adaptive` mode
//! optimized code may skip the filters of a *suspended* site, whose calls a block counter then estimates.

mod block_counters;
mod sampling_policy;
mod shadow_stack;
mod site_counters;
mod thread_counters;
mod type_sets;

pub use block_counters::BlockCounter;
pub use sampling_policy::LONG_CALL_NS;
pub use shadow_stack::CallTimes;
pub use site_counters::{CallSample, Counters, Counts, Summary};

use std::sync::atomic::AtomicU64;

/// What the counters of all sites share.
#[derive(Default)]
pub struct CounterTables {
    pub threads: thread_counters::ThreadCounterTable,
    pub blocks: block_counters::BlockCounterTable,
    pub shadow_stacks: shadow_stack::ShadowStacks,
    /// Of all sites, ever.
    pub relink_count: AtomicU64,
    timing_budget: sampling_policy::TimingBudget,
}

/// Maps `length` zeroed words that are never freed. Only the pages that are written take memory.
fn map_words(length: usize) -> Option<&'static [AtomicU64]> {
    let bytes = length * size_of::<AtomicU64>();
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, zeroed, aligned and never unmapped.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), bytes, protection, flags, -1, 0);
        if start == libc::MAP_FAILED {
            return None;
        }
        #[cfg(target_os = "linux")]
        libc::madvise(start, bytes, libc::MADV_NOHUGEPAGE);
        Some(std::slice::from_raw_parts(start.cast(), length))
    }
}
