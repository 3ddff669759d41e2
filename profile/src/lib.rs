//! The profile model, its analyses and its output formats. Knows nothing of a running JVM.
//!
//! This crate also runs inside the profiled JVM and on files from anywhere, so it indexes nothing
//! unchecked and its sums saturate.

#![forbid(unsafe_code)]

mod breakdown;
mod call_count;
pub mod diff;
mod enum_names;
mod error;
mod facts;
mod findings;
mod group;
mod load;
mod mechanism;
mod merge;
mod metrics;
mod model;
mod names;
mod output;
mod save;
mod selection;
mod source;
mod stacks;
mod suggest;
pub mod text;
pub mod units;
mod window;

pub use call_count::Accuracy;
pub use error::Error;
pub use findings::rule_names;
pub use group::{Group, GroupBy};
pub use load::{SIZE_LIMIT, load, parse};
pub use merge::{Merger, SiteKey};
pub use metrics::Totals;
pub use model::*;
pub use output::{Format, write, write_html, write_json};
pub use save::{check_writable, save, save_with};
pub use selection::{Selection, SortKey};
pub use source::{Excerpt, Sources};
pub use suggest::{Candidate, MIN_CANDIDATE_SHARE};
