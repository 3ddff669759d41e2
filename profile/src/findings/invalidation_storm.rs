//! A line that keeps invalidating switch points, and so throws away what other sites have learned.

use super::slow_path::{MissCause, classify_miss};
use super::{Diagnosis, Evidence, advice};
use crate::metrics::{parse_location, short_label};
use crate::units::{count, duration, per_second, plural, share, sum};
use crate::{Invalidation, Kind, Owner, Site};
use std::collections::BTreeMap;

pub(super) const NAME: &str = "invalidation-storm";

const MIN_COUNT: u64 = 100;
const MIN_PER_SECOND: f64 = 1.0;
/// A program takes about this long to exit after its last piece of work.
const EXIT_NS: u64 = 100_000_000;
/// A storm that has ended, such as a service's after its load, differs from warm-up by these.
const LONG_NS: u64 = 2_000_000_000;
const COSTLY_SHARE: f64 = 0.1;
/// A site that ran or relinked less often than this has only been linking for the first time.
const VICTIM_CALLS: u64 = 100;
const VICTIM_RELINKS: u64 = 10;
/// After one invalidation, a site that Groovy had bound selects its target anew on each of its next
/// 10,000 calls. This bounds the time that those take.
const MAX_RESELECTION_NS: u64 = 5_000_000_000;

impl Invalidation {
    /// JRuby, for one, unlinks all sites on a class whenever its JIT has compiled a method of it.
    fn is_runtimes_own(&self) -> bool {
        self.culprit.is_none() && self.kind != Kind::Other
    }
}

/// Whether the runtime's own invalidations, which end with warm-up, account for a site's relinks.
pub(super) fn is_warm_up(evidence: &Evidence, site: &Site) -> bool {
    let groups = evidence.profile.invalidations.iter();
    let own = groups.filter(|group| group.kind == site.kind && group.is_runtimes_own());
    // Those of start-up explain no relinks that went on long after it.
    let recent_ns = site.last_relink_ns.unwrap_or(0) / 4 * 3;
    let count = sum(own.filter(|group| group.last_ns >= recent_ns).map(|group| group.count));
    let targets = site.receiver_count().max(1);
    (VICTIM_RELINKS..=count.saturating_mul(targets)).contains(&site.relinks)
}

/// The stacks that blame one line.
struct Line<'a> {
    place: &'a str,
    /// The one with the most invalidations.
    main: &'a Invalidation,
    count: u64,
    first_ns: u64,
    last_ns: u64,
}

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let lines: Vec<Line> = lines(evidence).collect();
    lines.iter().filter_map(|line| examine(evidence, line, &lines)).collect()
}

/// Whether a line of the program keeps invalidating switch points of `kind`.
pub(super) fn is_ongoing(evidence: &Evidence, kind: Kind) -> bool {
    lines(evidence)
        .any(|line| line.main.kind == kind && line.is_frequent() && line.goes_on(evidence))
}

fn lines<'a>(evidence: &'a Evidence) -> impl Iterator<Item = Line<'a>> {
    let mut lines: BTreeMap<(Kind, &str), Line> = BTreeMap::new();
    for group in evidence.profile.invalidations.iter().filter(|group| !group.is_runtimes_own()) {
        let (place, first_ns) = (group.location(), group.first_ns);
        let new = Line { place, main: group, count: 0, first_ns, last_ns: 0 };
        let line = lines.entry((group.kind, place)).or_insert(new);
        line.main = if group.count > line.main.count { group } else { line.main };
        line.count = line.count.saturating_add(group.count);
        line.first_ns = line.first_ns.min(group.first_ns);
        line.last_ns = line.last_ns.max(group.last_ns);
    }
    // One invalidation is enough to slow all of Groovy's sites down.
    lines.into_values().filter(|line| line.is_frequent() || line.main.kind == Kind::Groovy)
}

impl Line<'_> {
    fn is_frequent(&self) -> bool {
        self.count >= MIN_COUNT && self.rate() >= MIN_PER_SECOND
    }

    /// Whether the evidence says that this line made `site` look its target up again.
    fn affects(&self, evidence: &Evidence, site: &Site) -> bool {
        let kind = self.main.kind;
        if site.kind != kind || site.linked_ns > self.last_ns {
            return false;
        }
        // All of Groovy's sites hang on one switch point, and fall back without a change of target.
        let falls_back =
            kind == Kind::Groovy && site.calls >= VICTIM_CALLS && site.fallback_ns() > 0;
        if self.is_frequent() {
            return falls_back || site.relinks >= VICTIM_RELINKS;
        }
        falls_back
            && site.relinks > 0
            && site.fallback_ns() <= self.count.saturating_mul(MAX_RESELECTION_NS)
            && classify_miss(evidence, site) == MissCause::Unknown
    }

    fn span_ns(&self) -> u64 {
        self.last_ns.saturating_sub(self.first_ns)
    }

    fn rate(&self) -> f64 {
        per_second(self.count, self.span_ns().max(1))
    }

    /// Whether the line itself ran many times.
    fn repeats(&self, evidence: &Evidence) -> bool {
        let sites = &evidence.profile.sites;
        sites.iter().any(|site| site.calls >= MIN_COUNT && site.is_at(self.place))
    }

    /// Whether it has been quiet for much less time than it was busy.
    fn goes_on(&self, evidence: &Evidence) -> bool {
        let quiet_ns = evidence.profile.process.profiled_ns.saturating_sub(self.last_ns);
        // A library that defines its methods in a loop may be the last thing that a script loads.
        let has_lasted = self.main.library.is_none() || self.span_ns() >= LONG_NS;
        has_lasted && quiet_ns <= (self.span_ns() / 2).max(EXIT_NS)
    }
}

fn examine(evidence: &Evidence, line: &Line, all_lines: &[Line]) -> Option<Diagnosis> {
    let kind = line.main.kind;
    let victims: Vec<&Site> =
        evidence.unexplained_sites().filter(|site| line.affects(evidence, site)).collect();
    // A site's lookups are divided among all that invalidated it, by their counts.
    let groups = evidence.profile.invalidations.iter();
    let own_count = sum(groups.filter(|g| g.kind == kind && g.is_runtimes_own()).map(|g| g.count));
    let lookup_ns = sum(victims.iter().map(|site| {
        let lines = all_lines.iter().filter(|l| l.main.kind == kind && l.last_ns >= site.linked_ns);
        let own_count = if line.is_frequent() { own_count } else { 0 };
        let blame = share(line.count, sum(lines.map(|line| line.count).chain([own_count])));
        (site.relinking_ns() as f64 * blame) as u64
    }));
    if !line.is_frequent() && !evidence.is_noticeable_in_program(lookup_ns) {
        return None;
    }
    let own_ns = time_in_line(evidence, line.place);
    let cost_ns = lookup_ns.saturating_add(own_ns);
    let goes_on = line.goes_on(evidence);
    let was_costly =
        line.span_ns() >= LONG_NS && evidence.share_of_running(cost_ns) >= COSTLY_SHARE;
    // Loading Ruby code invalidates thousands of times, all under the line that requires it.
    let may_be_loading = kind == Kind::Jruby && !line.repeats(evidence);
    let is_storm = if may_be_loading {
        goes_on && evidence.is_noticeable(lookup_ns)
    } else {
        goes_on || was_costly || !line.is_frequent()
    };
    if !is_storm {
        return None;
    }
    let frame = short_label(line.main.blamed_frame());
    let (switch_points, last) = (plural(line.count, "switch point"), duration(line.last_ns));
    let (span, rate) = (duration(line.span_ns()), count(line.rate() as u64));
    let mut message = match goes_on {
        _ if !line.is_frequent() => format!(
            "{frame} changed a metaclass and invalidated {switch_points}, last at {last}. After \
             each change, every hot Groovy site selects its method anew for thousands of calls."
        ),
        true => format!(
            "{frame} invalidated {switch_points} in {span} ({rate} a second), and had not stopped \
             when the profile was taken."
        ),
        false => format!(
            "{frame} invalidated {switch_points} in {span} ({rate} a second), and stopped {last} \
             into the profile."
        ),
    };
    message.extend(line.main.library.iter().map(|library| format!(" It belongs to {library}.")));
    let caller = line.main.application_frame.iter();
    message.extend(
        caller.map(|frame| format!(" The application calls it from {}.", short_label(frame))),
    );
    if cost_ns > 0 {
        message += &format!(
            " That cost {}: {} in the line itself, and {} for {} to look their targets up again.",
            evidence.describe_cost(cost_ns),
            duration(own_ns),
            duration(lookup_ns),
            plural(victims.len() as u64, "site")
        );
    }
    let mut advice = choose_advice(kind).to_owned();
    if kind == Kind::Groovy {
        advice += &advice::offer_optimize(evidence, &victims);
    }
    Some(Diagnosis::new(line.place.into(), cost_ns, message, advice).explain(&victims))
}

/// The sampled time that the runtime and the JDK worked for this line, apart from its lookups.
fn time_in_line(evidence: &Evidence, place: &str) -> u64 {
    let samples = &evidence.profile.samples;
    let is_line: Vec<Option<bool>> = (samples.frames.iter())
        .map(|frame| {
            let is_written = matches!(frame.owner, Owner::Application | Owner::Library);
            is_written.then(|| parse_location(&frame.label()) == place)
        })
        .collect();
    let is_for_line = |&index: &usize| {
        samples.frame_indexes(index).find_map(|frame| is_line[frame]).unwrap_or(false)
    };
    sum((0..samples.nodes.len()).filter(is_for_line).map(|index| samples.nodes[index].running_ns))
}

fn choose_advice(kind: Kind) -> &'static str {
    match kind {
        Kind::Groovy => {
            "Each change of a metaclass, even of one object's, and each `use` block, makes every \
             Groovy call in the JVM look its method up again. Make the change once at start-up, \
             or put the method in the class, a trait or an extension module. @CompileStatic \
             shields the code that must stay hot."
        }
        Kind::Jruby => {
            "Defining a method or a constant, and `extend`, `include` or `prepend`, unlinks the \
             sites that rely on it. Do it once at load time: define the method in the class, and \
             pass what varies as an argument or keep it in an instance variable."
        }
        Kind::Nashorn => {
            "Adding, deleting or redefining a property of a prototype or of the global object \
             unlinks the sites that rely on it. Set prototypes up once, and keep changing values \
             in an ordinary object."
        }
        _ => {
            "Each invalidation throws away the compiled code that relies on the switch point. \
             Keep what changes this often in a field, or use a narrower switch point for it."
        }
    }
}
