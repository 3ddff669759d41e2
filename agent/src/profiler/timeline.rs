//! Relinks, invalidations and compiling over profiled time, which tell warm-up from a lasting storm.

use super::relink_series::RelinkRecorder;
use crate::support::clock;
use indyscope_jvm_glue::hotspot::{compile_time_ns, read_class_counters};
use indyscope_profile::Timeline;

const FIRST_BUCKET_NS: u64 = 100_000_000;
/// Past this, neighbouring buckets are joined.
const MAX_BUCKETS: u64 = 120;

/// In the order of [`Timeline::series_mut`].
type Totals = [u64; 6];

pub struct TimelineRecorder {
    bucket_ns: u64,
    buckets: Vec<Totals>,
    recorded: Totals,
    /// Profiled time at the last call of `advance`.
    recorded_ns: u64,
    pub relinks: RelinkRecorder,
}

impl Default for TimelineRecorder {
    fn default() -> Self {
        Self {
            bucket_ns: FIRST_BUCKET_NS,
            buckets: Vec::new(),
            recorded: [0; 6],
            recorded_ns: 0,
            relinks: RelinkRecorder::default(),
        }
    }
}

fn sum(buckets: &[Totals]) -> Totals {
    std::array::from_fn(|series| buckets.iter().map(|bucket| bucket[series]).sum())
}

impl TimelineRecorder {
    /// Adds the growth of `relink_count` and `invalidation_count` since the last call, if profiling was on.
    pub fn advance(&mut self, relink_count: u64, invalidation_count: u64) {
        let [loaded, unloaded, metaspace] = read_class_counters();
        let (compile_ns, peak) = (compile_time_ns().unwrap_or(0), metaspace.max(self.recorded[5]));
        let totals = [relink_count, invalidation_count, compile_ns, loaded, unloaded, peak];
        let before = std::mem::replace(&mut self.recorded, totals);
        if clock::is_running() {
            let events =
                std::array::from_fn(|series| totals[series].saturating_sub(before[series]));
            // The events lie between the two readings, and on average halfway.
            let now_ns = clock::profiled_ns();
            let previous_ns = std::mem::replace(&mut self.recorded_ns, now_ns).min(now_ns);
            self.add(previous_ns.midpoint(now_ns), events);
        } else {
            self.relinks.discard_pending();
        }
    }

    pub fn clear(&mut self) {
        self.relinks = RelinkRecorder::default();
        (self.bucket_ns, self.buckets, self.recorded_ns) = (FIRST_BUCKET_NS, Vec::new(), 0);
    }

    pub fn build_timeline(&self) -> Timeline {
        let mut timeline = Timeline { bucket_ns: self.bucket_ns, ..Timeline::default() };
        for (index, series) in timeline.series_mut().into_iter().enumerate() {
            series.extend(self.buckets.iter().map(|bucket| bucket[index]));
        }
        timeline.relinks_by_site = self.relinks.build_series();
        timeline
    }

    fn add(&mut self, profiled_ns: u64, events: Totals) {
        while profiled_ns / self.bucket_ns >= MAX_BUCKETS {
            self.bucket_ns *= 2;
            self.buckets = self.buckets.chunks(2).map(sum).collect();
            self.relinks.double_bucket_length();
        }
        let index = (profiled_ns / self.bucket_ns) as usize;
        self.buckets.resize(self.buckets.len().max(index + 1), [0; 6]);
        self.buckets[index] = sum(&[self.buckets[index], events]);
        self.relinks.flush_pending(index);
    }
}

#[test]
fn a_long_run_keeps_every_event_in_few_buckets() {
    let mut recording = TimelineRecorder::default();
    for second in 0..10_000 {
        recording.add(second * 1_000_000_000, [1, u64::from(second < 10), 0, 0, 0, 0]);
    }
    assert!(recording.buckets.len() as u64 <= MAX_BUCKETS);
    assert_eq!(sum(&recording.buckets), [10_000, 10, 0, 0, 0, 0]);
    assert_eq!(recording.buckets[0][1], 10);
}
