//! The profiler in processes that are short of something, or busy in native code.

use crate::indified;
use crate::times::get_time_ratio;
use indyscope_integration_tests::{Launch, Program, Run, beside, cached, jdks, newest_jdk};
use std::{fs, path::PathBuf, process::Command};

/// Returns `count` copies of a library that has a thread-local variable.
fn build_libraries(count: usize) -> Vec<PathBuf> {
    let source = beside("allocators.c");
    let names = || (0..count).map(|index| format!("lib{index}.so"));
    let directory = cached("allocators", (fs::read(&source).unwrap(), count), |directory| {
        let library = directory.join("library");
        Command::new("cc").args(["-shared", "-fPIC", "-o"]).arg(&library).arg(&source).run();
        names().for_each(|name| _ = fs::copy(&library, directory.join(name)).unwrap());
    });
    names().map(|name| directory.join(name)).collect()
}

#[test]
fn the_signal_handler_does_not_allocate_after_a_library_is_loaded() {
    let (program, libraries) = (Program::java("Allocators.java"), build_libraries(64));
    for jdk in jdks() {
        let launch = program.on(jdk).env("MALLOC_ARENA_MAX", "2").args(&libraries);
        let profile = launch.agent("").run().profile();
        let frames = profile["samples"]["frames"].as_array().unwrap();
        assert!(frames.iter().any(|frame| frame["method"] == "allocateAndFree"), "{jdk}");
    }
}

/// How many KiB more `Footprint.java` prints with the agent than without.
fn measure_extra_kib(launch: Launch) -> i64 {
    let measure = |launch: Launch| launch.run().printed("size ").parse::<i64>().unwrap();
    measure(launch.clone().agent("")) - measure(launch)
}

#[test]
fn counters_reserve_little_address_space() {
    let launch = Program::java("Footprint.java").on(newest_jdk()).env("MALLOC_ARENA_MAX", "1");
    let extra_kib = measure_extra_kib(launch.jvm_arg("-XX:+UseSerialGC").arg("address space"));
    assert!(extra_kib < 100 * 1024, "{extra_kib} KiB");
}

#[test]
fn unloaded_classes_leave_no_method_ids_behind() {
    let launch = Program::java("Footprint.java").on(newest_jdk()).arg("unloaded classes");
    let flags = ["-XX:NativeMemoryTracking=summary", "-XX:+UseSerialGC"];
    // Ids for all 20,000 classes would take 2 MiB.
    let extra_kib = measure_extra_kib(launch.jvm_args(flags));
    assert!(extra_kib < 700, "{extra_kib} KiB");
}

#[test]
fn without_timers_the_sampler_asks_for_stacks_and_says_so() {
    let launch = indified("Timed", 11)(newest_jdk()).arg("rare").agent("");
    let outcome = launch.shell_setup("ulimit -i 0").run();
    let profile = outcome.profile();
    assert!(profile.notes().iter().any(|note| note.contains("timer_create")), "{outcome}");
    // Half of the time is spent running, which only the stacks asked for can show.
    let ratio = get_time_ratio(&outcome, "rare");
    assert!(ratio > 0.7, "{ratio}");
}
