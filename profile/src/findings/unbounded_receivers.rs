//! A new class, metaclass or singleton for each call. No cache can help.
//!
//! The sites that suffer are seldom the line that makes the classes, so the finding looks for it.

use super::evidence::{HOT_CALLS, NOTICEABLE_NS};
use super::{Diagnosis, Evidence, advice};
use crate::units::{exact, plural, sum};
use crate::{Frame, Kind, Site};
use std::collections::BTreeMap;

pub(super) const NAME: &str = "unbounded-receivers";

/// So many types, of which so many are new, are no large family of written classes.
const MIN_TYPES: u64 = 32;
const MIN_NEW_SHARE: f64 = 0.1;
/// Of all running time. It is low, since the collector's and the JIT's work on the classes is unseen.
const MIN_SHARE: f64 = 0.002;

/// The calls that make a class or a shape in each language.
const MAKERS: [(Kind, &[&str]); 3] = [
    (
        Kind::Jruby,
        &["extend", "singleton_class", "define_singleton_method", "instance_eval", "instance_exec"],
    ),
    (Kind::Groovy, &["parseClass", "evaluate", "parse", "createTemplate", "withTraits", "mixin"]),
    (Kind::Nashorn, &["create", "setPrototypeOf", "defineProperty", "eval"]),
];

impl Site {
    pub(super) fn has_unbounded_receivers(&self) -> bool {
        self.receiver_count() >= MIN_TYPES
            && self.new_receiver_share.is_some_and(|share| share >= MIN_NEW_SHARE)
    }
}

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let sites = || evidence.unexplained_sites().filter(|site| site.calls >= HOT_CALLS / 10);
    let class_makers: Vec<&Site> =
        evidence.unexplained_sites().filter(|site| keeps_making_classes(evidence, site)).collect();
    let makers: Vec<&Site> = sites().filter(|site| is_maker(site)).collect();
    let mut by_cause: BTreeMap<u32, (&Site, Vec<&Site>)> = BTreeMap::new();
    for site in evidence.unexplained_sites().filter(|site| site.receiver_count() >= MIN_TYPES) {
        // Each of these classes may get many calls, so that few calls meet a new one.
        let has_anonymous_class = site.receivers.iter().any(|r| r.type_name.ends_with("#<Class>"));
        let candidates = match has_anonymous_class && !class_makers.is_empty() {
            true => &class_makers,
            false if site.calls >= HOT_CALLS / 10 && site.has_unbounded_receivers() => &makers,
            false => continue,
        };
        let candidates = candidates.iter().filter(|maker| maker.kind == site.kind);
        let cause = candidates.max_by_key(|maker| (maker.file == site.file, maker.busy_total_ns()));
        let cause = cause.copied().unwrap_or(site);
        by_cause.entry(cause.id).or_insert((cause, Vec::new())).1.push(site);
    }
    by_cause.values().filter_map(|(cause, victims)| describe(evidence, cause, victims)).collect()
}

fn is_maker(site: &Site) -> bool {
    is_class_constructor(site)
        || MAKERS.iter().any(|(kind, names)| *kind == site.kind && names.contains(&&*site.name))
}

/// Whether `site` is Ruby's `Class.new` or `Struct.new`.
fn is_class_constructor(site: &Site) -> bool {
    let receiver = site.receivers.first().map(|receiver| &*receiver.type_name);
    site.kind == Kind::Jruby
        && site.name == "new"
        && matches!(receiver, Some("#<Class:Class>" | "#<Class:Struct>"))
}

/// Whether `site` has made many Ruby classes, and its method still ran near the end.
fn keeps_making_classes(evidence: &Evidence, site: &Site) -> bool {
    let is_in_method = |frame: &Frame| (&frame.method, &frame.file) == (&site.method, &site.file);
    is_class_constructor(site)
        && site.calls >= MIN_TYPES
        && evidence.breakdown.leaves.iter().any(|leaf| {
            evidence.is_recent(leaf.node.last_ns)
                && evidence.profile.samples.stack(leaf.index).any(is_in_method)
        })
}

fn describe(evidence: &Evidence, cause: &Site, victims: &[&Site]) -> Option<Diagnosis> {
    let worst =
        victims.iter().max_by_key(|site| (!site.plumbing, site.dispatch_ns(), site.calls))?;
    let lookup_ns = sum(victims.iter().map(|site| site.dispatch_ns()));
    let making_ns = if is_maker(cause) { cause.busy_self_ns() } else { 0 };
    let cost_ns = lookup_ns.saturating_add(making_ns);
    let mut message = format!(
        "`{}` at {} keeps meeting new receiver types: at least {} in {}.",
        worst.name,
        worst.short_location(),
        exact(worst.receiver_count()),
        worst.describe_calls()
    );
    if victims.len() > 1 {
        message +=
            &format!(" The same holds for {}.", plural(victims.len() as u64 - 1, "more site"));
    }
    if is_maker(cause) {
        let name = if is_class_constructor(cause) { "Class.new" } else { &cause.name };
        let (location, calls) = (cause.short_location(), cause.describe_calls());
        message += &format!(" The likely source is `{name}` at {location}, with {calls}.");
    }
    message += &format!(" Lookups and creation took {}.", evidence.describe_cost(cost_ns));
    let advice = if is_class_constructor(cause) {
        message += " The methods of each new class also start in the interpreter again.";
        message += &advice::describe_class_growth(evidence);
        "Create each class once, keep it in a constant or a hash, and reuse it for every job."
    } else {
        choose_advice(worst.kind)
    };
    let matters = cost_ns >= NOTICEABLE_NS && evidence.share_of_running(cost_ns) >= MIN_SHARE;
    let diagnosis = Diagnosis::new(cause.location(), cost_ns, message, advice.into());
    matters.then(|| diagnosis.with_site(Some(worst.id)).explain(victims))
}

fn choose_advice(kind: Kind) -> &'static str {
    match kind {
        Kind::Jruby => {
            "`extend`, `def object.name` and `singleton_class` give each object a class of its \
             own. Define one class that includes the module, once, or wrap the object in a decorator."
        }
        Kind::Groovy => {
            "Each parsed script or template and each object's own metaclass is a new type. Parse \
             once and keep the class, and put added methods in the class or in a trait."
        }
        Kind::Nashorn => {
            "Objects get a new shape from a new prototype or from computed property names. Make \
             them with one constructor that is defined once, and keep variable keys in a map."
        }
        _ => "Define or generate the class once, and make instances of it.",
    }
}
