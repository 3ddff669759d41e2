//! Attributes the sampled time to dispatch mechanisms, sites and source lines.

use crate::units::{percent, share, sum};
use crate::{Frame, Mechanism, Owner, Samples, StackNode};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::hash::Hash;

/// One stack with time of its own, and what its callers say about that time.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    /// The index of `node`.
    pub index: usize,
    pub node: &'a StackNode,
    /// The mechanism of `node.dispatch_ns`.
    pub mechanism: Mechanism,
    /// The innermost site.
    pub site: Option<u32>,
    /// The innermost frame of the application or a library.
    pub program_frame: Option<&'a Frame>,
    /// The innermost frame of the application.
    pub application_frame: Option<&'a Frame>,
}

impl Leaf<'_> {
    /// Returns the site of the call that the innermost line of the program is making, if it has one.
    pub fn get_direct_site(&self) -> Option<u32> {
        self.program_frame.map_or(self.site, |frame| frame.site)
    }
}

/// Time outside every site, under one line of the application.
pub(crate) struct UnexplainedTime<'a> {
    pub ns: u64,
    /// None where no frame of the stacks is the application's.
    pub line: Option<&'a Frame>,
    /// The frames below `line` that hold most of the time, outermost first.
    pub callees: Vec<&'a Frame>,
}

/// The stacks of a profile that have running or dispatch time.
pub(crate) struct Breakdown<'a> {
    samples: &'a Samples,
    pub leaves: Vec<Leaf<'a>>,
}

/// Sums `times` by key, and returns the sums that are not 0, the largest first.
pub(crate) fn rank_sums<K: Hash + Ord>(times: impl Iterator<Item = (K, u64)>) -> Vec<(K, u64)> {
    let mut sums: FxHashMap<K, u64> = FxHashMap::default();
    for (key, ns) in times.filter(|&(_, ns)| ns > 0) {
        let total = sums.entry(key).or_default();
        *total = total.saturating_add(ns);
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    sums
}

/// Formats `times` as shares of their sum: `reselection 70%, reflection 30%`. Returns None if no
/// mechanism is known, as in a profile of an earlier release.
pub(crate) fn describe_mechanisms(times: &[(Mechanism, u64)]) -> Option<String> {
    let total_ns = sum(times.iter().map(|&(_, ns)| ns));
    let visible = times.iter().filter(|&&(_, ns)| share(ns, total_ns) >= 0.01);
    let parts: Vec<String> = visible
        .map(|&(mechanism, ns)| format!("{} {}", mechanism.label(), percent(share(ns, total_ns))))
        .collect();
    times.iter().any(|&(mechanism, _)| mechanism != Mechanism::Unknown).then(|| parts.join(", "))
}

impl<'a> Breakdown<'a> {
    pub fn new(samples: &'a Samples) -> Breakdown<'a> {
        let mut leaves: Vec<Leaf> = Vec::with_capacity(samples.nodes.len());
        for (index, node) in samples.nodes.iter().enumerate() {
            let caller = samples.parent(index).map(|parent| leaves[parent]);
            let frame = samples.frames.get(node.frame as usize);
            let is_program =
                |frame: &&Frame| matches!(frame.owner, Owner::Application | Owner::Library);
            leaves.push(Leaf {
                index,
                node,
                mechanism: (frame.and_then(|frame| frame.mechanism))
                    .or(caller.map(|caller| caller.mechanism))
                    .unwrap_or(Mechanism::Unknown),
                site: frame.and_then(|frame| frame.site).or(caller.and_then(|caller| caller.site)),
                program_frame: frame.filter(is_program).or(caller.and_then(|c| c.program_frame)),
                application_frame: (frame.filter(|frame| frame.owner == Owner::Application))
                    .or(caller.and_then(|caller| caller.application_frame)),
            });
        }
        leaves.retain(|leaf| leaf.node.busy_ns() > 0);
        Breakdown { samples, leaves }
    }

    /// Returns the run's dispatch time by mechanism, the largest first.
    pub fn rank_mechanisms(&self) -> Vec<(Mechanism, u64)> {
        rank_sums(self.leaves.iter().map(|leaf| (leaf.mechanism, leaf.node.dispatch_ns)))
    }

    /// Returns the dispatch time under each site's call by mechanism, the largest first.
    pub fn rank_mechanisms_by_site(&self) -> FxHashMap<u32, Vec<(Mechanism, u64)>> {
        let times = self.leaves.iter().filter_map(|leaf| {
            Some(((leaf.get_direct_site()?, leaf.mechanism), leaf.node.dispatch_ns))
        });
        let mut by_site: FxHashMap<u32, Vec<_>> = FxHashMap::default();
        for ((site, mechanism), ns) in rank_sums(times) {
            by_site.entry(site).or_default().push((mechanism, ns));
        }
        by_site
    }

    /// Returns the frames of `leaf` below its innermost frame of the application, innermost first.
    pub fn list_callees(&self, leaf: &Leaf) -> impl Iterator<Item = &'a Frame> + use<'a> {
        self.samples.stack(leaf.index).take_while(|frame| frame.owner != Owner::Application)
    }

    /// Returns the time outside every site, and its `line_count` largest parts.
    pub fn rank_unexplained_time(&self, line_count: usize) -> (u64, Vec<UnexplainedTime<'a>>) {
        let outside = || self.leaves.iter().filter(|leaf| leaf.site.is_none());
        let lines = rank_sums(outside().map(|leaf| (leaf.application_frame, leaf.node.busy_ns())));
        let describe = |&(line, ns): &(Option<&'a Frame>, u64)| {
            let leaves = outside().filter(|leaf| leaf.application_frame == line);
            UnexplainedTime { ns, line, callees: self.find_dominant_callees(leaves, ns / 2) }
        };
        (
            sum(lines.iter().map(|&(_, ns)| ns)),
            lines.iter().take(line_count).map(describe).collect(),
        )
    }

    /// Returns the methods below the application that hold more than `min_ns` of the time of
    /// `leaves`, outermost first.
    pub fn find_dominant_callees<'b>(
        &self,
        leaves: impl Iterator<Item = &'b Leaf<'a>>,
        min_ns: u64,
    ) -> Vec<&'a Frame>
    where
        'a: 'b,
    {
        let mut methods: FxHashMap<(&str, &str), (u64, usize, &Frame)> = FxHashMap::default();
        let mut counted = FxHashSet::default();
        for leaf in leaves {
            let callees: Vec<&Frame> = self.list_callees(leaf).collect();
            counted.clear();
            for (depth, frame) in callees.into_iter().rev().enumerate() {
                let key = (&*frame.class, &*frame.method);
                if frame.mechanism.is_none() && counted.insert(key) {
                    let (ns, ..) = methods.entry(key).or_insert((0, depth, frame));
                    *ns = ns.saturating_add(leaf.node.busy_ns());
                }
            }
        }
        let mut dominant: Vec<_> = methods.into_values().filter(|&(ns, ..)| ns > min_ns).collect();
        dominant.sort_unstable_by_key(|&(ns, depth, frame)| (Reverse(ns), depth, frame));
        dominant.into_iter().map(|(.., frame)| frame).collect()
    }
}

/// Joins the first and the last of `frames` into a call path: `Engine.eval → … → Global.init`.
pub(crate) fn describe_call_path(frames: &[&Frame]) -> String {
    const TAIL_LENGTH: usize = 2;
    let mut names: Vec<String> = frames.iter().map(|frame| frame.short_name()).collect();
    if names.len() > TAIL_LENGTH + 2 {
        names.splice(1..names.len() - TAIL_LENGTH, ["…".into()]);
    }
    names.join(" → ")
}

impl UnexplainedTime<'_> {
    /// `Rules.main(Rules.java:21) → Engine.eval`.
    pub fn describe(&self) -> String {
        let line = self.line.map(|frame| crate::metrics::short_label(&frame.label()));
        let callees = (!self.callees.is_empty()).then(|| describe_call_path(&self.callees));
        let parts: Vec<String> = line.into_iter().chain(callees).collect();
        if parts.is_empty() { "the JDK and the runtime".into() } else { parts.join(" → ") }
    }
}
