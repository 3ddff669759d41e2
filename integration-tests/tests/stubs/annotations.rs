//! What `@Specialize`, `@Static` and the markers ask of stubs.

use crate::{STUBS, as_plain_java, get_constants, get_metric, is_native};
use indyscope_integration_tests::{DifferentialRun, Jdk, jdks, newest_jdk, wait_until};

/// The calls of one scenario.
const CALLS: u64 = 600;

fn start(jdk: &'static Jdk, options: &str) -> DifferentialRun {
    DifferentialRun::start(
        as_plain_java("Annotated", jdk),
        &format!("{STUBS},specialize=annotated,{options}"),
    )
}

/// Repeats the step until stubs take every one of its calls.
#[track_caller]
fn run_until_covered(run: &mut DifferentialRun, step: &str, site: &str) {
    run.step(step);
    let mut before = get_metric(&run.profile(), site, "native_calls");
    wait_until(&format!("stubs to take all of {step}"), || {
        run.step(step);
        let after = get_metric(&run.profile(), site, "native_calls");
        (after - std::mem::replace(&mut before, after) == CALLS).then_some(())
    });
}

#[test]
fn policies_limits_and_marks_choose_the_versions() {
    for jdk in jdks() {
        let mut run = start(jdk, "");
        let sites = ["cachingAll", "cachingOne", "limited", "lazily", "automaton", "at", "search"];
        let profile = run.repeat_until("all", "a stub at every site", |profile| {
            sites.iter().all(|site| is_native(profile, site))
                && get_metric(profile, "limited", "versions") == 2
        });
        assert_eq!(get_constants(&profile, "at"), r#"["field Annotated$Curve.table"]"#);

        run_until_covered(&mut run, "threeTables", "cachingAll");
        run_until_covered(&mut run, "oneTable 2", "cachingOne");
        run_until_covered(&mut run, "states", "automaton");
        let profile = run.profile();
        let versions = ["cachingAll", "cachingOne", "limited"]
            .map(|site| get_metric(&profile, site, "versions"));
        assert_eq!(versions, [3, 1, 2]);

        run_until_covered(&mut run, "branches 1", "lazily");
        let one_branch = run.profile();
        run_until_covered(&mut run, "branches 13", "lazily");
        let both = run.profile();
        for name in ["exits", "code_bytes"] {
            assert!(
                get_metric(&both, "lazily", name) > get_metric(&one_branch, "lazily", name),
                "{name}"
            );
        }
        run.finish();
    }
}

#[test]
fn an_unchecked_policy_drops_the_guard_on_contents() {
    let mut run = start(newest_jdk(), "");
    run_until_covered(&mut run, "searches", "search");
    let promised = run.step("searches");
    run.step("breakPromise");
    assert_eq!(run.ask_agent("searches"), promised);
}

#[test]
fn check_promises_finds_a_broken_one_and_gives_the_right_answer() {
    let mut run = start(newest_jdk(), "check-promises");
    run_until_covered(&mut run, "searches", "search");
    assert_eq!(run.agent().stderr(), "");
    let promised = run.step("searches");
    run.step("breakPromise");
    assert_ne!(run.step("searches"), promised);
    let message = "Annotated.search has an unchecked policy, but its @Static data has changed";
    assert!(run.profile().notes().iter().any(|note| note.contains(message)));
    assert!(run.agent().stderr().contains(message));
}
