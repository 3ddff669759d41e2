//! Hot sites with more receivers or argument types than their runtime caches.

use super::evidence::{SiteCost, SiteGroup};
use super::{Diagnosis, Evidence, advice, invalidation_storm};
use crate::units::{exact, percent};
use crate::{CacheLimit, Kind, OTHER_TYPES, OptimizationKind, Site};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overflow {
    Receivers,
    /// The cache is keyed by argument types, and they exceed its entries.
    ArgumentKeys,
    /// The cache keeps one combination of argument types for each receiver type.
    ArgumentGuards,
}

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    // After an invalidation every site falls back, whatever its arguments.
    let has_storm = invalidation_storm::is_ongoing(evidence, Kind::Groovy);
    // Ever new receivers overflow any cache, and have a rule of their own.
    let sites = evidence.hot_sites().filter(|site| !site.has_unbounded_receivers());
    // Before Groovy 6, all `Class` receivers share one entry, however large the cache.
    let version = evidence.profile.process.runtimes.get("groovy");
    let shares_entry = version.is_some_and(|version| version.starts_with(['3', '4', '5']));
    let sites = sites.filter(|site| !(shares_entry && site.has_class_receivers()));
    // The agent's own cache takes the calls of an optimized site before the runtime's does.
    let sites = sites.filter(|site| site.optimization.kind == OptimizationKind::None);
    let costs = sites.filter_map(|site| {
        let overflow = classify_overflow(site, site.cache_limit.as_ref()?, has_storm)?;
        let is_guard = overflow == Overflow::ArgumentGuards;
        let cost_ns = if is_guard { site.fallback_ns() } else { site.dispatch_ns() };
        Some(SiteCost { site, cause: (site.kind, overflow), cost_ns })
    });
    evidence.group_by_cause(costs).iter().filter_map(|group| describe(evidence, group)).collect()
}

fn is_class(type_name: &str) -> bool {
    type_name.starts_with("Class<")
}

impl Site {
    /// Whether several of the receivers are classes, whose static members Groovy calls.
    pub(super) fn has_class_receivers(&self) -> bool {
        self.receivers.iter().filter(|receiver| is_class(&receiver.type_name)).count() > 1
    }
}

fn get_widest_argument(site: &Site) -> &[String] {
    // As arguments, all classes have the same type.
    let arguments = site.argument_types.iter().filter(|types| !types.iter().any(|t| is_class(t)));
    arguments.max_by_key(|types| types.len()).map_or(&[], Vec::as_slice)
}

fn classify_overflow(site: &Site, limit: &CacheLimit, has_storm: bool) -> Option<Overflow> {
    let (argument_count, entries) = (get_widest_argument(site).len() as u64, limit.entries.into());
    if site.receiver_count() > entries {
        Some(Overflow::Receivers)
    } else if limit.by_arguments && argument_count > entries {
        Some(Overflow::ArgumentKeys)
    } else {
        (site.kind == Kind::Groovy && argument_count > site.receiver_count() && !has_storm)
            .then_some(Overflow::ArgumentGuards)
    }
}

fn describe(evidence: &Evidence, group: &SiteGroup<(Kind, Overflow)>) -> Option<Diagnosis> {
    let (site, (kind, overflow)) = (group.sites[0], group.cause);
    let (limit, runtime) = (site.cache_limit.as_ref()?, kind.runtime());
    let (entries, types) = (limit.entries, get_widest_argument(site));
    let describe_argument = |capacity: &str| {
        let (name, count, types) = (&site.name, types.len(), types.join(", "));
        format!(
            "An argument of `{name}` has {count} types ({types}), and {runtime} caches {capacity}."
        )
    };
    let convert = "convert the argument to one type before the call";
    let (message, type_count, change) = match overflow {
        Overflow::Receivers => {
            let named = site.receiver_shares().filter(|(name, _)| *name != OTHER_TYPES);
            let fitting: f64 = named.take(entries as usize).map(|(_, share)| share).sum();
            let message = format!(
                "`{}` sees {}{} receiver types, and {runtime} caches {entries} at a site; the most \
                 frequent that fit take {} of its {}.",
                site.name,
                if site.has_unnamed_receivers() { "at least " } else { "" },
                exact(site.receiver_count()),
                percent(fitting),
                site.describe_calls()
            );
            let type_count = group.sites.iter().map(|site| site.receiver_count()).max();
            (message, type_count, "give the frequent types a call site of their own")
        }
        Overflow::ArgumentKeys => {
            let message = describe_argument(&format!("{entries} combinations of them"));
            (message, Some(types.len() as u64), convert)
        }
        Overflow::ArgumentGuards => {
            (describe_argument("1 combination of them for each receiver type"), None, convert)
        }
    };
    let advice = match limit.setting.as_ref().zip(type_count) {
        Some((flag, count)) => {
            let size = count.checked_next_power_of_two().unwrap_or(count);
            format!("Start the JVM with -D{flag}={size} (now {entries}), or {change}.")
        }
        None => format!("In the code, {change}."),
    };
    let advice = advice + &advice::offer_shortcuts(evidence, &group.sites);
    Some(evidence.diagnose_group(group, message, advice))
}
