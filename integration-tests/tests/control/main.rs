//! Controlling a running JVM. Every command here names a JVM that its test started.

mod api;
mod attach;
#[cfg(target_os = "linux")]
mod containers;
mod periods;
mod safety;
mod toggle;
mod top;

use indyscope_integration_tests::*;
use std::process::Command;

/// A running program that takes orders, as `Service.java` does.
struct Service(Process);

impl Service {
    fn on(jdk: &'static Jdk) -> Launch {
        Program::java("Service.java").on(jdk)
    }

    fn start(launch: Launch) -> Self {
        let mut process = launch.spawn();
        process.wait_for("ready");
        Self(process)
    }

    #[track_caller]
    fn order(&mut self, order: &str) {
        assert_eq!(self.0.ask(order), "done");
    }

    /// `indyscope VERB PID REST`, held to the JVM's private directory.
    fn command(&self, words: &str) -> Command {
        let mut command = command_for(self.0.pid(), words);
        command
            .env("INDYSCOPE_CONTROL", self.0.control_directory())
            .current_dir(self.0.directory());
        command.env("XDG_DATA_HOME", self.0.directory());
        command
    }

    #[track_caller]
    fn run(&self, words: &str) -> String {
        self.command(words).run().stdout
    }

    #[track_caller]
    fn dump(&self) -> Profile {
        Profile::parse(&self.run("dump -o -"))
    }

    #[track_caller]
    fn calls(&self, method: &str) -> u64 {
        calls(&self.dump(), method)
    }
}

fn command_for(pid: u32, words: &str) -> Command {
    let mut words = words.split(' ');
    let mut command = indyscope();
    command.args(words.next()).arg(pid.to_string()).args(words).env_remove("INDYSCOPE_CONTROL");
    command
}

fn calls(profile: &Profile, method: &str) -> u64 {
    profile.sites().method(method).calls()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The command must fail with one line that holds `part`.
#[track_caller]
fn assert_refused(command: &mut Command, part: &str) {
    let outcome = command.try_run();
    assert!(!outcome.status.success() && outcome.stderr.lines().count() == 1, "{outcome}");
    assert_has(&outcome.stderr, part);
}
