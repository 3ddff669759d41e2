//! The totals of the stack samples by site.

use super::Sample;
use super::attribution::{Activity, Stack};
use crate::sites::Site;
use rustc_hash::FxHashMap;

/// Every site falls back at first, and may load classes there for a long time.
const WARM_UP_CALL_COUNT: u64 = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct SiteSamples {
    /// Of the samples inside the site, and of those in no other site further in.
    pub count: u64,
    pub self_count: u64,
    /// The time since the site became stack-sampled.
    pub total_ns: u64,
    pub self_ns: u64,
    /// All sampled time inside the site, in either timing mode, and the parts of it.
    pub inclusive_sampled_ns: u64,
    pub waiting_ns: u64,
    pub exclusive_sampled_ns: u64,
    pub self_waiting_ns: u64,
    pub dispatch_ns: u64,
    pub fallback_ns: u64,
    /// Time that instrumented timing took for the site's own, and the part of it that belongs to
    /// stack-sampled callees.
    pub instrumented_self_ns: u64,
    pub sampled_callee_ns: u64,
    pub depth: u32,
    /// No adapter knows the site's runtime, so its lookup cannot be told from its work.
    pub is_dispatch_unknown: bool,
}

#[derive(Clone, Default)]
pub struct SiteSampleTable {
    pub by_site_id: FxHashMap<u32, SiteSamples>,
    /// Of all threads, inside sites or not.
    pub running_ns: u64,
}

impl SiteSampleTable {
    /// Adds `sample`, whose resolved frames are `stack` and whose span ends at `now`.
    pub(super) fn add_sample(&mut self, stack: &Stack, sample: &Sample, now: u64) {
        let get_stack_sampled_ns = |site: &Site| {
            let since = site.counters.get_stack_sampled_since();
            // Instrumented timing has covered the span's start, unless the span is of many threads.
            since.map_or(0, |since| match sample.is_pooled {
                true => sample.ns,
                false => sample.ns.min(now.saturating_sub(since)),
            })
        };
        let get_ns_of = |activity| if stack.activity == activity { sample.ns } else { 0 };
        self.running_ns += sample.ns - get_ns_of(Activity::Waiting);
        let Some(innermost) = stack.sites().next_back() else { return };

        let mut sites: Vec<&Site> = stack.sites().collect();
        sites.sort_unstable_by_key(|site| site.id);
        for open_calls in sites.chunk_by(|a, b| a.id == b.id) {
            let samples = self.by_site_id.entry(open_calls[0].id).or_default();
            samples.count += sample.count;
            samples.total_ns += get_stack_sampled_ns(open_calls[0]);
            samples.inclusive_sampled_ns += sample.ns;
            samples.waiting_ns += get_ns_of(Activity::Waiting);
            // Compiled code may place an instruction in a call that has not begun.
            samples.depth = samples.depth.max(open_calls.len() as u32 - 1);
            samples.is_dispatch_unknown = !open_calls[0].descriptor.has_adapter;
        }

        let samples = self.by_site_id.entry(innermost.id).or_default();
        samples.self_count += sample.count;
        samples.self_ns += get_stack_sampled_ns(innermost);
        samples.exclusive_sampled_ns += sample.ns;
        samples.self_waiting_ns += get_ns_of(Activity::Waiting);
        samples.dispatch_ns += get_ns_of(Activity::Dispatch) + get_ns_of(Activity::Fallback);
        if stack.activity == Activity::Fallback && innermost.counters.calls() > WARM_UP_CALL_COUNT {
            samples.fallback_ns += sample.ns;
        }

        let is_instrumented = |site: &&Site| site.counters.get_stack_sampled_since().is_none();
        if let Some(instrumented) = stack.sites().rfind(is_instrumented) {
            let samples = self.by_site_id.entry(instrumented.id).or_default();
            samples.instrumented_self_ns += sample.ns;
            samples.sampled_callee_ns += get_stack_sampled_ns(innermost);
        }
    }
}
