//! The thread that makes stubs, so that no compilation holds up the caches or the program.

use super::callee_optimizer::{CalleeOptimizer, PollContext};
use super::code_memory::CodeMemory;
use super::reason::StubReason;
use super::task::{StubTask, TaskState};
use crate::context::Context;
use crate::optimizer::cpu_budget::CpuBudget;
use crate::shim::bindings::stub_site;
use crossbeam_channel::{Receiver, Sender};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::{Error, Result, hotspot};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const SWEEP_INTERVAL: Duration = Duration::from_millis(500);
/// Without a budget, polls are at least this far apart.
const THROTTLED_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// The processor time that the thread may use at once, above its steady share.
const BURST_CPU_TIME: Duration = Duration::from_secs(5);

pub struct StubCompiler {
    context: &'static Context,
    /// Takes new tasks, and `None` to wake the thread. Set when the thread starts.
    compile_queue: Mutex<Option<Sender<Option<Arc<TaskState>>>>>,
    /// Every entry class reads this byte before its guards.
    is_disabled: AtomicBool,
    is_jni_intercepted: AtomicBool,
}

struct ScheduledTask {
    state: Arc<TaskState>,
    optimizer: Option<CalleeOptimizer>,
    next_poll_at: Duration,
}

impl StubCompiler {
    pub fn new(context: &'static Context) -> Self {
        let (compile_queue, is_disabled, is_jni_intercepted) = Default::default();
        Self { context, compile_queue, is_disabled, is_jni_intercepted }
    }

    /// Call this before the program runs. Without it, each final field gets a guard of its own.
    pub fn intercept_jni(&self, env: &mut Env) -> Result<()> {
        self.context.jvm.jvmti.intercept_final_field_lookups(env)?;
        self.is_jni_intercepted.store(true, Ordering::Release);
        Ok(())
    }

    /// Starts work on `callee`, which is an `IndyscopeCallee`.
    pub fn begin_task(&'static self, env: &mut Env, callee: &JObject) -> Result<StubTask> {
        let sender = self.ensure_compiler_thread(env)?;
        let site = stub_site::new(env, callee)?;
        let state = Arc::new(TaskState::new(self.context, env.new_weak_ref(&site)?));
        sender.send(Some(state.clone())).map_err(|_| Error::other("the JVM is exiting"))?;
        Ok(StubTask { state, wakeup_sender: sender })
    }

    /// Makes every stub miss from now on. Needs no Java stack and no heap, so it cannot fail.
    pub fn disable_stubs(&self) {
        self.is_disabled.store(true, Ordering::SeqCst);
    }

    fn ensure_compiler_thread(
        &'static self,
        env: &mut Env,
    ) -> Result<Sender<Option<Arc<TaskState>>>> {
        let mut queue = self.compile_queue.lock();
        if let Some(sender) = &*queue {
            return Ok(sender.clone());
        }
        self.context.shim.define(env, "stub")?;
        let (sender, receiver) = crossbeam_channel::unbounded();
        self.context.threads.spawn(env, "indyscope-stubs", move || self.run(&receiver))?;
        Ok(queue.insert(sender).clone())
    }

    fn run(&'static self, queue: &Receiver<Option<Arc<TaskState>>>) {
        let (clock, mut budget) = (Instant::now(), CpuBudget::new(BURST_CPU_TIME));
        let (mut tasks, mut code_memory) = (Vec::<ScheduledTask>::new(), CodeMemory::default());
        let mut next_sweep_at = Duration::ZERO;
        loop {
            let deadline = tasks.iter().map(|task| task.next_poll_at).fold(next_sweep_at, Ord::min);
            let timeout = deadline.saturating_sub(clock.elapsed());
            let Ok(message) = self.context.threads.receive(queue, Some(timeout)) else { return };
            tasks.extend(message.flatten().map(|state| ScheduledTask {
                state,
                optimizer: None,
                next_poll_at: Duration::ZERO,
            }));
            let optimizers = tasks.iter().filter_map(|task| task.optimizer.as_ref());
            let min_call_ns = optimizers
                .filter_map(|optimizer| optimizer.policy.benchmarked_call_ns(clock.elapsed()))
                .reduce(f64::min);
            tasks.retain_mut(|task| {
                let is_cancelled = task.state.is_cancelled.load(Ordering::Acquire);
                if task.next_poll_at > clock.elapsed() && !is_cancelled {
                    return true;
                }
                let poll = PollContext {
                    context: self.context,
                    clock,
                    min_call_ns,
                    has_budget: budget.charge_current_thread().is_zero(),
                    code_memory: &mut code_memory,
                    disabled_flag: &self.is_disabled,
                    is_jni_intercepted: self.is_jni_intercepted.load(Ordering::Acquire),
                };
                let is_active = !is_cancelled && task.poll(poll);
                if !is_active {
                    task.finish();
                }
                is_active
            });
            if next_sweep_at <= clock.elapsed() {
                next_sweep_at = clock.elapsed() + SWEEP_INTERVAL;
                code_memory.free_unreachable(self.context.jvm.jvmti);
            }
        }
    }
}

impl ScheduledTask {
    /// Returns whether there is to be another poll.
    fn poll(&mut self, mut poll: PollContext) -> bool {
        let result = if hotspot::has_debugger_agent() {
            Err(StubReason::DebuggerLoaded)
        } else if poll.disabled_flag.load(Ordering::SeqCst) {
            Err(StubReason::RevocationFailed)
        } else {
            let result = self.state.with_java(|java| {
                let optimizer = match &mut self.optimizer {
                    Some(optimizer) => optimizer,
                    absent => absent.insert(CalleeOptimizer::new(self.state.clone(), java, &poll)?),
                };
                optimizer.poll(java, &mut poll)
            });
            result.map_err(StubReason::from)
        };
        let interval = result.unwrap_or_else(|reason| {
            self.state.status.lock().reason = reason;
            None
        });
        let min_interval = if poll.has_budget { Duration::ZERO } else { THROTTLED_POLL_INTERVAL };
        self.next_poll_at = poll.clock.elapsed() + min_interval.max(interval.unwrap_or_default());
        interval.is_some()
    }

    fn finish(&self) {
        // Fails only if the site has been collected.
        let _ = self.state.with_java(|java| java.site.call(stub_site::uninstall));
        self.state.update_counters(|_| {});
        self.state.is_abandoned.store(true, Ordering::Release);
    }
}
