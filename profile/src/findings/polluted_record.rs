//! A hot record `equals` or `hashCode` whose components' methods the JIT cannot inline.
//!
//! All records call them through `Objects.hashCode` and `Objects.equals`, which have one type
//! profile for the whole JVM. So other code can pollute it for a component that has only one type.

use super::evidence::{SiteCost, SiteGroup};
use super::{Diagnosis, Evidence, advice};
use crate::breakdown::rank_sums;
use crate::metrics::short_type;
use crate::units::share;
use crate::{Kind, Site};
use rustc_hash::FxHashMap;

/// The JIT inlines a call for at most so many receiver types.
const MAX_INLINED_TYPES: usize = 2;
/// The share of a site's time in `Objects` itself above which it makes virtual calls there.
const MIN_OBJECTS_SHARE: f64 = 0.3;

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let samples = &evidence.profile.samples;
    let in_objects = evidence.breakdown.leaves.iter().filter_map(|leaf| {
        samples.stack(leaf.index).next().filter(|frame| frame.class == "java.util.Objects")?;
        Some((leaf.site?, leaf.node.running_ns))
    });
    let objects_ns: FxHashMap<u32, u64> = rank_sums(in_objects).into_iter().collect();
    let is_polluted = |site: &&Site| {
        let objects_ns = objects_ns.get(&site.id).copied().unwrap_or(0);
        let is_shared_profile_polluted = evidence.is_noticeable(objects_ns)
            && share(objects_ns, site.busy_self_ns()) >= MIN_OBJECTS_SHARE;
        site.kind == Kind::Record
            && matches!(&*site.name, "equals" | "hashCode")
            && find_widest_component(site).is_some_and(|(_, types)| {
                types.len() > MAX_INLINED_TYPES || is_shared_profile_polluted
            })
    };
    let costs = (evidence.hot_sites().filter(is_polluted)).map(|site| SiteCost {
        site,
        cause: &site.class,
        cost_ns: site.busy_self_ns(),
    });
    evidence.group_by_cause(costs).iter().filter_map(|group| describe(evidence, group)).collect()
}

/// Returns the name and the types of the component with the most types.
fn find_widest_component(site: &Site) -> Option<(&str, Vec<&str>)> {
    let components = site.components.iter().map(|component| {
        let types = component.types.iter().filter(|name| *name != "null");
        (&*component.name, types.map(|name| short_type(name)).collect::<Vec<_>>())
    });
    components.max_by_key(|(_, types)| types.len())
}

fn describe(evidence: &Evidence, group: &SiteGroup<&String>) -> Option<Diagnosis> {
    let site = group.sites[0];
    let (component, types) = find_widest_component(site)?;
    let (record, method) = (short_type(&site.class), &site.name);
    let (message, advice) = if types.len() > MAX_INLINED_TYPES {
        let message = format!(
            "The component `{component}` of {record} holds {} types ({}), so the JIT cannot inline \
             its `{method}`.",
            types.len(),
            types.join(", ")
        );
        (
            message,
            "Compute the hash once, keep it in the record, and write `hashCode` and `equals` to use it first.",
        )
    } else {
        let message = format!(
            "`{method}` of {record} spends its time in virtual calls from `Objects.{method}`, \
             although its components have few types. All code in the JVM shares that method's type \
             profile, so the JIT cannot inline them."
        );
        (
            message,
            "Write `hashCode` and `equals` out in the record, calling each component's method directly and not through `Objects`.",
        )
    };
    let advice = advice.to_owned() + &advice::offer_optimize(evidence, &group.sites);
    Some(evidence.diagnose_group(group, message, advice))
}
