//! What cannot be rewritten runs as it is, and the profile says so.

use crate::generated::program;
use crate::{assert_note, copy_of};
use indyscope_integration_tests::{Launch, Program, jdks, newest_jdk};
use std::fs;

fn counted() -> Program {
    Program::java("call_rewriting/Counted.java")
}

#[test]
fn a_pattern_that_matched_nothing_is_told_with_the_nearest_names() {
    let options =
        "specialize=Counted.Maths::factorail,specialize=com.acme.Base::mix,specialize=annotated";
    for jdk in jdks() {
        let run = counted().on(jdk).agent(options).run();
        let profile = run.profile();
        assert_note(
            &profile,
            &["factorail matched nothing", "names are Counted$Maths::factorial,"],
        );
        assert_note(&profile, &["Base::mix matched nothing", "names are Counted$Base::mix,"]);
        assert_note(&profile, &["annotated matched nothing", "@Specialize"]);
        assert_eq!(run.stderr.matches("matched nothing").count(), 3, "{run}");
    }
}

#[test]
fn the_summary_tells_once_of_a_method_that_nothing_calls() {
    let run =
        counted().on(newest_jdk()).agent_verbatim("control=off,specialize=Counted::main").run();
    assert_eq!(run.stderr.matches("matched nothing").count(), 1, "{run}");
    assert!(run.stderr.contains("It names a method of Counted"), "{run}");
}

#[test]
fn a_pattern_without_a_method_stops_the_jvm() {
    let run = counted().on(newest_jdk()).agent("specialize=Counted.main").try_run();
    assert!(!run.status.success() && run.stderr.contains("expected CLASS::METHOD"), "{run}");
}

#[test]
fn a_class_too_old_for_invokedynamic_loads_unchanged() {
    let classes = copy_of(&counted().classes());
    let old = classes.path().join("Counted$Maths.class");
    let mut bytes = fs::read(&old).unwrap();
    bytes[7] = 50;
    fs::write(old, bytes).unwrap();
    let launch = Launch::new(newest_jdk()).jvm_arg("-cp").jvm_arg(classes.path()).arg("Counted");
    let profile = launch.same_behaviour("specialize=*::factorial").profile();
    assert_eq!(profile.sites().one().text("class"), "Counted");
    assert_note(&profile, &["too old for invokedynamic", "Counted$Maths"]);
}

#[test]
fn a_method_too_large_to_rewrite_is_left_while_its_neighbours_are_rewritten() {
    let calls = |count| "sum = Math.abs(sum - 7);\n".repeat(count);
    let source = format!(
        "static int huge(int sum) {{ {} return sum; }}
         static int compiled(int sum) {{ {} return sum; }}
         public static void main(String[] args) {{ System.out.println(Math.abs(huge(compiled(1 << 20)))); }}",
        calls(4000),
        calls(900),
    );
    let profile = program(&source)
        .on(newest_jdk())
        .same_behaviour("specialize=java.lang.Math::abs")
        .profile();
    assert_eq!(profile.sites().one().text("method"), "main");
    assert_note(&profile, &["too large", "65,535", "Generated::huge"]);
    assert_note(&profile, &["too large", "no longer compile", "Generated::compiled"]);
}
