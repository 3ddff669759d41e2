//! The data of the page's summary, findings, dispatch table and timeline.

use super::sites::intern_mechanisms;
use super::text_table::TextTable;
use crate::breakdown::{Breakdown, Leaf, rank_sums};
use crate::metrics::base_name;
use crate::text::escape_control_chars;
use crate::{Finding, Invalidation, Profile, Sources};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::cmp::Reverse;

const MAX_INVALIDATION_STACKS: usize = 50;
const MAX_DISPATCH_LINES: usize = 100;
const MAX_SITES_PER_LINE: usize = 8;

/// Returns `Summary` of `data.js`.
pub(super) fn build_summary(
    profile: &Profile,
    breakdown: &Breakdown,
    sources: &Sources,
    texts: &TextTable,
) -> Value {
    let totals = profile.totals();
    let mut invalidations: Vec<&Invalidation> = profile.invalidations.iter().collect();
    invalidations.sort_by_key(|group| Reverse(group.count));
    invalidations.truncate(MAX_INVALIDATION_STACKS);
    let describe_finding = |finding: &Finding| {
        let excerpt = sources.of_finding(finding, profile);
        json!({
            "rule": finding.rule,
            "location": finding.place,
            "weight": finding.weight(&profile.process),
            "message": finding.message,
            "advice": finding.advice,
            "siteId": finding.site,
            "excerpt": excerpt.map(|excerpt| texts.intern_excerpt(excerpt)),
        })
    };
    let mut summary = json!({
        "title": profile.title(),
        "isPartial": profile.process.partial,
        "notes": profile.notes,
        "dispatch": profile.dispatch_sentence(&totals),
        "accounting": profile.describe_accounting(&totals),
        "extent": profile.extent_sentence(&totals),
        "savings": profile.describe_savings(&totals),
        "dispatchNs": totals.dispatch_ns,
        "mechanisms": intern_mechanisms(&breakdown.rank_mechanisms(), texts),
        "findings": profile.findings.iter().map(describe_finding).collect::<Value>(),
        "dispatchLines": list_dispatch_lines(breakdown, texts),
        "timeline": profile.timeline,
        "invalidations": invalidations.into_iter().map(describe_invalidation).collect::<Value>(),
    });
    escape_strings(&mut summary);
    summary
}

/// Escapes the control characters of every string in `value`.
fn escape_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = escape_control_chars(text).into_owned(),
        Value::Array(values) => values.iter_mut().for_each(escape_strings),
        Value::Object(fields) => fields.values_mut().for_each(escape_strings),
        _ => {}
    }
}

/// The package, file and number of a source line. The package tells files of one name apart.
type LineKey<'a> = (&'a str, &'a str, Option<u32>);

/// Returns the innermost line of the program in `leaf`. A class without a file stands for its file.
fn get_line_key<'a>(leaf: &Leaf<'a>) -> Option<LineKey<'a>> {
    let frame = leaf.program_frame?;
    let package = frame.class.rsplit_once('.').map_or("", |(package, _)| package);
    Some((package, frame.file.as_deref().unwrap_or(&frame.class), frame.line))
}

/// Sums dispatch time by source line over all stacks, and returns the costliest lines.
fn list_dispatch_lines(breakdown: &Breakdown, texts: &TextTable) -> Value {
    let leaves = || breakdown.leaves.iter().filter(|leaf| leaf.node.dispatch_ns > 0);
    let mut lines = rank_sums(leaves().map(|leaf| (get_line_key(leaf), leaf.node.dispatch_ns)));
    lines.truncate(MAX_DISPATCH_LINES);
    let mut leaves_by_line: FxHashMap<_, Vec<&Leaf>> =
        lines.iter().map(|&(key, _)| (key, Vec::new())).collect();
    for leaf in leaves() {
        leaves_by_line.entry(get_line_key(leaf)).and_modify(|leaves| leaves.push(leaf));
    }
    let describe_line = |(key, ns): (Option<LineKey>, u64)| {
        let leaves = leaves_by_line[&key].iter();
        let mechanisms = leaves.clone().map(|leaf| (leaf.mechanism, leaf.node.dispatch_ns));
        let sites =
            leaves.filter_map(|leaf| Some((leaf.get_direct_site()?, leaf.node.dispatch_ns)));
        let site_ids = rank_sums(sites).into_iter().take(MAX_SITES_PER_LINE).map(|(id, _)| id);
        json!({
            "location": match key {
                Some((_, file, Some(line))) => format!("{}:{line}", base_name(file)),
                Some((_, file, None)) => base_name(file).into(),
                None => "JDK and runtime".into(),
            },
            "dispatchNs": ns,
            "siteIds": site_ids.collect::<Value>(),
            "mechanisms": intern_mechanisms(&rank_sums(mechanisms), texts),
        })
    };
    lines.into_iter().map(describe_line).collect()
}

fn describe_invalidation(group: &Invalidation) -> Value {
    json!({
        "count": group.count,
        "sourceFrame": group.blamed_frame(),
        "library": group.library,
        "caller": group.application_frame,
        "firstNs": group.first_ns,
        "lastNs": group.last_ns,
        "stack": group.stack,
    })
}
