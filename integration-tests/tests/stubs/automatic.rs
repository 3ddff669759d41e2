//! `specialize=auto`, and the bytecode check that it shares with `report --suggest`.

use crate::{DEFAULTS, as_plain_java, get_metric, is_native};
use indyscope_integration_tests::{DifferentialRun, Run, indyscope, jdks, newest_jdk, wait_until};
use std::fs;

#[test]
fn auto_keeps_the_call_that_gains_and_restores_the_one_that_does_not() {
    for (jdk, mode) in [(jdks()[0], "profile=off,"), (newest_jdk(), "")] {
        let launch = as_plain_java("Automatic", jdk).check_jni(false);
        let mut run =
            DifferentialRun::start(launch, &format!("{mode}{DEFAULTS},specialize=auto,log=info"));
        wait_until("the calls of wrap to be restored", || {
            (0..20).for_each(|_| drop(run.step("sums")));
            run.agent().stderr().contains("rewritten calls in Automatic$Wrapping: []").then_some(())
        });
        let before = get_metric(&run.profile(), "filter", "native_calls");
        let profile = run.repeat_until("sums", "a stub that takes calls", |profile| {
            is_native(profile, "filter") && get_metric(profile, "filter", "native_calls") != before
        });
        assert!(profile.sites().named("mixLocked").is_empty());
    }
}

#[test]
fn auto_does_not_retransform_the_class_of_an_endless_loop() {
    let launch = as_plain_java("Automatic", newest_jdk());
    let mut run = DifferentialRun::start(launch, &format!("{DEFAULTS},specialize=auto,log=debug"));
    run.ask_agent("startEndlessLoop");
    let log = wait_until("a decision on the class", || {
        Some(run.agent().stderr()).filter(|log| log.contains("specialize=auto"))
    });
    assert!(log.contains("Automatic$EndlessLoop has a hot frame that may never return"), "{log}");
}

#[test]
fn suggestions_omit_a_method_that_takes_a_lock_and_say_why() {
    let mut run = DifferentialRun::start(as_plain_java("Automatic", newest_jdk()), "");
    let file = run.agent().directory().join("profile.json");
    let text = wait_until("samples of both methods", || {
        run.step("sums");
        fs::write(&file, run.command("dump", &["-o", "-"])).unwrap();
        let text = indyscope().arg("report").arg(&file).arg("--suggest").run().stdout;
        (text.contains("specialize=Automatic::filter") && text.contains("mixLocked"))
            .then_some(text)
    });
    assert!(text.contains("Automatic::mixLocked takes a lock"), "{text}");
    assert!(!text.contains("specialize=Automatic::mixLocked"), "{text}");
}
