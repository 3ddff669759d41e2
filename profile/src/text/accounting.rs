//! The sentences that account for a run's time: dispatch by cause, and what no site covers.

use crate::breakdown::{Breakdown, describe_mechanisms, rank_sums};
use crate::metrics::base_name;
use crate::units::{percent, share};
use crate::{Profile, Totals};

/// A part of the running time below this share gets no sentence.
const MIN_SHARE: f64 = 0.01;
const MAX_DISPATCH_LINES: usize = 4;
const MAX_UNEXPLAINED_LINES: usize = 2;
/// A part of the time outside sites is named from this share of all running time.
const MIN_UNEXPLAINED_SHARE: f64 = 0.05;

impl Profile {
    /// Returns sentences on dispatch by mechanism and by line, and on the time outside every site.
    pub(crate) fn describe_accounting(&self, totals: &Totals) -> Vec<String> {
        let breakdown = Breakdown::new(&self.samples);
        let share_of_run = |ns| share(ns, totals.running_ns);
        let mut sentences = Vec::new();
        let mechanisms = describe_mechanisms(&breakdown.rank_mechanisms());
        if let Some(mechanisms) =
            mechanisms.filter(|_| share_of_run(totals.dispatch_ns) >= MIN_SHARE)
        {
            sentences.push(format!("Dispatch by mechanism: {mechanisms}."));
            let lines = rank_sums(breakdown.leaves.iter().filter_map(|leaf| {
                let frame = leaf.program_frame?;
                Some(((frame.file.as_deref()?, frame.line?), leaf.node.dispatch_ns))
            }));
            let describe = |&((file, line), ns): &((&str, u32), u64)| {
                format!("{}:{line} {}", base_name(file), percent(share(ns, totals.dispatch_ns)))
            };
            let lines: Vec<String> = lines.iter().take(MAX_DISPATCH_LINES).map(describe).collect();
            if !lines.is_empty() {
                sentences.push(format!("Dispatch by line: {}.", lines.join(", ")));
            }
        }
        let (outside_ns, parts) = breakdown.rank_unexplained_time(MAX_UNEXPLAINED_LINES);
        if share_of_run(outside_ns) >= MIN_SHARE {
            let parts = parts.iter().filter(|part| share_of_run(part.ns) >= MIN_UNEXPLAINED_SHARE);
            let parts: Vec<String> = parts
                .map(|part| format!("{} in {}", percent(share_of_run(part.ns)), part.describe()))
                .collect();
            let details =
                if parts.is_empty() { String::new() } else { format!(": {}", parts.join("; ")) };
            let outside = percent(share_of_run(outside_ns));
            sentences.push(format!("Outside any site: {outside} of all running time{details}."));
        }
        sentences
    }
}
