//! Adds profiles up by place. It holds one row for each distinct site, however many files there are.

mod process;
mod site;
mod stacks;

use crate::names::{normalize_in_place, normalize_name};
use crate::{FORMAT, Finding, Invalidation, Kind, Profile, Site};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Past this many distinct stacks, invalidations are grouped by their culprit alone.
const INVALIDATION_STACK_LIMIT: usize = 1000;
const NOTE_LIMIT: usize = 20;

/// From the site ids of the profile being added to those of the sum.
type SiteIds = FxHashMap<u32, u32>;

#[derive(Default)]
pub struct Merger {
    sum: Profile,
    profiles: u32,
    has_dropped_notes: bool,
    sites: FxHashMap<SiteKey, usize>,
    invalidations: FxHashMap<(Kind, Vec<String>), usize>,
    /// Each finding's index, and the cost of the one whose message it has.
    findings: FxHashMap<(String, Option<u32>, String), (usize, u64)>,
    stacks: stacks::StackMerger,
}

/// What two sites share if they are one instruction, in another run or a reloaded class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SiteKey {
    names: String,
    line: Option<u32>,
    bci: u32,
    kind: Kind,
}

impl SiteKey {
    pub fn of(site: &Site) -> SiteKey {
        let file = site.file.as_deref().unwrap_or("");
        let names =
            [&*site.class, &site.method, &site.descriptor, file, &site.name].map(normalize_name);
        SiteKey { names: names.join("\0"), line: site.line, bci: site.bci, kind: site.kind }
    }
}

impl Merger {
    /// Findings are carried over, not made anew: a cache or a JIT belongs to one JVM, and a site
    /// that meets another receiver in each of ten JVMs overflows in none.
    pub fn add(&mut self, profile: Profile) {
        let Profile {
            process,
            notes,
            sites,
            invalidations,
            findings,
            timeline,
            samples,
            stub_obstacles,
            ..
        } = profile;
        let is_first = self.profiles == 0;
        self.profiles = self.profiles.saturating_add(process.merged.unwrap_or(1).max(1));
        if is_first {
            self.sum.process = process;
        } else {
            self.sum.process.absorb(process);
        }
        self.sum.stub_obstacles.extend(stub_obstacles);
        self.sum.timeline.absorb(timeline);
        notes.into_iter().for_each(|note| self.add_note(note));
        if is_first {
            self.sites.reserve(sites.len());
            self.sum.sites.reserve(sites.len());
        }
        let ids: SiteIds = sites.into_iter().map(|site| (site.id, self.add_site(site))).collect();
        invalidations.into_iter().for_each(|group| self.add_invalidations(group));
        findings.into_iter().for_each(|finding| self.add_finding(finding, &ids));
        self.stacks.add(samples, &ids);
    }

    pub fn finish(self) -> Profile {
        let mut sum = self.sum;
        sum.format = FORMAT;
        sum.process.merged = Some(self.profiles).filter(|&profiles| profiles > 1);
        sum.samples = self.stacks.finish();
        sum.sites.iter_mut().for_each(Site::recompute_state);
        sum.invalidations.sort_by_key(|group| std::cmp::Reverse(group.count));
        sum.rank_findings();
        if self.has_dropped_notes {
            sum.notes.push("The merged profiles have further notes; report them singly.".into());
        }
        sum
    }

    fn add_note(&mut self, note: String) {
        match self.sum.notes.len() {
            _ if self.sum.notes.contains(&note) => {}
            NOTE_LIMIT.. => self.has_dropped_notes = true,
            _ => self.sum.notes.push(note),
        }
    }

    fn add_site(&mut self, mut site: Site) -> u32 {
        site.normalize_type_names();
        let sites = &mut self.sum.sites;
        let index = *self.sites.entry(SiteKey::of(&site)).or_insert(sites.len());
        site.id = index as u32;
        match sites.get_mut(index) {
            Some(known) => known.add(site),
            None => sites.push(site),
        }
        index as u32
    }

    fn add_invalidations(&mut self, mut group: Invalidation) {
        let named = group.culprit.iter_mut().chain(&mut group.application_frame);
        group.stack.iter_mut().chain(named).for_each(normalize_in_place);
        let mut key = (group.kind, group.stack.clone());
        let groups = &mut self.sum.invalidations;
        if groups.len() >= INVALIDATION_STACK_LIMIT && !self.invalidations.contains_key(&key) {
            group.stack = vec![group.blamed_frame().into()];
            key.1.clone_from(&group.stack);
        }
        let index = *self.invalidations.entry(key).or_insert(groups.len());
        let Some(known) = groups.get_mut(index) else { return groups.push(group) };
        if known.sampled.or(group.sampled).is_some() {
            let taken = |group: &Invalidation| group.sampled.unwrap_or(group.count);
            known.sampled = Some(taken(known).saturating_add(taken(&group)));
        }
        add(&mut known.count, group.count);
        known.first_ns = known.first_ns.min(group.first_ns);
        known.last_ns = known.last_ns.max(group.last_ns);
    }

    fn add_finding(&mut self, mut finding: Finding, ids: &SiteIds) {
        finding.site = finding.site.and_then(|id| ids.get(&id).copied());
        let seen_in = *finding.seen_in.get_or_insert(1);
        let findings = &mut self.sum.findings;
        let key = (finding.rule.clone(), finding.site, normalize_name(&finding.place).into_owned());
        match self.findings.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert((findings.len(), finding.cost_ns));
                findings.push(finding);
            }
            Entry::Occupied(mut entry) => {
                let (index, quoted_cost) = entry.get_mut();
                let known = &mut findings[*index];
                add(&mut known.cost_ns, finding.cost_ns);
                known.seen_in = known.seen_in.map(|count| count.saturating_add(seen_in));
                if finding.cost_ns > *quoted_cost {
                    *quoted_cost = finding.cost_ns;
                    (known.message, known.advice) = (finding.message, finding.advice);
                }
            }
        }
    }
}

fn add(sum: &mut u64, more: u64) {
    *sum = sum.saturating_add(more);
}

/// Combines two optional values, or keeps the one that there is.
fn combine<T>(sum: &mut Option<T>, more: Option<T>, absorb: impl FnOnce(&mut T, T)) {
    match (sum.as_mut(), more) {
        (Some(sum), Some(more)) => absorb(sum, more),
        (None, more) => *sum = more,
        (Some(_), None) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Accuracy, Optimization};

    fn merge(sites: impl IntoIterator<Item = Site>) -> Vec<Site> {
        let mut merger = Merger::default();
        for site in sites {
            merger.add(Profile { sites: vec![site], ..Profile::default() });
        }
        merger.finish().sites
    }

    #[test]
    fn a_sum_has_the_accuracy_of_its_least_accurate_term() {
        let exact = Site { calls: 10, ..Site::default() };
        let mut estimate = exact.clone();
        estimate.estimated.insert("calls".into(), 3);
        let lower_bound = Site { calls_lower_bound: true, ..exact.clone() };
        assert_eq!(merge([exact.clone(), exact.clone()])[0].call_accuracy(), Accuracy::Exact);
        assert_eq!(merge([exact.clone(), estimate.clone()])[0].format_calls(), "~20");
        assert_eq!(merge([estimate, lower_bound, exact])[0].format_calls(), "≥30");
    }

    #[test]
    fn savings_add_up_and_the_reason_keeps_its_code() {
        let build_site = |kind, code: &str| {
            let (reason, reason_code) = (code.to_uppercase(), code.into());
            let optimization =
                Optimization { kind, reason, reason_code, saved_ns: 5, ..Optimization::default() };
            Site { optimization, ..Site::default() }
        };
        use crate::OptimizationKind::{None, Pic};
        let merged =
            merge([build_site(None, "cold"), build_site(Pic, "hot"), build_site(None, "x")]);
        let Optimization { reason, reason_code, saved_ns, .. } = &merged[0].optimization;
        assert_eq!((&**reason, &**reason_code, *saved_ns), ("HOT", "hot", 15));
    }

    #[test]
    fn only_generated_names_merge() {
        let build_site = |class: &str| Site { class: class.into(), calls: 1, ..Site::default() };
        let merged = merge(["Script1", "Step1", "Script2", "Step2"].map(build_site));
        let rows: Vec<_> = merged.iter().map(|site| (&*site.class, site.calls)).collect();
        assert_eq!(rows, [("Script*", 2), ("Step1", 1), ("Step2", 1)]);
    }
}
