//! A site's times: what instrumented timing measured, what is still running, and what the samples add.

use super::Reporter;
use crate::profiler::sampler::SiteSamples;
use crate::sites::Site;
use crate::sites::counters::CallTimes;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Site as Row, Split, State};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The times that no site's counters hold, by site id.
pub struct Times {
    running: FxHashMap<u32, CallTimes>,
    samples: FxHashMap<u32, SiteSamples>,
}

impl Times {
    /// Take them after reading the counters: a call that ends in between is then late, not counted twice.
    pub fn now(env: &mut Env, reporter: &Reporter, sites: &[Arc<Site>]) -> Times {
        let sampled_since: FxHashMap<u32, u64> = sites
            .iter()
            .filter_map(|site| Some((site.id, site.counters.get_stack_sampled_since()?)))
            .collect();
        let running = reporter
            .context
            .registry
            .counter_tables
            .shadow_stacks
            .sum_calls_in_progress(|id| sampled_since.get(&id).copied());
        reporter.profiler.sampler.flush(env);
        Times { running, samples: reporter.profiler.sampler.get_site_samples().by_site_id }
    }

    /// What [`complete`](Self::complete) adds to the total of the site `id`, which has `call_count` calls.
    pub fn total_ns(&self, id: u32, call_count: u64) -> u64 {
        self.running.get(&id).filter(|_| call_count > 0).map_or(0, |running| running.total_ns)
            + self.samples.get(&id).map_or(0, |samples| samples.total_ns)
    }

    /// Completes a row that holds the times of its finished, timed calls.
    pub fn complete(&self, row: &mut Row) {
        // A call that began before a reset is not in the profile.
        if let Some(running) = self.running.get(&row.id).filter(|_| row.calls > 0) {
            row.total_ns += running.total_ns;
            row.self_ns += running.self_ns;
        }
        if let Some(samples) = self.samples.get(&row.id) {
            add_samples(row, samples);
        }
    }
}

fn part_of(whole: u64, part: u64, all: u64) -> u64 {
    (u128::from(whole) * u128::from(part.min(all)) / u128::from(all.max(1))) as u64
}

pub fn add_samples(row: &mut Row, samples: &SiteSamples) {
    if row.calls == 0 {
        if !row.calls_lower_bound {
            return;
        }
        // Code without filters made the call that a sample found.
        (row.calls, row.state) = (1, State::NoReceiver);
        for field in ["total_ns", "max_depth", "argument_types", "result_types"] {
            row.estimated.insert(field.into(), 0);
        }
    }
    // Instrumented timing does not see the stack-sampled sites that a call enters.
    row.self_ns -= part_of(row.self_ns, samples.sampled_callee_ns, samples.instrumented_self_ns);
    row.total_ns += samples.total_ns;
    row.self_ns = (row.self_ns + samples.self_ns).min(row.total_ns);
    if let Some(count) = row.estimated.get_mut("total_ns") {
        *count = samples.count;
        row.estimated.insert("self_ns".into(), samples.self_count);
    } else if samples.sampled_callee_ns > 0 {
        row.estimated.insert("self_ns".into(), samples.count);
    }
    if let Some(count) = row.estimated.get_mut("max_depth") {
        *count += samples.count;
        row.max_depth = row.max_depth.max(samples.depth).max(1);
    }

    let of_self = |part| part_of(row.self_ns, part, samples.exclusive_sampled_ns);
    let (dispatch_ns, self_waiting_ns) =
        (of_self(samples.dispatch_ns), of_self(samples.self_waiting_ns));
    let waiting_ns = part_of(row.total_ns, samples.waiting_ns, samples.inclusive_sampled_ns)
        .max(self_waiting_ns)
        .min(row.total_ns - dispatch_ns);
    row.split = Some(Split {
        dispatch_ns,
        running_ns: row.total_ns - dispatch_ns - waiting_ns,
        waiting_ns,
        fallback_ns: of_self(samples.fallback_ns),
        self_waiting_ns,
        dispatch_unknown: samples.is_dispatch_unknown,
    });
}
