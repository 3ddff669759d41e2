//! Walks over the tree of stack samples.

use crate::{Frame, Owner, Profile, Samples, Site, StackNode};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// How many frames tell a site's callers apart.
const CALLER_DEPTH: usize = 5;

pub(crate) type Callers<'a> = Vec<(Vec<&'a Frame>, u64)>;

impl Profile {
    /// The stack samples. A run too short to have any gets each site's self time under its method.
    pub(crate) fn stacks(&self) -> Cow<'_, Samples> {
        if !self.samples.nodes.is_empty() {
            return Cow::Borrowed(&self.samples);
        }
        let mut samples = Samples::default();
        for (frame, site) in (0..).zip(self.sites.iter().filter(|site| site.self_ns > 0)) {
            let dispatch_ns = site.dispatch_ns().min(site.busy_self_ns());
            samples.frames.push(site.frame());
            samples.nodes.push(StackNode {
                parent: None,
                frame,
                running_ns: site.busy_self_ns() - dispatch_ns,
                dispatch_ns,
                waiting_ns: site.self_ns - site.busy_self_ns(),
                last_ns: 0,
            });
        }
        Cow::Owned(samples)
    }
}

impl Site {
    /// The frame that calls through this site.
    pub(crate) fn frame(&self) -> Frame {
        Frame {
            class: if self.kind.has_generated_classes() {
                String::new()
            } else {
                self.class.clone()
            },
            method: self.method.clone(),
            file: self.file.clone(),
            line: self.line,
            owner: Owner::Application,
            site: Some(self.id),
            mechanism: None,
        }
    }
}

impl StackNode {
    /// The node's own time without waiting.
    pub fn busy_ns(&self) -> u64 {
        self.running_ns.saturating_add(self.dispatch_ns)
    }
}

impl Samples {
    pub(crate) fn is_well_formed(&self) -> bool {
        self.nodes.iter().enumerate().all(|(index, node)| {
            (node.frame as usize) < self.frames.len()
                && node.parent.is_none_or(|parent| (parent as usize) < index)
        })
    }

    /// A node's parent. One that does not come before its child is ignored, so every walk ends.
    pub(crate) fn parent(&self, node: usize) -> Option<usize> {
        self.nodes.get(node)?.parent.map(|parent| parent as usize).filter(|&parent| parent < node)
    }

    /// The indexes of a stack's frames, innermost first.
    pub(crate) fn frame_indexes(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parent(node))
            .filter_map(|node| Some(self.nodes.get(node)?.frame as usize))
            .filter(|&frame| frame < self.frames.len())
    }

    /// A stack's frames, innermost first.
    pub fn stack(&self, node: usize) -> impl Iterator<Item = &Frame> {
        self.frame_indexes(node).filter_map(|frame| self.frames.get(frame))
    }

    /// Each node's time together with that of all that it calls.
    pub(crate) fn inclusive(&self, time: impl Fn(&StackNode) -> u64) -> Vec<u64> {
        let mut totals: Vec<u64> = self.nodes.iter().map(time).collect();
        for node in (0..totals.len()).rev() {
            if let Some(parent) = self.parent(node) {
                totals[parent] = totals[parent].saturating_add(totals[node]);
            }
        }
        totals
    }

    /// The stacks above each site, innermost frame first, each with its time; the longest time first.
    pub(crate) fn callers(&self, predicate: impl Fn(u32) -> bool) -> FxHashMap<u32, Callers<'_>> {
        let totals = self.inclusive(|node| node.busy_ns().saturating_add(node.waiting_ns));
        let mut times: FxHashMap<(u32, Vec<usize>), u64> = FxHashMap::default();
        for (node, total) in totals.into_iter().enumerate().filter(|(_, total)| *total > 0) {
            let site = self.stack(node).next().and_then(|frame| frame.site);
            let Some(site) = site.filter(|&site| predicate(site)) else { continue };
            // A recursion's time belongs to its outermost call.
            if self.stack(node).skip(1).all(|frame| frame.site != Some(site)) {
                let above = self.frame_indexes(node).skip(1);
                let above = above.filter(|&frame| self.frames[frame].owner != Owner::Runtime);
                let time = times.entry((site, above.take(CALLER_DEPTH).collect())).or_default();
                *time = time.saturating_add(total);
            }
        }
        let mut times: Vec<_> = times.into_iter().filter(|((_, s), _)| !s.is_empty()).collect();
        times.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let mut callers: FxHashMap<u32, Callers> = FxHashMap::default();
        for ((site, stack), time) in times {
            let stack = stack.into_iter().map(|frame| &self.frames[frame]).collect();
            callers.entry(site).or_default().push((stack, time));
        }
        callers
    }
}
