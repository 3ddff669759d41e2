//! The rules that turn metrics into advice, one file each.
//!
//! One cause shows in many metrics, so the rules run from the deepest cause to the plainest
//! symptom, and a site that one has explained is left alone by those after it.

mod advice;
mod cache_overflow;
mod code_cache_full;
mod compilation;
mod evidence;
mod invalidation_storm;
mod link_cost;
mod long_type_switch;
mod polluted_record;
mod refined_calls;
mod relink_storm;
mod repeated_creation;
mod slow_path;
mod still_warming;
mod swallowed_exceptions;
#[cfg(test)]
mod tests;
mod unbounded_receivers;

use crate::{Finding, Profile};
use evidence::{Diagnosis, Evidence};
use std::cmp::Reverse;

type Rule = fn(&Evidence) -> Vec<Diagnosis>;

const RULES: [(&str, Rule); 15] = [
    (repeated_creation::NAME, repeated_creation::find),
    (unbounded_receivers::NAME, unbounded_receivers::find),
    ("cache-overflow", cache_overflow::find),
    (invalidation_storm::NAME, invalidation_storm::find),
    (relink_storm::NAME, relink_storm::find),
    ("slow-path", slow_path::find),
    ("swallowed-exceptions", swallowed_exceptions::find),
    ("refined-calls", refined_calls::find),
    ("long-type-switch", long_type_switch::find),
    ("polluted-record", polluted_record::find),
    ("link-cost", link_cost::find),
    (code_cache_full::NAME, code_cache_full::find),
    ("huge-method", compilation::find_huge_methods),
    (compilation::DEOPTIMIZATION_NAME, compilation::find_repeated_deoptimization),
    ("still-warming", still_warming::find),
];

/// The costliest findings of each rule are kept.
const MAX_FINDINGS_PER_RULE: usize = 20;

/// The names that `Finding::rule` can have.
pub fn rule_names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|(name, _)| *name)
}

impl Profile {
    /// Replaces the findings by those that the metrics support, the costliest first.
    pub fn analyze(&mut self) {
        let mut evidence = Evidence::new(self);
        for (name, rule) in RULES {
            let mut diagnoses = rule(&evidence);
            diagnoses.sort_by_cached_key(|d| (Reverse(d.finding.cost_ns), d.finding.place.clone()));
            for (rank, diagnosis) in diagnoses.into_iter().enumerate() {
                evidence.explained.extend(diagnosis.explained_sites);
                if rank < MAX_FINDINGS_PER_RULE {
                    evidence.found.push(Finding { rule: name.into(), ..diagnosis.finding });
                }
            }
        }
        self.findings = evidence.found;
        self.rank_findings();
        refer_to_repeated_advice(&mut self.findings);
    }

    pub(crate) fn rank_findings(&mut self) {
        self.findings.sort_by_key(|finding| Reverse(finding.cost_ns));
    }
}

/// Replaces advice that an earlier one of `findings` gives by a reference to that finding.
fn refer_to_repeated_advice(findings: &mut [Finding]) {
    for index in 1..findings.len() {
        let (earlier, rest) = findings.split_at_mut(index);
        if let Some(first) = earlier.iter().find(|finding| finding.advice == rest[0].advice) {
            rest[0].advice = format!("The same as for {}.", first.headline());
        }
    }
}
