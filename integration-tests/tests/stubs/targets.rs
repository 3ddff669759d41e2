//! Callees behind a Groovy call and in a lambda. The other tests use direct and virtual handles.

use crate::{STUBS, as_plain_java, with_sources};
use indyscope_integration_tests::{DifferentialRun, Groovy, Profile, Program, beside, jdks};

fn find_constants(profile: &Profile, file: &str, mark: &str) -> Option<String> {
    let profile = profile.clone().marked_in([beside(file)]);
    let sites = profile.sites().marked(mark);
    let mut stubs = sites.iter().map(|site| &site["optimization"]["stub"]);
    stubs
        .find(|stub| stub["native_calls"].as_u64() > Some(0))
        .map(|stub| stub["constants"].to_string())
}

#[test]
fn a_groovy_call_reaches_a_stub_until_its_method_is_replaced() {
    for (groovy, preferred) in Groovy::ALL.into_iter().zip([17, 25]) {
        let program = with_sources(Program::groovy(groovy, "targets.groovy"));
        let Some(jdk) = program.jdk_near(preferred) else { continue };
        let mut run = DifferentialRun::start(program.on(jdk), STUBS);
        run.repeat_until("calls", "stubs at both sites", |profile| {
            let has = |mark, constant| {
                find_constants(profile, "targets.groovy", mark)
                    .is_some_and(|all| all.contains(constant))
            };
            has("compiled statically", "parameter 1 (int[])") && has("in Java", "the receiver")
        });
        let before = run.step("calls");
        run.step("replace");
        assert_ne!(run.step("calls"), before);
        run.finish();
    }
}

#[test]
fn a_hot_lambdas_captured_values_are_constants() {
    for jdk in jdks() {
        let mut run =
            DifferentialRun::start(as_plain_java("Assorted", jdk), &format!("{STUBS},lambdas=on"));
        let constants = |profile: &Profile| find_constants(profile, "Assorted.java", "polynomial");
        let profile = run
            .repeat_until("lambda", "a stub for the body", |profile| constants(profile).is_some());
        assert_eq!(constants(&profile).unwrap(), r#"["parameter 1 (int[])","parameter 2 (int)"]"#);
        run.finish();
    }
}
