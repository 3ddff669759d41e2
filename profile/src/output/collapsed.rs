//! Collapsed stacks, as flame graph tools read them: `outer;inner NANOSECONDS`.

use crate::text::escape_control_chars;
use crate::{Frame, Profile};
use std::io::{self, Write};

/// Waiting is left out, as in the ranking.
pub fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let samples = profile.stacks();
    let labels: Vec<String> = samples.frames.iter().map(label).collect();
    for (index, node) in samples.nodes.iter().enumerate().filter(|(_, node)| node.busy_ns() > 0) {
        let mut stack: Vec<&str> = samples.frame_indexes(index).map(|at| &*labels[at]).collect();
        stack.reverse();
        let stack = stack.join(";");
        let has_mechanism = samples.stack(index).any(|frame| frame.mechanism.is_some());
        let dispatch_leaf = if has_mechanism { "" } else { ";[dispatch]" };
        for (leaf, ns) in [("", node.running_ns), (dispatch_leaf, node.dispatch_ns)] {
            if ns > 0 {
                writeln!(out, "{stack}{leaf} {ns}")?;
            }
        }
    }
    Ok(())
}

/// The format has no escapes, so a name's semicolon becomes its fullwidth counterpart.
fn label(frame: &Frame) -> String {
    let label = escape_control_chars(&frame.label()).replace(';', "\u{ff1b}");
    if frame.mechanism.is_some() { format!("[dispatch];{label}") } else { label }
}
