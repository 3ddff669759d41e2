//! Options that explain themselves.

use crate::{assert_orders_are_counted, orders};
use indyscope_integration_tests::{newest_jdk, workspace};
use std::fs;

#[test]
fn help_lists_only_documented_options_and_runs_no_program() {
    let outcome = orders().on(newest_jdk()).agent_verbatim("help").run();
    assert_eq!(outcome.stdout, "");
    let read_page = |name| fs::read_to_string(workspace().join("docs").join(name)).unwrap();
    let manual = ["agent-options.md", "stubs.md"].map(read_page).concat();
    let lines = outcome.stderr.lines().filter_map(|line| line.strip_prefix("  "));
    let names: Vec<&str> = lines.filter_map(|line| line.split(['=', ' ']).next()).collect();
    assert!(names.contains(&"optimize"), "{outcome}");
    for name in names {
        assert!(manual.contains(&format!("`{name}")), "{name} is not documented");
    }
}

#[test]
fn an_include_that_matches_nothing_is_named() {
    let outcome =
        orders().on(newest_jdk()).agent("include=shop,include=*Orders,include=shoq").run();
    assert_orders_are_counted(&outcome);
    let expected = "include=shoq matched no class or source file that has a call site.";
    assert_eq!(outcome.profile().notes(), [expected]);
}
