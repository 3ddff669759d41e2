//! A real terminal: the one pane of a tmux server of its own.

use crate::{Run, wait_until};
use std::{
    env,
    ffi::OsStr,
    io::{Write, stderr},
    path::Path,
    process::Command,
};
use tempfile::TempDir;

/// Whether this command succeeds. If not, says aloud that a test is skipped, or in CI fails it.
#[track_caller]
pub fn is_installed(command: &mut Command) -> bool {
    let works = command.output().is_ok_and(|output| output.status.success());
    let message = format!("cannot run {command:?}");
    assert!(works || !env::var("CI").is_ok_and(|ci| ci == "true"), "{message}");
    if !works {
        // Unlike `eprintln!`, this gets past the test runner's capture.
        let _ = writeln!(stderr(), "warning: {message}: its test is skipped");
    }
    works
}

pub struct Terminal(TempDir);

impl Terminal {
    /// Runs a program in 110 columns and 24 rows, in a new directory. None without tmux.
    pub fn open(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Option<Self> {
        is_installed(Command::new("tmux").arg("-V")).then(|| {
            let terminal = Self(tempfile::tempdir().expect("a temporary directory"));
            terminal.tmux("-u -f /dev/null new-session -d -x 110 -y 24").args(words).run();
            terminal
        })
    }

    pub fn directory(&self) -> &Path {
        self.0.path()
    }

    pub fn tmux(&self, words: &str) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.arg("-S")
            .arg(self.directory().join("tmux"))
            .args(words.split(' '))
            .current_dir(&self.0);
        tmux
    }

    /// Keys as tmux names them, with spaces between.
    pub fn press(&self, keys: &str) {
        self.tmux(&format!("send-keys {keys}")).run();
    }

    /// Returns the first screen that passes the test.
    #[track_caller]
    pub fn wait(&self, what: &str, is_shown: impl Fn(&str) -> bool) -> String {
        let mut last = LastScreen(String::new());
        wait_until(what, || {
            last.0 = self.tmux("capture-pane -p").run().stdout;
            is_shown(&last.0).then(|| last.0.clone())
        })
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        self.wait(text, |screen| screen.contains(text))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.tmux("kill-server").output();
    }
}

/// Shows itself when a wait fails.
struct LastScreen(String);

impl Drop for LastScreen {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}
