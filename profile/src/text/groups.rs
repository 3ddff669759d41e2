//! The tables whose rows are not sites: groups, and methods to specialize.

use super::page::Page;
use super::style::{Color, Style};
use super::summary::opening;
use super::table::{Column, Table, cell, colored};
use crate::units::{count, duration, exact, percent, share};
use crate::{Group, GroupBy, Profile};

pub fn groups(
    profile: &Profile,
    by: GroupBy,
    groups: &[Group],
    rows: usize,
    style: &Style,
) -> String {
    let totals = profile.totals();
    let mut page = Page::new(style);
    opening(&mut page, profile, &totals);
    if groups.is_empty() {
        page.heading("No site matches.");
        return page.finish();
    }
    page.heading(&format!("Sites by {} (times without waiting)", by.name()));
    let mut table = Table::new([
        Column::numeric("self"),
        Column::numeric("%").optional(1),
        Column::numeric("dispatch").optional(2),
        Column::numeric("calls"),
        Column::numeric("link").optional(4),
        Column::numeric("relinks").optional(5),
        Column::numeric("sites"),
        Column::numeric("poly").optional(3),
        Column::location(by.name()),
    ]);
    for group in groups.iter().take(rows) {
        table.row([
            cell(duration(group.self_ns)),
            cell(percent(share(group.self_ns, totals.running_ns))),
            cell(duration(group.dispatch_ns)),
            cell(group.call_accuracy.format_short(group.calls)),
            cell(duration(group.link_ns)),
            cell(count(group.relinks)),
            cell(exact(group.sites)),
            cell(exact(group.polymorphic_sites)),
            colored(Color::Name, &group.key),
        ]);
    }
    page.table(&table);
    page.and_more(groups.len(), rows);
    page.finish()
}

pub fn suggestions(profile: &Profile, rows: usize, style: &Style) -> String {
    let (totals, candidates) = (profile.totals(), profile.candidates());
    let mut page = Page::new(style);
    opening(&mut page, profile, &totals);
    let Some(hottest) = candidates.first() else {
        page.heading(if profile.samples.nodes.is_empty() {
            "Nothing to suggest: the profile has no stack samples. Profile a longer run."
        } else if profile.list_hot_ordinary_methods().is_empty() {
            "Nothing to suggest: no ordinary method of the program takes 1% of its running time."
        } else {
            "Nothing to suggest: no hot method can get a native stub."
        });
        write_obstacles(&mut page, profile, rows);
        return page.finish();
    };
    page.heading("Hot ordinary methods");
    page.verbatim(Color::Faint, " SELF  TOTAL  OPTION");
    for candidate in candidates.iter().take(rows) {
        let [own, total] =
            [candidate.self_ns, candidate.total_ns].map(|ns| percent(share(ns, totals.running_ns)));
        let mut option = shell_word(&candidate.option);
        if !option.contains(&candidate.method) {
            option += &format!("  (for {})", candidate.method);
        }
        page.verbatim(Color::Plain, &format!("{own:>5}  {total:>5}  {option}"));
    }
    page.and_more(candidates.len(), rows);
    page.blank();
    let advice = "A method gains where data that rarely changes steers it: a program, a pattern, a \
        table. Choose the one that is given that data, and add to the agent's options:";
    page.write_wrapped(0, Color::Plain, advice);
    page.verbatim(
        Color::Good,
        &format!("  {}", shell_word(&format!("optimize,{}", hottest.option))),
    );
    write_obstacles(&mut page, profile, rows);
    page.finish()
}

/// Lists up to `rows` hot methods whose bytecode failed the agent's check.
fn write_obstacles(page: &mut Page, profile: &Profile, rows: usize) {
    let (methods, running_ns) = (profile.list_hot_ordinary_methods(), profile.totals().running_ns);
    let failed =
        methods.iter().filter_map(|it| Some((it, profile.stub_obstacles.get(&it.method)?)));
    for (index, (candidate, obstacle)) in failed.take(rows).enumerate() {
        if index == 0 {
            page.heading("Hot methods that cannot get a stub");
        }
        let [own, total] =
            [candidate.self_ns, candidate.total_ns].map(|ns| percent(share(ns, running_ns)));
        let method = &candidate.method;
        page.verbatim(Color::Plain, &format!("{own:>5}  {total:>5}  {method} {obstacle}"));
    }
}

/// A shell would expand the `$` in the name of a nested class.
fn shell_word(option: &str) -> String {
    if option.chars().all(|c| c.is_alphanumeric() || "=:.,_".contains(c)) {
        option.into()
    } else {
        format!("'{}'", option.replace('\'', r"'\''"))
    }
}
