//! Holds one of the optimizer's threads to a share of a core, as a token bucket of processor time.

use indyscope_jvm_glue::hotspot::OsThread;
use std::time::{Duration, Instant};

/// The share of a core for each of the optimizer's two threads in the steady state.
const CPU_SHARE: f64 = 0.009;

pub struct CpuBudget {
    capacity_seconds: f64,
    /// Negative after work that took more than was left.
    balance_seconds: f64,
    last_cpu_time: Duration,
    last_charged_at: Instant,
}

pub fn get_thread_cpu_time() -> Duration {
    Duration::from_nanos(OsThread::current().cpu_ns().unwrap_or(0))
}

impl CpuBudget {
    /// The thread may use `burst` at once, at start-up and after a long idle time.
    pub fn new(burst: Duration) -> Self {
        Self {
            capacity_seconds: burst.as_secs_f64(),
            balance_seconds: burst.as_secs_f64(),
            last_cpu_time: get_thread_cpu_time(),
            last_charged_at: Instant::now(),
        }
    }

    /// Deducts the calling thread's processor time. Returns how long it must be idle to repay its debt.
    pub fn charge_current_thread(&mut self) -> Duration {
        let (cpu_time, now) = (get_thread_cpu_time(), Instant::now());
        let used = cpu_time.saturating_sub(std::mem::replace(&mut self.last_cpu_time, cpu_time));
        let elapsed = now - std::mem::replace(&mut self.last_charged_at, now);
        self.charge(used, elapsed)
    }

    fn charge(&mut self, used: Duration, elapsed: Duration) -> Duration {
        let refilled = self.balance_seconds + CPU_SHARE * elapsed.as_secs_f64();
        self.balance_seconds = refilled.min(self.capacity_seconds) - used.as_secs_f64();
        Duration::from_secs_f64((-self.balance_seconds / CPU_SHARE).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_with_unlimited_work_gets_the_burst_and_then_its_share() {
        let (burst, step) = (Duration::from_secs(5), Duration::from_millis(100));
        let mut budget = CpuBudget::new(burst);
        assert!(budget.charge(Duration::ZERO, Duration::from_secs(86_400)).is_zero());
        let [mut used, mut elapsed, mut idle_time] = [Duration::ZERO; 3];
        while elapsed < Duration::from_secs(1000) {
            idle_time = budget.charge(step, step + idle_time);
            assert!(used >= burst || idle_time.is_zero());
            used += step;
            elapsed += step + idle_time;
        }
        let share = (used - burst).div_duration_f64(elapsed);
        assert!((0.008..0.01).contains(&share), "{share}");
    }
}
