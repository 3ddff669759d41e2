//! One site's counters, and what a sampled call does to them.

use super::CounterTables;
use super::block_counters::{BlockCounter, EstimatedCalls};
use super::sampling_policy::{MAX_MEAN_INTERVAL, WINDOW_CALL_COUNT, next_sampling_interval};
use super::shadow_stack::CallTimes;
use super::type_sets::{TypeSets, Types};
use crate::shim::bindings::filter;
use crate::support::clock;
use indyscope_profile::Mode;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

/// The token of a sampled call that is on no shadow stack. A greater one holds its index there.
const SAMPLED_TOKEN: u64 = filter::COUNTED_TOKEN as u64 + 1;

pub struct Counters {
    tables: &'static CounterTables,
    sample_count: AtomicU64,
    total_ns: AtomicU64,
    self_ns: AtomicU64,
    /// `total_ns` at the start of the current window of calls.
    window_start_ns: AtomicU64,
    /// The profiled time from which the sampler supplies the site's time, or 0 before that.
    stack_sampled_since: AtomicU64,
    throws: AtomicU64,
    nonlocal_returns: AtomicU64,
    relinks: AtomicU64,
    last_relink_ns: AtomicU64,
    label_sum: AtomicU64,
    label_count: AtomicU64,
    /// Countdowns in code that predates a `stop` go on. While profiling is on this holds what they
    /// counted while it was off, and while it is off what they counted while it was on.
    countdown_offset: AtomicU64,
    /// The calls that passed filters in optimized code, although the site was suspended or off.
    stale_count: AtomicU64,
    estimated_calls: Mutex<Option<Box<EstimatedCalls>>>,
    max_depth: AtomicU32,
    /// In the thread counter table, or 0.
    slot: AtomicU16,
    is_exact: AtomicBool,
    is_enabled: AtomicBool,
    is_suspended: AtomicBool,
    was_sampled: AtomicBool,
    /// Optimized code from before a `start` may have made calls that nothing counted.
    is_lower_bound: AtomicBool,
    pub types: TypeSets,
}

/// A site's counters at one moment.
pub struct Counts {
    pub calls: u64,
    /// The part of `calls` that block counters supplied.
    pub estimated_count: u64,
    pub is_lower_bound: bool,
    pub sample_count: u64,
    /// Of the timed calls that have ended.
    pub total_ns: u64,
    pub self_ns: u64,
    pub is_stack_sampled: bool,
    pub max_depth: u32,
    pub throws: u64,
    pub nonlocal_returns: u64,
    pub relinks: u64,
    pub last_relink_ns: u64,
    pub mean_label: Option<f64>,
    pub types: Types,
}

/// What decides whether a site needs its filters.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// A lower bound of the calls that passed the filters.
    pub observed_call_count: u64,
    pub relinks: u64,
    pub is_lower_bound: bool,
    pub is_stack_sampled: bool,
    /// Whether it has had at most one receiver type.
    pub has_stable_types: bool,
    pub has_thrown: bool,
}

/// A call that has taken the slow path.
pub struct CallSample {
    /// The index of the receiver's type in its type set.
    pub receiver_index: Option<usize>,
    pub thread_id: u64,
    /// The id of the platform thread that runs it.
    pub carrier_id: u64,
    /// Whether optimized code made it.
    pub is_optimized: bool,
}

impl Counters {
    pub fn new(tables: &'static CounterTables) -> Counters {
        Counters {
            tables,
            sample_count: 0.into(),
            total_ns: 0.into(),
            self_ns: 0.into(),
            window_start_ns: 0.into(),
            stack_sampled_since: 0.into(),
            throws: 0.into(),
            nonlocal_returns: 0.into(),
            relinks: 0.into(),
            last_relink_ns: 0.into(),
            label_sum: 0.into(),
            label_count: 0.into(),
            countdown_offset: 0.into(),
            stale_count: 0.into(),
            estimated_calls: Mutex::default(),
            max_depth: 0.into(),
            slot: 0.into(),
            is_exact: false.into(),
            is_enabled: false.into(),
            is_suspended: false.into(),
            was_sampled: false.into(),
            is_lower_bound: false.into(),
            types: TypeSets::default(),
        }
    }

    /// Returns whether `mode` has switched the site on or off.
    pub fn set_mode(&self, mode: Mode) -> bool {
        self.is_exact.store(mode == Mode::Exact, Relaxed);
        let is_enabled = mode != Mode::Off;
        if is_enabled == self.is_enabled() {
            return false;
        }
        let offset = self.read_countdowns().saturating_sub(self.countdown_offset.load(Relaxed));
        self.countdown_offset.store(offset, Relaxed);
        self.is_enabled.store(is_enabled, Relaxed);
        if let Some(calls) = &mut *self.estimated_calls.lock() {
            calls.begin_period(calls.counter.clone(), is_enabled);
        }
        true
    }

    /// Says that optimized code may call the site without filters, so only stack samples can time it.
    pub fn mark_lower_bound(&self) {
        self.is_lower_bound.store(true, Relaxed);
        let _ = self.stack_sampled_since.compare_exchange(0, clock::now().max(1), Relaxed, Relaxed);
    }

    pub fn is_lower_bound(&self) -> bool {
        self.is_lower_bound.load(Relaxed)
    }

    /// Suspends the site, whose calls `counter` estimates from now on, or with `None` resumes it.
    pub fn set_block_counter(&self, counter: Option<Arc<BlockCounter>>) {
        self.is_suspended.store(counter.is_some(), Relaxed);
        self.stale_count.store(0, Relaxed);
        self.estimated_calls
            .lock()
            .get_or_insert_default()
            .begin_period(counter, self.is_enabled());
    }

    /// While the site is suspended, the address of its block's counter.
    pub fn get_block_address(&self) -> Option<usize> {
        Some(self.estimated_calls.lock().as_ref()?.counter.as_ref()?.get_address())
    }

    pub fn get_estimated_count(&self) -> u64 {
        self.estimated_calls.lock().as_ref().map_or(0, |calls| calls.get_count())
    }

    pub fn get_stale_count(&self) -> u64 {
        self.stale_count.load(Relaxed)
    }

    pub fn take_stale_count(&self) -> u64 {
        self.stale_count.swap(0, Relaxed)
    }

    /// Whether a call has been sampled during a suspension, since this was last asked.
    pub fn take_was_sampled(&self) -> bool {
        self.was_sampled.swap(false, Relaxed)
    }

    /// Takes no lock.
    pub fn summarize(&self) -> Summary {
        Summary {
            observed_call_count: self.get_observed_count(),
            relinks: self.relinks.load(Relaxed),
            is_lower_bound: self.is_lower_bound(),
            is_stack_sampled: self.get_stack_sampled_since().is_some(),
            has_stable_types: !self.types.has_many_receivers(),
            has_thrown: self.throws.load(Relaxed) + self.nonlocal_returns.load(Relaxed) > 0,
        }
    }

    /// A lower bound of the calls that passed the filters while profiling was on.
    fn get_observed_count(&self) -> u64 {
        let flushed_count =
            self.get_slot().map_or(0, |slot| self.tables.threads.get_flushed_count(slot));
        self.sample_count.load(Relaxed)
            + flushed_count.saturating_sub(self.countdown_offset.load(Relaxed))
    }

    /// Whether the site is being profiled.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled.load(Relaxed)
    }

    pub fn was_called(&self) -> bool {
        self.sample_count.load(Relaxed) > 0
    }

    /// The profiled time from which the sampler supplies the site's time.
    pub fn get_stack_sampled_since(&self) -> Option<u64> {
        Some(self.stack_sampled_since.load(Relaxed)).filter(|&since| since != 0)
    }

    /// Counts `call` of the site `site_id`. Returns its token, and whether it has ended a window.
    #[inline]
    pub fn enter_call(&self, site_id: u32, call: &CallSample) -> (u64, bool) {
        if !self.is_enabled() {
            return (filter::COUNTED_TOKEN as u64, self.count_call_while_off(call));
        }
        let sample_count = self.sample_count.fetch_add(1, Relaxed) + 1;
        let is_timed = self.get_stack_sampled_since().is_none();
        let is_tracked = is_timed || self.is_exact.load(Relaxed);
        let unsampled_count = if is_tracked { 0 } else { self.reset_countdown(call.carrier_id) };
        if let Some(index) = call.receiver_index {
            self.types.count_receiver(index, unsampled_count + 1);
        }
        let ends_window = sample_count.is_multiple_of(WINDOW_CALL_COUNT);
        if !is_tracked {
            if self.is_suspended.load(Relaxed) {
                self.was_sampled.store(true, Relaxed);
                self.stale_count
                    .fetch_add(u64::from(call.is_optimized) * (unsampled_count + 1), Relaxed);
            }
            return (SAMPLED_TOKEN, ends_window);
        }
        let frame = self.tables.shadow_stacks.push_frame(call.thread_id, site_id, is_timed);
        if frame.depth > self.max_depth.load(Relaxed) {
            self.max_depth.fetch_max(frame.depth, Relaxed);
        }
        if ends_window && is_timed {
            self.update_timing_mode();
        }
        (SAMPLED_TOKEN + 1 + u64::from(frame.index), ends_window)
    }

    /// Counts `call` as stale, since its code predates a `stop`. Returns whether it has ended a window.
    #[cold]
    fn count_call_while_off(&self, call: &CallSample) -> bool {
        // A countdown would hide calls from instrumented timing after the next `start`.
        let slot = self.get_slot().filter(|_| self.get_stack_sampled_since().is_some());
        let reset =
            |slot| self.tables.threads.reset_countdown(slot, call.carrier_id, MAX_MEAN_INTERVAL);
        let call_count = slot.map_or(0, reset) + 1;
        (self.stale_count.fetch_add(call_count, Relaxed) + 1).is_multiple_of(WINDOW_CALL_COUNT)
    }

    /// Returns the calls that this thread has counted since its last sampled one.
    fn reset_countdown(&self, carrier_id: u64) -> u64 {
        let (Some(slot), threads) = (self.get_slot(), &self.tables.threads) else { return 0 };
        let interval =
            next_sampling_interval(self.get_observed_count(), self.types.get_receiver_count());
        threads.reset_countdown(slot, carrier_id, interval)
    }

    #[cold]
    fn update_timing_mode(&self) {
        let (total_ns, now) = (self.total_ns.load(Relaxed), clock::now());
        let window_ns = total_ns.saturating_sub(self.window_start_ns.swap(total_ns, Relaxed));
        if !self.tables.timing_budget.admit_window(window_ns, now) {
            let _ = self.stack_sampled_since.compare_exchange(0, now.max(1), Relaxed, Relaxed);
        }
    }

    /// Ends the call on thread `thread_id` for which [`Self::enter_call`] returned `token`.
    #[inline]
    pub fn exit_call(&self, token: u64, thread_id: u64) {
        let Some(index) = token.checked_sub(SAMPLED_TOKEN + 1) else { return };
        let end = self.get_stack_sampled_since();
        if let Some(CallTimes { total_ns, self_ns }) =
            self.tables.shadow_stacks.pop_frame(thread_id, index as usize, end)
        {
            self.total_ns.fetch_add(total_ns, Relaxed);
            self.self_ns.fetch_add(self_ns, Relaxed);
        }
    }

    /// Counts the index of the `label` that a pattern switch matched. It is negative for null.
    pub fn count_label(&self, label: i32) {
        if let Ok(label) = u64::try_from(label) {
            self.label_sum.fetch_add(label, Relaxed);
            self.label_count.fetch_add(1, Relaxed);
        }
    }

    pub fn count_unwinding(&self, is_nonlocal_return: bool) {
        // A call that began before a `stop` or a `reset` may end after it.
        if self.is_enabled() && self.was_called() {
            if is_nonlocal_return { &self.nonlocal_returns } else { &self.throws }
                .fetch_add(1, Relaxed);
        }
    }

    pub fn count_relink(&self) {
        self.tables.relink_count.fetch_add(1, Relaxed);
        // Reading the clock would cost a storm more than counting it does.
        let relinks = self.relinks.fetch_add(1, Relaxed);
        if relinks < 256 || relinks.is_multiple_of(32) {
            self.last_relink_ns.store(clock::now(), Relaxed);
        }
    }

    /// Discards all counts, and frees the slot.
    pub fn clear(&self) {
        self.free_slot();
        let times = [
            &self.total_ns,
            &self.self_ns,
            &self.window_start_ns,
            &self.stack_sampled_since,
            &self.last_relink_ns,
        ];
        let counts = [&self.sample_count, &self.throws, &self.nonlocal_returns, &self.relinks];
        for counter in times.into_iter().chain(counts).chain([&self.label_sum, &self.label_count]) {
            counter.store(0, Relaxed);
        }
        self.countdown_offset.store(0, Relaxed);
        *self.estimated_calls.lock() = None;
        self.is_lower_bound.store(false, Relaxed);
        self.max_depth.store(0, Relaxed);
        self.types.clear();
    }

    pub fn get_slot(&self) -> Option<u16> {
        Some(self.slot.load(Relaxed)).filter(|&slot| slot != 0)
    }

    /// Returns a new slot, unless the site has one or none is free. Callers must take turns.
    pub fn allocate_slot(&self) -> Option<u16> {
        let slot = self.get_slot().is_none().then(|| self.tables.threads.allocate_slot())??;
        self.slot.store(slot, Relaxed);
        Some(slot)
    }

    fn free_slot(&self) {
        if let slot @ 1.. = self.slot.swap(0, Relaxed) {
            self.tables.threads.free_slot(slot);
        }
    }

    /// The calls that countdowns have counted while profiling was on.
    fn get_unsampled_count(&self) -> u64 {
        let offset = self.countdown_offset.load(Relaxed);
        if self.is_enabled() { self.read_countdowns().saturating_sub(offset) } else { offset }
    }

    fn read_countdowns(&self) -> u64 {
        self.get_slot().map_or(0, |slot| self.tables.threads.get_call_count(slot))
    }

    pub fn calls(&self) -> u64 {
        self.sample_count.load(Relaxed) + self.get_unsampled_count() + self.get_estimated_count()
    }

    /// Of the timed calls that have ended.
    pub fn total_ns(&self) -> u64 {
        self.total_ns.load(Relaxed)
    }

    pub fn read(&self) -> Counts {
        let estimated_count = self.get_estimated_count();
        let types = self.types.read(estimated_count);
        let sample_count = self.sample_count.load(Relaxed);
        let label_count = self.label_count.load(Relaxed);
        Counts {
            calls: sample_count + self.get_unsampled_count() + estimated_count,
            estimated_count,
            is_lower_bound: self.is_lower_bound(),
            sample_count,
            total_ns: self.total_ns.load(Relaxed),
            self_ns: self.self_ns.load(Relaxed),
            is_stack_sampled: self.get_stack_sampled_since().is_some(),
            max_depth: self.max_depth.load(Relaxed),
            throws: self.throws.load(Relaxed),
            nonlocal_returns: self.nonlocal_returns.load(Relaxed),
            relinks: self.relinks.load(Relaxed),
            last_relink_ns: self.last_relink_ns.load(Relaxed),
            mean_label: (label_count > 0)
                .then(|| self.label_sum.load(Relaxed) as f64 / label_count as f64),
            types,
        }
    }
}

impl Drop for Counters {
    fn drop(&mut self) {
        self.free_slot();
    }
}
