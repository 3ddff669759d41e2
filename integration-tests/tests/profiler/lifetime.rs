//! From the options at the start to the profile at the end.

use indyscope_integration_tests::{Launch, Program, jdk, jdks, newest_jdk};
use std::fs;

fn ending(how: &str) -> Launch {
    Program::java("Ending.java").on(newest_jdk()).arg(how)
}

#[test]
fn the_profile_is_written_however_the_program_ends() {
    for jdk in jdks() {
        let ending = |how| Program::java("Ending.java").on(jdk).arg(how);
        for launch in ["return", "exit", "throw"].map(ending) {
            let outcome = launch.same_behaviour_as(&launch.try_run(), "");
            assert_eq!(outcome.profile().sites().marked("ready").calls(), 1);
        }
        // A shell that started the tests in the background leaves SIGINT ignored, and the JVM keeps it so.
        // SAFETY: the default action is always valid.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        for signal in [libc::SIGTERM, libc::SIGINT] {
            let mut jvm = ending("wait").agent("").spawn();
            jvm.wait_for("ready");
            jvm.signal(signal);
            let outcome = jvm.finish();
            assert_eq!(outcome.status.code(), Some(128 + signal));
            assert_eq!(outcome.profile().sites().marked("ready").calls(), 1);
        }
    }
}

/// HotSpot delays its exit for a Java thread that idles in native code.
#[test]
fn the_agents_threads_end_with_the_program() {
    let Some(jdk) = jdk(25) else { return };
    let launch = Program::java("Ending.java").on(jdk).arg("return").agent("optimize");
    let launch = launch.jvm_arg("-Xlog:os+thread:file=threads.log");
    // A busy machine may not run them in the moment that they are given.
    let all_ended = |_| {
        let log = fs::read_to_string(launch.run().directory().join("threads.log")).unwrap();
        let ended = |name| log.contains(&format!("exiting (name: \"indyscope {name}\""));
        ["worker", "sampler", "control", "optimizer"].into_iter().all(ended)
    };
    assert!((0..50).any(all_ended));
}

#[test]
fn without_a_file_the_summary_goes_to_stderr() {
    let outcome = ending("return").agent_verbatim("control=off").run();
    assert_eq!(outcome.stdout, "ready to return\n");
    assert!(
        outcome.stderr.contains("Ending.java:4") && !outcome.stderr.contains('\x1b'),
        "{outcome}"
    );
    assert_eq!(ending("return").agent_verbatim("control=off,profile=off").run().stderr, "");
}

#[test]
fn each_file_gets_its_format_and_its_name() {
    let jvm =
        ending("return").agent("file=%p.txt,file=a.html,file=a.pb.gz,file=a.collapsed").spawn();
    let text = format!("{}.txt", jvm.pid());
    let outcome = jvm.finish().succeeded();
    let read = |name: &str| fs::read(outcome.directory().join(name)).unwrap();
    assert!(String::from_utf8(read(&text)).unwrap().contains("Ending.java:4"));
    assert!(read("a.html").to_ascii_lowercase().starts_with(b"<!doctype html"));
    assert!(read("a.pb.gz").starts_with(&[0x1f, 0x8b]));
    assert!(outcome.directory().join("a.collapsed").exists());
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_mistake_stops_the_jvm_with_one_line() {
    for (options, expected) in [
        ("profle=exact", "unknown option `profle`; did you mean `profile`?"),
        ("file=absent/profile.json", "its directory does not exist"),
        ("include=a[", "option `include=a[`"),
    ] {
        let outcome = ending("return").agent_verbatim(options).try_run();
        assert_eq!(
            (outcome.status.code(), &*outcome.stdout, outcome.stderr.lines().count()),
            (Some(1), "", 1)
        );
        assert!(
            outcome.stderr.starts_with("indyscope: ") && outcome.stderr.contains(expected),
            "{outcome}"
        );
    }
}
