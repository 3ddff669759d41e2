//! Runs real programs on real JVMs, with only what users have: the agent, the command and JSON.
//!
//! ```ignore
//! let program = Program::java("Calls.java");
//! for jdk in jdks() {
//!     let profile = program.on(jdk).same_behaviour("profile=exact").profile();
//!     assert_eq!(profile.sites().kind("concat").marked("greeting").one().calls(), 1000);
//! }
//! ```
//!
//! Whatever goes wrong panics, with the command and its output in the message.

mod api_jar;
mod browser;
mod cache;
mod differential_run;
mod javac;
mod jdk;
mod launch;
mod maven;
mod outcome;
mod paths;
mod process;
mod profile;
mod program;
mod runtime;
mod terminal;

pub use api_jar::get_api_jar;
pub use browser::Browser;
pub use cache::cached;
pub use differential_run::DifferentialRun;
pub use jdk::{Jdk, jdk, jdks, jdks_from, newest_jdk};
pub use launch::{Launch, agent_flag};
pub use maven::{async_profiler, jar, jars, unpacked};
pub use outcome::Outcome;
pub use paths::{agent_library, beside, files_in, indyscope, workspace};
pub use process::{Process, Run, wait_until};
pub use profile::{Profile, Site, Sites};
pub use program::Program;
pub use runtime::{Groovy, JRuby, Nashorn};
pub use terminal::{Terminal, is_installed};

/// The size of a long test: `INDYSCOPE_TEST_SIZE`, or else `default`.
pub fn test_size(default: u64) -> u64 {
    std::env::var("INDYSCOPE_TEST_SIZE")
        .map_or(default, |size| size.parse().expect("INDYSCOPE_TEST_SIZE is a whole number"))
}
