//! What the optimizer says at exit: what it changed, or why nothing.

use super::Optimizer;
use super::reason::Reason;
use super::status::Status;
use indyscope_profile::OptimizationKind;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

const MAX_REASONS: usize = 4;

impl Optimizer {
    /// Runs before the last profile is written. Where that goes to a file, stderr is left to the
    /// program: the file lists the sites that changed, or else has a note.
    pub(super) fn log_exit_summary(&self) {
        let (context, sites) = (self.context, self.context.registry.sites());
        let statuses: Vec<Status> = sites.iter().filter_map(|site| self.get_status(site)).collect();
        let changes = match self.is_enabled() {
            true => describe_changes(&statuses, sites.len()),
            false if statuses.is_empty() => return,
            false => {
                Some(format!("{}, so every site runs its original target", Reason::SwitchedOff))
            }
        };
        let summary = changes.clone().unwrap_or_else(|| explain_no_change(&statuses, sites.len()));
        if context.options.files.is_empty() && !context.attached {
            let _ = writeln!(std::io::stderr(), "indyscope: {summary}");
        } else if changes.is_some() {
            tracing::info!("{summary}");
        } else {
            context.metadata.add_diagnostic(format!("In JVM {}, {summary}", std::process::id()));
        }
    }
}

fn describe_changes(statuses: &[Status], site_count: usize) -> Option<String> {
    let count = |kind| statuses.iter().filter(|status| status.kind() == kind).count();
    let (cached, native) = (count(OptimizationKind::Pic), count(OptimizationKind::Native));
    let had_cache = |status: &&Status| {
        status.kind() == OptimizationKind::None
            && status.are_caches_enabled
            && status.cache.hits > 0
    };
    let idle = statuses.iter().filter(had_cache).count();
    let earlier = if idle > 0 { format!("; {idle} more had a cache earlier") } else { "".into() };
    let total = format_site_count(site_count);
    (cached + native + idle > 0).then(|| {
        format!(
            "optimize: of {total}, {cached} got an inline cache and {native} a native stub{earlier}"
        )
    })
}

fn explain_no_change(statuses: &[Status], site_count: usize) -> String {
    let mut reasons = BTreeMap::<String, usize>::new();
    for status in statuses {
        *reasons.entry(status.describe_reason().1).or_default() += 1;
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, sites)| Reverse(*sites));
    let sentence =
        |(reason, sites): &(String, usize)| format!(" At {}, {reason}.", format_site_count(*sites));
    format!(
        "optimize changed nothing in {}.{} specialize=CLASS::METHOD makes sites of ordinary calls, \
         and `indyscope report --suggest` names candidates.",
        format_site_count(site_count),
        reasons.iter().take(MAX_REASONS).map(sentence).collect::<String>()
    )
}

fn format_site_count(sites: usize) -> String {
    if sites == 1 { "1 site".into() } else { format!("{sites} sites") }
}
