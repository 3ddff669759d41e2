//! A finished run.

use crate::{Profile, process::Context};
use std::{fmt, fs, path::Path, process::ExitStatus, time::Duration};

const JNI_COMPLAINTS: [&str; 4] = [
    "WARNING in native method",
    "FATAL ERROR in native method",
    "WARNING: JNI local refs",
    "Warning: Calling other JNI functions in the scope of",
];

/// Displays as the command with its output, for a failure's message.
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    pub(crate) command: String,
    pub(crate) context: Context,
}

impl Outcome {
    /// The run's private directory, where a JVM's relative paths lead.
    pub fn directory(&self) -> &Path {
        self.context.directory()
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.status.success(), "the run failed\n{self}");
        self
    }

    /// What [`Launch::agent`](crate::Launch::agent) had the agent write.
    #[track_caller]
    pub fn profile(&self) -> Profile {
        let file = self.directory().join("profile.json");
        assert!(file.exists(), "the agent wrote no profile\n{self}");
        Profile::read(file).marked_in(&self.context.sources)
    }

    /// The rest of the first line of stdout that starts with `prefix`.
    #[track_caller]
    pub fn printed(&self, prefix: &str) -> &str {
        let Some(rest) = self.stdout.lines().find_map(|line| line.strip_prefix(prefix)) else {
            panic!("no line starts with {prefix:?}\n{self}")
        };
        rest.trim()
    }

    /// The same exit status, stdout and stderr.
    #[track_caller]
    pub fn assert_same_as(&self, expected: &Self) {
        assert_eq!(self.status, expected.status, "the exit status differs\n{self}");
        let streams = [
            ("stdout", &self.stdout, &expected.stdout),
            ("stderr", &self.stderr, &expected.stderr),
        ];
        for (name, actual, expected) in streams {
            let (mut actual, mut expected) = (actual.split('\n'), expected.split('\n'));
            for number in 1.. {
                match (actual.next(), expected.next()) {
                    (None, None) => break,
                    (actual, expected) => assert!(
                        actual == expected,
                        "{name} differs at line {number}\n\
                         expected: {expected:?}\n  actual: {actual:?}\n{self}"
                    ),
                }
            }
        }
    }

    #[track_caller]
    pub(crate) fn assert_jvm_is_sound(&self) {
        for entry in fs::read_dir(self.directory()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with("hs_err_pid") {
                let report = fs::read(entry.path()).expect("read the crash report");
                let report = String::from_utf8_lossy(&report);
                let head: Vec<&str> = report.lines().take(80).collect();
                panic!("the JVM crashed\n{}\n{}", self.command, head.join("\n"));
            }
        }
        if let Some(complaint) = JNI_COMPLAINTS.iter().find(|text| self.stdout.contains(**text)) {
            panic!("-Xcheck:jni says {complaint:?}\n{self}");
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.status, transcript(&self.command, &self.stdout, &self.stderr))
    }
}

pub(crate) fn transcript(command: &str, stdout: &str, stderr: &str) -> String {
    format!("{command}\n--- stdout\n{}\n--- stderr\n{}", abridged(stdout), abridged(stderr))
}

fn abridged(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 80;
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > 2 * KEPT_AT_EACH_END {
        lines.splice(KEPT_AT_EACH_END..lines.len() - KEPT_AT_EACH_END, ["[...]"]);
    }
    lines.join("\n")
}
