//! The caches of Groovy's meta-object protocol leave programs the same.

use indyscope_integration_tests::{
    DifferentialRun, Groovy, Profile, Program, test_size, wait_until,
};
use std::collections::HashSet;

const OPTIONS: &str = "optimize,profile=off";
/// Resolves each cache hit again, and throws in the program if Groovy now selects otherwise.
const VERIFY_ENTRIES: &str = "-Dindyscope.groovy.verify=true";

/// Starts Groovy far sooner. Only C2 inlines a dispatcher's entries, so some tests run without this.
const ONLY_C1: &str = "-XX:TieredStopAtLevel=1";

const CHANGES_PER_PROGRAM: usize = 20;
/// After so many changes the test waits for the caches, which some changes remove.
const CHANGES_PER_WARM_UP: usize = 10;
/// Of the 48 probes of a random program, so many must have a cache before the changes go on.
const MIN_CACHED_PROBES: usize = 36;

fn start(groovy: Groovy, script: &str, jvm_args: &[&str]) -> DifferentialRun {
    let program = Program::groovy(groovy, script);
    let preferred_jdk = match groovy {
        Groovy::V4 => 11,
        Groovy::V6 => 25,
        _ => 17,
    };
    let jdk = program.jdk_near(preferred_jdk).expect("a JDK for this Groovy");
    let launch = jvm_args.iter().fold(program.on(jdk), |launch, arg| launch.jvm_arg(*arg));
    DifferentialRun::start(launch, OPTIONS)
}

/// Counts the lines of `file` on which a site has a cache.
fn count_cached_lines(profile: &Profile, file: &str) -> usize {
    let sites = profile.sites();
    let cached =
        sites.iter().filter(|site| site["file"] == file && site["optimization"]["kind"] == "pic");
    cached.map(|site| site["line"].as_u64()).collect::<HashSet<_>>().len()
}

fn compare_random_programs(groovy: Groovy, seeds: impl Iterator<Item = u64>, jvm_args: &[&str]) {
    let mut run = start(groovy, "random_programs.groovy", jvm_args);
    for seed in seeds {
        println!("seed {seed}");
        run.step(&format!("load {seed}"));
        run.step("rounds 3");
        for index in 0..CHANGES_PER_PROGRAM {
            if index % CHANGES_PER_WARM_UP == 0 {
                wait_until("caches at most probes", || {
                    run.ask_agent("warm 400");
                    let file = format!("Generated{seed}.groovy");
                    (count_cached_lines(&run.profile(), &file) >= MIN_CACHED_PROBES).then_some(())
                });
            }
            run.step("change");
        }
    }
    run.finish();
}

#[test]
fn a_random_program_stays_the_same_on_groovy_4() {
    compare_random_programs(Groovy::V4, 0..test_size(1), &[ONLY_C1]);
}

#[test]
fn a_random_program_stays_the_same_on_groovy_5() {
    compare_random_programs(
        Groovy::V5_1,
        (100..).take(test_size(1) as usize),
        &[ONLY_C1, VERIFY_ENTRIES],
    );
}

#[test]
fn a_random_program_stays_the_same_on_groovy_6() {
    compare_random_programs(Groovy::V6, (200..).take(test_size(1) as usize), &[ONLY_C1]);
}

#[test]
#[ignore = "takes several minutes"]
fn many_random_programs_stay_the_same() {
    for groovy in [Groovy::V4, Groovy::V5, Groovy::V5_1, Groovy::V6] {
        for jvm_args in [&[][..], &[ONLY_C1, VERIFY_ENTRIES]] {
            compare_random_programs(groovy, 0..test_size(10), jvm_args);
        }
    }
}

/// Repeats `step` in the agent's JVM until each of the marked lines has a cache.
fn wait_for_caches(run: &mut DifferentialRun, step: &str, marks: &[&str]) {
    let expected = run.step(step);
    wait_until(&format!("caches at {marks:?}"), || {
        assert_eq!(run.ask_agent(step), expected);
        let profile = run.profile();
        let is_cached = |mark: &&str| {
            profile.sites().marked(mark).iter().any(|site| site["optimization"]["kind"] == "pic")
        };
        marks.iter().all(is_cached).then_some(())
    });
}

fn check_final_targets(groovy: Groovy, jvm_args: &[&str]) {
    let mut run = start(groovy, "final_targets.groovy", jvm_args);
    let marks = [
        "null",
        "added method",
        "added static",
        "added property",
        "inherited",
        "static hook",
        "adaptee",
        "instance",
        "spread",
    ];
    run.step("calls");
    wait_for_caches(&mut run, "calls", &marks);
    wait_until("calls that skip the meta-object protocol", || {
        run.ask_agent("calls");
        let remaining = run.ask_agent("indirect");
        println!("still indirect: {remaining}");
        (remaining == "[]").then_some(())
    });

    let before = run.step("calls");
    run.step("change");
    let after = run.step("calls");
    let mut changes = vec!["blank", "second", "hook", "adaptee"];
    if groovy != Groovy::V6 {
        changes.extend(["extension", "static extension", "replaced"]);
    }
    for changed in changes {
        let result = format!("<{changed}>");
        assert!(after.contains(&result) && !before.contains(&result), "{result} in {after}");
    }
    wait_for_caches(&mut run, "category", &["category"]);
    run.step("calls");
    assert_eq!(run.step("race"), "[]");
    run.finish();
}

#[test]
fn calls_reach_their_final_targets_and_see_unversioned_changes_on_groovy_4() {
    check_final_targets(Groovy::V4, &[ONLY_C1]);
}

#[test]
fn calls_reach_their_final_targets_and_see_unversioned_changes_on_groovy_5() {
    check_final_targets(Groovy::V5, &["-XX:CompileThresholdScaling=0.2"]);
}

#[test]
fn calls_reach_their_final_targets_and_see_unversioned_changes_on_groovy_6() {
    check_final_targets(Groovy::V6, &[ONLY_C1]);
}
