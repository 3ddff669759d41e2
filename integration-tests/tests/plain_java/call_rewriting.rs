use crate::{assert_note, copy_of};
use indyscope_integration_tests::{Launch, Program, Run, jdks, newest_jdk, workspace};
use std::fs;

#[test]
fn static_virtual_and_interface_calls_are_counted() {
    let options = "profile=exact,specialize=Counted.Square::area,specialize=Counted$Base::mix,specialize=*Maths::fact*";
    for jdk in jdks() {
        let profile =
            Program::java("call_rewriting/Counted.java").on(jdk).same_behaviour(options).profile();
        assert_eq!(profile.sites().len(), 4, "{jdk}");
        let site = |mark| profile.sites().kind("promoted").marked(mark).one();
        assert_eq!(
            site("interface").receivers(),
            [("Counted$Square", 750), ("Counted$Circle", 250)]
        );
        assert_eq!((site("inherited").text("name"), site("inherited").calls()), ("mix", 1000));
        assert_eq!(site("inherited").argument_types(3), ["java.lang.String"]);
        assert_eq!((site("static").text("state"), site("static").calls()), ("no-receiver", 1000));
        assert_eq!((site("recursion").calls(), site("recursion").number("max_depth")), (4000, 4));
        assert_eq!(profile.notes(), [""; 0]);
    }
}

#[test]
fn only_classes_in_scope_are_rewritten_and_only_on_request() {
    let launch = Program::java("call_rewriting/Counted.java").on(newest_jdk());
    assert!(launch.clone().agent("").run().profile().sites().is_empty());
    let profile = launch.same_behaviour("specialize=*::factorial,exclude=*Maths").profile();
    assert_eq!(profile.sites().one().text("method"), "main");
}

#[test]
fn annotated_methods_are_rewritten_in_a_caller_that_loaded_first() {
    let program =
        Program::java("call_rewriting/Annotated.java").source(workspace().join("java-shim/api"));
    for jdk in jdks() {
        let profile = program.on(jdk).same_behaviour("specialize=annotated").profile();
        let rewritten = profile.sites().kind("promoted");
        assert_eq!(rewritten.len(), 2, "{jdk}");
        assert_eq!(
            ["static", "interface"].map(|mark| rewritten.clone().marked(mark).calls()),
            [500, 500]
        );
    }
}

#[test]
fn exceptions_link_errors_and_initialization_are_as_without_the_agent() {
    let shared = Program::class("")
        .source("call_rewriting/other/Unchanged.java")
        .source("call_rewriting/other/Absent.java");
    let compiled = shared
        .clone()
        .source("call_rewriting/other/Library.java")
        .source("call_rewriting/Behaviour.java");
    let changed = shared.source("call_rewriting/changed").classes();
    let (directory, library) = (copy_of(&compiled.classes()), "other/Library.class");
    fs::copy(changed.join(library), directory.path().join(library)).unwrap();
    fs::remove_file(directory.path().join("other/Absent.class")).unwrap();

    for jdk in jdks() {
        let launch = Launch::new(jdk).jvm_arg("-cp").jvm_arg(directory.path()).arg("Behaviour");
        let without = launch.run();
        for error in [
            "NoSuchMethodError",
            "IllegalAccessError",
            "IncompatibleClassChangeError",
            "NoClassDefFound",
        ] {
            assert!(without.stdout.contains(error), "{without}");
        }
        for options in ["specialize=*::*", "specialize=*::*,profile=exact,lambdas=on"] {
            let profile = launch.same_behaviour_as(&without, options).profile();
            assert!(profile.sites().kind("promoted").len() > 50);
            assert_note(&profile, &["caller-sensitive", "java.lang.Class::forName in Behaviour"]);
        }
    }
}

#[test]
fn another_agent_can_retransform_a_rewritten_class() {
    let directory = tempfile::tempdir().unwrap();
    let manifest = "Premain-Class: Retransformed\nCan-Retransform-Classes: true\n";
    fs::write(directory.path().join("manifest"), manifest).unwrap();
    newest_jdk().tool("jar").args(["cfm", "agent.jar", "manifest"]).current_dir(&directory).run();
    let other_agent = format!("-javaagent:{}", directory.path().join("agent.jar").display());
    for jdk in jdks() {
        let launch = Program::java("call_rewriting/Retransformed.java").on(jdk).check_jni(false);
        let with = launch
            .clone()
            .agent("specialize=java.lang.*::{bitCount,getProperty}")
            .jvm_arg(&other_agent)
            .run();
        // The bare JVM shows a class that it has rebuilt, so there the bytes differ.
        let without = launch.jvm_arg(&other_agent).run();
        assert_eq!(with.stdout, without.stdout.replace("same bytes false", "same bytes true"));
        assert_eq!(with.stdout.matches("same bytes true").count(), 3);
        assert_eq!(with.profile().sites().marked("call").calls(), 3, "{jdk}");
    }
}

#[test]
fn a_result_is_not_lost_at_the_edge_of_the_stack() {
    for jdk in jdks() {
        let launch = Program::java("call_rewriting/Edge.java").on(jdk).jvm_arg("-Xint");
        let run = launch.same_behaviour("profile=exact,specialize=Edge::take");
        assert_eq!(run.stdout, "received\n");
        assert!(run.profile().sites().marked("take").calls() >= 2);
    }
}
