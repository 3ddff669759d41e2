//! The optimizer's thread: registers new sites, and polls each at its deadline or on its request.

use super::Optimizer;
use super::cpu_budget::CpuBudget;
use super::reason::Reason;
use super::site_optimizer::SiteOptimizer;
use crate::options::Optimize;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Handle, Result};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// How long a new site may wait to be registered.
const MAX_SLEEP: Duration = Duration::from_millis(25);
/// Sites that are due at nearly the same time share a wake-up.
const MIN_SLEEP: Duration = Duration::from_millis(5);
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
/// The processor time that the thread may use at once, above its steady share.
const BURST_CPU_TIME: Duration = Duration::from_secs(10);

/// The native handle by which the shim names a site. Here it is only compared.
pub type SiteHandle = i64;

pub struct Scheduler {
    optimizer: &'static Optimizer,
    sites: FxHashMap<SiteHandle, SiteOptimizer>,
    poll_queue: BTreeSet<(Duration, SiteHandle)>,
    level: Optimize,
    last_serial: u64,
    start_time: Instant,
    next_sweep: Duration,
}

/// Returns at shutdown.
pub fn run_thread(optimizer: &Optimizer) {
    let (threads, mut request) = (&optimizer.context.threads, None);
    let mut budget = CpuBudget::new(BURST_CPU_TIME);
    loop {
        let timeout = optimizer.scheduler.lock().as_mut().map(|it| it.run_due_polls(request));
        let timeout = timeout.map(|timeout| timeout.saturating_sub(MIN_SLEEP));
        let woken = threads
            .sleep(budget.charge_current_thread().clamp(MIN_SLEEP, SWEEP_INTERVAL))
            .and_then(|()| threads.receive(&optimizer.poll_requests.1, timeout));
        let Ok(received) = woken else { return };
        request = received;
    }
}

impl Scheduler {
    pub fn new(optimizer: &'static Optimizer) -> Self {
        let (sites, poll_queue, level, last_serial, next_sweep) = Default::default();
        Self {
            optimizer,
            sites,
            poll_queue,
            level,
            last_serial,
            start_time: Instant::now(),
            next_sweep,
        }
    }

    /// Gives every site its original target back, and starts over at `level`.
    pub fn restart(&mut self, env: &mut Env, level: Optimize) -> Result<()> {
        if !self.sites.is_empty() {
            // One deoptimization for all, where each site's own would stop the threads again.
            self.optimizer.context.registry.change_sites(env, |_, _, _| Ok(()))?;
        }
        for handle in Vec::from_iter(self.sites.keys().copied()) {
            self.update_site(handle, |site| site.restart(level));
        }
        self.level = level;
        // Wakes the thread. If the channel is full, it is about to wake anyway.
        self.optimizer.request_poll(0);
        Ok(())
    }

    /// Returns the time until the next call.
    fn run_due_polls(&mut self, request: Option<SiteHandle>) -> Duration {
        let now = self.start_time.elapsed();
        if now >= self.next_sweep {
            self.sites.retain(|_, site| !site.release_if_unloaded());
            self.next_sweep = now + SWEEP_INTERVAL;
        }
        if self.level == Optimize::default() {
            return SWEEP_INTERVAL;
        }
        self.register_new_sites();
        let requests = &self.optimizer.poll_requests.1;
        for handle in request.into_iter().chain(requests.try_iter().take(requests.len())) {
            self.update_site(handle, |site| site.handle_poll_request(now));
        }
        while let Some(&(deadline, handle)) = self.poll_queue.first().filter(|it| it.0 <= now) {
            self.poll_queue.remove(&(deadline, handle));
            let now = self.start_time.elapsed();
            self.update_site(handle, |site| site.poll_site(now));
        }
        let next = self.poll_queue.first().map(|it| it.0.saturating_sub(self.start_time.elapsed()));
        next.map_or(MAX_SLEEP, |next| next.min(MAX_SLEEP))
    }

    fn register_new_sites(&mut self) {
        for site in self.optimizer.context.registry.sites_after(self.last_serial) {
            self.last_serial = self.last_serial.max(site.serial);
            if site.is_wrapped() && Reason::find_exclusion(&site).is_none() {
                let handle = Handle::new(&*site).to_long();
                self.sites.insert(handle, SiteOptimizer::new(self.optimizer, site, self.level));
                self.poll_queue.insert((Duration::ZERO, handle));
            }
        }
    }

    /// Applies `change` to the site of `handle`, and requeues it at its new deadline.
    fn update_site(&mut self, handle: SiteHandle, change: impl FnOnce(&mut SiteOptimizer)) {
        let Some(site) = self.sites.get_mut(&handle) else { return };
        if let Some(deadline) = site.next_deadline() {
            self.poll_queue.remove(&(deadline, handle));
        }
        change(site);
        self.poll_queue.extend(site.next_deadline().map(|deadline| (deadline, handle)));
    }
}
