//! Sites that keep changing their target.

use super::evidence::{SiteCost, SiteGroup};
use super::invalidation_storm::is_warm_up;
use super::{Diagnosis, Evidence, advice};
use crate::units::{count, duration, per_second, plural};
use crate::{Kind, Site};

pub(super) const NAME: &str = "relink-storm";

const MIN_RELINKS: u64 = 100;
const MIN_PER_SECOND: f64 = 1.0;
/// The least that a change of target takes, where no compiled code depends on it.
const RELINK_NS: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// JRuby guards on the Java class, of which one Ruby number class has several.
    NumberClasses,
    /// The site sees several receiver types.
    Receivers,
    Unknown,
}

impl Site {
    /// A lower bound: the compiled code that each change throws away is not in it.
    pub(super) fn relinking_ns(&self) -> u64 {
        self.fallback_ns().max(self.relinks.saturating_mul(RELINK_NS))
    }
}

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let profiled_ns = evidence.profile.process.profiled_ns;
    let is_ongoing = |site: &Site| {
        per_second(site.relinks, profiled_ns) >= MIN_PER_SECOND
            && evidence.is_recent(site.last_relink_ns.unwrap_or(profiled_ns))
    };
    let sites = evidence.unexplained_sites().filter(|site| {
        site.relinks >= MIN_RELINKS
            && !site.has_unbounded_receivers()
            && !is_warm_up(evidence, site)
            && (is_ongoing(site) || evidence.is_noticeable(site.fallback_ns()))
    });
    let costs = sites.map(|site| SiteCost {
        site,
        cause: (site.kind, classify_cause(site)),
        cost_ns: site.relinking_ns(),
    });
    // The cost leaves out the discarded code, so it is no threshold.
    let groups = Evidence::group_costs(costs);
    groups.iter().map(|(group, _)| describe(evidence, group)).collect()
}

fn classify_cause(site: &Site) -> Cause {
    match &site.receivers[..] {
        [only] if site.kind == Kind::Jruby && only.type_name == "Integer" => Cause::NumberClasses,
        [_, _, ..] => Cause::Receivers,
        _ => Cause::Unknown,
    }
}

fn describe(evidence: &Evidence, group: &SiteGroup<(Kind, Cause)>) -> Diagnosis {
    let (site, process) = (group.sites[0], &evidence.profile.process);
    let mut message = format!(
        "`{}` changed its target {} in {} ({} a second), last at {} of {}. Each change throws \
         away the compiled code around the site.",
        site.name,
        plural(site.relinks, "time"),
        site.describe_calls(),
        count(per_second(site.relinks, process.profiled_ns) as u64),
        duration(site.last_relink_ns.unwrap_or(process.profiled_ns)),
        duration(process.profiled_ns)
    );
    message += &match group.cause.1 {
        Cause::NumberClasses => " Every receiver is an Integer, but JRuby keeps small and large \
            integers in different Java classes, and relinks whenever they alternate."
            .into(),
        Cause::Receivers => format!(" Its receivers change: {}.", site.receiver_summary()),
        Cause::Unknown if site.kind == Kind::Other => String::new(),
        Cause::Unknown => " The cause is unknown: the receiver type is stable, and no line keeps \
            invalidating it."
            .into(),
    };
    let max_failures = advice::describe_flag(process, "jruby.invokedynamic.maxfail");
    let advice = match group.cause {
        (Kind::Groovy, _) => format!(
            "Groovy binds a site to a receiver type after a run of calls, and unbinds it when the \
             type changes. Give each type its own call, or raise {} above the length of a run.",
            advice::describe_flag(process, "groovy.indy.optimize.threshold")
        ),
        (Kind::Jruby, Cause::NumberClasses) => format!(
            "Lower {max_failures} to 10, so that JRuby settles for a plain cache sooner, or give \
             small and large integers a call site each."
        ),
        (Kind::Jruby, _) => {
            format!("Lower {max_failures}, so that JRuby settles for a plain cache sooner.")
        }
        (Kind::Nashorn, _) => "Give the objects that reach it one shape and one prototype.".into(),
        _ => "Keep the earlier targets behind guards instead of replacing them, or settle on one \
              general target after a few changes."
            .into(),
    };
    let advice = advice + &advice::offer_shortcuts(evidence, &group.sites);
    evidence.diagnose_group(group, message, advice)
}
