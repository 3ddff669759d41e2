//! The Groovy calls that `optimize` rewrites: they behave as without it, and skip the metaclass.

use indyscope_integration_tests::{
    DifferentialRun, Groovy, Launch, Profile, Program, Sites, newest_jdk, test_size,
};
use std::time::Duration;

/// What `frames.groovy` prints without the agent.
const ALL_CALLS: &str = "[each, typed, findAll]";

/// With the JDK that each prefers: a run takes seconds, so each version runs on one.
const VERSIONS: [(Groovy, u32); 4] =
    [(Groovy::V4, 11), (Groovy::V5, 25), (Groovy::V5_1, 17), (Groovy::V6, 21)];
const C1_ONLY: &str = "-XX:TieredStopAtLevel=1";

fn launch_versions(versions: &[(Groovy, u32)], script: &str) -> Vec<(Groovy, Launch)> {
    let launch = |&(groovy, preferred_jdk)| {
        let program = Program::groovy(groovy, script);
        let launch = program.on(program.jdk_near(preferred_jdk)?).check_jni(false);
        Some((groovy, launch.jvm_arg("-XX:+UseSerialGC").timeout(Duration::from_secs(600))))
    };
    versions.iter().filter_map(launch).collect()
}

fn select_helper_sites(profile: &Profile) -> Sites<'_> {
    profile.sites().with("bootstrap", "java.lang.invoke.IndyscopeGroovyCalls::linkHelper")
}

fn compare_random_operations(
    versions: &[(Groovy, u32)],
    seed: u64,
    step_count: usize,
    compiler_flag: &str,
) {
    for (groovy, launch) in launch_versions(versions, "differential.groovy") {
        let launch = launch.jvm_arg(compiler_flag).arg(seed.to_string());
        let mut run = DifferentialRun::start(launch, "optimize=pic,profile=off");
        let profile = run.repeat_until("warm", "a cache at each rewritten call", |profile| {
            let sites = select_helper_sites(profile).filter("under test", |site| {
                ["Operations", "Bean"].iter().any(|class| site.text("class").starts_with(class))
                    || ["isTrue", "convert"].contains(&site.text("method"))
            });
            sites.iter().all(|site| site["optimization"]["cache"]["hits"].as_u64() > Some(0))
        });
        for (mark, name) in [
            ("write", "name="),
            ("computed write", "\"$name\"="),
            ("computed read", "\"$name\""),
            ("computed call", "\"$name\""),
            ("spread read", "*.name"),
            ("spread call", "*.describe"),
            ("equal", "=="),
        ] {
            // Groovy 6 has its own site for this.
            if (groovy, mark) != (Groovy::V6, "write") {
                select_helper_sites(&profile).kind("groovy").marked(mark).named(name).one();
            }
        }
        (0..step_count).for_each(|step| _ = run.step(&step.to_string()));
        run.finish();
    }
}

#[test]
fn no_groovy_class_is_rewritten_without_optimize() {
    let launch = Program::groovy(Groovy::V4, "frames.groovy").on(newest_jdk()).jvm_arg(C1_ONLY);
    let mut jvm = launch.agent("profile=off").spawn();
    assert_eq!(jvm.ask("report"), ALL_CALLS);
    assert_eq!(select_helper_sites(&jvm.finish().succeeded().profile()).len(), 0);
}

#[test]
fn random_operations_behave_the_same_under_metaclass_changes() {
    compare_random_operations(&VERSIONS[..2], 1, 64, C1_ONLY);
}

#[test]
#[ignore = "takes minutes"]
fn many_seeds_of_random_operations_behave_the_same() {
    for seed in 0..test_size(2) {
        compare_random_operations(&VERSIONS, seed + 2, 1000, "-XX:TieredStopAtLevel=4");
    }
}

#[test]
fn hot_calls_skip_the_metaclass_until_the_optimizer_is_switched_off() {
    for (groovy, launch) in launch_versions(&VERSIONS[..2], "frames.groovy") {
        let mut run = DifferentialRun::start(launch.jvm_arg(C1_ONLY), "optimize,profile=off");
        assert_eq!(run.ask_agent("report"), "[]", "{groovy:?}");
        run.command("optimize", &["off"]);
        assert_eq!(run.ask_agent("report"), ALL_CALLS, "{groovy:?}");
    }
}
