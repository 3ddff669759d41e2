//! Results, exceptions and side effects, under each collector.

use crate::{STUBS, as_plain_java, get_constants, get_metric, is_native, through_indy};
use indyscope_integration_tests::{
    DifferentialRun, Launch, Profile, Run, beside, jdk, jdks, newest_jdk,
};
use std::cell::Cell;
use std::fs;
use std::process::Command;

/// Each site, and something that its stub must take for constant.
const SITES: [(&str, &str); 13] = [
    ("runNumbers", "parameter 1"),
    ("runIdentity", "parameter 1"),
    ("runNarrow", "parameter 1"),
    ("runMachine", "parameter 1"),
    ("runFilter", "parameter 1"),
    ("runLongTable", "parameter 1"),
    ("runCount", "parameter 1"),
    ("runScaled", "parameter 1"),
    ("runEveryType", ""),
    ("runReading", "the receiver"),
    ("runInherited", ""),
    ("runTests", "parameter 2"),
    ("runLong", "parameter 1"),
];

/// Those whose scenarios throw from within the stub.
const EXITING: [&str; 3] = ["runMachine", "runReading", "runLong"];

fn assert_same_behaviour(launch: Launch, options: &str) {
    let mut run = DifferentialRun::start(launch.check_jni(false), options);
    run.repeat_until("all", "a stub with constants at every site", |profile| {
        SITES.iter().all(|(site, constant)| {
            is_native(profile, site) && get_constants(profile, site).contains(constant)
        })
    });
    let before = run.profile();
    let rose = |after: &Profile, site, name| {
        get_metric(after, site, name) > get_metric(&before, site, name)
    };
    run.repeat_until("all", "every stub to take calls", |after| {
        SITES.iter().all(|(site, _)| rose(after, site, "native_calls"))
            && EXITING.iter().all(|site| rose(after, site, "exits"))
    });

    for (step, site) in [("collections", "runLong"), ("deepStack", "runMachine")] {
        let before = get_metric(&run.profile(), site, "native_calls");
        run.step(step);
        assert!(get_metric(&run.profile(), site, "native_calls") > before, "no stub ran in {step}");
    }
    run.finish();
}

fn check_under_collector(collector: &str) {
    for jdk in jdks() {
        let flags = ["-XX:+UnlockExperimentalVMOptions", collector];
        assert_same_behaviour(through_indy("Behaviour", jdk).jvm_args(flags), STUBS);
    }
}

#[test]
fn under_g1() {
    check_under_collector("-XX:+UseG1GC");
}

#[test]
fn under_parallel() {
    check_under_collector("-XX:+UseParallelGC");
}

#[test]
fn under_zgc() {
    check_under_collector("-XX:+UseZGC");
}

#[test]
fn at_rewritten_calls_that_are_also_profiled() {
    let launch = as_plain_java("Behaviour", newest_jdk()).jvm_arg("-Xverify:all");
    assert_same_behaviour(launch, &format!("{STUBS},profile=sample,specialize=Methods*::run*"));
}

#[test]
fn an_endless_loop_lets_the_collector_in() {
    // Each compiler has its own reasons to leave out a safepoint.
    let compilers = [
        ["-XX:-TieredCompilation", "-XX:+UseG1GC"],
        ["-XX:TieredStopAtLevel=1", "-XX:+UseParallelGC"],
    ];
    for (jdk, flags) in jdks().into_iter().flat_map(|jdk| compilers.map(|flags| (jdk, flags))) {
        let launch = through_indy("Behaviour", jdk).jvm_args(flags);
        let mut run = DifferentialRun::start(
            launch.jvm_args(["-Xbatch", "-XX:CompileThreshold=1500"]),
            STUBS,
        );
        run.repeat_until("finiteLoops", "a compiled call of a stub", |profile| {
            get_metric(profile, "runUntil", "native_calls") > 4000
        });
        assert_eq!(run.ask_agent("endlessLoop"), "true");
        assert_eq!(run.ask_agent("loopsInStub"), "true");
    }
}

#[test]
fn a_redefined_callee_runs_at_once_and_gets_a_new_stub() {
    let directory = tempfile::tempdir().unwrap();
    let manifest = "Premain-Class: Redefined$Agent\nCan-Redefine-Classes: true\n";
    fs::write(directory.path().join("manifest"), manifest).unwrap();
    newest_jdk().tool("jar").args(["cfm", "agent.jar", "manifest"]).current_dir(&directory).run();
    let other_agent = format!("-javaagent:{}/agent.jar", directory.path().display());
    for jdk in jdks() {
        let mut run =
            DifferentialRun::start(through_indy("Redefined", jdk).jvm_arg(&other_agent), STUBS);
        run.repeat_until("bills", "a stub", |profile| is_native(profile, "runBill"));
        assert_ne!(run.step("bills"), run.step("redefine"));
        let calls = Cell::new(u64::MAX);
        run.repeat_until("bills", "a new stub", |profile| {
            let now = get_metric(profile, "runBill", "native_calls");
            now > calls.replace(now)
        });
        run.finish();

        let launch = through_indy("Redefined", jdk).jvm_arg(&other_agent).check_jni(false);
        let mut run = DifferentialRun::start(launch, STUBS);
        run.repeat_until("bills", "a stub", |profile| is_native(profile, "runBill"));
        assert_ne!(run.step("bills"), run.step("redefineAtStackLimit"));
    }
}

#[test]
fn checked_jni_has_no_complaint() {
    let Some(jdk) = jdk(21) else { return };
    let mut run = DifferentialRun::start(through_indy("Behaviour", jdk), STUBS);
    run.repeat_until("all", "stubs that read and write arrays", |profile| {
        is_native(profile, "runCount") && is_native(profile, "runFilter")
    });
    run.finish();
}

#[test]
fn a_final_field_that_jni_assigns_is_read_again() {
    let directory = tempfile::tempdir().unwrap();
    let (library, headers) =
        (directory.path().join("libfinals.so"), newest_jdk().home.join("include"));
    let mut compiler = Command::new("cc");
    compiler.arg("-I").arg(&headers).arg("-I").arg(headers.join("linux"));
    compiler.args(["-shared", "-fPIC", "-o"]).arg(&library).arg(beside("final_fields.c")).run();
    for jdk in jdks() {
        let launch =
            through_indy("Finals", jdk).jvm_arg(format!("-Dlibrary={}", library.display()));
        let mut run = DifferentialRun::start(launch, STUBS);
        run.repeat_until("chains", "a stub", |profile| is_native(profile, "runChain"));
        assert_ne!(run.step("chains"), run.step("changeChainByJni"));
        run.finish();
    }
}

#[test]
fn a_final_field_that_is_assigned_later_is_read_again() {
    for jdk in jdks() {
        let mut run = DifferentialRun::start(through_indy("Finals", jdk), STUBS);
        run.repeat_until("sums", "both stubs", |profile| {
            is_native(profile, "runModel") && is_native(profile, "runStream")
        });
        for change in ["finishModel", "replaceStream"] {
            assert_ne!(run.step("sums"), run.step(change));
        }
        // The first stub has one guard for the class. After reflection, the next has one for each field.
        for _ in 0..2 {
            let before = get_metric(&run.profile(), "runChain", "native_calls");
            run.repeat_until("chains", "a stub that takes calls", |profile| {
                get_metric(profile, "runChain", "native_calls") > before
            });
            assert_ne!(run.step("chains"), run.step("changeChain"));
        }
        run.finish();
    }
}
