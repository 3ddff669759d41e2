//! What changed between two profiles, site by site.

mod growth;
mod matching;
#[cfg(test)]
mod tests;

pub use growth::Measure;

use crate::names::normalize_numbered_name;
use crate::units::{share, sum};
use crate::{Accuracy, Finding, Merger, Profile, Selection, Site, State};
use growth::{Cost, NOTICEABLE_SHARE, compute_critical_value};
use serde::Serialize;

/// Runs whose lengths differ by less than this share are compared by their plain metrics.
const SAME_LENGTH: f64 = 0.02;

#[derive(Debug, Serialize)]
pub struct Diff {
    pub before: Run,
    pub after: Run,
    /// Whether the runs differ in length, so that metrics compare only as rates.
    pub as_rates: bool,
    /// The change of all sites' self time together.
    pub overall: Measure,
    /// The largest change in time first.
    pub sites: Vec<SiteChange>,
    pub findings: Vec<FindingChange>,
}

#[derive(Debug, Serialize)]
pub struct Run {
    pub title: String,
    pub notes: Vec<String>,
    pub profiled_ns: u64,
    pub running_ns: u64,
    pub dispatch_ns: u64,
    pub calls: u64,
    pub call_accuracy: Accuracy,
    pub self_ns: u64,
    /// The share of the running time in which the threads had a processor. Growth is computed
    /// without the rest. It is 1 unless both profiles have it.
    pub cpu_share: f64,
    /// The calls at sites whose count is more than a lower bound.
    #[serde(skip)]
    counted_calls: u64,
    /// How many samples the self time comes from, if most of it is an estimate.
    #[serde(skip)]
    sample_count: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct SiteChange {
    pub name: String,
    /// Where the site is now, or where it was last.
    pub place: String,
    pub before: Option<SiteMetrics>,
    pub after: Option<SiteMetrics>,
    pub time: Measure,
}

/// The times leave out waiting.
#[derive(Debug, Serialize)]
pub struct SiteMetrics {
    pub line: Option<u32>,
    pub calls: u64,
    pub call_accuracy: Accuracy,
    pub self_ns: u64,
    pub total_ns: u64,
    pub relinks: u64,
    pub state: State,
    pub receivers: u64,
}

#[derive(Debug, Serialize)]
pub struct FindingChange {
    pub before: Option<Finding>,
    pub after: Option<Finding>,
}

impl Diff {
    /// Compares the sites of `selection`. Both profiles must come from [`Profile::fold_sites`].
    pub fn new(before: &Profile, after: &Profile, selection: &Selection) -> Diff {
        let is_selected = selection.predicate();
        let [old_sites, new_sites]: [Vec<&Site>; 2] = [before, after]
            .map(|profile| profile.sites.iter().filter(|site| is_selected(site)).collect());
        let (mut old_run, mut new_run) = (Run::of(before, &old_sites), Run::of(after, &new_sites));
        if let Some(shares) = before.compute_cpu_share().zip(after.compute_cpu_share()) {
            (old_run.cpu_share, new_run.cpu_share) = shares;
        }
        let is_noticeable =
            |site: &&&Site| share(site.busy_self_ns(), new_run.running_ns) >= NOTICEABLE_SHARE;
        let critical_value = compute_critical_value(new_sites.iter().filter(is_noticeable).count());
        let pairs = matching::pairs(old_sites, new_sites);
        let compare = |&pair| SiteChange::of(pair, &old_run, &new_run, critical_value);
        let mut sites: Vec<SiteChange> = pairs.iter().filter_map(compare).collect();
        sites.sort_unstable_by(|a, b| {
            let by_time = b.time.excess_ns.abs().total_cmp(&a.time.excess_ns.abs());
            by_time.then_with(|| (&a.place, &a.name).cmp(&(&b.place, &b.name)))
        });
        let (old_ns, new_ns) = (old_run.profiled_ns, new_run.profiled_ns);
        Diff {
            as_rates: old_ns.min(new_ns) > 0
                && old_ns.abs_diff(new_ns) as f64 > SAME_LENGTH * old_ns as f64,
            overall: Measure::new(&old_run.cost(), &new_run.cost(), compute_critical_value(1)),
            findings: finding_changes(before, after, &pairs),
            before: old_run,
            after: new_run,
            sites,
        }
    }

    /// The sites that got slower by more than `percent`, beyond noise.
    pub fn regressions(&self, percent: f64) -> impl Iterator<Item = &SiteChange> {
        self.sites.iter().filter(move |site| site.time.exceeds(percent))
    }
}

impl Profile {
    /// Returns this profile with one row for each [`SiteKey`](crate::SiteKey), also where a class
    /// was loaded many times.
    pub fn fold_sites(self) -> Profile {
        let mut merger = Merger::default();
        merger.add(self);
        merger.finish()
    }

    fn compute_cpu_share(&self) -> Option<f64> {
        let running_ns = sum(self.samples.nodes.iter().map(|node| node.busy_ns()));
        Some(share(self.samples.cpu_ns, running_ns).min(1.0)).filter(|&share| share > 0.0)
    }
}

fn count_samples(site: &Site) -> Option<u64> {
    site.estimated.get("self_ns").copied()
}

impl Run {
    fn of(profile: &Profile, sites: &[&Site]) -> Run {
        let totals = profile.totals();
        let self_ns = sum(sites.iter().map(|site| site.busy_self_ns()));
        let sampled = || sites.iter().filter(|site| count_samples(site).is_some());
        let is_mostly_sampled = sum(sampled().map(|site| site.busy_self_ns())) > self_ns / 2;
        let counted = sites.iter().filter(|site| !site.calls_lower_bound);
        Run {
            title: profile.title(),
            notes: profile.notes.clone(),
            profiled_ns: profile.process.profiled_ns,
            running_ns: totals.running_ns,
            dispatch_ns: totals.dispatch_ns,
            calls: sum(sites.iter().map(|site| site.calls)),
            call_accuracy: sites.iter().map(|site| site.call_accuracy()).max().unwrap_or_default(),
            self_ns,
            cpu_share: 1.0,
            counted_calls: sum(counted.map(|site| site.calls)),
            sample_count: is_mostly_sampled.then(|| sum(sampled().flat_map(|s| count_samples(s)))),
        }
    }

    fn cost(&self) -> Cost {
        Cost {
            ns: self.self_ns,
            calls: self.counted_calls,
            profiled_ns: self.profiled_ns,
            running_ns: self.running_ns,
            cpu_share: self.cpu_share,
            sample_count: self.sample_count,
        }
    }

    fn cost_of(&self, site: Option<&Site>, time: fn(&Site) -> u64) -> Cost {
        Cost {
            ns: site.map_or(0, time),
            calls: site.map_or(0, |site| site.calls),
            sample_count: site.and_then(count_samples),
            ..self.cost()
        }
    }
}

impl SiteChange {
    fn of(
        (old, new): matching::Pair,
        old_run: &Run,
        new_run: &Run,
        critical_value: f64,
    ) -> Option<SiteChange> {
        let site = new.or(old)?;
        let measure = |time| {
            let (mut before, mut after) = (old_run.cost_of(old, time), new_run.cost_of(new, time));
            // A lower bound does not tell how much work a site did, so the run's calls stand in.
            if old.into_iter().chain(new).any(|site| site.calls_lower_bound) {
                (before.calls, after.calls) = (old_run.counted_calls, new_run.counted_calls);
            }
            Measure::new(&before, &after, critical_value)
        };
        let mut time = measure(Site::busy_self_ns);
        // Where inner sites have gone, their time moves into the self time of this one.
        time.significant &=
            (measure(Site::busy_total_ns).excess_ns < 0.0) == (time.excess_ns < 0.0);
        Some(SiteChange {
            name: site.name.clone(),
            place: site.short_location(),
            before: old.map(SiteMetrics::of),
            after: new.map(SiteMetrics::of),
            time,
        })
    }
}

impl SiteMetrics {
    fn of(site: &Site) -> SiteMetrics {
        SiteMetrics {
            line: site.line,
            calls: site.calls,
            call_accuracy: site.call_accuracy(),
            self_ns: site.busy_self_ns(),
            total_ns: site.busy_total_ns(),
            relinks: site.relinks,
            state: site.state,
            receivers: site.receiver_count(),
        }
    }
}

/// New findings first, then those that stay, then those that have gone.
fn finding_changes(
    before: &Profile,
    after: &Profile,
    pairs: &[matching::Pair],
) -> Vec<FindingChange> {
    let file = |finding: &Finding| {
        normalize_numbered_name(finding.place.trim_end_matches(char::is_numeric)).into_owned()
    };
    let is_same = |old: &Finding, new: &Finding| {
        let is_pair = |&(a, b): &matching::Pair| {
            (a.map(|site| site.id), b.map(|site| site.id)) == (old.site, new.site)
        };
        old.rule == new.rule
            && if old.site.and(new.site).is_some() {
                pairs.iter().any(is_pair)
            } else {
                file(old) == file(new)
            }
    };
    let mut gone = before.findings.clone();
    let mut changes: Vec<FindingChange> = (after.findings.iter())
        .map(|new| FindingChange {
            before: gone.iter().position(|old| is_same(old, new)).map(|at| gone.remove(at)),
            after: Some(new.clone()),
        })
        .collect();
    changes.sort_by_key(|change| change.before.is_some());
    changes.extend(gone.into_iter().map(|old| FindingChange { before: Some(old), after: None }));
    changes
}
