//! Decides which sites keep their filters, and when to recompile. Knows no JVM.

use crate::profiler::sampler::SiteSamples;
use crate::sites::counters::{LONG_CALL_NS, Summary};
use std::time::Duration;

/// A site with fewer calls than this has an exact count.
const EXACT_CALL_COUNT: u64 = 100_000;
/// A count that is a lower bound cannot become exact, so the site is observed only long enough to know its types.
const OBSERVED_CALL_COUNT: u64 = 2048;

/// Dispatch is worth observing from this share of the running time, if it takes this long a call.
const MIN_DISPATCH_SHARE: f64 = 0.01;
const MIN_DISPATCH_NS_PER_CALL: u64 = 20;
/// A site that ran before profiling started gets filters from this share of the running time.
const MIN_SELF_SHARE: f64 = 0.1;
/// Fewer stack samples than this decide nothing.
const MIN_SAMPLE_COUNT: u64 = 3;

const FIRST_RETRY_DELAY: Duration = Duration::from_secs(1);

/// What one site did between two reviews of the stack samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampledPeriod {
    pub sample_count: u64,
    pub inclusive_ns: u64,
    pub exclusive_ns: u64,
    pub dispatch_ns: u64,
    /// Of the whole program.
    pub running_ns: u64,
}

impl SampledPeriod {
    pub fn between(before: &SiteSamples, now: &SiteSamples, running_ns: u64) -> SampledPeriod {
        let subtract = |field: fn(&SiteSamples) -> u64| field(now).saturating_sub(field(before));
        SampledPeriod {
            sample_count: subtract(|samples| samples.count),
            inclusive_ns: subtract(|samples| samples.inclusive_sampled_ns),
            exclusive_ns: subtract(|samples| {
                samples.exclusive_sampled_ns - samples.self_waiting_ns
            }),
            dispatch_ns: subtract(|samples| samples.dispatch_ns),
            running_ns,
        }
    }

    pub fn has_enough_samples(&self) -> bool {
        self.sample_count >= MIN_SAMPLE_COUNT
    }

    fn has_share(&self, ns: u64, share: f64) -> bool {
        let mean_sample_ns = self.inclusive_ns / self.sample_count.max(1);
        ns >= MIN_SAMPLE_COUNT * mean_sample_ns && ns as f64 >= share * self.running_ns as f64
    }

    /// Whether to recompile a site whose optimized code predates `start`.
    pub fn justifies_recompiling(&self) -> bool {
        self.has_enough_samples()
            && (self.has_share(self.dispatch_ns, MIN_DISPATCH_SHARE)
                || self.has_share(self.exclusive_ns, MIN_SELF_SHARE))
    }

    /// Whether the period's `call_count` calls were long, or slow to dispatch.
    fn needs_filters(&self, call_count: u64) -> bool {
        self.inclusive_ns / call_count >= LONG_CALL_NS
            || self.has_share(self.dispatch_ns, MIN_DISPATCH_SHARE)
                && self.dispatch_ns / call_count >= MIN_DISPATCH_NS_PER_CALL
    }
}

/// The state of one hot site. Times are durations since the first review.
#[derive(Default)]
pub struct SitePolicy {
    relinks: u64,
    /// The counts of all calls and of the estimated ones at the last review of the samples.
    reviewed_counts: Option<(u64, u64)>,
    samples_need_filters: bool,
    retry_at: Duration,
    retry_count: u32,
}

impl SitePolicy {
    /// Whether optimized code should run the site of `summary` without filters. Call it once a review.
    pub fn should_suspend(&mut self, summary: &Summary, now: Duration) -> bool {
        let has_relinked = std::mem::replace(&mut self.relinks, summary.relinks) != summary.relinks;
        let min_call_count =
            if summary.is_lower_bound { OBSERVED_CALL_COUNT } else { EXACT_CALL_COUNT };
        summary.observed_call_count >= min_call_count
            && summary.is_stack_sampled
            && summary.has_stable_types
            && !summary.has_thrown
            && !has_relinked
            && !self.samples_need_filters
            && now >= self.retry_at
    }

    /// The site's suspension has ended although [`Self::should_suspend`] held: a guard in its basic
    /// block has failed. Repeats delay the next suspension, so that a rare type cannot keep deoptimizing.
    pub fn handle_guard_failure(&mut self, now: Duration) {
        self.retry_at = now + FIRST_RETRY_DELAY * ((1 << self.retry_count.min(20)) - 1);
        self.retry_count += 1;
    }

    /// Takes the site's `period` of stack samples, with its `call_count` so far and the `estimated_count` in that.
    pub fn review_samples(
        &mut self,
        period: &SampledPeriod,
        (call_count, estimated_count): (u64, u64),
        now: Duration,
    ) {
        let Some(before) = self.reviewed_counts.replace((call_count, estimated_count)) else {
            return;
        };
        let call_count = call_count.saturating_sub(before.0);
        // Any call is slow in the interpreter, so only optimized code can show a need for filters.
        let is_optimized = estimated_count.saturating_sub(before.1) > call_count / 2;
        if call_count > 0 && (is_optimized || self.samples_need_filters) {
            let needs_filters = period.needs_filters(call_count);
            if needs_filters && !self.samples_need_filters {
                self.retry_count += 1;
                self.handle_guard_failure(now);
            }
            self.samples_need_filters = needs_filters;
        }
    }

    /// The site had too few stack samples in a period.
    pub fn skip_samples(&mut self) {
        self.reviewed_counts = None;
    }
}

/// When to recompile the *stale* code, which has filters for sites that are suspended or off.
///
/// One compiled method holds many sites, which reach [`EXACT_CALL_COUNT`] at different times, and
/// discarding code while the compilers are busy only prolongs the warm-up. So recompiling comes in
/// batches, each at the end of a period in which the compilers were mostly idle.
#[derive(Default)]
pub struct RecompileSchedule {
    period_started_at: Duration,
    /// What the compilers had taken by then.
    compile_time: Duration,
    /// Since when a batch has waited for the compilers.
    due_since: Option<Duration>,
}

impl RecompileSchedule {
    /// Stale calls a second: of all sites, at which filters take about 1% of a processor, and of one.
    const MIN_TOTAL_RATE: f64 = 2e6;
    const MIN_SITE_RATE: f64 = 1e4;
    const MAX_PERIOD: Duration = Duration::from_secs(5);
    const IDLE_COMPILER_TIMEOUT: Duration = Duration::from_secs(30);

    /// At the end of a period, returns from how many stale calls in it a site is to be recompiled.
    /// `stale_count` is the sum over all sites, and `compile_time` what the compilers have taken so far.
    pub fn end_period(
        &mut self,
        stale_count: u64,
        is_profiling: bool,
        compile_time: Duration,
        now: Duration,
    ) -> Option<u64> {
        // The compile time rises as a compilation ends, and a large program has long ones.
        let elapsed = now - self.period_started_at;
        if elapsed <= (compile_time / 8).min(Self::MAX_PERIOD) {
            return None;
        }
        let is_idle = compile_time.saturating_sub(self.compile_time) < elapsed / 2;
        (self.period_started_at, self.compile_time) = (now, compile_time);
        let is_costly = stale_count as f64 > Self::MIN_TOTAL_RATE * elapsed.as_secs_f64();
        self.due_since = is_costly.then(|| self.due_since.unwrap_or(now));
        let is_ready =
            |since: &mut Duration| is_idle || now - *since >= Self::IDLE_COMPILER_TIMEOUT;
        if self.due_since.take_if(is_ready).is_none() {
            return Some(u64::MAX);
        }
        // After `stop` only a site that is costly by itself is worth disturbing the program for.
        let rate = if is_profiling { Self::MIN_SITE_RATE } else { Self::MIN_TOTAL_RATE };
        Some((rate * elapsed.as_secs_f64()) as u64 + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOT: Summary = Summary {
        observed_call_count: EXACT_CALL_COUNT,
        relinks: 0,
        is_lower_bound: false,
        is_stack_sampled: true,
        has_stable_types: true,
        has_thrown: false,
    };

    fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    #[test]
    fn only_a_hot_stable_site_with_short_calls_is_suspended() {
        let should_suspend = |summary| SitePolicy::default().should_suspend(&summary, seconds(0));
        assert!(should_suspend(HOT));
        assert!(should_suspend(Summary { observed_call_count: 5000, is_lower_bound: true, ..HOT }));
        for summary in [
            Summary { observed_call_count: EXACT_CALL_COUNT - 1, ..HOT },
            Summary { relinks: 1, ..HOT },
            Summary { is_stack_sampled: false, ..HOT },
            Summary { has_stable_types: false, ..HOT },
            Summary { has_thrown: true, ..HOT },
        ] {
            assert!(!should_suspend(summary), "{summary:?}");
        }
    }

    #[test]
    fn a_guard_that_keeps_failing_is_retried_ever_later() {
        let mut policy = SitePolicy::default();
        let mut suspension_count = 0;
        for now in (0..86_400).map(seconds) {
            if policy.should_suspend(&HOT, now) {
                suspension_count += 1;
                policy.handle_guard_failure(now);
            }
        }
        assert!((10..20).contains(&suspension_count), "{suspension_count}");
    }

    #[test]
    fn slow_dispatch_in_optimized_code_brings_the_filters_back_while_it_lasts() {
        let ns = 100_000_000;
        let period = SampledPeriod {
            sample_count: 10,
            inclusive_ns: ns,
            exclusive_ns: ns,
            dispatch_ns: ns,
            running_ns: 5 * ns,
        };
        let mut policy = SitePolicy::default();
        let mut review = |counts, now| {
            policy.review_samples(&period, counts, seconds(now));
            policy.should_suspend(&HOT, seconds(now))
        };
        assert!(review((0, 0), 0));
        assert!(review((1_000_000, 0), 1), "100 ns a call, in the interpreter");
        assert!(!review((2_000_000, 1_000_000), 2), "100 ns a call, in optimized code");
        assert!(!review((3_000_000, 1_000_000), 10));
        assert!(review((103_000_000, 1_000_000), 11), "1 ns a call");
    }

    #[test]
    fn batches_wait_for_costly_filters_and_for_the_compilers() {
        let mut schedule = RecompileSchedule::default();
        let mut end_period = |stale_count, compile_time, now| {
            schedule.end_period(stale_count, true, seconds(compile_time), seconds(now))
        };
        let (few, many, no_site) = (1_000_000, 100_000_000, Some(u64::MAX));
        assert_eq!(end_period(many, 16, 1), None);
        assert_eq!(end_period(many, 16, 3), no_site, "the compilers are busy");
        assert_eq!(end_period(few, 16, 6), no_site, "the filters are cheap");
        assert_eq!(end_period(many, 17, 9), Some(30_001));
        assert_eq!(end_period(many, 30, 15), no_site);
        assert_eq!(end_period(many, 60, 45), Some(300_001), "the compilers are never idle");
    }
}
