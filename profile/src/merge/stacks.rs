//! Trees of stack samples, added up in bounded memory.

use super::{SiteIds, add};
use crate::names::normalize_in_place;
use crate::{Frame, Owner, Samples, StackNode};
use rustc_hash::FxHashMap;

/// Every file brings some stacks of its own. Past this many nodes, a new stack keeps only its
/// innermost frame, so that self times stay true.
const NODE_LIMIT: usize = 500_000;

#[derive(Default)]
pub(super) struct StackMerger {
    sum: Samples,
    frames: FxHashMap<Frame, u32>,
    nodes: FxHashMap<(Option<u32>, u32), u32>,
}

impl StackMerger {
    pub fn add(&mut self, mut samples: Samples, ids: &SiteIds) {
        add(&mut self.sum.count, samples.count);
        add(&mut self.sum.cpu_ns, samples.cpu_ns);
        let frames: Vec<u32> = (samples.frames.drain(..))
            .map(|mut frame| {
                frame.site = frame.site.and_then(|id| ids.get(&id).copied());
                let names = [&mut frame.class, &mut frame.method];
                names.into_iter().chain(&mut frame.file).for_each(normalize_in_place);
                self.frame(frame)
            })
            .collect();
        let mut merged: Vec<u32> = Vec::with_capacity(samples.nodes.len());
        for (index, node) in samples.nodes.iter().enumerate() {
            let Some(&frame) = frames.get(node.frame as usize) else { return };
            let mut parent = samples.parent(index).map(|parent| merged[parent]);
            if self.nodes.len() >= NODE_LIMIT && !self.nodes.contains_key(&(parent, frame)) {
                parent = Some(self.overflow_root());
            }
            let at = self.node(parent, frame);
            let sum = &mut self.sum.nodes[at as usize];
            add(&mut sum.running_ns, node.running_ns);
            add(&mut sum.dispatch_ns, node.dispatch_ns);
            add(&mut sum.waiting_ns, node.waiting_ns);
            sum.last_ns = sum.last_ns.max(node.last_ns);
            merged.push(at);
        }
    }

    pub fn finish(self) -> Samples {
        self.sum
    }

    fn overflow_root(&mut self) -> u32 {
        let method = "[callers not kept]".into();
        let frame = self.frame(Frame { method, owner: Owner::Runtime, ..Frame::default() });
        self.node(None, frame)
    }

    fn frame(&mut self, frame: Frame) -> u32 {
        *self.frames.entry(frame).or_insert_with_key(|frame| {
            self.sum.frames.push(frame.clone());
            self.sum.frames.len() as u32 - 1
        })
    }

    fn node(&mut self, parent: Option<u32>, frame: u32) -> u32 {
        *self.nodes.entry((parent, frame)).or_insert_with(|| {
            self.sum.nodes.push(StackNode { parent, frame, ..StackNode::default() });
            self.sum.nodes.len() as u32 - 1
        })
    }
}
