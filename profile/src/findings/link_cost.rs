//! Start-up time lost to linking sites that hardly run, by jar and kind.

use super::evidence::NOTICEABLE_NS;
use super::{Diagnosis, Evidence};
use crate::metrics::base_name;
use crate::units::{duration, percent, plural, share, sum};
use crate::{Kind, Mode, Process, Site};
use std::collections::BTreeMap;

/// A program's first few sites pay for the JDK's own machinery, which no change would spare it.
const MIN_SITES: usize = 10;
/// Of the profiled time.
const MIN_SHARE: f64 = 0.05;

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let process = &evidence.profile.process;
    if process.mode == Mode::Off {
        return Vec::new();
    }
    let mut groups: BTreeMap<(&str, Kind), Vec<&Site>> = BTreeMap::new();
    let is_lost = |site: &&Site| site.link_ns > site.total_ns && !site.linked_unprofiled;
    for site in evidence.unexplained_sites().filter(is_lost) {
        let origin = site.origin.as_deref().unwrap_or("classes of unknown origin");
        groups.entry((origin, site.kind)).or_default().push(site);
    }
    // How a language's runtime was compiled is not for its user to change.
    groups.retain(|(origin, _), _| !process.runtimes.keys().any(|name| is_jar_of(origin, name)));
    groups
        .iter()
        .filter_map(|(&(origin, kind), sites)| examine(process, origin, kind, sites))
        .collect()
}

fn is_jar_of(origin: &str, runtime: &str) -> bool {
    base_name(origin).starts_with(&format!("{runtime}-"))
}

fn examine(process: &Process, origin: &str, kind: Kind, sites: &[&Site]) -> Option<Diagnosis> {
    let (noun, advice) = choose_advice(kind)?;
    let total = |metric: fn(&Site) -> u64| sum(sites.iter().map(|site| metric(site)));
    let cost_ns = total(|site| site.link_ns);
    let part = share(cost_ns, process.profiled_ns);
    if sites.len() < MIN_SITES || cost_ns < NOTICEABLE_NS || part < MIN_SHARE {
        return None;
    }
    let message = format!(
        "Linking {} in {} took {} ({} of the profiled time), and all their {} took {}. The \
         agent's own start, {}, absorbed the JDK's one-time set-up of method handles: without the \
         agent, the first site pays for that too.",
        plural(sites.len() as u64, noun),
        base_name(origin),
        duration(cost_ns),
        percent(part),
        plural(total(|site| site.calls), "call"),
        duration(total(|site| site.total_ns)),
        duration(process.agent_start_ns)
    );
    Some(Diagnosis::new(format!("{origin} ({})", kind.name()), cost_ns, message, advice.into()))
}

fn choose_advice(kind: Kind) -> Option<(&'static str, &'static str)> {
    const ARCHIVE: &str = "Link them ahead of time: -XX:ArchiveClassesAtExit in a trial run and \
        -XX:SharedArchiveFile afterwards (JDK 17), or -XX:AOTCacheOutput and -XX:AOTCache (JDK 25). \
        Make the trial run without the agent.";
    Some(match kind {
        Kind::Lambda => ("lambda", ARCHIVE),
        Kind::Concat => ("string concatenation", "Compile it with javac -XDstringConcat=inline."),
        Kind::Record => (
            "record method",
            "Write `equals`, `hashCode` and `toString` out in the records that start-up uses.",
        ),
        Kind::Switch => ("pattern switch site", "Use `instanceof` in code that runs only once."),
        _ => return None,
    })
}
