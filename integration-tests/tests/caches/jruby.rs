//! JRuby's failed calls, instance variables, `super`, `send`, `respond_to?` and type tests.

use crate::CACHES;
use crate::cached::{count, takes_calls, until_cached};
use indyscope_integration_tests::{DifferentialRun, JRuby, Profile, Program, test_size};

const CACHED_LINES: [&str; 18] = [
    "call",
    "reader",
    "writer",
    "block",
    "splat",
    "read",
    "write",
    "super",
    "splat_super",
    "class_super",
    "module_super",
    "send",
    "send_argument",
    "send_splat",
    "respond_to",
    "kind_of",
    "case_equality",
    "version",
];

fn start(jruby: JRuby, preferred_jdk: u32) -> Option<DifferentialRun> {
    let program = Program::jruby(jruby, "dynamic.rb").source("Steps.java");
    let launch = program.on(program.jdk_near(preferred_jdk)?).jvm_args([
        // The caches do the same under either compiler, and the first alone starts JRuby far sooner.
        "-XX:TieredStopAtLevel=1",
        "-Djruby.jit.background=false",
        "-Djruby.invokedynamic.maxfail=20",
    ]);
    Some(DifferentialRun::start(launch, CACHES))
}

fn count_hits(profile: &Profile) -> u64 {
    profile.sites().iter().map(|site| count(&site["optimization"], "hits")).sum()
}

fn check_changes(jruby: JRuby, preferred_jdk: u32) {
    let Some(mut run) = start(jruby, preferred_jdk) else { return };
    // The first calls take JRuby's linking path, whose backtraces are its own.
    run.step("errors 3");
    let profile = until_cached(&mut run, "usual", &CACHED_LINES);
    let call = profile.sites().marked("call").named("label").one();
    assert_eq!(call["optimization"]["reason_code"], "cached", "{call}");
    if jruby == JRuby::V10_1 {
        until_cached(&mut run, "usual", &["integer"]);
    }
    until_cached(&mut run, "errors 10", &["raise"]);
    assert!(run.step("errors 1").contains("FrozenError"));
    assert_eq!(run.step("race"), "2");

    let mut hit_count = count_hits(&run.profile());
    for seed in 0..test_size(12) {
        run.step(&format!("random {seed}"));
        run.step("errors 1");
        let has_more_hits = |profile: &Profile| count_hits(profile) > hit_count;
        hit_count =
            count_hits(&run.repeat_until("probes", "hits after the changes", has_more_hits));
    }
    run.finish();
}

#[test]
fn jruby_9_4_stays_the_same() {
    check_changes(JRuby::V9_4, 11);
}

#[test]
#[ignore = "long"]
fn jruby_10_0_stays_the_same() {
    check_changes(JRuby::V10, 21);
}

#[test]
fn jruby_10_1_stays_the_same() {
    check_changes(JRuby::V10_1, 25);
}

#[test]
fn an_unchecked_version_gets_no_cache() {
    let program = Program::jruby(JRuby::V9_3, "../runtimes/shop.rb");
    let launch = program.on(program.jdk_near(17).unwrap()).jvm_arg("-XX:TieredStopAtLevel=1");
    let profile = launch.agent(CACHES).run().profile();
    let sites = profile.sites();
    assert!(sites.iter().any(|site| site["optimization"]["reason_code"] == "unknown-version"));
    assert!(!takes_calls(&sites));
}
