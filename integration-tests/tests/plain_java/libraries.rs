//! Every call of a large library is rewritten: each class verifies, and a workload prints the same.

use indyscope_integration_tests::{Program, jar};

fn rewrite_all_calls(workload: Program, artifact: &str, preferred_jdk: u32, min_class_count: u32) {
    let program = workload.source("libraries/Verify.java").library(artifact);
    let Some(jdk) = program.jdk_near(preferred_jdk) else { return };
    let launch = program.on(jdk).jvm_arg("-XX:TieredStopAtLevel=1").arg(jar(artifact));
    let run = launch.same_behaviour("specialize=*::*,lambdas=on");
    assert!(run.printed("verified").parse::<u32>().unwrap() > min_class_count, "{run}");
    let profile = run.profile();
    assert!(profile.sites().kind("promoted").len() > 200);
    assert!(!profile.notes().concat().contains("malformed"), "{:#?}", profile.notes());
}

#[test]
fn guava() {
    rewrite_all_calls(
        Program::java("libraries/UseGuava.java"),
        "com.google.guava:guava:33.4.8-jre",
        25,
        1900,
    );
}

#[test]
fn kotlin() {
    let artifact = "org.jetbrains.kotlin:kotlin-stdlib:2.1.21";
    rewrite_all_calls(Program::java("libraries/UseKotlin.java"), artifact, 17, 900);
}

#[test]
fn scala() {
    rewrite_all_calls(
        Program::java("libraries/UseScala.java"),
        "org.scala-lang:scala-library:2.13.16",
        11,
        2800,
    );
}
