//! The data of the flame graph.

use super::text_table::{TextIndex, TextTable};
use crate::metrics::base_name;
use crate::units::sum;
use crate::{Owner, Samples};
use serde::Serialize;
use std::cmp::Reverse;

/// The most stacks that the agent keeps. A larger tree, such as a merged one, loses its lightest.
const MAX_NODES: usize = 30_000;

/// Name, file name, line, owner, site id, and whether the frame stands for a mechanism.
type InternedFrame = (TextIndex, TextIndex, Option<u32>, Owner, Option<u32>, bool);

/// `FlameData` of `data.js`.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FlameGraph {
    total_ns: u64,
    is_pruned: bool,
    frames: Vec<InternedFrame>,
    /// Parent index, frame index, time with all callees, and own dispatch time.
    nodes: Vec<(Option<usize>, usize, u64, u64)>,
}

/// Returns the stacks of `samples` that have running or dispatch time.
pub(super) fn build_flame_graph(samples: &Samples, texts: &TextTable) -> FlameGraph {
    let totals = samples.inclusive(|node| node.busy_ns());
    let mut ranked = totals.clone();
    let threshold_ns = match ranked.len() > MAX_NODES {
        true => *ranked.select_nth_unstable_by_key(MAX_NODES, |&ns| Reverse(ns)).1,
        false => 0,
    };
    let mut graph = FlameGraph {
        total_ns: sum(samples.nodes.iter().map(|node| node.busy_ns())),
        is_pruned: threshold_ns > 0,
        ..FlameGraph::default()
    };
    let mut frame_indexes = vec![None; samples.frames.len()];
    let mut node_indexes = vec![None; samples.nodes.len()];
    for (index, (node, total_ns)) in samples.nodes.iter().zip(totals).enumerate() {
        let frame = samples.frames.get(node.frame as usize).filter(|_| total_ns > threshold_ns);
        let Some(frame) = frame else { continue };
        let frame_index = *frame_indexes[node.frame as usize].get_or_insert_with(|| {
            let name = texts.intern(&frame.name());
            let file = texts.intern(frame.file.as_deref().map_or("", base_name));
            let is_mechanism = frame.mechanism.is_some();
            graph.frames.push((name, file, frame.line, frame.owner, frame.site, is_mechanism));
            graph.frames.len() - 1
        });
        let parent = samples.parent(index).and_then(|parent| node_indexes[parent]);
        node_indexes[index] = Some(graph.nodes.len());
        graph.nodes.push((parent, frame_index, total_ns, node.dispatch_ns));
    }
    graph
}
