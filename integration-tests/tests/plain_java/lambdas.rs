use crate::assert_note;
use indyscope_integration_tests::{Program, jdks, newest_jdk};

fn bodies() -> Program {
    Program::java("lambdas/Bodies.java")
}

#[test]
fn each_body_is_a_site_at_the_line_where_it_was_written() {
    for jdk in jdks() {
        let profile = bodies().on(jdk).same_behaviour("lambdas=on,profile=exact").profile();
        let site = |mark| {
            profile.sites().kind("lambda-body").class("Bodies").method("main").marked(mark).one()
        };
        let (capturing, reference) = (site("capturing"), site("reference"));
        assert_eq!((capturing.text("name"), capturing.calls()), ("Function.apply", 300));
        assert_eq!(capturing.argument_types(0), ["java.lang.Integer", "java.lang.String"]);
        assert_eq!(reference.text("name"), "CharSequence::length");
        assert_eq!(reference.receivers(), [("java.lang.String", 300)]);
        assert_eq!((site("recursive").calls(), site("recursive").number("max_depth")), (7, 7));
        assert!(site("slow").number("total_ns") >= 45_000_000, "{}", site("slow"));
        assert_eq!(site("bridged").calls(), 600);
        assert_eq!(site("throwing").number("throws"), 30);
        let creation = profile.sites().kind("lambda").marked("capturing").one();
        assert_eq!((creation.calls(), &creation["bci"]), (1, &capturing["bci"]));
        assert_eq!(profile.sites().len(), 12, "{jdk}");
    }
}

#[test]
fn bodies_follow_the_option_and_the_scope() {
    let count = |options| {
        bodies().on(newest_jdk()).agent(options).run().profile().sites().kind("lambda-body").len()
    };
    assert_eq!(
        ["", "lambdas=on,include=Bodies.java", "lambdas=on,exclude=Bodies"].map(count),
        [0, 6, 0]
    );
}

#[test]
fn conversions_serialization_identity_and_traces_are_as_without_the_agent() {
    for jdk in jdks() {
        let launch = Program::java("lambdas/Faithful.java").on(jdk);
        let without = launch.run();
        for options in ["lambdas=on", "lambdas=on,profile=exact,include=*"] {
            let profile = launch.same_behaviour_as(&without, options).profile();
            assert!(profile.sites().kind("lambda-body").class("Faithful").len() > 35);
            assert_note(&profile, &["Faithful", "caller-sensitive"]);
            assert!(
                !profile.notes().concat().contains("could not be copied"),
                "{:?}",
                profile.notes()
            );
        }
    }
}
