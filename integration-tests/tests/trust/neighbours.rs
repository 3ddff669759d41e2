//! Other agents in the same JVM, loaded before and after this one.

use crate::{assert_orders_are_counted, orders, packed, service};
use indyscope_integration_tests::{
    Jdk, Launch, Outcome, Program, Run, async_profiler, jar, jdks, newest_jdk,
};
use std::{fs, path::Path};

/// The launch with the neighbour's flag before the agent's, and with it after.
fn both_orders(launch: &Launch, flag: &str) -> [Launch; 2] {
    let launch = launch.clone().check_jni(false);
    [launch.clone().jvm_arg(flag).agent(""), launch.agent("").jvm_arg(flag)]
}

/// Runs `Orders` in both orders. It must print what it prints alone, and be counted.
fn beside_neighbour(jdk: &'static Jdk, flag: &str, more: &[&str]) -> [Outcome; 2] {
    let alone = orders().on(jdk).run();
    both_orders(&orders().on(jdk).jvm_args(more), flag).map(|launch| {
        let outcome = launch.run();
        assert!(outcome.stdout.contains(&alone.stdout), "{outcome}");
        assert_orders_are_counted(&outcome);
        outcome
    })
}

fn java_agent(jar: &Path) -> String {
    format!("-javaagent:{}", jar.display())
}

fn written(outcome: &Outcome, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(outcome.directory().join(file)).unwrap()).into_owned()
}

#[test]
fn jacoco() {
    let flag = java_agent(&jar("org.jacoco:org.jacoco.agent:0.8.14:runtime"));
    for jdk in jdks() {
        for outcome in beside_neighbour(jdk, &flag, &[]) {
            assert!(written(&outcome, "jacoco.exec").contains("shop/Orders"));
        }
    }
}

#[test]
fn opentelemetry() {
    let flag = java_agent(&jar("io.opentelemetry.javaagent:opentelemetry-javaagent:2.20.1"));
    let settings = [
        "-XX:TieredStopAtLevel=1",
        "-Dotel.traces.exporter=console",
        "-Dotel.metrics.exporter=none",
        "-Dotel.logs.exporter=none",
        "-Dotel.resource.providers.aws.enabled=false",
        "-Dotel.resource.providers.azure.enabled=false",
        "-Dotel.resource.providers.gcp.enabled=false",
        "-Dotel.instrumentation.methods.include=shop.Orders[main]",
    ];
    for outcome in beside_neighbour(orders().jdk_near(17).unwrap(), &flag, &settings) {
        assert!(outcome.stderr.contains("'Orders.main'"), "no span was exported\n{outcome}");
    }
}

#[test]
fn an_agent_that_retransforms_the_hooked_classes() {
    let manifest = "Premain-Class: Retransformer\nCan-Retransform-Classes: true";
    let flag = java_agent(&packed(&Program::java("Retransformer.java"), manifest));
    for jdk in jdks() {
        beside_neighbour(jdk, &flag, &[]);
    }
}

#[test]
fn mockitos_inline_mocks() {
    let mockito = "org.mockito:mockito-core:5.20.0";
    let program = Program::java("Mocking.java").source("shop/Orders.java").library(mockito);
    let launch = program.on(program.jdk_near(21).unwrap()).jvm_arg("-XX:TieredStopAtLevel=1");
    for launch in both_orders(&launch, &java_agent(&jar(mockito))) {
        let outcome = launch.run();
        assert!(outcome.stdout.starts_with("hello 1\nmockedhello 3\nhello 4\n"), "{outcome}");
        assert_eq!(outcome.profile().sites().marked("mocked").calls(), 3);
        assert_orders_are_counted(&outcome);
    }
}

#[test]
fn a_debuggers_class_redefinition() {
    let listen = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
    let new_class = Program::java("redefined/Greeting.java").classes().join("Greeting.class");
    for jdk in jdks() {
        for launch in both_orders(&service().on(jdk), listen) {
            let mut jvm = launch.spawn();
            let port = jvm.wait_for("Listening for transport dt_socket at address: ");
            assert_eq!(jvm.ask("ann"), "hello ann");
            Program::java("Debugger.java").on(jdk).arg(port).arg(&new_class).run();
            for _ in 0..2 {
                jvm.send("bob");
                assert_eq!(jvm.wait_for("welcome "), "BOB");
            }
            let profile = jvm.finish().succeeded().profile();
            let calls_on = |line: u32| profile.sites().class("Greeting").with("line", line).calls();
            assert_eq!((calls_on(3), calls_on(4)), (1, 2));
        }
    }
}

#[test]
fn flight_recorder() {
    let flag = "-XX:StartFlightRecording=settings=profile,filename=recording.jfr";
    for jdk in [jdks()[0], newest_jdk()] {
        let [outcome, _] = beside_neighbour(jdk, flag, &[]);
        let mut jfr = jdk.tool("jfr");
        let summary = jfr.arg("summary").arg(outcome.directory().join("recording.jfr")).run();
        assert!(summary.stdout.contains("jdk.GarbageCollection"), "{summary}");
    }
}

#[test]
fn async_profiler_keeps_its_samples() {
    let library = async_profiler();
    let flag = format!(
        "-agentpath:{}=start,event=itimer,interval=1ms,file=cpu.collapsed",
        library.display()
    );
    for jdk in jdks() {
        for outcome in beside_neighbour(jdk, &flag, &["-Xint"]) {
            assert!(written(&outcome, "cpu.collapsed").contains("shop/Orders.main"), "{outcome}");
        }
    }
}

#[test]
fn the_agent_given_twice_counts_once() {
    for jdk in jdks() {
        let outcome = orders().on(jdk).agent("").agent("").run();
        assert_eq!(outcome.stdout, orders().on(jdk).run().stdout);
        assert_orders_are_counted(&outcome);
    }
}

#[test]
fn a_second_copy_of_the_library_changes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let copy = directory.path().join("copy.so");
    fs::copy(indyscope_integration_tests::agent_library(), &copy).unwrap();
    let launch = orders().on(newest_jdk());
    let flag = format!("-agentpath:{}=control=off", copy.display());
    let outcome = launch.clone().agent("").jvm_arg(flag).run();
    assert_eq!(outcome.stdout, launch.run().stdout);
    assert_orders_are_counted(&outcome);
}
