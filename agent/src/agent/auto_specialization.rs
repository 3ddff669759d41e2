//! `specialize=auto`: rewrites the calls of hot methods that may get a stub, and restores those
//! whose stub is rejected. It spans the profiler, the optimizer and the call rewriter.

use super::Agent;
use crate::instrumentation::call_rewriting::CallSet;
use crate::optimizer::StubVerdict;
use crate::optimizer::stub::Screening;
use crate::support::call_graph::CallGraph;
use indyscope_jvm_glue::hotspot::{MethodStateReader, has_debugger_agent};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JClass;
use indyscope_jvm_glue::{MethodId, MethodName, Result};
use indyscope_profile::Kind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const MIN_INTERVAL: Duration = Duration::from_millis(400);
const MAX_INTERVAL: Duration = Duration::from_secs(10);
/// A retransformation revokes all stubs, so it waits up to this long for benchmarks in progress.
const VERDICT_TIMEOUT: Duration = Duration::from_secs(30);
const MIN_SAMPLED_NS: u64 = 100_000_000;
/// The least shares of the running time for a candidate, and for one of its callers.
const CANDIDATE_SHARE: f64 = 0.1;
const CALLER_SHARE: f64 = 0.02;
const MAX_CANDIDATES_PER_ROUND: usize = 8;
/// Bounds the retransformations in the life of the process.
const MAX_TRIED_CALLS: usize = 64;
const MAX_STACK_DEPTH: usize = 4096;
/// A method is short if it has had this many calls, with fewer loop iterations than this in each.
const SHORT_METHOD_CALLS: u64 = 1000;
const SHORT_METHOD_ITERATIONS: u64 = 10_000;

pub struct AutoSpecializer {
    next_round_at: Instant,
    interval: Duration,
    previous_graph: CallGraph,
    previous_candidates: FxHashSet<MethodId>,
    /// By the caller's class and the callee. No call is tried twice.
    tried_calls: FxHashSet<(String, MethodId)>,
    classes: BTreeMap<String, RewrittenClass>,
    last_rewrite_at: Instant,
}

#[derive(Clone)]
struct RewrittenClass {
    /// Any method of the class. Unlike a reference, it does not keep the class loaded.
    member: MethodId,
    calls: CallSet,
    /// Sites up to this serial belong to earlier versions of the class.
    last_obsolete_serial: u64,
}

impl AutoSpecializer {
    pub fn new(now: Instant) -> Self {
        let (previous_graph, previous_candidates, tried_calls, classes) = Default::default();
        Self {
            next_round_at: now + MIN_INTERVAL,
            interval: MIN_INTERVAL,
            previous_graph,
            previous_candidates,
            tried_calls,
            classes,
            last_rewrite_at: now,
        }
    }

    /// Does nothing unless a round is due at time `now`.
    pub fn run_round(&mut self, env: &mut Env, agent: &Agent, now: Instant) {
        // Beside a debugger there are no stubs, and a retransformation would clear breakpoints.
        if now < self.next_round_at
            || !agent.optimizer.current_level().native
            || has_debugger_agent()
        {
            return;
        }
        self.interval = self.interval.mul_f64(1.1).min(MAX_INTERVAL);
        self.next_round_at = now + self.interval;
        let (mut changes, is_pending) = self.remove_rejected_calls(agent);
        let graph = agent.profiler.sampler.build_call_graph();
        let recent = graph.clone().subtract(&self.previous_graph);
        if is_pending && now < self.last_rewrite_at + VERDICT_TIMEOUT
            || recent.running_ns < MIN_SAMPLED_NS
        {
            return;
        }
        self.previous_graph = graph;
        let new_calls = self.add_candidate_calls(agent, &recent, &mut changes);
        if changes.is_empty() {
            return;
        }
        let excluded = find_long_running_classes(env, agent, &recent);
        for (name, mut class) in changes {
            if excluded.contains(&name) {
                tracing::debug!("specialize=auto: {name} has a hot frame that may never return");
                continue;
            }
            self.tried_calls
                .extend(new_calls.iter().filter(|(caller, _)| *caller == name).cloned());
            agent.context.registry.for_each(|site| {
                class.last_obsolete_serial = class.last_obsolete_serial.max(site.serial);
            });
            let result = agent.context.jvm.jvmti.with_env(|env| {
                let java: JClass = agent.context.jvm.jvmti.declaring_class(env, class.member)?;
                agent.call_rewriter.set_automatic_calls(env, &java, &name, class.calls.clone())
            });
            let names: Vec<_> = class.calls.iter().map(|(name, _)| name.as_str()).collect();
            match result {
                Ok(()) => tracing::info!("specialize=auto: rewritten calls in {name}: {names:?}"),
                Err(cause) => tracing::info!("specialize=auto cannot retransform {name}: {cause}"),
            }
            self.classes.insert(name, class);
            (self.last_rewrite_at, self.interval) = (now, 2 * MIN_INTERVAL);
            self.next_round_at = Instant::now() + self.interval;
        }
    }

    /// Returns the classes that have such calls, without them, and whether any verdict is pending.
    fn remove_rejected_calls(&self, agent: &Agent) -> (BTreeMap<String, RewrittenClass>, bool) {
        let mut verdicts: BTreeMap<(&String, String), StubVerdict> = BTreeMap::new();
        let oldest = self.classes.values().map(|class| class.last_obsolete_serial).min();
        for site in oldest.map_or(Vec::new(), |serial| agent.context.registry.sites_after(serial)) {
            if let Some((name, class)) = self.classes.get_key_value(&*site.location.class)
                && site.descriptor.kind == Kind::Promoted
                && site.serial > class.last_obsolete_serial
            {
                let verdict = verdicts.entry((name, site.descriptor.name.to_string())).or_default();
                *verdict = agent.optimizer.get_stub_verdict(&site).max(*verdict);
            }
        }
        let mut changes = BTreeMap::new();
        for (name, class) in &self.classes {
            let mut changed = class.clone();
            changed.calls.retain(|(method, _)| {
                verdicts.get(&(name, method.clone())) != Some(&StubVerdict::Rejected)
            });
            if changed.calls.len() < class.calls.len() {
                changes.insert(name.clone(), changed);
            }
        }
        (changes, verdicts.values().any(|verdict| *verdict == StubVerdict::Pending))
    }

    /// Adds to `changes` the calls of methods that were hot in this round and the one before.
    fn add_candidate_calls(
        &mut self,
        agent: &Agent,
        graph: &CallGraph,
        changes: &mut BTreeMap<String, RewrittenClass>,
    ) -> Vec<(String, MethodId)> {
        let jvmti = agent.context.jvm.jvmti;
        let hot = graph.list_hot_methods(CANDIDATE_SHARE);
        let previous =
            std::mem::replace(&mut self.previous_candidates, hot.iter().map(|it| it.0).collect());
        let (callers, mut screening) =
            (graph.list_hot_methods(CALLER_SHARE), Screening::new(jvmti, graph));
        let mut new_calls = Vec::new();
        for (callee, _) in
            hot.into_iter().filter(|(id, it)| previous.contains(id) && !it.name.starts_with('<'))
        {
            for (member, caller) in &callers {
                let ns = caller.callee_ns.get(&callee).copied().unwrap_or(0);
                let call = (caller.class.clone(), callee);
                if graph.exceeds_share(ns, CALLER_SHARE)
                    && new_calls.len() < MAX_CANDIDATES_PER_ROUND
                    && self.tried_calls.len() < MAX_TRIED_CALLS
                    && !self.tried_calls.contains(&call)
                    && screening.find_obstacle(callee).is_none()
                    && let Ok(MethodName { name, descriptor }) = jvmti.method_name(callee)
                {
                    let class = changes.entry(caller.class.clone()).or_insert_with(|| {
                        let unchanged = RewrittenClass {
                            member: *member,
                            calls: CallSet::new(),
                            last_obsolete_serial: 0,
                        };
                        self.classes.get(&caller.class).cloned().unwrap_or(unchanged)
                    });
                    class.calls.insert((name, descriptor));
                    new_calls.push(call);
                }
            }
        }
        new_calls
    }
}

/// Returns the classes that must not be retransformed now. A frame that is active during a
/// retransformation is interpreted until it returns, and a hot loop's frame may never return.
fn find_long_running_classes(env: &mut Env, agent: &Agent, graph: &CallGraph) -> FxHashSet<String> {
    let (jvm, reader) = (agent.context.jvm, MethodStateReader::open());
    let mut frame_counts: FxHashMap<MethodId, u64> = FxHashMap::default();
    let result: Result<()> = jvm.jvmti.for_each_thread(env, |_, thread| {
        let frames = jvm.jvmti.stack(thread, MAX_STACK_DEPTH).unwrap_or_default();
        for method in frames.iter().map(|frame| frame.method).collect::<FxHashSet<_>>() {
            *frame_counts.entry(method).or_default() += 1;
        }
    });
    let read_counts = |id| reader.as_ref().filter(|_| result.is_ok())?.read_counts(id, jvm.release);
    let is_short = |id| {
        // Code of tiers 1 and 4 does not count its calls.
        let state = reader.as_ref().and_then(|reader| reader.read_state(id));
        let has_stopped_counting = state.is_some_and(|state| matches!(state.tier, 1 | 4));
        read_counts(id).is_none_or(|[calls, iterations]| {
            (has_stopped_counting || calls >= SHORT_METHOD_CALLS)
                && iterations < SHORT_METHOD_ITERATIONS * calls
        })
    };
    let long_running = graph.methods.iter().filter(|&(id, method)| {
        let is_hot = |ns| graph.exceeds_share(ns, CALLER_SHARE);
        let has_hot_loop = is_hot(method.self_ns)
            || method.callee_ns.iter().any(|(&callee, &ns)| is_hot(ns) && is_short(callee));
        let active_count = frame_counts.get(id).copied().unwrap_or(0);
        has_hot_loop && read_counts(*id).is_none_or(|[calls, _]| calls <= active_count.max(1))
    });
    long_running.map(|(_, method)| method.class.clone()).collect()
}
