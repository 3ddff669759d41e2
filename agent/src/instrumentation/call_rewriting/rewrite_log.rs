//! What `specialize=` did and did not rewrite, for the profile's notes.

use indyscope_class_file::call_rewriting::Bailout;
use std::collections::{BTreeMap, BTreeSet};

const MAX_REASONS: usize = 100;
const MAX_LOCATIONS_PER_REASON: usize = 40;

/// Why a call stays an ordinary call.
#[derive(Debug, thiserror::Error)]
pub enum CallBailout {
    #[error(transparent)]
    Class(#[from] Bailout),
    #[error("it is caller-sensitive")]
    CallerSensitive,
    /// Holds the class of the exception that resolving the callee threw.
    #[error("a method handle cannot reach it ({0})")]
    Unresolved(String),
}

#[derive(Default)]
pub struct RewriteLog {
    /// The indexes of the patterns that selected a call.
    pub matched: BTreeSet<usize>,
    /// At exit, the notes on those that selected none.
    pub unmatched: Vec<String>,
    bailouts: BTreeMap<String, Locations>,
}

#[derive(Default)]
struct Locations {
    listed: BTreeSet<String>,
    is_truncated: bool,
}

impl RewriteLog {
    pub fn record_bailout(&mut self, location: String, bailout: CallBailout) {
        let reason = bailout.to_string();
        tracing::info!("not rewritten: {location}: {reason}");
        if self.bailouts.len() < MAX_REASONS || self.bailouts.contains_key(&reason) {
            let locations = self.bailouts.entry(reason).or_default();
            if locations.listed.len() < MAX_LOCATIONS_PER_REASON {
                locations.listed.insert(location);
            } else {
                locations.is_truncated |= !locations.listed.contains(&location);
            }
        }
    }

    pub fn format_notes(&self) -> Vec<String> {
        let format_note = |(reason, locations): (&String, &Locations)| {
            let more = if locations.is_truncated { ", and more, which log=info lists" } else { "" };
            format!("Not rewritten, because {reason}: {}{more}.", join_names(&locations.listed))
        };
        self.unmatched.iter().cloned().chain(self.bailouts.iter().map(format_note)).collect()
    }
}

pub fn join_names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}
