//! Divides each platform thread's wall time among its stacks.
//!
//! Each tick splits the time since the last one into running and waiting time. The next stack of
//! either sort takes the time that has accumulated for that sort. A running thread gives its stacks
//! by a signal. A waiting one is asked once, and that stack holds until it uses a processor again.

use super::Sample;
use super::running_time::{Interval, RunningTime, WakeupDelay};
use super::thread_events::{AddedThread, EndedThread, ThreadEvents};
use crate::context::Context;
use crate::support::clock;
use indyscope_jvm_glue::hotspot::{self, OsThread, RunningStack};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::jni::refs::Weak;
use indyscope_jvm_glue::{Jvmti, Result, StackFrame, ThreadState};
use rustc_hash::FxHashMap;
use std::mem::{replace, take};

pub const MAX_FRAMES: usize = 4096;

/// A thread whose signals have given no stack for this much processor time is stopped and asked.
const SIGNAL_TIMEOUT_NS: u64 = 200_000_000;
/// The first time between two stack walks whose purpose is to create method ids. Those ids may leak,
/// so each walk makes the next interval 5% longer.
const METHOD_ID_INTERVAL_NS: u64 = 100_000_000;

struct Thread {
    java: Weak<JObject<'static>>,
    has_timer: bool,
    is_new: bool,
    /// JVMTI calls a carrier waiting while it runs a virtual thread.
    is_carrier: Option<bool>,
    /// Readings of the profiled clock, the thread's clock and the safepoint time at the last visit.
    visited_at: u64,
    cpu_ns: u64,
    safepoint_ns: Option<u64>,
    running_time: RunningTime,
    /// The time that no stack has taken yet.
    running_ns: u64,
    waiting_ns: u64,
    waiting_tick_count: u64,
    cpu_ns_at_last_stack: u64,
    last_running_stack: Option<Vec<StackFrame>>,
    waiting_stack: Option<Vec<StackFrame>>,
}

impl Thread {
    fn new(added: AddedThread) -> Thread {
        Thread {
            java: added.java,
            has_timer: added.has_timer,
            is_new: added.is_new,
            is_carrier: None,
            visited_at: added.added_at,
            cpu_ns: added.cpu_ns,
            safepoint_ns: hotspot::safepoint_time_ns(),
            running_time: added.running_time,
            running_ns: 0,
            waiting_ns: 0,
            waiting_tick_count: 0,
            cpu_ns_at_last_stack: added.cpu_ns,
            last_running_stack: None,
            waiting_stack: None,
        }
    }

    /// Ends the current interval at the readings `now` and `cpu_ns`.
    fn end_interval(&mut self, now: u64, cpu_ns: Option<u64>) -> Interval {
        let (cpu_ns, safepoint_ns) = (cpu_ns.unwrap_or(self.cpu_ns), hotspot::safepoint_time_ns());
        let safepoint_readings = safepoint_ns.zip(replace(&mut self.safepoint_ns, safepoint_ns));
        Interval {
            elapsed_ns: now.saturating_sub(replace(&mut self.visited_at, now)),
            cpu_ns: cpu_ns.saturating_sub(replace(&mut self.cpu_ns, cpu_ns)),
            safepoint_ns: safepoint_readings.map(|(now, before)| now.saturating_sub(before)),
            is_in_java: false,
        }
    }

    fn add_time(&mut self, elapsed_ns: u64, running_ns: u64) {
        self.running_ns += running_ns;
        self.waiting_ns += elapsed_ns.saturating_sub(running_ns);
    }

    fn take_waiting_sample(&mut self) -> Option<Sample> {
        let frames = self.waiting_stack.clone()?;
        let (ns, count) = (take(&mut self.waiting_ns), take(&mut self.waiting_tick_count));
        Some(Sample { frames, ns, count, is_waiting: true, is_pooled: false })
    }

    /// Gives the running time since the last stack to that stack.
    fn take_remainder_sample(&mut self) -> Option<Sample> {
        let frames = self.last_running_stack.clone()?;
        Some(Sample {
            frames,
            ns: take(&mut self.running_ns),
            count: 0,
            is_waiting: false,
            is_pooled: false,
        })
    }

    fn set_running_stack(&mut self, frames: Vec<StackFrame>, ns: u64) -> Sample {
        (self.last_running_stack, self.cpu_ns_at_last_stack) = (Some(frames.clone()), self.cpu_ns);
        Sample { frames, ns, count: 1, is_waiting: false, is_pooled: false }
    }

    fn is_carrier(&mut self, env: &mut Env, jvmti: Jvmti, java: &JObject) -> Result<bool> {
        if self.is_carrier.is_none() {
            let class = env.get_object_class(java)?;
            self.is_carrier = Some(jvmti.class_name(&class)? == "jdk.internal.misc.CarrierThread");
        }
        Ok(self.is_carrier == Some(true))
    }
}

#[derive(Default)]
pub struct Threads {
    by_id: FxHashMap<OsThread, Thread>,
    wakeup_delay: WakeupDelay,
    /// How many threads lacked a stack at the last tick.
    stack_request_count: u32,
    /// The running time of threads that ended before their first signal. Most short threads do, so
    /// the first stacks of other new threads stand for them.
    unsampled_ns: u64,
    last_first_stack: Option<Vec<StackFrame>>,
    next_method_id_walk_at: u64,
    method_id_interval_ns: u64,
    /// Processor time and JVM pauses of the threads that ran, until the sampler takes it.
    pub cpu_ns: u64,
}

impl Threads {
    /// Visits every thread, and returns the samples that are complete.
    pub fn tick(&mut self, env: &mut Env, context: &Context, events: &ThreadEvents) -> Vec<Sample> {
        let (stacks, (added, ended)) = (events.take_stacks(), events.take_threads());
        let mut ended: FxHashMap<OsThread, Option<EndedThread>> =
            ended.into_iter().map(|thread| (thread.os, Some(thread))).collect();
        // A native thread may detach and attach again, as the main thread does before the JVM exits.
        let (reattached, added): (Vec<_>, Vec<_>) = added.into_iter().partition(|thread| {
            matches!(ended.get(&thread.os), Some(Some(end)) if end.ended_at <= thread.added_at)
        });
        self.add_threads(added);
        for own in context.threads.list_running() {
            if self.by_id.remove(&own).is_some() {
                events.delete_timer(own);
            }
        }
        // Before JDK 17, asking one thread for its stack stops them all.
        let max_stack_count = if context.jvm.release < 17 { 2 } else { 8 };
        let mut tick = Tick {
            jvmti: context.jvm.jvmti,
            stack_probability: f64::from(max_stack_count)
                / f64::from(self.stack_request_count.max(1)),
            stack_request_count: 0,
            wakeup_delay: &mut self.wakeup_delay,
            cpu_ns: &mut self.cpu_ns,
            samples: Vec::new(),
        };
        for (&os, thread) in &mut self.by_id {
            if let Some(Some(ended)) = ended.get(&os) {
                tick.visit_ended(thread, ended);
            } else if !tick.visit(env, os, thread).unwrap_or(true) {
                events.delete_timer(os);
                ended.insert(os, None);
            }
        }
        let mut samples = tick.samples;
        self.stack_request_count = tick.stack_request_count;
        self.create_method_ids(env, context.jvm.jvmti, &stacks);
        self.weigh_running_stacks(stacks, &mut samples);
        for mut thread in ended.keys().filter_map(|os| self.by_id.remove(os)) {
            samples.extend(thread.take_waiting_sample());
            samples.extend(thread.take_remainder_sample());
            self.unsampled_ns += thread.running_ns;
        }
        self.add_threads(reattached);
        samples
    }

    fn add_threads(&mut self, added: Vec<AddedThread>) {
        self.by_id.extend(added.into_iter().map(|thread| (thread.os, Thread::new(thread))));
    }

    fn weigh_running_stacks(&mut self, mut stacks: Vec<RunningStack>, samples: &mut Vec<Sample>) {
        stacks.sort_by_key(|stack| stack.thread);
        for stacks in stacks.chunk_by_mut(|a, b| a.thread == b.thread) {
            let Some(thread) = self.by_id.get_mut(&stacks[0].thread) else { continue };
            if thread.is_new && thread.last_running_stack.is_none() {
                self.last_first_stack = Some(stacks[0].frames.clone());
                let frames = stacks[0].frames.clone();
                samples.push(pool_sample(frames, take(&mut self.unsampled_ns)));
            }
            let ns = take(&mut thread.running_ns) / stacks.len() as u64;
            for stack in stacks {
                samples.push(thread.set_running_stack(take(&mut stack.frames), ns));
            }
        }
    }

    /// Walks through JVMTI a thread of `stacks` that has frames without ids, which gives them ids.
    fn create_method_ids(&mut self, env: &mut Env, jvmti: Jvmti, stacks: &[RunningStack]) {
        let lacks_ids = |stack: &&RunningStack| stack.frames.iter().any(|f| f.method.is_null());
        let thread = stacks.iter().find(lacks_ids).and_then(|stack| self.by_id.get(&stack.thread));
        if let Some(thread) = thread.filter(|_| clock::now() >= self.next_method_id_walk_at)
            && let Ok(Some(java)) = thread.java.upgrade_local(env)
        {
            let _ = jvmti.stack(&java, MAX_FRAMES);
            env.delete_local_ref(java);
            let interval_ns = self.method_id_interval_ns.max(METHOD_ID_INTERVAL_NS);
            self.next_method_id_walk_at = clock::now() + interval_ns;
            self.method_id_interval_ns = interval_ns + interval_ns / 20;
        }
    }

    /// Gives all time that no stack has taken yet to the last stacks.
    pub fn flush(&mut self) -> Vec<Sample> {
        let mut samples = Vec::new();
        for thread in self.by_id.values_mut() {
            samples.extend(thread.take_waiting_sample());
            samples.extend(thread.take_remainder_sample());
        }
        let frames = self.last_first_stack.clone();
        samples.extend(frames.map(|frames| pool_sample(frames, take(&mut self.unsampled_ns))));
        samples
    }
}

fn pool_sample(frames: Vec<StackFrame>, ns: u64) -> Sample {
    Sample { frames, ns, count: 0, is_waiting: false, is_pooled: true }
}

struct Tick<'a> {
    jvmti: Jvmti,
    /// The probability that a thread which lacks a stack is asked for one.
    stack_probability: f64,
    stack_request_count: u32,
    wakeup_delay: &'a mut WakeupDelay,
    cpu_ns: &'a mut u64,
    samples: Vec<Sample>,
}

impl Tick<'_> {
    fn visit_ended(&mut self, thread: &mut Thread, ended: &EndedThread) {
        let interval = thread.end_interval(ended.ended_at, ended.cpu_ns);
        *self.cpu_ns += interval.cpu_ns;
        let running_ns =
            thread.running_time.measure_interval(interval, self.wakeup_delay, || ended.statistics);
        self.end_wait(thread, interval.elapsed_ns, running_ns.unwrap_or(interval.cpu_ns));
    }

    /// Adds an interval in which `thread` has run, and so has left the wait whose stack is known.
    fn end_wait(&mut self, thread: &mut Thread, elapsed_ns: u64, running_ns: u64) {
        self.samples.extend(thread.take_waiting_sample());
        thread.waiting_stack = None;
        thread.add_time(elapsed_ns, running_ns);
    }

    /// Returns whether the thread is still alive.
    fn visit(&mut self, env: &mut Env, os: OsThread, thread: &mut Thread) -> Result<bool> {
        let cpu_ns = os.cpu_ns();
        let mut interval = thread.end_interval(clock::now(), cpu_ns);
        let is_idle = cpu_ns.is_some() && interval.cpu_ns == 0;
        if !is_idle {
            *self.cpu_ns += interval.cpu_ns + interval.safepoint_ns.unwrap_or(0);
        }
        if is_idle && thread.waiting_stack.is_some() {
            thread.add_time(interval.elapsed_ns, 0);
            thread.waiting_tick_count += 1;
            return Ok(true);
        }
        env.with_local_frame(8, |env| {
            let Some(java) = thread.java.upgrade_local(env)? else { return Ok(false) };
            let state = self.jvmti.thread_state(&java);
            if state == ThreadState::Ended {
                return Ok(false);
            }
            let is_carrier =
                state == ThreadState::Waiting && thread.is_carrier(env, self.jvmti, &java)?;
            interval.is_in_java = state == ThreadState::InJava;
            let measured_ns = if is_idle && !thread.running_time.is_running() {
                Some(0)
            } else {
                let read_statistics = || os.read_scheduler_statistics();
                thread.running_time.measure_interval(interval, self.wakeup_delay, read_statistics)
            };
            let is_running = match state {
                // A thread that sleeps inside the JVM, as the reference handler does, is idle here.
                ThreadState::InJava if !is_idle => true,
                ThreadState::Waiting if !is_carrier => false,
                _ if measured_ns.is_some() => thread.running_time.is_running(),
                _ => os.is_runnable(),
            };
            let running_ns = measured_ns.unwrap_or(interval.elapsed_ns * u64::from(is_running));
            self.end_wait(thread, interval.elapsed_ns, running_ns);
            if !is_running {
                thread.waiting_tick_count += 1;
                thread.waiting_stack =
                    if is_carrier { Some(Vec::new()) } else { self.request_stack(&java) };
            } else if (!thread.has_timer
                || thread.cpu_ns > thread.cpu_ns_at_last_stack + SIGNAL_TIMEOUT_NS)
                && let Some(frames) = self.request_stack(&java)
            {
                let ns = take(&mut thread.running_ns);
                self.samples.push(thread.set_running_stack(frames, ns));
            }
            Ok(true)
        })
    }

    fn request_stack(&mut self, java: &JObject) -> Option<Vec<StackFrame>> {
        self.stack_request_count += 1;
        let is_chosen = fastrand::f64() < self.stack_probability;
        is_chosen.then(|| self.jvmti.stack(java, MAX_FRAMES).ok()).flatten()
    }
}
