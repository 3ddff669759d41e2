//! The harness can start every JDK and runtime that the other tests rely on.

use indyscope_integration_tests::{Groovy, JRuby, Nashorn, Program, jdks};

#[test]
fn talks_to_a_jvm_line_by_line() {
    for jdk in jdks() {
        let mut echo = Program::java("Echo.java").on(jdk).spawn();
        assert_eq!(echo.ask("one"), "heard one");
        echo.send("two");
        assert_eq!(echo.finish().succeeded().stdout, "heard one\nheard two\n");
    }
}

#[test]
fn starts_each_runtime() {
    let groovy = Groovy::ALL.map(|it| (Program::groovy(it, "version.groovy"), it.version()));
    let jruby = JRuby::ALL.map(|it| (Program::jruby(it, "version.rb"), it.version()));
    let nashorn = Nashorn::ALL.map(|it| (Program::nashorn(it, "version.js"), "42"));
    for (program, expected) in groovy.iter().chain(&jruby).chain(&nashorn) {
        if let Some(jdk) = program.jdk_near(21) {
            assert_eq!(
                program.on(jdk).jvm_arg("-XX:TieredStopAtLevel=1").run().printed(""),
                *expected
            );
        }
    }
}
