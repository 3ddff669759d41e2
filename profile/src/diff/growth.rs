//! Whether a time really grew.
//!
//! No one metric can tell. Plain time grows when a service is merely profiled for longer. Time per
//! second stays level when a batch job gets slower, since the run stretches with it. Time per call
//! grows when many small calls become one. Each of these fools only one of the three, so growth is
//! the middle one.

use crate::units::share;
use serde::Serialize;

/// A change below this share of all running time is noise, however large for its site.
pub(super) const NOTICEABLE_SHARE: f64 = 0.02;
const NOTICEABLE_NS: f64 = 1e6;
/// The relative standard deviation of the difference between two JVMs that do the same work. The
/// JIT compiler's decisions and the processor's speed vary, and no number of samples reduces that.
const RUN_TO_RUN_DEVIATION: f64 = 0.06;
/// The mean time for which a preempted thread waits. A site's wall time gains it in such steps.
const PREEMPTION_NS: f64 = 10e6;

/// A time in one run, with what is needed to compare it with another run's.
pub(super) struct Cost {
    pub ns: u64,
    /// 0 where the count is unknown.
    pub calls: u64,
    pub profiled_ns: u64,
    /// All running time of the run.
    pub running_ns: u64,
    /// The share of that time in which the threads had a processor, or 1 where it is unknown.
    pub cpu_share: f64,
    /// How many samples the time comes from, if it is an estimate.
    pub sample_count: Option<u64>,
}

impl Cost {
    /// Returns the variance of the measured time, relative to its square.
    fn compute_relative_variance(&self) -> f64 {
        if self.ns == 0 {
            return 0.0;
        }
        let sampling = self.sample_count.map_or(0.0, |count| 1.0 / count.max(1) as f64);
        let preemption = (1.0 - self.cpu_share) * PREEMPTION_NS / self.without_load(self.ns);
        // The run's whole time is measured, and only its division among the sites is random.
        (sampling + preemption) * (1.0 - share(self.ns, self.running_ns)).max(0.0)
    }

    /// Removes from `ns` the time in which threads waited for a processor.
    fn without_load(&self, ns: u64) -> f64 {
        ns as f64 * self.cpu_share
    }
}

/// Returns the number of standard deviations that keeps the probability of any false positive
/// among `comparison_count` comparisons near 0.5% (a Bonferroni correction).
pub(super) fn compute_critical_value(comparison_count: usize) -> f64 {
    2.6 + (comparison_count.max(1) as f64).ln() / 3.0
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Measure {
    /// 0.25 for a quarter more. None where there was no time before.
    pub growth: Option<f64>,
    /// How much longer the second run took than it would have without the change.
    pub excess_ns: f64,
    /// Whether the change stands out from noise.
    pub significant: bool,
}

impl Measure {
    /// The change is significant if it exceeds `critical_value` standard deviations.
    pub(super) fn new(before: &Cost, after: &Cost, critical_value: f64) -> Measure {
        // What the second run would have taken, as each of the three metrics sees it.
        let scale = |old: f64, new: f64| if old == 0.0 || new == 0.0 { 1.0 } else { new / old };
        let lengths = [before, after].map(|cost| cost.without_load(cost.profiled_ns));
        let length_scale = scale(lengths[0], lengths[1]);
        let mut scales = [1.0, length_scale, scale(before.calls as f64, after.calls as f64)];
        scales.sort_by(f64::total_cmp);
        let expected_ns = before.without_load(before.ns) * scales[1];
        let actual_ns = after.without_load(after.ns);
        let excess_ns = actual_ns - expected_ns;
        let variance = expected_ns.powi(2)
            * (before.compute_relative_variance() + RUN_TO_RUN_DEVIATION.powi(2))
            + actual_ns.powi(2) * after.compute_relative_variance();
        let noise_ns = (NOTICEABLE_SHARE * after.without_load(after.running_ns)).max(NOTICEABLE_NS);
        Measure {
            growth: (before.ns > 0).then(|| excess_ns / expected_ns),
            excess_ns,
            significant: excess_ns.abs() > noise_ns.max(critical_value * variance.sqrt()),
        }
    }

    /// A new site exceeds nothing: it may be an old one under a new name, and the overall time
    /// shows whether it added any.
    pub fn exceeds(&self, percent: f64) -> bool {
        self.significant && self.growth.is_some_and(|growth| growth * 100.0 > percent)
    }
}
