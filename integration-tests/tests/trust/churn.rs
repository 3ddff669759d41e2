//! Classes that come and go, as in a build server.

use indyscope_integration_tests::{Groovy, Launch, Process, Program, jdks, test_size, wait_until};
use std::time::Duration;

fn loaded_classes_after(jvm: &mut Process, copies: u64) -> u64 {
    jvm.ask(&copies.to_string()).parse().unwrap()
}

#[test]
fn unloaded_sites_fold_by_place_and_keep_their_totals() {
    const COPIES: u64 = 500;
    for jdk in jdks() {
        let mut jvm = Program::java("Reloader.java").on(jdk).agent("").spawn();
        let before = loaded_classes_after(&mut jvm, 1);
        loaded_classes_after(&mut jvm, COPIES - 1);
        wait_until("the classes to unload", || {
            (loaded_classes_after(&mut jvm, 0) < before + COPIES / 5).then_some(())
        });
        let profile = jvm.finish().succeeded().profile();
        for kind in ["lambda", "concat"] {
            let sites = profile.sites().marked(kind);
            assert_eq!(sites.calls(), 3 * COPIES, "{jdk}");
            assert!(sites.len() as u64 <= COPIES / 5, "{} rows on {jdk}", sites.len());
        }
    }
}

#[test]
#[ignore = "long: loads 100,000 copies of a class"]
fn memory_levels_off_while_classes_are_reloaded() {
    let program = Program::java("Reloader.java");
    let (jvm, copies) = churn(program.on(program.jdk_near(25).unwrap()));
    assert_eq!(jvm.finish().succeeded().profile().sites().marked("concat").calls(), 3 * copies);
}

#[test]
#[ignore = "long: compiles 100,000 Groovy scripts"]
fn memory_levels_off_while_scripts_come_and_go() {
    let program = Program::groovy(Groovy::V5, "scripts.groovy");
    let (jvm, scripts) = churn(program.on(program.jdk_near(25).unwrap()));
    let profile = jvm.finish().succeeded().profile();
    let of_scripts = profile.sites().filter("unloaded or in a script", |site| {
        site.text("class").starts_with("Job") || site.number("unloaded") > 0
    });
    assert_eq!(of_scripts.calls(), scripts);
}

/// Returns the JVM and how many classes it went through.
fn churn(launch: Launch) -> (Process, u64) {
    const BATCHES: u64 = 100;
    let batch = test_size(100_000).div_ceil(BATCHES);
    let mut jvm = launch
        .check_jni(false)
        .jvm_args(["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:SoftRefLRUPolicyMSPerMB=0"])
        // C2's scratch memory comes and goes by more than a leak would take.
        .jvm_arg("-XX:TieredStopAtLevel=1")
        .agent("")
        .timeout(Duration::from_secs(3600))
        .spawn();
    let mut half = || {
        let classes =
            (0..BATCHES / 2).map(|_| loaded_classes_after(&mut jvm, batch)).fold(0, |_, last| last);
        (classes, jvm.resident_bytes())
    };
    let (first, second) = (half(), half());
    println!("classes and bytes at half time: {first:?}, at the end: {second:?}");
    assert!(second.0 < first.0 + 2 * batch, "classes stay loaded");
    assert!(second.1 < first.1 + (32 << 20), "memory keeps growing");
    (jvm, batch * BATCHES)
}
