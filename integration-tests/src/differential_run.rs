//! A program run twice in step, without the agent and with it.

use crate::{Launch, Process, Profile, Run, indyscope, wait_until};

/// The program answers each line of stdin, a step, with one line.
pub struct DifferentialRun {
    baseline: Process,
    agent: Process,
}

impl DifferentialRun {
    pub fn start(launch: Launch, options: &str) -> Self {
        // Compiled code would otherwise swap in exceptions that have no trace, at a time of its own.
        let launch = launch.jvm_arg("-XX:-OmitStackTraceInFastThrow");
        Self { baseline: launch.spawn(), agent: launch.agent(options).spawn() }
    }

    /// Both must give the same answer, which is returned.
    #[track_caller]
    pub fn step(&mut self, step: &str) -> String {
        self.baseline.send(step);
        let (actual, expected) = (self.agent.ask(step), self.baseline.line());
        assert_same(step, &actual, &expected);
        expected
    }

    /// Repeats a step that changes nothing until the profile shows `what`.
    #[track_caller]
    pub fn repeat_until(
        &mut self,
        step: &str,
        what: &str,
        reached: impl Fn(&Profile) -> bool,
    ) -> Profile {
        let expected = self.step(step);
        let mut reasons = Vec::new();
        wait_until(what, || {
            for _ in 0..4 {
                assert_same(step, &self.agent.ask(step), &expected);
            }
            let profile = self.profile();
            // A test that fails then shows why the optimizer held back.
            for site in profile.sites().iter() {
                let reason = site["optimization"]["reason"].clone();
                if reason.is_string() && !reasons.contains(&reason) {
                    println!("{}: {reason}", site["name"]);
                    reasons.push(reason);
                }
            }
            Some(profile).filter(&reached)
        })
    }

    /// For a step that the baseline JVM would answer differently.
    #[track_caller]
    pub fn ask_agent(&mut self, step: &str) -> String {
        self.agent.ask(step)
    }

    /// The JVM that has the agent.
    pub fn agent(&self) -> &Process {
        &self.agent
    }

    /// Runs `indyscope VERB PID ARGUMENTS`.
    #[track_caller]
    pub fn command(&self, verb: &str, arguments: &[&str]) -> String {
        let mut command = indyscope();
        command.arg(verb).arg(self.agent.pid().to_string()).args(arguments);
        command.env("INDYSCOPE_CONTROL", self.agent.control_directory()).run().stdout
    }

    #[track_caller]
    pub fn profile(&self) -> Profile {
        Profile::parse(&self.command("dump", &["-o", "-"])).marked_in(self.agent.sources())
    }

    #[track_caller]
    pub fn finish(self) {
        let (baseline, agent) =
            (self.baseline.finish().succeeded(), self.agent.finish().succeeded());
        assert_eq!(agent.stderr, baseline.stderr);
    }
}

/// The answers are long, so this shows only where they part.
#[track_caller]
fn assert_same(step: &str, actual: &str, expected: &str) {
    let common = actual.chars().zip(expected.chars()).take_while(|(a, b)| a == b).count();
    let around =
        |text: &str| text.chars().skip(common.saturating_sub(200)).take(600).collect::<String>();
    assert!(
        actual == expected,
        "{step}\nexpected: {}\n  actual: {}",
        around(expected),
        around(actual)
    );
}
