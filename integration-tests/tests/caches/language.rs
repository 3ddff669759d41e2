//! A language that the agent knows only through the adapter API.

use crate::cached::{count, entries, random_steps, takes_calls};
use crate::{ASM, CACHES};
use indyscope_integration_tests::{
    DifferentialRun, Jdk, Launch, Profile, Program, Site, jdks, newest_jdk, workspace,
};

fn on(jdk: &'static Jdk) -> Launch {
    let example = workspace().join("examples/smalltalk");
    let program =
        Program::java("SmalltalkSteps.java").source("Steps.java").source(example.join("smalltalk"));
    program
        .source(workspace().join("java-shim/api"))
        .library(ASM)
        .on(jdk)
        .arg(example.join("shapes.st"))
}

fn area(profile: &Profile) -> Site<'_> {
    profile.sites().method("Main>>areaOf:").named("area").one()
}

#[test]
fn the_profile_speaks_the_language() {
    let mut pair = DifferentialRun::start(on(newest_jdk()), "profile=exact");
    assert_eq!(pair.step("total"), "90500");
    pair.step("search");
    let profile = pair.profile();
    let mut receivers = area(&profile).receivers();
    receivers.sort_unstable();
    assert_eq!(receivers, [("Circle", 500), ("Cube", 500), ("Line", 500), ("Square", 500)]);
    assert_eq!((area(&profile).text("file"), area(&profile).number("line")), ("shapes.st", 19));
    let search = profile.sites().method("Main>>in:firstOver:").named("do:").one();
    assert_eq!((search.number("nonlocal_returns"), search.number("throws")), (500, 0));
    pair.finish();
}

#[test]
fn caches_follow_redefined_methods() {
    for jdk in jdks() {
        let mut pair = DifferentialRun::start(on(jdk), CACHES);
        let cached = |invalidations| {
            move |profile: &Profile| {
                let cache = &area(profile)["optimization"];
                entries(cache).len() == 4
                    && count(cache, "hits") > 0
                    && count(cache, "invalidations") >= invalidations
            }
        };
        pair.repeat_until("search", "a cache that blocks return through", |profile| {
            takes_calls(&profile.sites().named("ifTrue:"))
        });
        pair.repeat_until("total", "four entries", cached(0));
        pair.step("define Circle >> area [ ^ 1 ]");
        assert_eq!(pair.step("total"), "77500");
        pair.repeat_until("total", "four entries again", cached(1));
        pair.repeat_until("version", "a cache to race with", |profile| {
            takes_calls(&profile.sites().named("version"))
        });
        pair.step("race");
        random_steps(&mut pair, 1);
        pair.step("define Line >> area [ ^ self nothing ]");
        assert!(pair.step("total").contains("Line does not understand nothing"));
        pair.finish();
    }
}
