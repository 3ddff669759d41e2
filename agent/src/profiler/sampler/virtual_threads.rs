//! Samples virtual threads that wait. Those that run are seen on their carriers.
//!
//! JVMTI cannot list them, and its events for them slow every switch, so this asks the JDK's thread
//! containers as a thread dump does, and only once a site has run on a virtual thread.

use super::threads::MAX_FRAMES;
use super::{COST_RATIO, Sample, read_own_cpu_time};
use crate::context::Context;
use crate::support::clock;
use indyscope_jvm_glue::jni::objects::{JObject, JObjectArray};
use indyscope_jvm_glue::jni::refs::Weak;
use indyscope_jvm_glue::jni::strings::JNIStr;
use indyscope_jvm_glue::jni::{Env, jni_sig, jni_str};
use indyscope_jvm_glue::{Result, ThreadState};

/// The JDK lists its platform threads too, and a small program should need no luck.
const THREADS_PER_ROUND: usize = 24;
const FIRST_INTERVAL_NS: u64 = 10_000_000;
const MAX_INTERVAL_NS: u64 = 2_000_000_000;

#[derive(Default)]
pub struct VirtualThreads {
    unsampled_ns: u64,
    listing: CostLimit,
    polling: CostLimit,
    /// Those of the last listing, each of which stands for `weight` threads.
    chosen: Vec<Weak<JObject<'static>>>,
    weight: f64,
    /// Whether the last two listings chose the same threads, so that polling those is as good as listing.
    is_stable: bool,
}

/// Spaces out a piece of work so that it takes one part in [`COST_RATIO`] of a processor.
#[derive(Default)]
struct CostLimit {
    interval_ns: u64,
    due_at: u64,
}

impl CostLimit {
    fn is_due(&self) -> bool {
        clock::now() >= self.due_at
    }

    fn run_work<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = read_own_cpu_time();
        let result = work();
        let interval = read_own_cpu_time().saturating_sub(start) * COST_RATIO;
        // The first round loads classes, so the interval grows only gradually.
        let max_interval_ns = (2 * self.interval_ns.max(FIRST_INTERVAL_NS)).min(MAX_INTERVAL_NS);
        self.interval_ns = (interval.as_nanos() as u64).min(max_interval_ns);
        self.due_at = clock::now() + self.interval_ns;
        result
    }
}

impl VirtualThreads {
    /// Returns the samples that stand for the `elapsed_ns` since the last tick, if any are due.
    pub fn tick(&mut self, env: &mut Env, context: &Context, elapsed_ns: u64) -> Vec<Sample> {
        self.unsampled_ns += elapsed_ns;
        if !self.polling.is_due() || !(self.is_stable || self.listing.is_due()) {
            return Vec::new();
        }
        if self.listing.is_due() {
            let choose = || env.with_local_frame(16 + THREADS_PER_ROUND, choose_threads);
            let listed = self.listing.run_work(choose);
            let (chosen, weight) =
                listed.inspect_err(|_| env.exception_clear()).unwrap_or_default();
            let is_same =
                |(old, new): (&Weak<_>, &Weak<_>)| env.is_same_object(old, new).unwrap_or(false);
            self.is_stable = !chosen.is_empty()
                && chosen.len() == self.chosen.len()
                && self.chosen.iter().zip(&chosen).all(is_same);
            (self.chosen, self.weight) = (chosen, weight);
        }
        let ns = (std::mem::take(&mut self.unsampled_ns) as f64 * self.weight) as u64;
        let jvmti = context.jvm.jvmti;
        let take_sample = |thread: &Weak<JObject<'static>>| {
            let thread = thread.upgrade_local(env).ok()??;
            let is_waiting = jvmti.thread_state(&thread) == ThreadState::Waiting;
            let frames = is_waiting.then(|| jvmti.stack(&thread, MAX_FRAMES).ok()).flatten();
            env.delete_local_ref(thread);
            Some(Sample { frames: frames?, ns, count: 1, is_waiting, is_pooled: true })
        };
        self.polling.run_work(|| self.chosen.iter().filter_map(take_sample).collect())
    }
}

/// Returns some virtual threads, chosen at random, and how many each stands for.
fn choose_threads(env: &mut Env) -> Result<(Vec<Weak<JObject<'static>>>, f64)> {
    let containers = jni_str!("jdk/internal/vm/ThreadContainers");
    let root = env.call_static_method(
        containers,
        jni_str!("root"),
        jni_sig!("()Ljdk/internal/vm/ThreadContainer;"),
        &[],
    )?;
    let all = env.new_object(jni_str!("java/util/ArrayList"), jni_sig!("()V"), &[])?;
    collect_threads(env, &root.l()?, &all)?;

    let count = env.call_method(&all, jni_str!("size"), jni_sig!("()I"), &[])?.i()?;
    let chosen = fastrand::choose_multiple(0..count, THREADS_PER_ROUND);
    let weight = f64::from(count) / chosen.len().max(1) as f64;
    let mut threads = Vec::new();
    for index in chosen {
        let thread = env
            .call_method(&all, jni_str!("get"), jni_sig!("(I)Ljava/lang/Object;"), &[index.into()])?
            .l()?;
        if env.call_method(&thread, jni_str!("isVirtual"), jni_sig!("()Z"), &[])?.z()? {
            threads.push(env.new_weak_ref(&thread)?);
        }
    }
    Ok((threads, weight))
}

fn collect_threads(env: &mut Env, container: &JObject, all: &JObject) -> Result<()> {
    env.with_local_frame(16, |env| {
        let threads = call_stream_method(env, container, jni_str!("threads"))?;
        let add_all = jni_sig!("(Ljava/util/Collection;[Ljava/lang/Object;)Z");
        env.call_static_method(
            jni_str!("java/util/Collections"),
            jni_str!("addAll"),
            add_all,
            &[all.into(), (&threads).into()],
        )?;
        let children = call_stream_method(env, container, jni_str!("children"))?;
        (0..children.len(env)?).try_for_each(|index| {
            let child = children.get_element(env, index)?;
            collect_threads(env, &child, all)?;
            env.delete_local_ref(child);
            Ok(())
        })
    })
}

fn call_stream_method<'local>(
    env: &mut Env<'local>,
    container: &JObject,
    method: &JNIStr,
) -> Result<JObjectArray<'local>> {
    let stream =
        env.call_method(container, method, jni_sig!("()Ljava/util/stream/Stream;"), &[])?.l()?;
    let array = env
        .call_method(&stream, jni_str!("toArray"), jni_sig!("()[Ljava/lang/Object;"), &[])?
        .l()?;
    Ok(JObjectArray::<JObject>::cast_local(env, array)?)
}
