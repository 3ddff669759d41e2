//! What the rules read and what they return.

use crate::breakdown::{Breakdown, Leaf, rank_sums};
use crate::metrics::base_name;
use crate::units::{duration, percent, plural, share, sum};
use crate::{Finding, Frame, Mechanism, OptimizationKind, Owner, Profile, Site, UNLOADED_CLASSES};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// With fewer calls, a site's time is mostly that of its first one.
pub(super) const HOT_CALLS: u64 = 1000;
/// A cost below either of these is not worth a change, and may be a few stray samples.
const NOTICEABLE_SHARE: f64 = 0.02;
pub(super) const NOTICEABLE_NS: u64 = 10_000_000;
/// The share of all running time that costs must add up to where none is noticeable by itself.
const SUMMED_SHARE: f64 = 0.05;
/// What was last seen before this share of the program's activity was start-up.
const RECENT_SHARE: f64 = 0.75;
/// How many further sites with the same cause a message names.
const MAX_NAMED_SITES: usize = 3;

/// A profile, and what the earlier rules have made of it.
pub(super) struct Evidence<'a> {
    pub profile: &'a Profile,
    pub running_ns: u64,
    pub breakdown: Breakdown<'a>,
    /// Whether the agent has optimized a site, so that `optimize` is no advice.
    pub is_optimized: bool,
    /// Profiled time at the last running sample. A service may have been idle since.
    activity_end_ns: u64,
    mechanisms_by_site: FxHashMap<u32, Vec<(Mechanism, u64)>>,
    pub found: Vec<Finding>,
    pub explained: FxHashSet<u32>,
}

/// A finding, with the sites whose cost it includes.
pub(super) struct Diagnosis {
    pub finding: Finding,
    pub explained_sites: Vec<u32>,
}

/// One site's cost from one cause.
pub(super) struct SiteCost<'a, Cause> {
    pub site: &'a Site,
    pub cause: Cause,
    pub cost_ns: u64,
}

/// The sites that have the same cause.
pub(super) struct SiteGroup<'a, Cause> {
    pub cause: Cause,
    /// Not empty, and the costliest first.
    pub sites: Vec<&'a Site>,
    pub cost_ns: u64,
}

impl Diagnosis {
    /// Returns a diagnosis at `place` that has no site.
    pub fn new(place: String, cost_ns: u64, message: String, advice: String) -> Diagnosis {
        let finding = Finding { place, cost_ns, message, advice, ..Finding::default() };
        Diagnosis { finding, explained_sites: Vec::new() }
    }

    /// Adds `sites` to those that later rules leave alone.
    pub fn explain(mut self, sites: &[&Site]) -> Diagnosis {
        self.explained_sites.extend(sites.iter().map(|site| site.id));
        self
    }

    pub fn with_site(mut self, site: Option<u32>) -> Diagnosis {
        self.finding.site = site;
        self
    }
}

impl<'a> Evidence<'a> {
    pub fn new(profile: &'a Profile) -> Evidence<'a> {
        let breakdown = Breakdown::new(&profile.samples);
        let is_optimized = |site: &Site| site.optimization.kind != OptimizationKind::None;
        Evidence {
            profile,
            running_ns: profile.totals().running_ns,
            is_optimized: profile.sites.iter().any(is_optimized),
            activity_end_ns: breakdown.leaves.iter().map(|l| l.node.last_ns).max().unwrap_or(0),
            mechanisms_by_site: breakdown.rank_mechanisms_by_site(),
            breakdown,
            found: Vec::new(),
            explained: FxHashSet::default(),
        }
    }

    /// Leaves out the rows that sum up several unloaded sites, whose types and relinks are a mix.
    pub fn unexplained_sites(&self) -> impl Iterator<Item = &'a Site> {
        let is_sum = |site: &Site| site.unloaded > 1 || site.class == UNLOADED_CLASSES;
        let sites = self.profile.sites.iter();
        sites.filter(move |site| !is_sum(site) && !self.explained.contains(&site.id))
    }

    pub fn hot_sites(&self) -> impl Iterator<Item = &'a Site> {
        self.unexplained_sites().filter(|site| site.calls >= HOT_CALLS && !site.plumbing)
    }

    /// Returns the stacks that end in `mechanism` and that no earlier rule has explained.
    pub fn select_leaves(&self, mechanism: Mechanism) -> impl Iterator<Item = &Leaf<'a>> {
        self.breakdown.leaves.iter().filter(move |leaf| {
            leaf.mechanism == mechanism
                && leaf.get_direct_site().is_none_or(|id| !self.explained.contains(&id))
        })
    }

    /// Returns the program's frame with the most time of `leaves`, the number of lines that have
    /// any, and the time of all.
    pub fn find_costliest_line(&self, leaves: &[&Leaf<'a>]) -> Option<(&'a Frame, u64, u64)> {
        let times = || leaves.iter().filter_map(|l| Some((l.program_frame?, l.node.busy_ns())));
        let lines = rank_sums(times().map(|(frame, ns)| ((&frame.file, frame.line), ns)));
        let (line, _) = lines.first()?;
        let frames = rank_sums(times().filter(|(frame, _)| (&frame.file, frame.line) == *line));
        Some((frames.first()?.0, lines.len() as u64, sum(times().map(|(_, ns)| ns))))
    }

    /// Returns the sampled time of `mechanism` under the call at `site`.
    pub fn get_mechanism_ns(&self, site: &Site, mechanism: Mechanism) -> u64 {
        let mut times = self.mechanisms_by_site.get(&site.id).into_iter().flatten();
        times.find(|(known, _)| *known == mechanism).map_or(0, |&(_, ns)| ns)
    }

    pub fn share_of_running(&self, ns: u64) -> f64 {
        share(ns, self.running_ns)
    }

    pub fn is_noticeable(&self, cost_ns: u64) -> bool {
        cost_ns >= NOTICEABLE_NS && self.share_of_running(cost_ns) >= NOTICEABLE_SHARE
    }

    /// Whether a cost that is spread over many sites or lines is worth a finding.
    pub fn is_noticeable_sum(&self, cost_ns: u64) -> bool {
        cost_ns >= 5 * NOTICEABLE_NS && self.share_of_running(cost_ns) >= SUMMED_SHARE
    }

    /// Like [`Self::is_noticeable_sum`], but without the time under no frame of the program, which
    /// is mostly the runtime's start-up and in a short run hides all else.
    pub fn is_noticeable_in_program(&self, cost_ns: u64) -> bool {
        let leaves = self.breakdown.leaves.iter().filter(|leaf| leaf.program_frame.is_some());
        let program_ns = sum(leaves.map(|leaf| leaf.node.busy_ns()));
        self.is_noticeable_sum(cost_ns)
            || (cost_ns >= 20 * NOTICEABLE_NS && share(cost_ns, program_ns) >= 2.0 * SUMMED_SHARE)
    }

    /// Whether the moment `profiled_ns` is near the end of the program's activity.
    pub fn is_recent(&self, profiled_ns: u64) -> bool {
        let end_ns = match self.activity_end_ns {
            0 => self.profile.process.profiled_ns,
            end_ns => end_ns,
        };
        profiled_ns as f64 >= RECENT_SHARE * end_ns as f64
    }

    pub fn has_found(&self, rule: &str) -> bool {
        self.found.iter().any(|finding| finding.rule == rule)
    }

    /// `1.20 s (35% of all running time)`.
    pub fn describe_cost(&self, ns: u64) -> String {
        format!("{} ({} of all running time)", duration(ns), percent(self.share_of_running(ns)))
    }

    /// Groups `costs` by cause, and returns each group with the cost of its costliest site.
    pub fn group_costs<Cause: Ord>(
        costs: impl Iterator<Item = SiteCost<'a, Cause>>,
    ) -> Vec<(SiteGroup<'a, Cause>, u64)> {
        let mut by_cause: BTreeMap<Cause, Vec<(&Site, u64)>> = BTreeMap::new();
        for SiteCost { site, cause, cost_ns } in costs.filter(|cost| cost.cost_ns > 0) {
            by_cause.entry(cause).or_default().push((site, cost_ns));
        }
        let build_group = |(cause, mut costs): (Cause, Vec<(&'a Site, u64)>)| {
            costs.sort_by_key(|&(site, ns)| (Reverse(ns), site.id));
            let (cost_ns, max_ns) = (sum(costs.iter().map(|&(_, ns)| ns)), costs[0].1);
            let sites = costs.into_iter().map(|(site, _)| site).collect();
            (SiteGroup { cause, sites, cost_ns }, max_ns)
        };
        by_cause.into_iter().map(build_group).collect()
    }

    /// Groups `costs` by cause, and keeps the groups whose costliest site or whose sum matters.
    pub fn group_by_cause<Cause: Ord>(
        &self,
        costs: impl Iterator<Item = SiteCost<'a, Cause>>,
    ) -> Vec<SiteGroup<'a, Cause>> {
        let groups = Self::group_costs(costs).into_iter().filter(|(group, max_ns)| {
            self.is_noticeable(*max_ns) || self.is_noticeable_sum(group.cost_ns)
        });
        groups.map(|(group, _)| group).collect()
    }

    /// Returns a diagnosis at the costliest site of `group`. `message` describes that site, and is
    /// followed by the other sites and the cost of all.
    pub fn diagnose_group<Cause>(
        &self,
        group: &SiteGroup<Cause>,
        mut message: String,
        advice: String,
    ) -> Diagnosis {
        let (site, others) = (group.sites[0], &group.sites[1..]);
        // Advice to change a line reads differently when the line is someone else's.
        let frame = self.profile.samples.frames.iter().find(|frame| frame.site == Some(site.id));
        if let Some(origin) = &site.origin
            && frame.is_some_and(|frame| frame.owner != Owner::Application)
            && !site.kind.has_generated_classes()
        {
            message += &format!(" The site is in {}.", base_name(origin));
        }
        if !others.is_empty() {
            let describe = |site: &&Site| format!("`{}` at {}", site.name, site.short_location());
            let names: Vec<String> = others.iter().take(MAX_NAMED_SITES).map(describe).collect();
            let more = if others.len() > MAX_NAMED_SITES { ", …" } else { "" };
            let count = plural(others.len() as u64, "more site");
            message += &format!(" The same holds for {count}: {}{more}.", names.join(", "));
        }
        if group.cost_ns > 0 {
            message += &format!(" That cost {}.", self.describe_cost(group.cost_ns));
        }
        let diagnosis = Diagnosis::new(site.location(), group.cost_ns, message, advice);
        diagnosis.with_site(Some(site.id)).explain(&group.sites)
    }
}
