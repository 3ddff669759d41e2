//! A child process to talk to line by line. It is killed when dropped.

use crate::{Jdk, Outcome};
use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, RecvTimeoutError, channel},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// Long enough for a loaded machine: only a hang should reach it.
const DEADLINE: Duration = Duration::from_secs(300);

/// Runs any command the way that the harness runs a JVM.
pub trait Run {
    fn spawned(&mut self) -> Process;

    /// Runs it to its end, with any exit code.
    #[track_caller]
    fn try_run(&mut self) -> Outcome {
        self.spawned().finish()
    }

    /// Runs it to its end, which must be a success.
    #[track_caller]
    fn run(&mut self) -> Outcome {
        self.try_run().succeeded()
    }
}

impl Run for Command {
    fn spawned(&mut self) -> Process {
        Process::start(self, Context::new(None, Vec::new()))
    }
}

/// Polls until `probe` gives a value. `what` completes "waited in vain for".
#[track_caller]
pub fn wait_until<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    let Some(value) = poll(DEADLINE, probe) else { panic!("waited in vain for {what}") };
    value
}

fn poll<T>(deadline: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < deadline {
        if let Some(value) = probe() {
            return Some(value);
        }
        let pause = start.elapsed() / 8;
        thread::sleep(pause.clamp(Duration::from_micros(100), Duration::from_millis(200)));
    }
    None
}

/// What a process and its outcome share.
#[derive(Debug)]
pub(crate) struct Context {
    pub jdk: Option<&'static Jdk>,
    pub sources: Vec<PathBuf>,
    directory: TempDir,
}

impl Context {
    pub fn new(jdk: Option<&'static Jdk>, sources: Vec<PathBuf>) -> Self {
        Self {
            jdk,
            sources,
            directory: TempDir::with_prefix("run").expect("a temporary directory"),
        }
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Process {
    child: KillOnDrop,
    command: String,
    context: Context,
    lines: Receiver<String>,
    /// The lines taken from `lines` so far.
    stdout: String,
    started: Instant,
    deadline: Duration,
}

impl Process {
    pub(crate) fn start(command: &mut Command, context: Context) -> Self {
        let description = format!("{command:?}");
        let stderr = File::create(context.directory().join("stderr")).expect("a file for stderr");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        // A background job or `nohup` ignores these, and a JVM that inherits that does too.
        // SAFETY: `signal` is async-signal-safe, and nothing else runs between fork and exec.
        unsafe {
            command.pre_exec(|| {
                for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                Ok(())
            })
        };
        let started = Instant::now();
        let mut child =
            command.spawn().unwrap_or_else(|error| panic!("cannot start {description}: {error}"));
        let mut stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, lines) = channel();
        thread::spawn(move || {
            let mut line = Vec::new();
            while stdout.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
                let _ = sender.send(String::from_utf8_lossy(&line).into_owned());
                line.clear();
            }
        });
        Self {
            child: KillOnDrop(child),
            command: description,
            context,
            lines,
            stdout: String::new(),
            started,
            deadline: DEADLINE,
        }
    }

    /// How long each wait for it may last.
    pub fn timeout(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    pub fn pid(&self) -> u32 {
        self.child.0.id()
    }

    /// The run's private directory.
    pub fn directory(&self) -> &Path {
        self.context.directory()
    }

    pub(crate) fn sources(&self) -> &[PathBuf] {
        &self.context.sources
    }

    /// Where [`Launch::agent`](crate::Launch::agent) puts the control socket.
    pub fn control_directory(&self) -> PathBuf {
        self.directory().join("control")
    }

    /// What it has written to stderr so far.
    pub fn stderr(&self) -> String {
        let bytes = fs::read(self.directory().join("stderr")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Of the threads that are alive and have this text in their name.
    pub fn processor_time(&self, name: &str) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid())).expect("its threads");
        let time = |thread: fs::DirEntry| {
            let read = |file| fs::read_to_string(thread.path().join(file)).ok();
            read("comm").filter(|own| own.contains(name))?;
            read("schedstat")?.split(' ').next()?.parse().ok().map(Duration::from_nanos)
        };
        threads.flatten().filter_map(time).sum()
    }

    /// Its resident memory, without mapped files. Linux only.
    pub fn resident_bytes(&self) -> u64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.pid())).expect("its status");
        let size = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).expect("RssAnon");
        size.trim_end_matches("kB").trim().parse::<u64>().expect("kilobytes") * 1024
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: `kill` takes no pointer, and the id is still our child's, which is not yet reaped.
        unsafe { libc::kill(self.pid() as libc::pid_t, signal) };
    }

    #[track_caller]
    pub fn send(&mut self, line: &str) {
        let stdin = self.child.0.stdin.as_mut().expect("stdin is open");
        if let Err(error) = stdin.write_all(format!("{line}\n").as_bytes()) {
            self.fail(&format!("cannot send {line:?}: {error}"));
        }
    }

    /// The next line of stdout, without its line end.
    #[track_caller]
    pub fn line(&mut self) -> String {
        self.wait_for("")
    }

    /// Sends a line and returns the next one.
    #[track_caller]
    pub fn ask(&mut self, line: &str) -> String {
        self.send(line);
        self.line()
    }

    /// Skips to the next line that starts with `prefix`, and returns the rest of it.
    #[track_caller]
    pub fn wait_for(&mut self, prefix: &str) -> String {
        let until = Instant::now() + self.deadline;
        while let Some(line) = self.next_line(until) {
            if let Some(rest) = line.strip_prefix(prefix) {
                return rest.trim_end_matches('\n').to_owned();
            }
        }
        self.fail(&format!("stdout ended before a line that starts with {prefix:?}"))
    }

    /// Closes stdin and waits for the end. A crash or a JNI complaint fails the test.
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        drop(self.child.0.stdin.take());
        let until = Instant::now() + self.deadline;
        while self.next_line(until).is_some() {}
        let Some(status) = poll(self.deadline, || self.child.0.try_wait().expect("wait")) else {
            self.hang()
        };
        let elapsed = self.started.elapsed();
        let stderr = self.stderr();
        let Self { command, context, stdout, .. } = self;
        let outcome = Outcome { status, stdout, stderr, elapsed, command, context };
        outcome.assert_jvm_is_sound();
        outcome
    }

    /// `None` at the end of stdout.
    #[track_caller]
    fn next_line(&mut self, until: Instant) -> Option<String> {
        let left = until.checked_duration_since(Instant::now());
        match left.map_or(Err(RecvTimeoutError::Timeout), |left| self.lines.recv_timeout(left)) {
            Ok(line) => {
                self.stdout.push_str(&line);
                Some(line)
            }
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => self.hang(),
        }
    }

    #[track_caller]
    fn hang(&mut self) -> ! {
        if self.context.jdk.is_some() {
            // The JVM answers with a thread dump.
            self.signal(libc::SIGQUIT);
            thread::sleep(Duration::from_secs(2));
        }
        self.fail(&format!("still waiting after {:?}", self.deadline))
    }

    #[track_caller]
    fn fail(&mut self, problem: &str) -> ! {
        self.stdout.extend(self.lines.try_iter());
        let transcript = crate::outcome::transcript(&self.command, &self.stdout, &self.stderr());
        panic!("{problem}\n{transcript}")
    }
}
