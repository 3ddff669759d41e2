use crate::{MODES, indified};
use indyscope_integration_tests::{jdks, workspace};
use std::fs;

#[test]
fn traces_callers_link_errors_lambdas_and_unloading_are_as_without_the_agent() {
    for launch in jdks().into_iter().map(indified("Faithful", 11)) {
        let launch = launch.args(shim_classes());
        let without = launch.run();
        assert!(without.stdout.contains("\nunloaded\n"), "{without}");
        for options in MODES.into_iter().chain(["include=*"]) {
            let profile = launch.same_behaviour_as(&without, options).profile();
            assert_eq!(profile.sites().marked("throw").one()["throws"], 3);
            assert_eq!(
                profile.sites().marked("take").one().receivers(),
                [("Faithful$Plugin", 100_000)]
            );
            assert_eq!(profile.sites().class("Faithful$Plugin").calls(), 100_000);
        }
    }
}

/// None of them may be public, since `java.lang.invoke` is open to all.
fn shim_classes() -> Vec<String> {
    let groups = fs::read_dir(workspace().join("java-shim/shim")).unwrap().flatten();
    let sources = groups.flat_map(|group| fs::read_dir(group.path()).unwrap().flatten());
    sources
        .map(|source| format!("java.lang.invoke.{}", source.path().file_stem().unwrap().display()))
        .collect()
}
