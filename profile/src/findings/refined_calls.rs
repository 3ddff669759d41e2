//! Ruby calls in the scope of a refinement. JRuby looks them up on every call, and without a site.

use super::{Diagnosis, Evidence};
use crate::Mechanism;
use crate::breakdown::{Leaf, rank_sums};
use crate::metrics::base_name;
use crate::units::plural;

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    Vec::from_iter(examine(evidence))
}

fn examine(evidence: &Evidence) -> Option<Diagnosis> {
    let mut leaves: Vec<&Leaf> = evidence.select_leaves(Mechanism::Refinements).collect();
    let (.., cost_ns) = evidence.find_costliest_line(&leaves)?;
    let files =
        rank_sums(leaves.iter().filter_map(|leaf| {
            Some((leaf.program_frame?.file.as_deref()?, leaf.node.dispatch_ns))
        }));
    let &(file, _) = files.first().filter(|_| evidence.is_noticeable_in_program(cost_ns))?;
    leaves.retain(|leaf| leaf.program_frame.is_some_and(|f| f.file.as_deref() == Some(file)));
    let (frame, ..) = evidence.find_costliest_line(&leaves)?;
    let others = match files.len() as u64 - 1 {
        0 => String::new(),
        count => format!(" and {}", plural(count, "more file")),
    };
    let message = format!(
        "A refinement is active in {}{others}. In a file with `using`, JRuby looks every call up \
         each time, also those that nothing refines, and cannot inline them. These calls have no sites. \
         Their lookups took {}.",
        base_name(file),
        evidence.describe_cost(cost_ns)
    );
    let advice = "Remove `using` from the file and call an ordinary method, or move the hot code \
        to a file without it.";
    Some(Diagnosis::new(frame.location(), cost_ns, message, advice.into()))
}
