//! The agent beside other agents, in unusual JVMs, under faults and over long runs.

mod churn;
mod faults;
mod neighbours;
mod options;
mod others_tests;
mod setups;
mod soak;

use indyscope_integration_tests::{Launch, Outcome, Program, Run, beside, cached, newest_jdk};
use std::{fs, path::PathBuf};

/// How often `Orders.java` calls each of its marked sites.
/// Few enough for the default mode to count exactly.
const ORDERS: u64 = 96_000;

fn orders() -> Program {
    Program::java("shop/Orders.java")
}

/// Runs `Orders` without the agent and with it, and checks the counts.
#[track_caller]
fn assert_orders_are_profiled(launch: &Launch) -> Outcome {
    let outcome = launch.same_behaviour("");
    assert_orders_are_counted(&outcome);
    outcome
}

#[track_caller]
fn assert_orders_are_counted(outcome: &Outcome) {
    let profile = outcome.profile().marked_in([beside("shop/Orders.java")]);
    for kind in ["lambda", "concat"] {
        assert_eq!(profile.sites().marked(kind).kind(kind).calls(), ORDERS, "{kind}\n{outcome}");
    }
}

/// A jar of the program's classes, with these lines in its manifest.
fn packed(program: &Program, manifest: &str) -> PathBuf {
    let classes = program.classes();
    let directory = cached("jar", (&classes, manifest), |directory| {
        fs::write(directory.join("manifest"), format!("{manifest}\n")).unwrap();
        let mut jar = newest_jdk().tool("jar");
        jar.args(["cfm", "program.jar", "manifest", "-C"]).arg(&classes).arg(".");
        jar.current_dir(directory).run();
    });
    directory.join("program.jar")
}

/// Answers `NAME` with `hello NAME`.
fn service() -> Program {
    Program::java("Service.java").source("Greeting.java")
}
