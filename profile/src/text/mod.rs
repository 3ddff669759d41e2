//! Reports for a terminal. Every piece of the user's text passes through [`escape_control_chars`].

mod accounting;
mod changes;
mod detail;
mod groups;
mod page;
mod sites;
mod style;
mod summary;
mod table;
mod width;

pub use changes::diff;
pub use detail::{site, sites};
pub use groups::{groups, suggestions};
pub use style::Style;
pub use summary::{SUMMARY_ROWS, report, summary};
pub use width::{escape_control_chars, truncate_start_to_width, truncate_to_width};
