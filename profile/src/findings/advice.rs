//! Sentences that several rules share. A whole sentence starts with a space, or is empty.

use super::Evidence;
use crate::units::{bytes, duration, exact, sum};
use crate::{Kind, Process, Site};

/// Offers `optimize`, with the gain that is predicted for `sites`, unless it was on.
pub(super) fn offer_optimize(evidence: &Evidence, sites: &[&Site]) -> String {
    let offer = " Without a change to the code, the agent option `optimize`";
    match sum(sites.iter().map(|site| site.optimization.predicted_saved_ns)) {
        _ if evidence.is_optimized => String::new(),
        0 => format!("{offer} can cache these calls."),
        saved_ns => format!("{offer} would save about {} here.", duration(saved_ns)),
    }
}

/// Names the ways to skip the lookups of `sites` altogether.
pub(super) fn offer_shortcuts(evidence: &Evidence, sites: &[&Site]) -> String {
    let mut advice = String::new();
    if sites.iter().any(|site| site.kind == Kind::Groovy) {
        advice += " With declared types and @CompileStatic on the calling method, there is no \
            lookup at all.";
    }
    let is_cacheable =
        |site: &&Site| site.optimization.cacheable || site.optimization.predicted_saved_ns > 0;
    if sites.iter().any(is_cacheable) {
        advice += &offer_optimize(evidence, sites);
    }
    advice
}

/// States how many classes the JVM loaded and unloaded, and how much its metaspace grew.
pub(super) fn describe_class_growth(evidence: &Evidence) -> String {
    let timeline = &evidence.profile.timeline;
    let [loaded, unloaded, metaspace_bytes] =
        [&timeline.loaded_classes, &timeline.unloaded_classes, &timeline.metaspace_bytes]
            .map(|series| sum(series.iter().copied()));
    let metaspace = match metaspace_bytes {
        0 => String::new(),
        growth => format!(", and its metaspace grew by at least {}", bytes(growth)),
    };
    match loaded {
        0 => String::new(),
        _ => format!(
            " During the profile the JVM loaded {} classes and unloaded {}{metaspace}.",
            exact(loaded),
            exact(unloaded)
        ),
    }
}

/// `-Dname (now 4)`, or `(not set)` for a flag that the profile does not hold.
pub(super) fn describe_flag(process: &Process, name: &str) -> String {
    let value = process.settings.get(name).map_or("not set".into(), |value| format!("now {value}"));
    format!("-D{name} ({value})")
}
