//! Interface and virtual method handles, and with them the life cycle that all sites share.

use crate::cached::{count, entries, optimization, random_steps, says, takes_calls};
use crate::{ASM, CACHES};
use indyscope_integration_tests::{
    DifferentialRun, Jdk, Launch, Profile, Program, Run, indyscope, jdks, newest_jdk, wait_until,
};
use std::fs;

const SITES: [&str; 3] = ["viaInterface", "viaClass", "viaChanging"];

fn on(jdk: &'static Jdk) -> Launch {
    Program::java("Handles.java").source("IndySites.java").source("Steps.java").library(ASM).on(jdk)
}

fn cache_all(pair: &mut DifferentialRun) -> Profile {
    pair.repeat_until("usual", "a cache at each site", |profile| {
        SITES.iter().all(|name| takes_calls(&profile.sites().named(name)))
    })
}

fn cached(launch: Launch, options: &str) -> DifferentialRun {
    let mut pair = DifferentialRun::start(launch, options);
    // The changing site first runs a target that no cache can stand for.
    pair.step("usual");
    pair.step("target name");
    cache_all(&mut pair);
    pair
}

#[test]
fn results_exceptions_and_traces_stay_the_same() {
    for jdk in jdks() {
        let mut pair = cached(on(jdk), CACHES);
        assert!(pair.step("odd").contains("ArithmeticException: / by zero at Handles$Square.name"));
        pair.step("race");
        let profile = cache_all(&mut pair);
        assert!(count(&optimization(&profile, "viaChanging"), "invalidations") > 0);
        random_steps(&mut pair, 3);
        pair.finish();
    }
}

#[test]
fn a_redefined_method_runs_at_once() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(
        directory.path().join("manifest"),
        "Premain-Class: Handles\nCan-Redefine-Classes: true\n",
    )
    .unwrap();
    newest_jdk().tool("jar").args(["cfm", "agent.jar", "manifest"]).current_dir(&directory).run();
    for options in [CACHES, "optimize"] {
        let launch = on(newest_jdk())
            .jvm_arg(format!("-javaagent:{}/agent.jar", directory.path().display()));
        let mut pair = cached(launch, options);
        pair.step("redefine");
        assert!(pair.step("usual").contains("cube of FOUR CORNERS"));
        cache_all(&mut pair);
        pair.finish();
    }
}

#[test]
fn a_site_follows_its_receivers() {
    let mut pair = DifferentialRun::start(on(newest_jdk()), CACHES);
    let mut until = |step, what, reached: fn(&serde_json::Value) -> bool| {
        pair.repeat_until(step, what, |profile| reached(&optimization(profile, "viaInterface")));
    };
    until("crowd", "no cache for 100 classes", |site| {
        site["kind"] == "none" && says(site, "more than 8 types")
    });
    until("skewed", "the dominant class", |site| {
        entries(site).first() == Some(&"Handles$Cube") && count(site, "misses") > 0
    });
    until("usual", "four entries", |site| {
        ["Square", "Cube", "Tile", "Blob"]
            .iter()
            .all(|name| entries(site).contains(&&*format!("Handles${name}")))
    });
    pair.finish();
}

#[test]
fn an_idle_class_loader_is_let_go() {
    for jdk in jdks() {
        let mut pair = DifferentialRun::start(on(jdk), CACHES);
        pair.repeat_until("plugin", "an entry for the plugin", |profile| {
            entries(&optimization(profile, "viaInterface")).len() == 2
        });
        assert_eq!(pair.step("unload"), "collected");
        pair.finish();
    }
}

#[test]
fn a_plain_profile_points_caches_out_and_the_command_toggles_them() {
    let mut pair = DifferentialRun::start(on(newest_jdk()), "");
    let profile = pair.repeat_until("usual", "a hint", |profile| {
        optimization(profile, "viaInterface")["cacheable"] == true
    });
    assert_eq!(optimization(&profile, "viaInterface")["kind"], "none");
    assert!(says(&optimization(&profile, "viaChanging"), "not a handle of one method"));
    pair.step("target name");
    for _ in 0..2 {
        pair.command("optimize", &["on"]);
        cache_all(&mut pair);
        pair.command("optimize", &["off"]);
        let before = optimization(&pair.profile(), "viaInterface");
        assert!(before["kind"] == "none" && says(&before, "switched off"), "{before}");
        pair.step("usual");
        let after = optimization(&pair.profile(), "viaInterface");
        for field in ["kind", "reason", "cache", "saved_ns"] {
            assert_eq!(after[field], before[field]);
        }
    }
    pair.finish();
}

#[test]
fn at_exit_it_says_why_nothing_changed() {
    let notes = on(newest_jdk()).agent(CACHES).run().profile().notes().concat();
    assert!(notes.contains("optimize changed nothing"), "{notes}");

    let mut jvm = on(newest_jdk()).agent_verbatim("profile=off,optimize=pic,control=off").spawn();
    jvm.ask("odd");
    let stderr = jvm.finish().succeeded().stderr;
    assert!(
        stderr.contains("optimize changed nothing") && stderr.contains("too few calls"),
        "{stderr}"
    );
}

#[test]
fn a_promoted_call_gets_a_cache_and_the_exit_says_so() {
    let options = format!("{CACHES},control=control,specialize=Handles.Shape::version");
    let mut jvm = on(newest_jdk()).agent_verbatim(&options).spawn();
    wait_until("a cache", || {
        assert_eq!(jvm.ask("ordinary"), "[[1, 1, 1, 1]]");
        let mut dump = indyscope();
        dump.args(["dump", &jvm.pid().to_string(), "-o", "-"]);
        let json = dump.env("INDYSCOPE_CONTROL", jvm.control_directory()).run().stdout;
        takes_calls(&Profile::parse(&json).sites().kind("promoted")).then_some(())
    });
    let stderr = jvm.finish().succeeded().stderr;
    assert!(stderr.contains("1 got an inline cache and 0 a native stub"), "{stderr}");
}

#[test]
fn the_generated_code_verifies() {
    let mut pair = cached(on(newest_jdk()).jvm_args(["-Xverify:all", "-esa"]), CACHES);
    pair.step("odd");
    pair.finish();
}
