//! The steps of docs/guide.md, on its example.

use crate::{STUBS, get_constants, is_native};
use indyscope_integration_tests::{
    Process, Profile, Program, Run, indyscope, newest_jdk, wait_until, workspace,
};
use std::fs;

fn dump(jvm: &Process) -> String {
    let mut command = indyscope();
    command.args(["dump", &jvm.pid().to_string(), "-o", "-"]);
    command.env("INDYSCOPE_CONTROL", jvm.control_directory()).run().stdout
}

fn next_total(jvm: &mut Process) -> String {
    jvm.line().split(" in ").next().unwrap().to_owned()
}

#[test]
fn the_suggested_option_gives_the_example_a_stub() {
    let example = Program::class("Pricing").source(workspace().join("examples/pricing"));
    let launch = example.on(newest_jdk()).check_jni(false).arg("1000000");

    let mut profiled = launch.clone().agent("").spawn();
    let total = next_total(&mut profiled);
    let option = wait_until("a suggestion", || {
        let file = profiled.directory().join("before.json");
        fs::write(&file, dump(&profiled)).unwrap();
        let suggestions = indyscope().arg("report").arg(file).arg("--suggest").run().stdout;
        suggestions
            .split_whitespace()
            .find(|word| word.starts_with("specialize=") && word.contains("evaluate"))
            .map(str::to_owned)
    });
    drop(profiled);
    assert!(fs::read_to_string(workspace().join("docs/guide.md")).unwrap().contains(&option));

    let mut optimized = launch.agent(&format!("{STUBS},{option}")).spawn();
    let profile = wait_until("a stub", || {
        assert_eq!(next_total(&mut optimized), total);
        Some(Profile::parse(&dump(&optimized))).filter(|profile| is_native(profile, "evaluate"))
    });
    assert!(get_constants(&profile, "evaluate").contains("the receiver"));
    for _ in 0..3 {
        assert_eq!(next_total(&mut optimized), total);
    }
}
