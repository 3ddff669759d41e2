//! `indyscope report` and `indyscope diff`, on a stored profile and on changed copies of it.

mod bad_input;
mod diff;
mod formats;
mod merging;
mod page;
mod services;
mod text;

use indyscope_integration_tests::{Outcome, Run, beside, indyscope};
use serde_json::{Value, json};
use std::{fs, path::PathBuf, process::Command};
use tempfile::TempDir;

const HOSTILE: &str = "</script><img src=x onerror=alert(1)><!--\"';\u{1b}[31m\n😀";

/// A small profile with round figures and every field.
fn known_profile() -> Value {
    serde_json::from_slice(&fs::read(beside("known.json")).unwrap()).unwrap()
}

/// The stored profile with hostile text in every name.
fn profile_with_markup() -> Value {
    let mut profile = known_profile();
    for field in [
        "/process/command",
        "/notes/0",
        "/sites/0/name",
        "/sites/0/class",
        "/sites/0/method",
        "/sites/0/file",
        "/sites/0/receivers/0/type",
        "/sites/0/result_types/0",
        "/invalidations/0/culprit",
        "/invalidations/0/stack/0",
        "/findings/0/message",
        "/findings/0/place",
        "/samples/frames/0/method",
    ] {
        *profile.pointer_mut(field).unwrap() = json!(HOSTILE);
    }
    profile
}

/// A directory to run the command in.
struct Workspace(TempDir);

impl Workspace {
    /// With this profile as `a.json`.
    fn with(profile: &Value) -> Workspace {
        let workspace = Workspace(TempDir::new().unwrap());
        workspace.put("a.json", profile.to_string());
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = indyscope();
        command.args(line.split(' ')).current_dir(self.0.path()).env_remove("COLUMNS");
        command
    }

    fn try_run(&self, line: &str) -> Outcome {
        self.command(line).try_run()
    }

    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        self.command(line).run().stdout
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{line} --format json"))).unwrap()
    }
}

/// However the text is wrapped and padded.
#[track_caller]
fn assert_contains(text: &str, phrases: &[&str]) {
    let flowing = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(flowing.contains(phrase), "{phrase:?} is missing from\n{text}");
    }
}
