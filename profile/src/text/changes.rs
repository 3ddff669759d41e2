//! The report of `indyscope diff`.

use super::page::Page;
use super::style::{Color, Style};
use super::table::{Cell, Column, Table, cell, colored};
use crate::Accuracy;
use crate::diff::{Diff, Measure, Run, SiteChange, SiteMetrics};
use crate::units::{count, duration, per_second, percent, share};

/// Counts that differ by less than this share are the same.
const SAME_CALLS: f64 = 0.01;
const SAME_CPU_SHARE: f64 = 0.05;
const SAME_ESTIMATED_CALLS: f64 = 0.25;

pub fn diff(diff: &Diff, rows: usize, style: &Style) -> String {
    let mut page = Page::new(style);
    for (label, run) in [("Before", &diff.before), ("After", &diff.after)] {
        let length = duration(run.profiled_ns);
        page.line(0, Color::Strong, &format!("{label}: {length} of {}", run.title));
        for note in &run.notes {
            page.write_wrapped(2, Color::Warning, &format!("Note: {note}"));
        }
    }
    overall(&mut page, diff);
    let changed = [
        findings(&mut page, diff),
        times(&mut page, diff, rows),
        calls(&mut page, diff, rows),
        states(&mut page, diff, rows),
    ];
    if !changed.contains(&true) {
        page.heading("No site changed in time, calls or state.");
    }
    page.finish()
}

fn overall(page: &mut Page, diff: &Diff) {
    if diff.as_rates {
        page.write_wrapped(
            0,
            Color::Plain,
            "The runs differ in length, so times and calls are per second.",
        );
    }
    let cpu_shares = [diff.before.cpu_share, diff.after.cpu_share];
    if (cpu_shares[0] - cpu_shares[1]).abs() > SAME_CPU_SHARE {
        let [before, after] = cpu_shares.map(percent);
        let text = format!(
            "The threads had a processor for {before} of their running time before and {after} \
             after. The changes leave out the rest."
        );
        page.write_wrapped(0, Color::Plain, &text);
    }
    let both = |metric: &dyn Fn(&Run) -> String| arrow(metric(&diff.before), metric(&diff.after));
    let time = both(&|run| rated(diff, run, run.self_ns, duration));
    let dispatch = both(&|run| percent(share(run.dispatch_ns, run.running_ns)));
    page.blank();
    page.fields([
        ("Time in sites", format!("{time} ({})", diff.overall.describe())),
        ("Calls", both(&|run| format_calls(diff, run, run.calls, run.call_accuracy))),
        ("Dispatch", format!("{dispatch} of running time")),
    ]);
}

fn findings(page: &mut Page, diff: &Diff) -> bool {
    if !diff.findings.is_empty() {
        page.heading("Findings");
    }
    for change in &diff.findings {
        let (label, color, finding) = match (&change.before, &change.after) {
            (None, Some(new)) => ("new", Color::Bad, new),
            (Some(_), Some(new)) => ("still", Color::Plain, new),
            (Some(old), None) => ("gone", Color::Good, old),
            (None, None) => continue,
        };
        let cost = |run, finding: &Option<crate::Finding>| {
            finding.as_ref().map_or("-".into(), |found| rated(diff, run, found.cost_ns, duration))
        };
        let cost = arrow(cost(&diff.before, &change.before), cost(&diff.after, &change.after));
        page.write_wrapped(0, color, &format!("{label}: {} ({cost})", finding.headline()));
    }
    diff.findings.iter().any(|change| change.before.is_none() || change.after.is_none())
}

fn times(page: &mut Page, diff: &Diff, rows: usize) -> bool {
    let changed = diff.sites.iter().filter(|site| site.time.excess_ns.abs() >= 1.0);
    let columns = [
        Column::numeric("change"),
        Column::numeric("self"),
        Column::numeric("per call").optional(1),
    ];
    section(page, "Time, without waiting", columns, changed.collect(), rows, |site| {
        let color = match site.time {
            Measure { significant: false, .. } => Color::Faint,
            Measure { excess_ns, .. } if excess_ns > 0.0 => Color::Bad,
            _ => Color::Good,
        };
        let change = presence(site).map_or_else(|| site.time.describe(), String::from);
        [
            colored(color, change),
            both(diff, site, |run, metrics| rated(diff, run, metrics.self_ns, duration)),
            both(diff, site, |_, metrics| per_call(metrics)),
        ]
    })
}

fn calls(page: &mut Page, diff: &Diff, rows: usize) -> bool {
    let scale =
        if diff.as_rates { share(diff.after.profiled_ns, diff.before.profiled_ns) } else { 1.0 };
    let counts = |site: &SiteChange| {
        [&site.before, &site.after].map(|side| side.as_ref().map_or(0.0, |f| f.calls as f64))
    };
    // The same work in a shorter run is no change, and nor is the same rate in a longer one.
    let change = |site: &SiteChange| {
        let [old, new] = counts(site);
        let least = (new - old).abs().min((new - old * scale).abs());
        let sides = [&site.before, &site.after].into_iter().flatten();
        let tolerance = match sides.map(|metrics| metrics.call_accuracy).max() {
            Some(Accuracy::LowerBound) if presence(site).is_none() => return 0.0,
            Some(Accuracy::Estimate) => SAME_ESTIMATED_CALLS,
            _ => SAME_CALLS,
        };
        if least > tolerance * new { (new - old * scale).abs() } else { 0.0 }
    };
    let mut changed: Vec<&SiteChange> = diff.sites.iter().filter(|s| change(s) > 0.0).collect();
    changed.sort_by(|a, b| change(b).total_cmp(&change(a)));
    let columns = [Column::numeric("change"), Column::numeric("calls")];
    section(page, "Calls", columns, changed, rows, |site| {
        let [old, new] = counts(site);
        let change = presence(site).map(String::from);
        let growth = (old > 0.0).then(|| new / (old * scale) - 1.0);
        [
            cell(change.unwrap_or_else(|| signed(growth))),
            both(diff, site, |run, metrics| {
                format_calls(diff, run, metrics.calls, metrics.call_accuracy)
            }),
        ]
    })
}

fn states(page: &mut Page, diff: &Diff, rows: usize) -> bool {
    let has_changed = |site: &&SiteChange| match (&site.before, &site.after) {
        (Some(old), Some(new)) => old.state != new.state,
        _ => false,
    };
    let changed = diff.sites.iter().filter(has_changed).collect();
    let columns = [Column::word("state"), Column::numeric("receivers").optional(1)];
    section(page, "State", columns, changed, rows, |site| {
        [
            both(diff, site, |_, metrics| metrics.state.name().into()),
            both(diff, site, |_, metrics| count(metrics.receivers)),
        ]
    })
}

/// A table of changed sites. Tells whether there were any.
fn section<const N: usize>(
    page: &mut Page,
    heading: &str,
    columns: [Column; N],
    sites: Vec<&SiteChange>,
    rows: usize,
    cells: impl Fn(&SiteChange) -> [Cell; N],
) -> bool {
    if sites.is_empty() {
        return false;
    }
    let naming = [Column::text("call"), Column::location("place")];
    let mut table = Table::new(columns.into_iter().chain(naming).collect::<Vec<_>>());
    for site in sites.iter().take(rows) {
        let naming = [colored(Color::Name, &site.name), cell(&site.place)];
        table.row(cells(site).into_iter().chain(naming).collect::<Vec<_>>());
    }
    page.heading(heading);
    page.table(&table);
    page.and_more(sites.len(), rows);
    true
}

fn presence(site: &SiteChange) -> Option<&'static str> {
    site.before.is_none().then_some("new").or(site.after.is_none().then_some("gone"))
}

fn both(diff: &Diff, site: &SiteChange, metric: impl Fn(&Run, &SiteMetrics) -> String) -> Cell {
    let side = |run, metrics: &Option<SiteMetrics>| {
        metrics.as_ref().map_or("-".into(), |f| metric(run, f))
    };
    cell(arrow(side(&diff.before, &site.before), side(&diff.after, &site.after)))
}

fn arrow(before: String, after: String) -> String {
    format!("{before} → {after}")
}

fn rated(diff: &Diff, run: &Run, value: u64, unit: fn(u64) -> String) -> String {
    match per_second(value, run.profiled_ns) {
        _ if !diff.as_rates => unit(value),
        rate if rate > 0.0 && rate < 1.0 => format!("<{}/s", unit(1)),
        rate => format!("{}/s", unit(rate.round() as u64)),
    }
}

fn format_calls(diff: &Diff, run: &Run, calls: u64, accuracy: Accuracy) -> String {
    format!("{}{}", accuracy.prefix(), rated(diff, run, calls, count))
}

fn per_call(metrics: &SiteMetrics) -> String {
    match share(metrics.self_ns, metrics.calls) {
        _ if metrics.call_accuracy == Accuracy::LowerBound => "?".into(),
        ns if ns > 0.0 && ns < 10.0 => format!("{ns:.1} ns"),
        ns => duration(ns.round() as u64),
    }
}

fn signed(growth: Option<f64>) -> String {
    match growth {
        None => "from 0".into(),
        Some(growth) if growth.abs() < 0.0005 => "0%".into(),
        Some(growth) => {
            format!("{}{}", if growth < 0.0 { '-' } else { '+' }, percent(growth.abs()))
        }
    }
}

impl Measure {
    /// `+25%`.
    pub fn describe(&self) -> String {
        signed(if self.excess_ns == 0.0 { Some(0.0) } else { self.growth })
    }
}
