//! Each rule's program triggers it at the responsible line, and its fixed variant triggers nothing.

use indyscope_benchmarks::findings::{FindingCase, finding_cases};
use indyscope_benchmarks::{program_file, service::command_for};
use indyscope_integration_tests::{JRuby, Launch, Profile, Program, Run, newest_jdk};
use serde_json::Value;

const SLICE_NS: &str = "500000000";
/// Enough for every baseline program to show, so that its variant's silence means something.
const MIN_SLICES: usize = 3;

fn findings(profile: &Profile) -> &[Value] {
    profile["findings"].as_array().expect("a list")
}

/// Works until a profile that covers a few slices is as expected. How long that takes depends on the
/// machine; a profile that never is fails the test.
fn work_until(launch: Launch, predicate: impl Fn(&Profile) -> bool) -> Profile {
    let mut jvm = launch.agent("").spawn();
    for slices in 1.. {
        jvm.send(SLICE_NS);
        jvm.wait_for("rounds ");
        if slices < MIN_SLICES {
            continue;
        }
        let profile = Profile::parse(&command_for(&jvm, "dump PID -o -").run().stdout);
        if predicate(&profile) {
            return profile;
        }
        assert!(slices < 200, "the findings stay {:#}", profile["findings"]);
    }
    unreachable!()
}

fn check(name: &str) {
    let case: FindingCase =
        finding_cases().into_iter().find(|case| case.workload.name == name).unwrap();
    let Some(jdk) = case.workload.program.jdk_near(21) else { return };
    let [baseline, fixed] = case.on(jdk);
    let place = case.expected_location().unwrap_or_default();
    let is_it = |finding: &Value| {
        finding["rule"] == case.rule && finding["place"].as_str().unwrap().ends_with(&place)
    };
    let is_found = |profile: &Profile| findings(profile).first().is_some_and(is_it);
    let is_clean = |profile: &Profile| findings(profile).is_empty();
    if case.is_one_shot {
        let [baseline, fixed] = [baseline, fixed].map(|launch| launch.agent("").run().profile());
        assert!(findings(&baseline).iter().any(is_it), "{:#}", baseline["findings"]);
        assert!(is_clean(&fixed), "{:#}", fixed["findings"]);
    } else {
        work_until(baseline, is_found);
        assert!(!work_until(fixed, is_clean).sites().is_empty());
    }
}

/// JRuby invalidates thousands of switch points to start, and more for each file that it loads.
#[test]
fn starting_ruby_is_no_storm() {
    let program =
        Program::jruby(JRuby::V9_4, program_file("startup/hello.rb")).runtime_arg("-rset");
    let profile = program.on(newest_jdk()).agent("").run().profile();
    assert!(
        profile["invalidations"][0]["count"].as_u64() > Some(100),
        "{:#}",
        profile["invalidations"]
    );
    assert!(findings(&profile).is_empty(), "{:#}", profile["findings"]);
}

macro_rules! cases {
    ($($test:ident: $name:literal,)*) => {
        $(#[test] fn $test() { check($name) })*
    };
}

cases! {
    cache_overflow_in_groovy: "overflow.groovy",
    cache_overflow_in_ruby: "overflow.rb",
    cache_overflow_by_arguments: "arguments.groovy",
    relink_storm: "Relinks.java",
    invalidation_storm_in_groovy: "metaclass.groovy",
    invalidation_storm_in_ruby: "redefine.rb",
    rare_invalidation_in_groovy: "rare_metaclass.groovy",
    swallowed_exceptions: "builder.groovy",
    refined_calls: "refined.rb",
    new_ruby_class_for_each_job: "new_classes.rb",
    repeated_lambda_classes: "LambdaClasses.java",
    repeated_nashorn_globals: "NewGlobals.java",
    huge_method: "a method of 12,000 bytes",
    slow_path: "spread.groovy",
    unbounded_receivers: "extend.rb",
    link_cost: "200 concatenations",
    long_type_switch: "LateSwitch.java",
    polluted_record: "PollutedRecord.java",
    still_warming: "warming.rb",
    code_cache_full: "500 hot methods",
}
