//! How much of the time between two observations of a thread it spent running or preempted.
//!
//! Counting the observations that find it running is biased on a loaded machine, where the sampler
//! tends to get a processor just when the thread blocks. So the time comes from the scheduler's
//! totals: the thread's processor time, and the part of its queue delay that followed a preemption.
//! The rest of the delay followed a wake-up, and belongs to the wait.

use indyscope_jvm_glue::hotspot::SchedulerStatistics;

/// What is known of a thread over one interval.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub elapsed_ns: u64,
    pub cpu_ns: u64,
    /// The time in which the JVM was at a safepoint, if that is known.
    pub safepoint_ns: Option<u64>,
    /// Whether the JVM reports the thread as runnable and not in native code, at the interval's end.
    pub is_in_java: bool,
}

impl Interval {
    pub fn is_busy(&self) -> bool {
        self.cpu_ns > self.elapsed_ns / 16 * 15
    }
}

/// The mean queue delay after a wake-up, over the intervals that had no preemption.
#[derive(Clone, Copy, Default)]
pub struct WakeupDelay {
    total_ns: u64,
    count: u64,
}

impl WakeupDelay {
    /// Older wake-ups fade out beyond this many.
    const MAX_COUNT: u64 = 256;

    fn add_wakeups(&mut self, delay_ns: u64, count: u64) {
        (self.total_ns, self.count) = (self.total_ns + delay_ns, self.count + count);
        if self.count > Self::MAX_COUNT {
            (self.total_ns, self.count) = (self.total_ns / 2, self.count / 2);
        }
    }

    fn get_mean_ns(&self) -> Option<u64> {
        self.total_ns.checked_div(self.count)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Position {
    OnProcessor,
    Preempted,
    /// Or woken, and not yet on a processor.
    #[default]
    Blocked,
}

/// The default is the state of a thread that has just been created.
#[derive(Default)]
pub struct RunningTime {
    statistics: SchedulerStatistics,
    position: Position,
    was_in_java: bool,
    /// Queue delay that was counted before the scheduler added it to its total.
    prepaid_ns: u64,
}

impl RunningTime {
    /// For a thread that is already running, and has these `statistics`.
    pub fn starting_at(statistics: SchedulerStatistics) -> RunningTime {
        let position =
            if statistics.is_runnable { Position::OnProcessor } else { Position::Blocked };
        RunningTime { statistics, position, ..RunningTime::default() }
    }

    /// Whether the thread was running or preempted at the end of the last interval.
    pub fn is_running(&self) -> bool {
        self.position != Position::Blocked
    }

    /// Returns the running time in `interval`, or `None` if that needs the scheduler's statistics
    /// and `read_statistics` gives none.
    pub fn measure_interval(
        &mut self,
        interval: Interval,
        wakeup_delay: &mut WakeupDelay,
        read_statistics: impl FnOnce() -> Option<SchedulerStatistics>,
    ) -> Option<u64> {
        let was_in_java = std::mem::replace(&mut self.was_in_java, interval.is_in_java);
        let idle_ns = interval.elapsed_ns.saturating_sub(interval.cpu_ns);
        if interval.is_busy() || interval.cpu_ns == 0 && self.position == Position::Preempted {
            if !self.is_running() {
                self.position = Position::OnProcessor;
            }
            self.prepaid_ns += idle_ns;
            return Some(interval.elapsed_ns);
        }
        let now = read_statistics()?;
        let (before, old_position) = (std::mem::replace(&mut self.statistics, now), self.position);
        let block_count = now.block_count.saturating_sub(before.block_count);
        let has_not_blocked = block_count == 0 && old_position != Position::Blocked;
        self.position = match (now.is_on_processor, now.is_runnable) {
            (true, _) => Position::OnProcessor,
            (_, true) if interval.is_in_java || has_not_blocked => Position::Preempted,
            _ => Position::Blocked,
        };
        let delay_ns = now.queue_delay_ns.saturating_sub(before.queue_delay_ns);
        let prepaid_ns = std::mem::take(&mut self.prepaid_ns);
        if has_not_blocked {
            // This includes the time that a hypervisor or a cgroup quota withheld.
            if self.position == Position::Preempted {
                self.prepaid_ns = (prepaid_ns + idle_ns).saturating_sub(delay_ns);
            }
            return Some(interval.elapsed_ns);
        }

        let count_ended = |begun_count: u64, position| {
            (begun_count + u64::from(old_position == position))
                .saturating_sub(u64::from(self.position == position))
        };
        let wakeup_count = count_ended(block_count, Position::Blocked);
        let preemption_count = count_ended(
            now.preemption_count.saturating_sub(before.preemption_count),
            Position::Preempted,
        );
        let preempted_ns = match (preemption_count, wakeup_delay.get_mean_ns()) {
            (0, _) => {
                wakeup_delay.add_wakeups(delay_ns, wakeup_count);
                0
            }
            (_, Some(mean_ns)) => delay_ns.saturating_sub(mean_ns * wakeup_count),
            (_, None) => {
                let unpaid_ns = delay_ns.saturating_sub(prepaid_ns);
                prepaid_ns + unpaid_ns / (preemption_count + wakeup_count) * preemption_count
            }
        };
        // A safepoint blocks the thread in the middle of its work.
        let stopped_ns = match interval.safepoint_ns {
            Some(ns) => ns / 2 * (u64::from(was_in_java) + u64::from(interval.is_in_java)),
            None if was_in_java && interval.is_in_java && block_count == 1 => idle_ns,
            None => 0,
        };
        let preempted_ns = preempted_ns.saturating_sub(prepaid_ns);
        Some(interval.cpu_ns + preempted_ns + stopped_ns.min(idle_ns.saturating_sub(preempted_ns)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Feeds intervals of 1000 ns, each as its processor time, the totals of queue delay, blocks and
    /// preemptions, and whether the thread ends it on a processor. Returns their running times.
    fn measure_intervals(intervals: &[(u64, [u64; 3], bool)]) -> Vec<u64> {
        let start = SchedulerStatistics { is_runnable: true, ..Default::default() };
        let (mut time, mut wakeup_delay) = (RunningTime::starting_at(start), Default::default());
        let mut running_times = Vec::new();
        for &(cpu_ns, totals, is_on_processor) in intervals {
            let [queue_delay_ns, block_count, preemption_count] = totals;
            let interval =
                Interval { elapsed_ns: 1000, cpu_ns, safepoint_ns: Some(0), is_in_java: true };
            let statistics = SchedulerStatistics {
                queue_delay_ns,
                block_count,
                preemption_count,
                is_runnable: true,
                is_on_processor,
            };
            running_times
                .extend(time.measure_interval(interval, &mut wakeup_delay, || Some(statistics)));
        }
        running_times
    }

    #[test]
    fn the_delay_after_a_wakeup_is_not_running_time() {
        let intervals = [(200, [100, 2, 0], true), (200, [500, 4, 1], true)];
        assert_eq!(measure_intervals(&intervals), [200, 200 + 300]);
    }

    #[test]
    fn a_preemption_that_spans_intervals_is_counted_once() {
        let intervals = [(400, [0, 0, 1], false), (0, [0, 0, 1], false), (100, [1900, 1, 1], true)];
        // Of the delay of 1900 ns, 1600 ns fell in the first two intervals.
        assert_eq!(measure_intervals(&intervals), [1000, 1000, 100 + 300 / 2]);
    }
}
