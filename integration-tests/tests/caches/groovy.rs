//! Groovy's calls, property reads and casts.

use crate::CACHES;
use crate::cached::{count, random_steps, says, takes_calls, until_cached};
use indyscope_integration_tests::{DifferentialRun, Groovy, Profile, Program};
use serde_json::Value;
use std::fs;

const POLYMORPHIC: [&str; 11] = [
    "spread",
    "speak",
    "safe",
    "kind",
    "label",
    "overloads",
    "size",
    "classes",
    "fail",
    "truth",
    "closures",
];

fn start(program: Program, groovy: Groovy) -> DifferentialRun {
    let program = program.source("Steps.java");
    let jdk = program.jdk_near(if groovy == Groovy::V4 { 17 } else { 25 }).unwrap();
    // The caches do the same under either compiler, and the first alone starts Groovy far sooner.
    DifferentialRun::start(program.on(jdk).jvm_arg("-XX:TieredStopAtLevel=1"), CACHES)
}

fn call(profile: &Profile, mark: &str, name: &str) -> Value {
    profile.sites().marked(mark).named(name).one()["optimization"].clone()
}

fn every_kind_of_change(groovy: Groovy) {
    let mut pair = start(Program::groovy(groovy, "dynamic.groovy"), groovy);
    until_cached(&mut pair, "usual", &POLYMORPHIC);
    assert!(pair.step("odd").contains("MissingMethodException"));
    assert!(pair.step("category").contains("SHOUT"));
    pair.step("race");
    for change in ["expando", "again", "instance", "javaInstance", "undo"] {
        until_cached(&mut pair, "usual", &["speak"]);
        pair.step(change);
    }
    random_steps(&mut pair, 1);
    pair.finish();
}

#[test]
fn groovy_4_stays_the_same() {
    every_kind_of_change(Groovy::V4);
}

#[test]
fn groovy_5_stays_the_same() {
    every_kind_of_change(Groovy::V5);
}

#[test]
fn entries_outlive_unrelated_changes_and_no_others() {
    for groovy in Groovy::ALL {
        let mut pair = start(Program::groovy(groovy, "churn.groovy"), groovy);
        let version = |profile: &Profile| call(profile, "version", "version");
        pair.step("unrelated");
        let before = version(&until_cached(&mut pair, "usual", &["version"]));
        let more_hits =
            |profile: &Profile| count(&version(profile), "hits") > count(&before, "hits") + 1000;
        let after = version(&pair.repeat_until("unrelated", "hits between changes", more_hits));
        assert_eq!(count(&after, "invalidations"), count(&before, "invalidations"), "{after}");

        pair.step("base old");
        until_cached(&mut pair, "inherited", &["inherited"]);
        pair.step("base new");
        pair.step("inherited");
        until_cached(&mut pair, "usual", &["version"]);
        pair.repeat_until("related", "the site to settle", |profile| {
            says(&version(profile), "caches cannot help")
        });
        pair.step("race");
        pair.finish();
    }
}

#[test]
fn an_unknown_version_gets_no_cache() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("META-INF")).unwrap();
    let release = directory.path().join("META-INF/groovy-release-info.properties");
    fs::write(release, "ImplementationVersion=5.9.0\n").unwrap();
    let program = Program::groovy(Groovy::V5, "churn.groovy").classpath_entry(directory.path());
    let mut pair = start(program, Groovy::V5);
    let profile = pair.repeat_until("usual", "the reason", |profile| {
        says(&call(profile, "version", "version"), "5.9.0 is a version that the caches do not know")
    });
    assert!(!takes_calls(&profile.sites()));
    pair.finish();
}
