//! A line that keeps creating what should be reused: an engine, a global, a script or a class.

use super::{Diagnosis, Evidence, advice};
use crate::breakdown::Leaf;
use crate::units::sum;
use crate::{Frame, Kind, Site, SiteKey};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub(super) const NAME: &str = "repeated-creation";

const MIN_SHARE: f64 = 0.1;
/// Samples cannot tell one slow creation from many, so one of these counts must confirm them.
const MIN_SITE_COPIES: u64 = 10;
const MIN_RELINKS: u64 = 100;
const MIN_LOADED_CLASSES: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Product {
    Engine,
    Global,
    Script,
    LambdaClass,
    Class,
}

/// A suffix of the class name, the method, what it creates, and the kind of the sites that suffer.
const FACTORIES: &[(&str, &str, Product, Kind)] = &[
    (".NashornScriptEngine", "<init>", Product::Engine, Kind::Nashorn),
    (".NashornScriptEngine", "createNashornGlobal", Product::Global, Kind::Nashorn),
    ("nashorn.internal.runtime.Context", "compile", Product::Script, Kind::Nashorn),
    ("org.jruby.Ruby", "newInstance", Product::Engine, Kind::Jruby),
    ("groovy.lang.GroovyClassLoader", "parseClass", Product::Script, Kind::Groovy),
    ("org.mozilla.javascript.Context", "compileImpl", Product::Script, Kind::Rhino),
    ("org.mozilla.javascript.Context", "initStandardObjects", Product::Global, Kind::Rhino),
    ("java.lang.invoke.LambdaMetafactory", "metafactory", Product::LambdaClass, Kind::Other),
    ("java.lang.invoke.LambdaMetafactory", "altMetafactory", Product::LambdaClass, Kind::Other),
    ("java.lang.invoke.MethodHandles$Lookup", "defineClass", Product::Class, Kind::Other),
    ("java.lang.invoke.MethodHandles$Lookup", "defineHiddenClass", Product::Class, Kind::Other),
    ("java.lang.reflect.Proxy$ProxyBuilder", "build", Product::Class, Kind::Other),
];

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let mut by_line: BTreeMap<(Product, Kind, &Frame), Vec<&Leaf>> = BTreeMap::new();
    for leaf in &evidence.breakdown.leaves {
        // The outermost factory counts: a new engine also creates a global.
        let factory = evidence.breakdown.list_callees(leaf).filter_map(find_factory).last();
        if let Some(((product, kind), frame)) = factory.zip(leaf.application_frame) {
            by_line.entry((product, kind, frame)).or_default().push(leaf);
        }
    }
    let mut lines: Vec<_> = (by_line.into_iter())
        .filter(|(_, leaves)| leaves.iter().any(|leaf| evidence.is_recent(leaf.node.last_ns)))
        .map(|(key, leaves)| (sum(leaves.iter().map(|leaf| leaf.node.busy_ns())), key))
        .filter(|&(ns, _)| {
            evidence.is_noticeable_sum(ns) && evidence.share_of_running(ns) >= MIN_SHARE
        })
        .collect();
    lines.sort_by_key(|&(ns, _)| std::cmp::Reverse(ns));
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    for (creation_ns, (product, kind, frame)) in lines {
        let victims = find_victims(evidence, kind);
        if is_repeated(evidence, kind, &victims) {
            // The costliest line is charged with the sites.
            let is_charged = |id| diagnoses.iter().any(|known| known.explained_sites.contains(id));
            let victims =
                if victims.first().is_some_and(|s| is_charged(&s.id)) { &[] } else { &victims[..] };
            diagnoses.push(describe(evidence, (product, kind), frame, creation_ns, victims));
        }
    }
    diagnoses
}

fn find_factory(frame: &Frame) -> Option<(Product, Kind)> {
    let mut factories = FACTORIES.iter();
    let factory = factories.find(|row| frame.method == row.1 && frame.class.ends_with(row.0));
    factory.map(|&(.., product, kind)| (product, kind))
}

/// Returns the sites of `kind` that keep meeting new types or targets, or that link in many copies.
fn find_victims<'a>(evidence: &Evidence<'a>, kind: Kind) -> Vec<&'a Site> {
    let sites =
        evidence.profile.sites.iter().filter(|site| site.kind == kind && kind != Kind::Other);
    let keyed: Vec<(SiteKey, &Site)> = sites.map(|site| (SiteKey::of(site), site)).collect();
    let mut copies: FxHashMap<&SiteKey, u64> = FxHashMap::default();
    for (key, site) in &keyed {
        let count = copies.entry(key).or_default();
        *count = count.saturating_add(site.unloaded.max(1));
    }
    let victims = keyed.iter().filter(|(key, site)| {
        copies[key] >= MIN_SITE_COPIES
            || (kind != Kind::Groovy
                && (site.has_unbounded_receivers() || site.relinks >= MIN_RELINKS))
    });
    victims.map(|&(_, site)| site).collect()
}

fn is_repeated(evidence: &Evidence, kind: Kind, victims: &[&Site]) -> bool {
    let loaded = &evidence.profile.timeline.loaded_classes;
    match kind {
        // Start-up loads classes too, so only the second half of the run counts.
        Kind::Other => sum(loaded.iter().copied().skip(loaded.len() / 2)) >= MIN_LOADED_CLASSES,
        _ => !victims.is_empty(),
    }
}

fn describe(
    evidence: &Evidence,
    (product, kind): (Product, Kind),
    frame: &Frame,
    creation_ns: u64,
    victims: &[&Site],
) -> Diagnosis {
    let (action, advice) = match product {
        Product::Engine => ("creates a new script engine", "Create the engine once and reuse it."),
        Product::Global if kind == Kind::Nashorn => (
            "creates a new global, as `eval` does for each Bindings object that has none",
            "Create the bindings once with `engine.createBindings()` and reuse them, one for each \
             thread, or create the engine with the option --global-per-engine.",
        ),
        Product::Global => (
            "creates a new global scope",
            "Create the standard objects once, and reuse them as the prototype of each job's scope.",
        ),
        Product::Script => (
            "compiles a script into new classes",
            "Compile each script once, reuse the class or the compiled script, and pass what \
             varies in its bindings.",
        ),
        Product::LambdaClass => (
            "defines a new lambda class, which is unloaded only with its caller's class loader",
            "Call LambdaMetafactory once for each method, and reuse the result from a map or a \
             ClassValue.",
        ),
        Product::Class => ("defines a new class", "Define each class once and reuse it."),
    };
    let mut message = format!(
        "This line of {} runs repeatedly, and each time {action}. That took {}.",
        frame.short_name(),
        evidence.describe_cost(creation_ns)
    );
    let lookup_ns = sum(victims.iter().map(|site| site.dispatch_ns()));
    if evidence.is_noticeable(lookup_ns) {
        let cost = evidence.describe_cost(lookup_ns);
        message += &format!(" The script's sites start over each time, which took {cost}.");
    }
    message += &advice::describe_class_growth(evidence);
    let cost_ns = creation_ns.saturating_add(lookup_ns);
    Diagnosis::new(frame.location(), cost_ns, message, advice.into()).explain(victims)
}
