//! Measures the agent against the bare JVM, and prints Markdown tables.
//!
//! A suite is one file in `suites/`, with its programs in `programs/`. It compares variants of one
//! program, which always take turns, so that a slow spell of the machine hits all of them.

mod bench;
pub mod findings;
mod jmh;
mod metrics;
pub mod programs;
pub mod service;
pub mod suites;
mod table;
mod throughput;

pub use bench::{Bench, program_file};
pub use jmh::jmh_program;
pub use metrics::{Ratio, Target, Times};
pub use table::Table;
pub use throughput::{Throughput, Workload};
