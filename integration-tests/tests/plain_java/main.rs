//! Rewritten calls and lambda bodies: what is counted, and that the program cannot tell.

mod bailouts;
mod call_rewriting;
mod generated;
mod lambdas;
mod libraries;

use indyscope_integration_tests::{Profile, Program, Run, jdks};
use std::{path::Path, process::Command};
use tempfile::TempDir;

/// Compiled classes that a test may tamper with.
fn copy_of(classes: &Path) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    Command::new("cp").arg("-R").arg(classes.join(".")).arg(copy.path()).run();
    copy
}

#[track_caller]
fn assert_note(profile: &Profile, parts: &[&str]) {
    let notes = profile.notes();
    let has_all = |note: &&str| parts.iter().all(|part| note.contains(part));
    assert!(notes.iter().any(has_all), "no note has {parts:?}: {notes:#?}");
}

#[test]
fn a_loader_with_rewritten_calls_and_lambda_bodies_unloads() {
    for jdk in jdks() {
        let launch =
            Program::java("Unloading.java").on(jdk).jvm_arg("-XX:SoftRefLRUPolicyMSPerMB=0");
        let run = launch.same_behaviour("lambdas=on,specialize=*::twice");
        assert_eq!(run.printed("collected"), "true");
        for kind in ["promoted", "lambda-body"] {
            assert!(run.profile().sites().kind(kind).calls() > 0, "{kind} on {jdk}");
        }
    }
}
