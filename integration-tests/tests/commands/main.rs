//! `demo`, `run`, `agent-path` and `completions`.

use indyscope_integration_tests::*;
use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    process::Command,
};

/// `indyscope run OPTIONS -- sh -c SCRIPT`, where `greet ARGUMENTS` runs `Greeter`.
fn run(jdk: &Jdk, directory: &Path, options: &[&str], script: &str) -> Command {
    let script = format!("greet() {{ exec \"$0\" -cp \"$CLASSES\" Greeter \"$@\"; }}; {script}");
    let mut command = indyscope();
    command.arg("run").args(options).args(["control=off", "--", "sh", "-c", &script]);
    command.arg(jdk.home.join("bin/java")).env("CLASSES", Program::java("Greeter.java").classes());
    command.current_dir(directory).env("XDG_DATA_HOME", directory).env_remove("JAVA_TOOL_OPTIONS");
    command
}

fn greetings(file: impl AsRef<Path>) -> u64 {
    Profile::read(file).sites().class("Greeter").calls()
}

#[test]
fn the_demo_needs_only_java() {
    for jdk in jdks() {
        let directory = tempfile::tempdir().unwrap();
        let mut demo = indyscope();
        demo.arg("demo")
            .env_clear()
            .env("PATH", directory.path())
            .env("XDG_DATA_HOME", directory.path());
        let refused = demo.try_run();
        assert!(!refused.status.success() && refused.stderr.contains("needs Java 11"), "{refused}");
        symlink(jdk.home.join("bin/java"), directory.path().join("java")).unwrap();
        let shown = demo.run();
        for expected in ["Dispatch took", "slow-path at order.rules:", "poly 4"] {
            assert!(shown.stdout.contains(expected), "{expected:?} is missing: {shown}");
        }
        assert!(shown.stderr.contains("ns an item with `optimize`"), "{shown}");
    }
}

#[test]
fn run_passes_on_stdout_and_the_exit_code_and_shows_a_summary() {
    let directory = tempfile::tempdir().unwrap();
    for jdk in jdks() {
        let mut command = run(jdk, directory.path(), &[], "greet 5 3");
        let outcome = command.env("JAVA_TOOL_OPTIONS", "-Dgreeting=kept").try_run();
        assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(3), "kept\n"), "{outcome}");
        assert!(outcome.stderr.contains("Greeter.java:7"), "{outcome}");
    }
}

#[test]
fn run_merges_several_jvms_or_keeps_a_file_for_each() {
    let directory = tempfile::Builder::new().prefix("it's a \"directory\" ").tempdir().unwrap();
    let options = ["--exact", "-o", "all.json", "-o", "each-%p.json"];
    run(newest_jdk(), directory.path(), &options, "cd /; (greet 5 0); greet 20 0").run();
    assert_eq!(greetings(directory.path().join("all.json")), 25);
    let files = fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
    let mut each: Vec<_> =
        files.filter(|f| f.to_string_lossy().contains("/each-")).map(greetings).collect();
    each.sort_unstable();
    assert_eq!(each, [5, 20]);
}

#[test]
fn run_passes_on_signals_and_still_writes_the_profile() {
    let directory = tempfile::tempdir().unwrap();
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        let name = format!("{signal}.json");
        let mut process =
            run(newest_jdk(), directory.path(), &["-o", &name], "greet 9 0").spawned();
        process.wait_for("hello");
        process.signal(signal);
        wait_until("the profile", || directory.path().join(&name).exists().then_some(()));
        assert_eq!(process.finish().status.code(), Some(128 + signal));
        assert_eq!(greetings(directory.path().join(&name)), 9);
    }
}

#[test]
fn run_says_what_went_wrong() {
    let directory = tempfile::tempdir().unwrap();
    let try_run = |options, script| run(newest_jdk(), directory.path(), options, script).try_run();
    let no_jvm = try_run(&[], "exit 4");
    assert!(no_jvm.status.code() == Some(4) && no_jvm.stderr.contains("no JVM"), "{no_jvm}");
    let unwritable = try_run(&["-o", "missing/out.json"], "echo ran");
    assert!(!unwritable.status.success() && unwritable.stdout.is_empty(), "{unwritable}");
    let missing = indyscope()
        .args(["run", "--", "./missing"])
        .env("XDG_DATA_HOME", directory.path())
        .try_run();
    assert_eq!(
        (missing.status.code(), missing.stderr.lines().count()),
        (Some(127), 1),
        "{missing}"
    );
}

#[test]
fn the_agent_is_unpacked_only_where_nobody_else_can_write() {
    let directory = tempfile::tempdir().unwrap();
    let (bin, data) = (directory.path().join("bin"), directory.path().join("data"));
    fs::create_dir(&bin).unwrap();
    // A copy made by this process might still be open in a child that another test has forked.
    Command::new("cp").arg(indyscope().get_program()).arg(agent_library()).arg(&bin).run();
    let agent_path = || {
        let mut command = Command::new(bin.join("indyscope"));
        command.arg("agent-path").env("XDG_DATA_HOME", &data).run().stdout.trim_end().to_owned()
    };
    let set_mode =
        |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    set_mode(directory.path(), 0o700);
    set_mode(&bin, 0o755);
    set_mode(&bin.join(agent_library().file_name().unwrap()), 0o644);
    assert!(Path::new(&agent_path()).starts_with(bin.canonicalize().unwrap()));

    set_mode(&bin, 0o777);
    let unpacked = agent_path();
    assert!(Path::new(&unpacked).starts_with(data.canonicalize().unwrap()), "{unpacked}");
    fs::write(&unpacked, "damaged").unwrap();
    assert!(fs::read(agent_path()).unwrap() == fs::read(agent_library()).unwrap());
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(indyscope().args(["completions", shell]).run().stdout.contains("relink"));
    }
}

#[test]
fn a_jvm_that_starts_after_run_has_returned_still_runs() {
    let directory = tempfile::tempdir().unwrap();
    let script = "(until [ -e go ]; do sleep 0.05; done; greet 5 0) >late.txt 2>&1 &";
    run(newest_jdk(), directory.path(), &[], script).run();
    fs::write(directory.path().join("go"), "").unwrap();
    let output = wait_until("the late JVM", || {
        let output = fs::read_to_string(directory.path().join("late.txt")).ok()?;
        output.contains("indyscope:").then_some(output)
    });
    assert!(output.contains("\nhello\n"), "{output}");
}

#[test]
fn run_starts_jvms_that_ask_for_a_cds_archive() {
    let directory = tempfile::tempdir().unwrap();
    for jdk in jdks_from(21) {
        for flags in [
            "-XX:ArchiveClassesAtExit=a.jsa",
            "-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=b.jsa",
        ] {
            let script = format!("JDK_JAVA_OPTIONS='{flags}' greet 5 0");
            let outcome = run(jdk, directory.path(), &["-o", "out.json"], &script).run();
            assert_eq!(outcome.stdout, "hello\n", "{outcome}");
            assert_eq!(greetings(directory.path().join("out.json")), 5);
        }
    }
}

#[test]
fn run_profiles_a_newly_unpacked_jruby_through_its_launcher() {
    let artifact = format!("org.jruby:jruby-dist:{}:bin:tar.gz", JRuby::V10.version());
    let Some(jdk) = jdks_from(21).into_iter().next_back() else { return };
    let directory = tempfile::tempdir().unwrap();
    let mut tar = Command::new("tar");
    tar.arg("xzf").arg(jar(&artifact)).arg("--strip-components=1");
    tar.current_dir(&directory).run();
    let mut command = indyscope();
    command.args("run -o out.json control=off -- bin/jruby --disable-gems -e".split(' '));
    command.arg("puts 1").current_dir(&directory).env("JAVA_HOME", &jdk.home);
    assert_eq!(command.env("XDG_DATA_HOME", directory.path()).run().stdout, "1\n");
    let profile = Profile::read(directory.path().join("out.json"));
    assert_eq!(profile["process"]["runtimes"]["jruby"], JRuby::V10.version());
}

#[test]
fn run_names_a_killed_jvm_and_marks_the_profile_as_partial() {
    let directory = tempfile::tempdir().unwrap();
    let script = "(greet 5 0) </dev/null; mkfifo input output
        (greet 7 0) <>input >output &
        read line <output; echo $!; kill -9 $!; wait";
    let outcome = run(newest_jdk(), directory.path(), &["-o", "out.json"], script).run();
    let pid = outcome.stdout.lines().last().unwrap();
    assert!(outcome.stderr.contains(&format!("JVM {pid} (Greeter) was killed")), "{outcome}");
    assert_eq!(Profile::read(directory.path().join("out.json"))["process"]["partial"], true);
    assert_eq!(greetings(directory.path().join("out.json")), 5);
}
