//! Hot methods that the JIT compilers refuse, or whose code they keep discarding.

use super::{
    Diagnosis, Evidence, invalidation_storm, relink_storm, repeated_creation, unbounded_receivers,
};
use crate::units::{exact, sum};
use crate::{Frame, HotMethod};

pub(super) const DEOPTIMIZATION_NAME: &str = "repeated-deoptimization";

/// Warm-up deoptimizes a method a few times, and a large one up to about twenty.
const MIN_DEOPTIMIZATIONS: u32 = 40;

/// Returns the profile's hot methods that satisfy `predicate`, each with its own running time.
pub(super) fn weigh_methods<'a>(
    evidence: &Evidence<'a>,
    predicate: impl Fn(&HotMethod) -> bool,
) -> Vec<(&'a HotMethod, u64)> {
    let (samples, jit) = (&evidence.profile.samples, &evidence.profile.process.jit);
    let weigh = |method: &'a HotMethod| {
        let is_own = |frame: Option<&Frame>| frame.is_some_and(|frame| method.is_run_by(frame));
        let leaves = evidence.breakdown.leaves.iter();
        // Outside compiled code, the lambda forms of a method's sites are not inlined either.
        let own = leaves.filter(|l| is_own(samples.stack(l.index).find(|f| f.mechanism.is_none())));
        (method, sum(own.map(|leaf| leaf.node.busy_ns())))
    };
    jit.iter().flat_map(|jit| &jit.methods).filter(|method| predicate(method)).map(weigh).collect()
}

fn build_frame(method: &HotMethod) -> Frame {
    let HotMethod { class, method, file, line, .. } = method.clone();
    Frame { class, method, file, line, ..Frame::default() }
}

pub(super) fn find_huge_methods(evidence: &Evidence) -> Vec<Diagnosis> {
    let methods = weigh_methods(evidence, |method| method.too_large).into_iter();
    let describe = |(method, cost_ns): (&HotMethod, u64)| {
        let frame = build_frame(method);
        let message = format!(
            "{} has {} bytes of bytecode. HotSpot compiles no method above 8,000, so it stays in \
             the interpreter, where it took {}.",
            frame.short_name(),
            exact(method.bytecode_bytes.into()),
            evidence.describe_cost(cost_ns)
        );
        let advice = "Start the JVM with -XX:-DontCompileHugeMethods, or split the method.";
        Diagnosis::new(frame.location(), cost_ns, message, advice.into())
    };
    methods.filter(|&(_, ns)| evidence.is_noticeable_sum(ns)).map(describe).collect()
}

/// Whether an earlier finding explains why the JIT compilers never finish.
pub(super) fn has_cause_of_recompilation(evidence: &Evidence) -> bool {
    [
        invalidation_storm::NAME,
        relink_storm::NAME,
        repeated_creation::NAME,
        unbounded_receivers::NAME,
    ]
    .iter()
    .any(|rule| evidence.has_found(rule))
}

pub(super) fn find_repeated_deoptimization(evidence: &Evidence) -> Vec<Diagnosis> {
    if has_cause_of_recompilation(evidence) {
        return Vec::new();
    }
    // The count covers the JVM's whole life, so a method that has reached C2 again needs more.
    let is_unstable = |method: &HotMethod| {
        let factor = if method.tier == HotMethod::OPTIMIZED_TIER { 2 } else { 1 };
        method.deoptimizations >= factor * MIN_DEOPTIMIZATIONS
    };
    let describe = |(method, own_ns): (&HotMethod, u64)| {
        let frame = build_frame(method);
        let message = format!(
            "The JVM has discarded the optimized code of {} {} times, and runs slower code until \
             it is compiled again. The method took {}.",
            frame.short_name(),
            exact(method.deoptimizations.into()),
            evidence.describe_cost(own_ns)
        );
        let advice = "-Xlog:deoptimization=debug (JDK 17) names each reason. Where branches are \
            first taken late (unstable_if), split the method, or start the JVM with \
            -XX:PerMethodTrapLimit=0 -XX:PerBytecodeTrapLimit=0.";
        // The share of its time that the slower code added is unknown.
        Diagnosis::new(frame.location(), 0, message, advice.into())
    };
    let methods = weigh_methods(evidence, is_unstable).into_iter();
    methods.filter(|&(_, ns)| evidence.is_noticeable_sum(ns)).map(describe).collect()
}
