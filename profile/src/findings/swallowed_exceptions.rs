//! Lookups that fail with an exception, which the runtime catches to try the next candidate.

use super::{Diagnosis, Evidence, advice};
use crate::breakdown::Leaf;
use crate::units::plural;
use crate::{Mechanism, Site};
use rustc_hash::FxHashSet;

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    // The exceptions of a site that mostly throws reach the program.
    let throwing = evidence.profile.sites.iter().filter(|site| site.throws > site.calls / 2);
    let throwing: FxHashSet<u32> = throwing.map(|site| site.id).collect();
    let is_swallowed =
        |leaf: &&Leaf| leaf.get_direct_site().is_none_or(|id| !throwing.contains(&id));
    let is_script_lookup = |leaf: &&Leaf| {
        let mut callees = evidence.breakdown.list_callees(leaf);
        callees.any(|frame| matches!(&*frame.class, "groovy.lang.Script" | "groovy.lang.Binding"))
    };
    let leaves = evidence.select_leaves(Mechanism::Exceptions).filter(is_swallowed);
    let (in_script, others): (Vec<&Leaf>, Vec<&Leaf>) = leaves.partition(is_script_lookup);
    [(in_script, true), (others, false)]
        .iter()
        .filter_map(|(leaves, is_script)| describe(evidence, leaves, *is_script))
        .collect()
}

fn describe<'a>(
    evidence: &Evidence<'a>,
    leaves: &[&Leaf<'a>],
    is_script: bool,
) -> Option<Diagnosis> {
    let (frame, line_count, cost_ns) = evidence.find_costliest_line(leaves)?;
    if !evidence.is_noticeable_in_program(cost_ns) {
        return None;
    }
    let ids: FxHashSet<u32> = leaves.iter().filter_map(|leaf| leaf.get_direct_site()).collect();
    let sites: Vec<&Site> = evidence.profile.sites.iter().filter(|s| ids.contains(&s.id)).collect();
    let name = frame.site.and_then(|id| evidence.profile.site(id)).map(|site| &site.name);
    let (cause, advice) = if is_script {
        (
            "The closure's owner is a script, which first looks the name up in its binding and \
             fails with a MissingPropertyException",
            "Move the code from the script into a class, whose failed lookups are cheap, or call \
             the builder by name (`delegate.name`).",
        )
    } else {
        (
            "Groovy tries a candidate that lacks the name, such as a closure's owner, and fails \
             with a MissingMethodException or MissingPropertyException",
            "Name the receiver (`delegate.name`), or set the closure's resolveStrategy so that the \
             object that has the name comes first.",
        )
    };
    let message = format!(
        "{} builds and swallows an exception before it finds its target. {cause}. Building the \
         exceptions at {} took {}.",
        name.map_or("A call".into(), |name| format!("`{name}`")),
        plural(line_count, "line"),
        evidence.describe_cost(cost_ns)
    );
    let advice = advice.to_owned() + &advice::offer_optimize(evidence, &sites);
    Some(Diagnosis::new(frame.location(), cost_ns, message, advice).with_site(frame.site))
}
