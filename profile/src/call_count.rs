//! A number of calls together with its accuracy.

use crate::Site;
use crate::units::{count, exact};
use serde::Serialize;

/// How far a count can be trusted. A sum has the greatest value of its terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Accuracy {
    #[default]
    Exact,
    Estimate,
    LowerBound,
}

impl Accuracy {
    /// Returns the prefix of a count with this accuracy: nothing, `~` or `≥`.
    pub fn prefix(self) -> &'static str {
        match self {
            Accuracy::Exact => "",
            Accuracy::Estimate => "~",
            Accuracy::LowerBound => "≥",
        }
    }

    /// Formats `calls` with three significant digits: `~12.5k`.
    pub fn format_short(self, calls: u64) -> String {
        format!("{}{}", self.prefix(), count(calls))
    }
}

impl Site {
    /// Returns the accuracy of `calls`.
    pub fn call_accuracy(&self) -> Accuracy {
        if self.calls_lower_bound {
            Accuracy::LowerBound
        } else if self.estimated.contains_key("calls") {
            Accuracy::Estimate
        } else {
            Accuracy::Exact
        }
    }

    /// Formats `calls` for a table: `~12.5k`.
    pub fn format_calls(&self) -> String {
        self.call_accuracy().format_short(self.calls)
    }

    /// Formats `calls` with every digit: `≥12,500`.
    pub(crate) fn format_calls_in_full(&self) -> String {
        format!("{}{}", self.call_accuracy().prefix(), exact(self.calls))
    }

    /// Formats `calls` for a sentence: `≥12,500 calls`.
    pub(crate) fn describe_calls(&self) -> String {
        format!("{} call{}", self.format_calls_in_full(), if self.calls == 1 { "" } else { "s" })
    }
}
