//! The sampled stacks, as a tree of bounded size.

use super::Sample;
use super::attribution::{Activity, Stack, Step};
use super::mechanisms::find_dispatch;
use crate::context::Context;
use crate::profiler::symbols::{FrameKind, Symbols};
use crate::support::call_graph::{CallGraph, SampledMethod};
use crate::support::clock;
use indyscope_jvm_glue::MethodId;
use indyscope_profile::{Frame, Mechanism, Owner, Samples, StackNode};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Past this, the lighter half of the stacks is folded into their callers.
const MAX_NODES: usize = 30_000;
/// A deeper stack loses its middle.
const MAX_DEPTH: usize = 512;

/// How many of the runtime's frames are kept below a mechanism's frame.
const MAX_DISPATCH_DEPTH: usize = 24;
const MAX_HOT_METHODS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FrameKey {
    /// Method, line and site.
    Method(MethodId, Option<u32>, Option<u32>),
    Mechanism(Mechanism),
}

#[derive(Default)]
pub struct Tree {
    samples: Samples,
    frame_indices: FxHashMap<FrameKey, u32>,
    /// By parent and frame.
    node_indices: FxHashMap<(Option<u32>, u32), u32>,
}

impl Tree {
    pub fn add(
        &mut self,
        context: &Context,
        symbols: &mut Symbols,
        stack: &Stack,
        sample: &Sample,
        now: u64,
    ) {
        let dispatch = find_dispatch(stack);
        let (callers, lookups) =
            stack.steps.split_at(dispatch.map_or(stack.steps.len(), |dispatch| dispatch.start));
        let mut steps = select_shown_steps(callers);
        if steps.len() > MAX_DEPTH {
            steps.drain(MAX_DEPTH / 2..steps.len() - MAX_DEPTH / 2);
        }
        let mut node = None;
        let mut add_step = |tree: &mut Tree, parent, Step { frame, method, site }: &Step| {
            let (line, id) = (symbols.line(context, *frame), site.as_ref().map(|site| site.id));
            let describe = || symbols.frame(context, *frame, method, site.as_deref());
            let frame = tree.frame(FrameKey::Method(frame.method, line, id), describe);
            Some(tree.node(parent, frame))
        };
        for step in steps {
            node = add_step(self, node, step);
        }
        if let Some(dispatch) = dispatch {
            node = Some(self.add_mechanism(node, dispatch.mechanism));
            let lookups = lookups.iter().filter(|step| step.method.kind != FrameKind::Hidden);
            for step in lookups.take(MAX_DISPATCH_DEPTH) {
                node = add_step(self, node, step);
            }
        }
        let Some(node) = node.map(|node| &mut self.samples.nodes[node as usize]) else { return };
        // A sample without a count only adds leftover time to an earlier stack.
        if sample.count > 0 {
            node.last_ns = clock::since_reset(now);
        }
        *match stack.activity {
            Activity::Waiting => &mut node.waiting_ns,
            _ if dispatch.is_some() => &mut node.dispatch_ns,
            _ => &mut node.running_ns,
        } += sample.ns;
        self.samples.count += sample.count;
        if self.samples.nodes.len() > MAX_NODES {
            self.prune(true);
            if self.samples.nodes.len() > MAX_NODES / 8 * 7 {
                self.prune(false);
            }
        }
    }

    pub fn add_cpu_time(&mut self, cpu_ns: u64) {
        self.samples.cpu_ns += cpu_ns;
    }

    fn add_mechanism(&mut self, parent: Option<u32>, mechanism: Mechanism) -> u32 {
        let frame = self.frame(FrameKey::Mechanism(mechanism), || mechanism.to_frame());
        self.node(parent, frame)
    }

    fn frame(&mut self, key: FrameKey, describe: impl FnOnce() -> Frame) -> u32 {
        *self.frame_indices.entry(key).or_insert_with(|| {
            self.samples.frames.push(describe());
            self.samples.frames.len() as u32 - 1
        })
    }

    fn node(&mut self, parent: Option<u32>, frame: u32) -> u32 {
        *self.node_indices.entry((parent, frame)).or_insert_with(|| {
            self.samples.nodes.push(StackNode { parent, frame, ..StackNode::default() });
            self.samples.nodes.len() as u32 - 1
        })
    }

    /// With `keeps_mechanisms`, a mechanism's frame moves up to the nearest caller that stays.
    fn prune(&mut self, keeps_mechanisms: bool) {
        let Tree { samples: Samples { count, cpu_ns, mut frames, nodes }, frame_indices, .. } =
            std::mem::take(self);
        (self.samples.count, self.samples.cpu_ns) = (count, cpu_ns);
        let keys: FxHashMap<u32, FrameKey> =
            frame_indices.into_iter().map(|(key, index)| (index, key)).collect();
        let weights = weights_with_callees(&nodes);
        let median = *weights.clone().select_nth_unstable(nodes.len() / 2).1;

        // A node that goes stands for its nearest caller that stays.
        let mut new_indices: Vec<Option<u32>> = Vec::with_capacity(nodes.len());
        for (old, weight) in nodes.iter().zip(weights) {
            let mut index = old.parent.and_then(|parent| new_indices[parent as usize]);
            if let (FrameKey::Mechanism(mechanism), true) = (keys[&old.frame], keeps_mechanisms) {
                index = Some(self.add_mechanism(index, mechanism));
            } else if weight > median {
                let frame = self
                    .frame(keys[&old.frame], || std::mem::take(&mut frames[old.frame as usize]));
                index = Some(self.node(index, frame));
            }
            if let Some(node) = index.map(|index| &mut self.samples.nodes[index as usize]) {
                node.running_ns += old.running_ns;
                node.dispatch_ns += old.dispatch_ns;
                node.waiting_ns += old.waiting_ns;
                node.last_ns = node.last_ns.max(old.last_ns);
            }
            new_indices.push(index);
        }
    }

    pub fn rename_sites(&mut self, new_ids: &FxHashMap<u32, u32>) {
        for id in self.samples.frames.iter_mut().flat_map(|frame| &mut frame.site) {
            *id = new_ids.get(id).copied().unwrap_or(*id);
        }
    }

    /// Returns the methods with the most time in their own frames, each with its costliest frame.
    pub fn rank_methods(&self) -> Vec<(MethodId, Frame)> {
        let Samples { frames, nodes, .. } = &self.samples;
        let mut times = vec![0; frames.len()];
        for node in nodes {
            // A mechanism's own time is in the lambda forms of the method above it.
            let is_mechanism = frames[node.frame as usize].mechanism.is_some();
            let owner = node.parent.filter(|_| is_mechanism).map_or(node, |at| &nodes[at as usize]);
            times[owner.frame as usize] += node.busy_ns();
        }
        // The sum, and the time and the index of the costliest frame.
        let mut methods: FxHashMap<MethodId, (u64, (u64, u32))> = FxHashMap::default();
        for (key, &index) in &self.frame_indices {
            if let (FrameKey::Method(id, ..), ns @ 1..) = (key, times[index as usize]) {
                let (total_ns, costliest) = methods.entry(*id).or_default();
                (*total_ns, *costliest) = (*total_ns + ns, (ns, index).max(*costliest));
            }
        }
        let mut methods: Vec<_> = methods.into_iter().collect();
        methods.sort_unstable_by_key(|&(_, times)| Reverse(times));
        let hottest = methods.into_iter().take(MAX_HOT_METHODS);
        hottest.map(|(id, (_, (_, index)))| (id, frames[index as usize].clone())).collect()
    }

    /// Dispatch and waiting are left out.
    pub fn build_call_graph(&self) -> CallGraph {
        let Samples { frames, nodes, .. } = &self.samples;
        let (mut graph, mut ids) = (CallGraph::default(), vec![None; frames.len()]);
        for (key, &index) in &self.frame_indices {
            let FrameKey::Method(id, ..) = *key else { continue };
            let frame = &frames[index as usize];
            ids[index as usize] = Some(id);
            graph.methods.entry(id).or_insert_with(|| SampledMethod {
                class: frame.class.clone(),
                name: frame.method.clone(),
                is_program_code: matches!(frame.owner, Owner::Application | Owner::Library)
                    && !frame.class.is_empty(),
                ..SampledMethod::default()
            });
        }
        let mut totals: Vec<u64> = nodes.iter().map(|node| node.running_ns).collect();
        for (index, node) in nodes.iter().enumerate().rev() {
            let id = ids[node.frame as usize];
            graph.running_ns += node.running_ns;
            if let Some(method) = id.and_then(|id| graph.methods.get_mut(&id)) {
                method.self_ns += node.running_ns;
            }
            let Some(parent) = node.parent.map(|parent| parent as usize) else { continue };
            totals[parent] += totals[index];
            if let (Some(caller), Some(callee)) = (ids[nodes[parent].frame as usize], id)
                && let Some(method) = graph.methods.get_mut(&caller).filter(|_| caller != callee)
            {
                *method.callee_ns.entry(callee).or_default() += totals[index];
            }
        }
        graph
    }

    pub fn samples(&self) -> Samples {
        self.samples.clone()
    }
}

/// Returns the steps that a reader knows: sites, ordinary methods, and the first frame of a call
/// that builds method handles or links a site.
fn select_shown_steps(steps: &[Step]) -> Vec<&Step> {
    let mut caller_kind = FrameKind::Hidden;
    let is_shown = |step: &&Step| {
        let kind = step.method.kind;
        let is_entry = matches!(kind, FrameKind::Handles | FrameKind::Linking)
            && caller_kind == FrameKind::Code;
        caller_kind = kind;
        step.site.is_some() || kind == FrameKind::Code || is_entry
    };
    steps.iter().filter(is_shown).collect()
}

fn weights_with_callees(nodes: &[StackNode]) -> Vec<u64> {
    let mut weights: Vec<u64> =
        nodes.iter().map(|node| node.running_ns + node.dispatch_ns + node.waiting_ns).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            weights[parent as usize] += weights[index];
        }
    }
    weights
}
