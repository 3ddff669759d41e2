//! Hot ordinary methods, as candidates for `specialize=`.

use crate::{Frame, Owner, Profile};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::cmp::Reverse;

/// A method below this share of all running time cannot repay a stub.
pub const MIN_CANDIDATE_SHARE: f64 = 0.01;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Candidate {
    /// `CLASS::METHOD`.
    pub method: String,
    /// The agent option that makes its calls sites.
    pub option: String,
    /// In the method itself and the JDK code that it calls, without waiting.
    pub self_ns: u64,
    pub total_ns: u64,
}

impl Profile {
    /// Returns the hot methods whose bytecode passed the agent's check, the hottest first.
    pub fn candidates(&self) -> Vec<Candidate> {
        let mut methods = self.list_hot_ordinary_methods();
        methods.retain(|candidate| !self.stub_obstacles.contains_key(&candidate.method));
        methods
    }

    pub(crate) fn list_hot_ordinary_methods(&self) -> Vec<Candidate> {
        let samples = &self.samples;
        let mut times: FxHashMap<(&str, &str), (u64, u64)> = FxHashMap::default();
        let mut counted = FxHashSet::default();
        for (index, node) in samples.nodes.iter().enumerate().filter(|(_, n)| n.running_ns > 0) {
            let stack: Vec<&Frame> = samples.stack(index).collect();
            let innermost = stack.iter().position(|frame| frame.owner != Owner::Jdk);
            counted.clear();
            for (depth, (frame, caller)) in
                stack.iter().zip(&stack[1.min(stack.len())..]).enumerate()
            {
                let key = (&*frame.class, &*frame.method);
                if is_candidate(frame, caller) && counted.insert(key) {
                    let (self_ns, total_ns) = times.entry(key).or_default();
                    *total_ns = total_ns.saturating_add(node.running_ns);
                    if innermost == Some(depth) {
                        *self_ns = self_ns.saturating_add(node.running_ns);
                    }
                }
            }
        }
        let least_ns = (self.totals().running_ns as f64 * MIN_CANDIDATE_SHARE) as u64;
        let mut candidates: Vec<Candidate> = (times.into_iter())
            .filter(|(_, (_, total_ns))| *total_ns > least_ns)
            .map(|((class, name), (self_ns, total_ns))| {
                let method = format!("{class}::{name}");
                let option = if is_lambda(name) {
                    "lambdas=on".into()
                } else {
                    format!("specialize={method}")
                };
                Candidate { method, option, self_ns, total_ns }
            })
            .collect();
        candidates.sort_by_cached_key(|c| (Reverse((c.self_ns, c.total_ns)), c.method.clone()));
        candidates
    }
}

/// Whether the call is one that the agent can turn into a site, and is not one already.
fn is_candidate(frame: &Frame, caller: &Frame) -> bool {
    let is_own = |frame: &Frame| matches!(frame.owner, Owner::Application | Owner::Library);
    let is_script = |file: &String| [".rb", ".erb", ".js"].iter().any(|end| file.ends_with(end));
    is_own(frame)
        && (is_own(caller) || is_lambda(&frame.method))
        && caller.site.is_none()
        && !frame.class.is_empty()
        && !frame.class.contains("$$Lambda")
        && !frame.method.starts_with('<')
        && !frame.file.as_ref().is_some_and(is_script)
}

fn is_lambda(method: &str) -> bool {
    method.starts_with("lambda$")
}
