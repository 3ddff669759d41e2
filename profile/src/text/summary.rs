//! The report on a whole profile. Its first screen says where the time goes.

use super::page::Page;
use super::sites::{receiver_table, time_table};
use super::style::{Color, Style};
use crate::metrics::short_label;
use crate::units::{count, duration, percent, plural, share, sum};
use crate::{
    Finding, Mode, Optimization, OptimizationKind, Profile, Selection, Site, SortKey, Sources,
    Totals,
};
use std::collections::BTreeMap;

/// How many sites the summary's main table has.
pub const SUMMARY_ROWS: usize = 12;

/// The default report.
pub fn summary(profile: &Profile, style: &Style) -> String {
    report(profile, &Selection::default(), &Sources::default(), SUMMARY_ROWS, style)
}

/// The report on some sites, with at most `rows` in its main table and half as many in the others.
pub fn report(
    profile: &Profile,
    selection: &Selection,
    sources: &Sources,
    rows: usize,
    style: &Style,
) -> String {
    let totals = profile.totals();
    let sites = selection.ranked(profile);
    let mut page = Page::new(style);
    opening(&mut page, profile, &totals);
    if let Some(finding) = profile.findings.first() {
        let more = profile.findings.len() - 1;
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let line = format!("Top finding: {}{more}, below", finding.headline());
        page.line(0, Color::Bad, &line);
    }
    where_time_goes(&mut page, profile, selection, &sites, rows, &totals);
    let few = rows.div_ceil(2);
    polymorphic(&mut page, &sites, few);
    findings(&mut page, profile, &profile.findings, sources, few);
    invalidations(&mut page, profile, &totals, few.div_ceil(2));
    optimizations(&mut page, &sites, few);
    let unwrapped = sites.iter().filter_map(|site| Some((*site, site.unwrapped.clone()?)));
    remarks(&mut page, "Sites that run unwatched", unwrapped.collect(), few);
    page.finish()
}

pub(super) fn opening(page: &mut Page, profile: &Profile, totals: &Totals) {
    page.line(0, Color::Strong, &format!("indyscope: {}", profile.title()));
    for note in &profile.notes {
        page.write_wrapped(0, Color::Warning, &format!("Note: {note}"));
    }
    if let Some(sentence) = profile.dispatch_sentence(totals) {
        page.write_wrapped(0, Color::Plain, &sentence);
    }
    for sentence in profile.describe_accounting(totals) {
        page.write_wrapped(0, Color::Plain, &sentence);
    }
    page.write_wrapped(0, Color::Plain, &profile.extent_sentence(totals));
    if let Some(sentence) = profile.describe_savings(totals) {
        page.write_wrapped(0, Color::Good, &sentence);
    }
}

impl Profile {
    /// `Main, pid 4242 on web-1, JVM 21.0.5, groovy 5.0.4`
    pub(crate) fn title(&self) -> String {
        let process = &self.process;
        let mut parts = vec![process.command.clone()];
        parts.push(match (process.pid, &*process.host) {
            (0, host) => host.into(),
            (pid, "") => format!("pid {pid}"),
            (pid, host) => format!("pid {pid} on {host}"),
        });
        parts.extend((!process.jvm.is_empty()).then(|| format!("JVM {}", process.jvm)));
        parts.extend(process.runtimes.iter().map(|(name, version)| format!("{name} {version}")));
        parts.extend(process.merged.map(|count| format!("{count} profiles merged")));
        parts.extend(process.partial.then(|| "partial".into()));
        parts.retain(|part| !part.is_empty());
        parts.join(", ")
    }

    /// None where nothing measured dispatch, since 0% would be a claim.
    pub(crate) fn dispatch_sentence(&self, totals: &Totals) -> Option<String> {
        let unknown =
            self.sites.iter().filter(|site| site.split.is_some() && !site.is_dispatch_known());
        let unknown_ns = sum(unknown.map(Site::busy_self_ns));
        let is_measured = !self.samples.nodes.is_empty() || totals.dispatch_ns > 0;
        (is_measured && unknown_ns <= totals.dispatch_ns.max(totals.running_ns / 20)).then(|| {
            format!(
                "Dispatch took {} of all running time ({} of {}).",
                percent(share(totals.dispatch_ns, totals.running_ns)),
                duration(totals.dispatch_ns),
                duration(totals.running_ns)
            )
        })
    }

    /// Describes the time that `optimize` saved, or would save if that is 1% of the run or more.
    pub(crate) fn describe_savings(&self, totals: &Totals) -> Option<String> {
        let count_sites = |saving: fn(&Optimization) -> u64| {
            let sites = self.sites.iter().filter(|site| saving(&site.optimization) > 0);
            plural(sites.count() as u64, "site")
        };
        let Totals { saved_ns, predicted_saved_ns, running_ns, .. } = *totals;
        if saved_ns > 0 {
            return Some(format!(
                "`optimize` saved about {} at {}, {} of the running time without it.",
                duration(saved_ns),
                count_sites(|optimization| optimization.saved_ns),
                percent(share(saved_ns, running_ns.saturating_add(saved_ns)))
            ));
        }
        (share(predicted_saved_ns, running_ns) >= 0.01).then(|| {
            format!(
                "`optimize` would save about {} at {}, {} of all running time.",
                duration(predicted_saved_ns),
                count_sites(|optimization| optimization.predicted_saved_ns),
                percent(share(predicted_saved_ns, running_ns).min(1.0))
            )
        })
    }

    pub(crate) fn extent_sentence(&self, totals: &Totals) -> String {
        let sites = plural(self.sites.len() as u64, "site");
        let linking = duration(totals.link_ns);
        let mode = match self.process.mode {
            Mode::Off if totals.calls == 0 && self.process.profiled_ns == 0 => {
                return format!("Profiling was off. Linking {sites} took {linking}.");
            }
            Mode::Off => "",
            Mode::Adaptive => " (adaptive)",
            Mode::Sample => " (sampled)",
            Mode::Exact => " (exact)",
        };
        let (calls, time) =
            (totals.call_accuracy.format_short(totals.calls), duration(self.process.profiled_ns));
        format!("{calls} calls at {sites} in {time}{mode}; linking took {linking}.")
    }
}

fn where_time_goes(
    page: &mut Page,
    profile: &Profile,
    selection: &Selection,
    sites: &[&Site],
    rows: usize,
    totals: &Totals,
) {
    if sites.is_empty() {
        let text = match profile.sites.len() {
            0 => "No invokedynamic site was linked.",
            _ if selection.is_narrowed() => "No site matches.",
            _ => "Every site is a runtime's plumbing; `indyscope report --all` shows them.",
        };
        return page.heading(text);
    }
    page.heading(&match selection.sort {
        SortKey::SelfTime => "Where the time goes (without waiting)".into(),
        key => format!("Sites by {}", key.name()),
    });
    let shown = &sites[..rows.min(sites.len())];
    page.table(&time_table(shown, totals.running_ns, selection.sort));
    let plumbing = profile.sites.iter().filter(|site| site.plumbing && !selection.plumbing);
    let left_out: Vec<String> =
        [(sites.len() - shown.len(), "more site"), (plumbing.count(), "plumbing site")]
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .map(|(count, noun)| plural(count as u64, noun))
            .collect();
    if !left_out.is_empty() {
        page.line(0, Color::Faint, &format!("… and {}", left_out.join(" and ")));
    }
}

fn polymorphic(page: &mut Page, sites: &[&Site], rows: usize) {
    let hot: Vec<&Site> =
        sites.iter().copied().filter(|site| site.is_polymorphic()).take(rows).collect();
    if !hot.is_empty() {
        page.heading("Hot polymorphic sites");
        page.table(&receiver_table(&hot));
    } else if sites.iter().any(|site| site.calls > 0) {
        page.heading("No site is polymorphic.");
    }
}

pub(super) fn findings(
    page: &mut Page,
    profile: &Profile,
    findings: &[Finding],
    sources: &Sources,
    most: usize,
) {
    if !findings.is_empty() {
        page.heading("Findings, by estimated cost");
    }
    for (number, finding) in (1..).zip(findings.iter().take(most)) {
        let Finding { message, advice, .. } = finding;
        let (headline, weight) = (finding.headline(), finding.weight(&profile.process));
        let weight = if weight.is_empty() { weight } else { format!(" ({weight})") };
        page.write_wrapped(0, Color::Bad, &format!("{number}. {headline}{weight}"));
        page.write_wrapped(3, Color::Plain, message);
        if let Some(excerpt) = sources.of_finding(finding, profile) {
            page.excerpt(3, &excerpt);
        }
        if !advice.is_empty() {
            page.write_wrapped(3, Color::Good, &format!("Advice: {advice}"));
        }
    }
    page.and_more(findings.len(), most);
}

fn invalidations(page: &mut Page, profile: &Profile, totals: &Totals, rows: usize) {
    if totals.invalidations == 0 {
        return;
    }
    page.heading(&plural(totals.invalidations, "switch point invalidation"));
    let mut by_frame: BTreeMap<&str, u64> = BTreeMap::new();
    for group in &profile.invalidations {
        let total = by_frame.entry(group.blamed_frame()).or_default();
        *total = total.saturating_add(group.count);
    }
    let mut frames: Vec<_> = by_frame.into_iter().collect();
    frames.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
    for &(frame, total) in frames.iter().take(rows) {
        page.line(0, Color::Plain, &format!("{:>6}  {}", count(total), short_label(frame)));
    }
    page.and_more(frames.len(), rows);
}

fn optimizations(page: &mut Page, sites: &[&Site], rows: usize) {
    let (changed, unchanged): (Vec<&Site>, Vec<&Site>) =
        sites.iter().partition(|site| site.optimization.kind != OptimizationKind::None);
    let outcome = |site: &Site| {
        let Optimization { cache, stub, .. } = &site.optimization;
        let gain = stub.as_ref().and_then(|stub| Some(format!("; {:.1}x as fast", stub.gain?)));
        let hits = cache.as_ref().and_then(|cache| Some(format!("; {} hits", cache.hit_rate()?)));
        let is_native = site.optimization.kind == OptimizationKind::Native;
        let saved_ns = site.optimization.saved_ns;
        let saved = (saved_ns > 0).then(|| format!("; saved about {}", duration(saved_ns)));
        let metrics = [if is_native { gain } else { hits }, saved].into_iter().flatten();
        site.optimization_summary() + &metrics.collect::<String>()
    };
    remarks(page, "Optimized sites", changed.into_iter().map(|s| (s, outcome(s))).collect(), rows);
    let refused = unchanged.iter().filter(|site| site.optimization.stub.is_some());
    let refused = refused.map(|&site| (site, site.optimization.reason.clone()));
    remarks(page, "Sites that got no stub", refused.collect(), rows);
    let cacheable = unchanged.into_iter().filter(|site| site.optimization.cacheable);
    let cacheable = cacheable.map(|site| match site.optimization.predicted_saved_ns {
        0 => (site, plural(site.receiver_count(), "receiver type")),
        saved_ns => (site, format!("would save about {}", duration(saved_ns))),
    });
    remarks(page, "Sites that optimize=pic could cache", cacheable.collect(), rows);
}

/// A list of sites, each with a sentence.
fn remarks(page: &mut Page, heading: &str, remarks: Vec<(&Site, String)>, rows: usize) {
    if !remarks.is_empty() {
        page.heading(heading);
    }
    for (site, remark) in remarks.iter().take(rows) {
        page.write_wrapped(
            2,
            Color::Plain,
            &format!("{} at {}: {remark}", site.name, site.short_location()),
        );
    }
    page.and_more(remarks.len(), rows);
}
