//! Hot sites that keep going through their runtime's fallback, grouped by why the runtime misses.

use super::evidence::{SiteCost, SiteGroup};
use super::invalidation_storm::is_warm_up;
use super::{Diagnosis, Evidence, advice};
use crate::breakdown::{Leaf, describe_call_path};
use crate::units::{duration, sum};
use crate::{Kind, Mechanism, Site};

/// A late new receiver may load classes and build a metaclass, but does not take this long.
const MIN_NS: u64 = 100_000_000;
/// A lookup takes microseconds, so less than this a call means that hardly any call makes one.
const MIN_NS_PER_CALL: u64 = 100;
/// So many distinct stacks of a selection would include a frame that a third of its time is in.
const MIN_STACK_COUNT: usize = 15;

/// The observed reason why a runtime does not cache a call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MissCause {
    SpreadArguments,
    /// Groovy guards on the identity of a `Class` receiver, which changes.
    ClassReceivers,
    /// Each `GPathResult` has a metaclass of its own, on whose identity Groovy guards.
    SlurperNodes,
    /// Groovy selects without building guards, as for a class with per-instance metaclasses.
    Uncacheable,
    MethodMissing,
    /// JRuby has stopped binding the site.
    TooManyFailures,
    Unknown,
}

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let costs = evidence.hot_sites().filter_map(|site| {
        let missing_ns = evidence.get_mechanism_ns(site, Mechanism::MethodMissing);
        let is_ruby = site.kind == Kind::Jruby;
        let cost_ns = site.fallback_ns().max(if is_ruby { missing_ns } else { 0 });
        let is_slow = cost_ns >= site.calls.saturating_mul(MIN_NS_PER_CALL)
            && !site.has_unbounded_receivers()
            && !is_warm_up(evidence, site);
        is_slow.then(|| SiteCost {
            site,
            cause: (site.kind, classify_miss(evidence, site)),
            cost_ns,
        })
    });
    let groups = evidence.group_by_cause(costs);
    // Every site selects its target a few times, which in a large application adds up.
    let is_lasting = |group: &&SiteGroup<(Kind, MissCause)>| {
        let unknown_ns = group.sites[0].fallback_ns();
        match group.cause.1 {
            MissCause::Unknown => unknown_ns >= MIN_NS && evidence.is_noticeable(unknown_ns),
            _ => group.cost_ns >= MIN_NS,
        }
    };
    groups.iter().filter(is_lasting).map(|group| describe(evidence, group)).collect()
}

fn select_reselections<'e, 'a>(evidence: &'e Evidence<'a>, site: &Site) -> Vec<&'e Leaf<'a>> {
    let leaves = evidence.select_leaves(Mechanism::Reselection);
    leaves.filter(|leaf| leaf.get_direct_site() == Some(site.id)).collect()
}

pub(super) fn classify_miss(evidence: &Evidence, site: &Site) -> MissCause {
    let has_receiver =
        |prefix: &str| site.receivers.iter().any(|r| r.type_name.starts_with(prefix));
    let calls_method = |leaves: &[&Leaf], is_match: fn(&str) -> bool| {
        leaves.iter().any(|leaf| evidence.breakdown.list_callees(leaf).any(|f| is_match(&f.method)))
    };
    match site.kind {
        Kind::Groovy if site.spreads_arguments => MissCause::SpreadArguments,
        Kind::Groovy if has_receiver("groovy.xml.slurpersupport.") => MissCause::SlurperNodes,
        Kind::Groovy if has_receiver("groovy.util.slurpersupport.") => MissCause::SlurperNodes,
        Kind::Groovy if site.has_class_receivers() => MissCause::ClassReceivers,
        Kind::Groovy if site.relinks == 0 && site.fallback_ns() >= MIN_NS => {
            let leaves = select_reselections(evidence, site);
            let builds_guards = calls_method(&leaves, |method| method == "setGuards");
            let is_uncacheable = leaves.len() >= MIN_STACK_COUNT && !builds_guards;
            if is_uncacheable { MissCause::Uncacheable } else { MissCause::Unknown }
        }
        Kind::Jruby if site.fallback_ns() > 0 || site.dispatch_ns() >= MIN_NS => {
            let settings = &evidence.profile.process.settings;
            let max_failures = settings.get("jruby.invokedynamic.maxfail");
            let is_missing = evidence.get_mechanism_ns(site, Mechanism::MethodMissing) > 0
                || calls_method(&select_reselections(evidence, site), |m| {
                    m.contains("MethodMissing")
                });
            match max_failures.and_then(|value| value.parse::<u64>().ok()) {
                _ if is_missing => MissCause::MethodMissing,
                Some(limit) if site.relinks >= limit => MissCause::TooManyFailures,
                _ => MissCause::Unknown,
            }
        }
        _ => MissCause::Unknown,
    }
}

fn describe(evidence: &Evidence, group: &SiteGroup<(Kind, MissCause)>) -> Diagnosis {
    let (site, (kind, cause)) = (group.sites[0], group.cause);
    let (reason, advice) = match cause {
        MissCause::SpreadArguments => {
            ("The call spreads its arguments (`f(*list)`), which Groovy never caches.".into(), "Write the arguments out.")
        }
        MissCause::ClassReceivers => (
            format!("Its receivers are classes ({}), and Groovy's cache holds only one of them at a time.", site.receiver_summary()),
            "Move the call into a @CompileStatic method that takes a `Class`, or keep its result in a map.",
        ),
        MissCause::SlurperNodes => (
            "Its receivers come from XmlSlurper. Each has a metaclass of its own, so no cached target fits the next one.".into(),
            "Read the document with XmlParser, whose nodes share a metaclass.",
        ),
        MissCause::Uncacheable => (
            "Groovy does not try to cache it, as happens once any object of the receiver's class has a metaclass of its own.".into(),
            "Put added methods in the class or in an extension module, not in one object's metaclass.",
        ),
        MissCause::MethodMissing => {
            ("The call reaches `method_missing`.".into(), "Define the method, for instance with `define_method` at its first call.")
        }
        MissCause::TooManyFailures => (
            format!("JRuby stopped binding it after {} relinks.", site.relinks),
            "Keep the site to a few classes, and define their methods once.",
        ),
        MissCause::Unknown => (
            describe_unknown_cause(evidence, site),
            match kind {
                Kind::Other => "Have the runtime install a guarded target at the site after its first lookup.",
                _ => "`indyscope report --site` and the flame graph show its types and all frames.",
            },
        ),
    };
    let mut message = format!("`{}` keeps missing {}'s cache", site.name, kind.runtime());
    if !site.calls_lower_bound && site.fallback_ns() > 0 {
        let each = duration(site.fallback_ns() / site.calls.max(1));
        message += &format!(", at {each} for each of {}", site.describe_calls());
    }
    let advice = advice.to_owned() + &advice::offer_shortcuts(evidence, &group.sites);
    evidence.diagnose_group(group, format!("{message}. {reason}"), advice)
}

fn describe_unknown_cause(evidence: &Evidence, site: &Site) -> String {
    let leaves = select_reselections(evidence, site);
    let min_ns = sum(leaves.iter().map(|leaf| leaf.node.dispatch_ns)) / 3;
    match &evidence.breakdown.find_dominant_callees(leaves.into_iter(), min_ns)[..] {
        [] => "The cause is unknown.".into(),
        frames => format!("The cause is unknown; the time is in {}.", describe_call_path(frames)),
    }
}
