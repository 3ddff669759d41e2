//! Takes stacks on a timer, for the time of sites whose calls are too short to time, for each
//! site's split into dispatch, running and waiting, and for call stacks.

mod attribution;
mod hot_methods;
mod mechanisms;
mod method_ids;
mod running_time;
mod site_samples;
mod thread_events;
mod threads;
mod tree;
mod virtual_threads;

pub use site_samples::{SiteSampleTable, SiteSamples};

use super::symbols::Symbols;
use crate::context::Context;
use crate::support::call_graph::CallGraph;
use crate::support::clock;
use crossbeam_channel::{Receiver, Sender};
use indyscope_jvm_glue::hotspot::{NativeThread, OsThread};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::{JClass, JObject};
use indyscope_jvm_glue::{Event, Result, StackFrame};
use indyscope_profile::{HotMethod, Samples};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// A program that ends sooner has only instrumented timing, and is spared the cost of setting up.
const START_DELAY: Duration = Duration::from_millis(50);
/// Visiting the threads takes at most one part in this many of one processor.
const COST_RATIO: u32 = 100;
const MAX_TICK_INTERVAL: Duration = Duration::from_millis(250);

/// A stack, innermost frame first, and the span of one thread's time up to now that it stands for.
struct Sample {
    frames: Vec<StackFrame>,
    ns: u64,
    count: u64,
    is_waiting: bool,
    /// Whether `ns` holds the time of other threads too, for which this stack stands.
    is_pooled: bool,
}

pub struct Sampler {
    context: &'static Context,
    state: Mutex<State>,
    thread_events: thread_events::ThreadEvents,
    method_ids: method_ids::MethodIds,
    wakeup_channel: (Sender<()>, Receiver<()>),
    has_thread: AtomicBool,
    is_sampling: AtomicBool,
    has_virtual_threads: AtomicBool,
}

#[derive(Default)]
struct State {
    threads: threads::Threads,
    virtual_threads: virtual_threads::VirtualThreads,
    symbols: Symbols,
    sites: SiteSampleTable,
    tree: tree::Tree,
    /// Readings of the profiled clock, while sampling is on.
    started_at: Option<u64>,
    last_tick_at: u64,
    mean_tick_cost: Duration,
}

impl Sampler {
    pub fn new(context: &'static Context) -> Sampler {
        Sampler {
            context,
            state: Mutex::default(),
            thread_events: Default::default(),
            method_ids: Default::default(),
            wakeup_channel: crossbeam_channel::bounded(1),
            has_thread: AtomicBool::new(false),
            is_sampling: AtomicBool::new(false),
            has_virtual_threads: AtomicBool::new(false),
        }
    }

    /// Call it once the profiled clock runs.
    pub fn resume(&'static self, env: &mut Env) -> Result<()> {
        if self.has_thread.swap(true, Relaxed) {
            self.request_sampling();
            return Ok(());
        }
        self.context.threads.spawn(env, "indyscope sampler", move || self.run())
    }

    /// Call it once the profiled clock has stopped.
    pub fn pause(&self, env: &mut Env) {
        let mut state = self.state.lock();
        self.flush_state(env, &mut state);
        self.release_threads(&mut state);
    }

    /// Attributes all time up to now, also that of threads which have not moved for long.
    pub fn flush(&self, env: &mut Env) {
        self.flush_state(env, &mut self.state.lock());
    }

    /// Stops the signals, at VM death.
    pub fn shut_down(&self) {
        self.thread_events.disable();
    }

    /// Wakes the sampler, since a site has begun to rely on samples.
    pub fn request_sampling(&self) {
        if !self.is_sampling.load(Relaxed) {
            let _ = self.wakeup_channel.0.try_send(());
        }
    }

    /// Says that a site has run on a virtual thread.
    #[inline]
    pub fn enable_virtual_threads(&self) {
        if !self.has_virtual_threads.load(Relaxed) {
            self.has_virtual_threads.store(true, Relaxed);
        }
    }

    /// Runs on `thread` as it starts.
    pub fn handle_thread_start(&self, env: &mut Env, thread: &JObject) -> Result<()> {
        let native = NativeThread::current(env);
        self.thread_events.add_thread(env, self.context, native, thread, true)
    }

    /// Runs on a thread that is ending.
    pub fn handle_thread_end(&self) {
        self.thread_events.end_current_thread();
    }

    pub fn handle_class_prepare(&self, env: &mut Env, class: &JClass) -> Result<()> {
        self.method_ids.assign_to_class(env, self.context.jvm.jvmti, class)
    }

    /// Notices the classes that have unloaded.
    pub fn sweep(&self, env: &Env) {
        self.method_ids.count_leaked_ids(env);
    }

    /// Discards all samples.
    pub fn clear(&self, env: &mut Env) {
        let mut state = self.state.lock();
        self.flush_state(env, &mut state);
        (state.sites, state.tree) = Default::default();
        state.started_at = state.started_at.and(Some(clock::now()));
    }

    /// A copy of the totals by site, as of the last tick.
    pub fn get_site_samples(&self) -> SiteSampleTable {
        self.state.lock().sites.clone()
    }

    pub fn build_call_graph(&self) -> CallGraph {
        self.state.lock().tree.build_call_graph()
    }

    pub fn get_stacks(&self) -> Samples {
        self.state.lock().tree.samples()
    }

    /// Returns what the JIT compilers have done with the methods that have the most samples.
    pub fn describe_hot_methods(&self) -> Vec<HotMethod> {
        let methods = self.state.lock().tree.rank_methods();
        hot_methods::describe_methods(methods)
    }

    /// Removes the samples of the site `site_id`, which has been collected.
    pub fn take_site_samples(&self, site_id: u32) -> Option<SiteSamples> {
        self.state.lock().sites.by_site_id.remove(&site_id)
    }

    /// Makes the stacks name the rows that sites were folded into, given `new_ids` by old id.
    pub fn rename_sites(&self, new_ids: &FxHashMap<u32, u32>) {
        self.state.lock().tree.rename_sites(new_ids);
    }

    fn run(&self) {
        let (jvmti, mut timeout) = (self.context.jvm.jvmti, Some(START_DELAY));
        // Only the first wait and a pause end early: ticks must not depend on what the program does.
        while self.context.threads.receive(&self.wakeup_channel.1, timeout).is_ok() {
            timeout = jvmti.with_env(|env| self.run_step(env)).unwrap_or_else(|cause| {
                tracing::debug!("sampling failed: {cause}");
                Some(MAX_TICK_INTERVAL)
            });
        }
    }

    /// Returns how long to sleep, or `None` until profiling is on again.
    fn run_step(&self, env: &mut Env) -> Result<Option<Duration>> {
        // Starting visits every loaded class, which takes too long to hold the lock.
        let is_starting = clock::is_running() && self.state.lock().started_at.is_none();
        let now = clock::now();
        if is_starting {
            self.acquire_threads(env)?;
        }
        let mut state = self.state.lock();
        if !clock::is_running() {
            self.release_threads(&mut state);
            return Ok(None);
        }
        if state.started_at.is_none() {
            if !is_starting || !self.is_sampling.load(Relaxed) {
                return Ok(Some(Duration::ZERO));
            }
            (state.started_at, state.last_tick_at) = (Some(now), now);
        }
        // A random length, so that ticks cannot lock onto a periodic program.
        Ok(Some(self.tick(env, &mut state).mul_f64(0.5 + fastrand::f64())))
    }

    fn acquire_threads(&self, env: &mut Env) -> Result<()> {
        let jvmti = self.context.jvm.jvmti;
        self.is_sampling.store(true, Relaxed);
        let has_signals = self.thread_events.enable(self.context, choose_period(0));
        jvmti.set_event(Event::ThreadStart, true)?;
        // The threads come first, so that their time counts while the classes are visited.
        jvmti.for_each_thread(env, |env, java| {
            if let Some(native) = NativeThread::find(env, java) {
                let _ = self.thread_events.add_thread(env, self.context, native, java, false);
            }
        })?;
        if has_signals {
            jvmti.set_event(Event::ClassPrepare, true)?;
            self.method_ids.assign_to_loaded_classes(env, jvmti)?;
            jvmti.set_event(Event::ClassLoad, true)?;
        }
        Ok(())
    }

    /// Leaves nothing on that could cost the program.
    fn release_threads(&self, state: &mut State) {
        self.is_sampling.store(false, Relaxed);
        for event in [Event::ThreadStart, Event::ClassLoad, Event::ClassPrepare] {
            let _ = self.context.jvm.jvmti.set_event(event, false);
        }
        self.thread_events.disable();
        (state.threads, state.started_at) = Default::default();
    }

    /// Returns the mean time until the next tick.
    fn tick(&self, env: &mut Env, state: &mut State) -> Duration {
        let now = clock::now();
        let elapsed_ns = now.saturating_sub(std::mem::replace(&mut state.last_tick_at, now));
        let period = choose_period(now.saturating_sub(state.started_at.unwrap_or(now)));
        self.thread_events.set_period(period);

        let cpu_time_before = read_own_cpu_time();
        let mut samples = state.threads.tick(env, self.context, &self.thread_events);
        state.tree.add_cpu_time(std::mem::take(&mut state.threads.cpu_ns));
        let cost = read_own_cpu_time().saturating_sub(cpu_time_before);
        state.mean_tick_cost = (state.mean_tick_cost * 15 + cost) / 16;

        if self.has_virtual_threads.load(Relaxed) {
            samples.extend(state.virtual_threads.tick(env, self.context, elapsed_ns));
        }
        self.record_samples(env, state, samples);
        (state.mean_tick_cost * COST_RATIO).clamp(period, MAX_TICK_INTERVAL)
    }

    fn flush_state(&self, env: &mut Env, state: &mut State) {
        if state.started_at.is_some() {
            self.tick(env, state);
            let samples = state.threads.flush();
            self.record_samples(env, state, samples);
        }
    }

    fn record_samples(&self, env: &mut Env, state: &mut State, samples: Vec<Sample>) {
        let (context, now) = (self.context, clock::now());
        for sample in samples.iter().filter(|sample| sample.ns > 0) {
            let stack = attribution::Stack::resolve(env, context, &mut state.symbols, sample);
            // Threads that idle outside every site say nothing.
            if !sample.is_waiting || stack.sites().next().is_some() {
                state.sites.add_sample(&stack, sample, now);
                state.tree.add(context, &mut state.symbols, &stack, sample, now);
            }
        }
    }
}

/// The timers' period after `sampled_ns` of sampling: short runs need many samples soon.
fn choose_period(sampled_ns: u64) -> Duration {
    Duration::from_millis(match sampled_ns / 1_000_000_000 {
        0..2 => 3,
        2..60 => 10,
        _ => 20,
    })
}

/// Unlike the wall clock, this does not charge the sampler for the time in which it was preempted.
fn read_own_cpu_time() -> Duration {
    Duration::from_nanos(OsThread::current().cpu_ns().unwrap_or(0))
}
