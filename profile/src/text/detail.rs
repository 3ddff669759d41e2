//! One site in full.

use super::page::Page;
use super::style::{Color, Style};
use super::summary::findings;
use super::table::{Column, Table, cell, colored};
use crate::breakdown::{Breakdown, describe_mechanisms};
use crate::metrics::short_label;
use crate::units::{count, duration, exact, percent, share, sum};
use crate::{Finding, Profile, Site, Sources};

const BAR_WIDTH: f64 = 20.0;
const CALLER_STACKS: usize = 3;

/// The first few of these sites, each in full.
pub fn sites(
    profile: &Profile,
    sites: &[&Site],
    sources: &Sources,
    most: usize,
    style: &Style,
) -> String {
    let shown = sites.iter().take(most).map(|each| site(profile, each, sources, style));
    let mut rest = Page::new(style);
    rest.and_more(sites.len(), most);
    shown.collect::<Vec<_>>().join("\n\n") + &rest.finish()
}

/// Everything that the profile knows of one site.
pub fn site(profile: &Profile, site: &Site, sources: &Sources, style: &Style) -> String {
    let mut page = Page::new(style);
    page.write_wrapped(0, Color::Strong, &format!("{} at {}", site.name, site.location()));
    let Site { id, class, method, descriptor, bci, .. } = site;
    let (kind, state) = (site.kind.name(), site.state.name());
    let text =
        format!("Site {id}: {kind}, {state}, in {class}.{method}{descriptor} at bytecode {bci}");
    page.write_wrapped(0, Color::Plain, &text);
    if let Some(excerpt) = sources.of_site(site) {
        page.blank();
        page.excerpt(0, &excerpt);
    }
    page.blank();
    let mechanisms = Breakdown::new(&profile.samples).rank_mechanisms_by_site().remove(id);
    let mechanisms = mechanisms.and_then(|times| describe_mechanisms(&times));
    page.fields(metrics(site).into_iter().chain(mechanisms.map(|text| ("Mechanisms", text))));
    receivers(&mut page, site);
    if site.type_sets().next().is_some() {
        page.heading("Types");
        page.fields(site.type_sets());
    }
    callers(&mut page, profile, site);
    page.heading("Details");
    page.fields(site.facts(&profile.process));
    let own: Vec<Finding> =
        profile.findings.iter().filter(|finding| finding.site == Some(*id)).cloned().collect();
    findings(&mut page, profile, &own, &Sources::default(), usize::MAX);
    page.finish()
}

fn metrics(site: &Site) -> Vec<(&'static str, String)> {
    let time = |ns: u64| match ns.checked_div(site.calls) {
        Some(each) if each > 0 && !site.calls_lower_bound => {
            format!("{}, {}{} a call", duration(ns), site.call_accuracy().prefix(), duration(each))
        }
        _ => duration(ns),
    };
    let mut metrics = vec![
        ("Calls", site.format_calls_in_full()),
        ("Total time", time(site.total_ns)),
        ("Self time", time(site.self_ns)),
    ];
    if let Some(split) = &site.split {
        let part = |ns| format!("{} ({})", duration(ns), percent(share(ns, site.total_ns)));
        metrics.extend(site.is_dispatch_known().then(|| ("Dispatch", part(split.dispatch_ns))));
        metrics.push(("Running", part(split.running_ns)));
        metrics.push(("Waiting", part(split.waiting_ns)));
    }
    metrics.extend([
        ("Deepest recursion", exact(site.max_depth.into())),
        ("Exceptions", exact(site.throws)),
        ("Linking", duration(site.link_ns)),
        ("Relinks", exact(site.relinks)),
    ]);
    metrics
}

fn receivers(page: &mut Page, site: &Site) {
    if site.receivers.is_empty() {
        return;
    }
    page.heading(&match site.distinct_receivers {
        Some(distinct) => format!("Receivers (at least {} types)", exact(distinct)),
        None => "Receivers".into(),
    });
    let (metric, bar) = (|| Column::numeric(""), Column::word("").optional(1));
    let mut table = Table::new([metric(), bar, metric(), Column::location("")]);
    for ((name, share), receiver) in site.receiver_shares().zip(&site.receivers) {
        let bar = colored(Color::Name, "█".repeat((share * BAR_WIDTH).round() as usize));
        table.row([cell(percent(share)), bar, cell(count(receiver.count)), cell(name)]);
    }
    page.table(&table);
}

fn callers(page: &mut Page, profile: &Profile, site: &Site) {
    let callers = profile.samples.callers(|id| id == site.id).remove(&site.id).unwrap_or_default();
    let all_ns = sum(callers.iter().map(|(_, ns)| *ns));
    if !callers.is_empty() {
        page.heading("Callers");
    }
    for (stack, ns) in callers.iter().take(CALLER_STACKS) {
        for (depth, frame) in stack.iter().enumerate() {
            let share = if depth == 0 { percent(share(*ns, all_ns)) } else { String::new() };
            let color = if depth == 0 { Color::Plain } else { Color::Faint };
            page.line(0, color, &format!("{share:>5}  {}", short_label(&frame.label())));
        }
    }
    page.and_more(callers.len(), CALLER_STACKS);
}
