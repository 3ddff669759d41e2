//! The JIT was still hard at work when the profile was taken.

use super::compilation::{DEOPTIMIZATION_NAME, has_cause_of_recompilation, weigh_methods};
use super::{Diagnosis, Evidence, code_cache_full};
use crate::units::{duration, share, sum};
use crate::{HotMethod, Kind, Site};

/// Nobody expects a shorter run to be warm.
const MIN_PROFILED_NS: u64 = 1_000_000_000;
/// Of one processor, in the last quarter of the profile.
const BUSY_SHARE: f64 = 0.5;
/// The same, where most of the hot methods' time is in code that C2 has not compiled.
const BUSY_SHARE_IF_UNOPTIMIZED: f64 = 0.25;
/// With this share of the hot methods' time in C2's code, the compilers work on what matters little.
const WARM_SHARE: f64 = 0.85;
/// Of all running time. Where the sites look cheap, there is nothing to explain.
const SITES_SHARE: f64 = 0.1;

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let (process, timeline) = (&evidence.profile.process, &evidence.profile.timeline);
    // These keep the JIT busy for ever, and waiting does not help.
    let causes = [code_cache_full::NAME, DEOPTIMIZATION_NAME];
    let sites_ns = sum(evidence.hot_sites().map(Site::busy_self_ns));
    if process.profiled_ns < MIN_PROFILED_NS
        || has_cause_of_recompilation(evidence)
        || causes.iter().any(|rule| evidence.has_found(rule))
        || process.jit.as_ref().is_some_and(|jit| jit.quick_compiler_only)
        || evidence.share_of_running(sites_ns) < SITES_SHARE
    {
        return Vec::new();
    }
    let first = (process.profiled_ns / 4 * 3).checked_div(timeline.bucket_ns).unwrap_or(0);
    let period_ns = process.profiled_ns - first * timeline.bucket_ns;
    let compile_ns = sum(timeline.compile_ns.iter().copied().skip(first as usize));
    let methods = weigh_methods(evidence, |method| !method.too_large);
    let optimized = methods.iter().filter(|(method, _)| method.tier == HotMethod::OPTIMIZED_TIER);
    let optimized_share =
        share(sum(optimized.map(|&(_, ns)| ns)), sum(methods.iter().map(|&(_, ns)| ns)));
    let is_unoptimized = !methods.is_empty() && optimized_share < 0.5;
    let busy_share = if is_unoptimized { BUSY_SHARE_IF_UNOPTIMIZED } else { BUSY_SHARE };
    if share(compile_ns, period_ns) < busy_share || optimized_share >= WARM_SHARE {
        return Vec::new();
    }
    let message = format!(
        "In the last {} of {}, the JIT's threads compiled for {}. Hot sites took {}, partly in \
         code that is not yet fully compiled.",
        duration(period_ns),
        duration(process.profiled_ns),
        duration(compile_ns),
        evidence.describe_cost(sites_ns)
    );
    let mut advice = "To see the steady state, run longer and leave warm-up out with the agent \
        option delay=DURATION. A program that always ends this soon is usually faster with \
        -XX:TieredStopAtLevel=1."
        .to_owned();
    if evidence.hot_sites().any(|site| site.kind == Kind::Jruby) {
        advice += " A short JRuby job also gains from -Xcompile.invokedynamic=false, or from --dev, \
            which sets both.";
    }
    // The compilers' time is not the program's loss. Without a cost, this ranks below every cause.
    vec![Diagnosis::new("the JIT".into(), 0, message, advice)]
}
