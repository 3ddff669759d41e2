//! Pattern switches that mostly match late. The JDK tests the labels one by one.

use super::evidence::{SiteCost, SiteGroup};
use super::{Diagnosis, Evidence, advice};
use crate::metrics::short_type;
use crate::units::percent;
use crate::{Kind, OTHER_TYPES};

/// Fewer failed tests than this cost next to nothing.
const MIN_MEAN_LABEL: f64 = 6.0;
/// The last JDK that tests the labels in a reflective loop instead of generated code.
const LAST_REFLECTIVE_RELEASE: u32 = 21;

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let switches = evidence.hot_sites().filter(|site| site.kind == Kind::Switch);
    let costs = switches.filter_map(|site| {
        let failed = site.mean_label.filter(|&mean| mean >= MIN_MEAN_LABEL)?;
        let cost_ns = (site.busy_self_ns() as f64 * failed / (failed + 1.0)) as u64;
        // An even spread has its mean in the middle, and no order of the cases improves on that.
        let is_skewed = failed >= 0.6 * site.labels.len() as f64;
        Some(SiteCost { site, cause: is_skewed, cost_ns })
    });
    evidence.group_by_cause(costs).iter().map(|group| describe(evidence, group)).collect()
}

fn describe(evidence: &Evidence, group: &SiteGroup<bool>) -> Diagnosis {
    let (site, is_skewed) = (group.sites[0], group.cause);
    let message = format!(
        "The switch matches label {:.1} of {} on average over {}, and tests all labels before it.",
        site.mean_label.unwrap_or(0.0) + 1.0,
        site.labels.len(),
        site.describe_calls()
    );
    let most_frequent = site.receiver_shares().next().filter(|(name, _)| *name != OTHER_TYPES);
    let mut advice = match most_frequent.filter(|&(_, share)| is_skewed || share >= 0.25) {
        Some((name, share)) => format!(
            "Move the frequent cases to the top, starting with {} ({} of calls), or call a method \
             of the selector instead.",
            short_type(name),
            percent(share)
        ),
        None => "The cases are about equally frequent, so their order matters little. Call a \
                 method of the selector instead."
            .into(),
    };
    if evidence.profile.process.parse_jdk_release().is_some_and(|r| r <= LAST_REFLECTIVE_RELEASE) {
        advice += " JDK 25 compiles the tests, and runs such a switch several times as fast.";
    }
    advice += &advice::offer_optimize(evidence, &group.sites);
    evidence.diagnose_group(group, message, advice)
}
