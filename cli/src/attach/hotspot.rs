//! HotSpot's attach protocol, version 1.
//!
//! A JVM that gets SIGQUIT while the file `.attach_pidN` exists opens the socket `.java_pidN`.
//! Without the file it prints a thread dump, and without a handler it dies.

use crate::jvm::{Jvm, hotspot_temp_directory};
use anyhow::{Context, Result, bail, ensure};
use indyscope_control::{DirectoryHandle, Peer, Process};
use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read, Write},
    os::unix::{
        fs::{MetadataExt, OpenOptionsExt},
        net::UnixStream,
    },
    path::Path,
    thread,
    time::{Duration, Instant},
};

const LISTEN_TIMEOUT: Duration = Duration::from_secs(20);
const LOAD_TIMEOUT: Duration = Duration::from_secs(120);
const ARGUMENT_LIMIT: usize = 1024;

pub fn load_agent(jvm: &Jvm, library: &Path, options: &str) -> Result<()> {
    let pid = jvm.process.pid;
    let arguments = [library.as_os_str().as_encoded_bytes(), b"true", options.as_bytes()];
    ensure!(
        arguments.iter().all(|argument| argument.len() <= ARGUMENT_LIMIT),
        "HotSpot takes at most {ARGUMENT_LIMIT} bytes for the agent's path and for its options"
    );
    let mut stream = Listener::of(&jvm.process)?.connect_or_start()?;
    let mut reply = Vec::new();
    stream.set_read_timeout(Some(LOAD_TIMEOUT))?;
    stream
        .write_all(&[b"1\0load\0", &*arguments.join(&0), b"\0"].concat())
        .and_then(|()| stream.take(1 << 16).read_to_end(&mut reply))
        .with_context(|| format!("JVM {pid} broke off the attach"))?;

    let reply = String::from_utf8_lossy(&reply);
    let said = reply.lines().skip(1).collect::<Vec<_>>().join(" ");
    match said.trim() {
        "return code: 0" => Ok(()),
        said if said.starts_with("return code:") => {
            bail!("the agent would not start in JVM {pid}; the JVM's stderr says why")
        }
        "" => bail!("JVM {pid} refused the attach; run this as its user and group"),
        said => bail!("JVM {pid} did not load the agent: {said}"),
    }
}

struct Listener<'a> {
    process: &'a Process,
    directory: DirectoryHandle,
}

impl<'a> Listener<'a> {
    fn of(process: &'a Process) -> Result<Self> {
        let directory = DirectoryHandle::open(process.resolve(&hotspot_temp_directory()));
        Ok(Self { process, directory: directory.with_context(|| needs_temp_directory(process))? })
    }

    fn connect(&self) -> Option<UnixStream> {
        let socket = self.directory.entry(format!(".java_pid{}", self.process.inner_pid));
        let stream = self.process.user.act(|| UnixStream::connect(socket)).ok()?;
        // Containers that share /tmp may also share a process id.
        (Peer::of(&stream).ok()?.pid == self.process.pid).then_some(stream)
    }

    fn connect_or_start(&self) -> Result<UnixStream> {
        if let Some(stream) = self.connect() {
            return Ok(stream);
        }
        let user = self.process.user;
        let trigger = self.directory.entry(format!(".attach_pid{}", self.process.inner_pid));
        let _turn = user
            .act(|| lock_trigger_file(&trigger, user.uid))
            .with_context(|| needs_temp_directory(self.process))?;
        let outcome = self.connect().map_or_else(|| self.signal_and_wait(), Ok);
        let _ = user.act(|| fs::remove_file(&trigger));
        outcome
    }

    fn signal_and_wait(&self) -> Result<UnixStream> {
        let pid = self.process.pid;
        ensure!(
            Process::find(pid).is_some_and(|process| catches_quit(&process)),
            "JVM {pid} has no attach socket and does not catch SIGQUIT (-Xrs?), which would kill it; \
             restart it with -agentpath"
        );
        // SAFETY: `kill` takes no pointer, and the id was just found to be one process's.
        if unsafe { libc::kill(pid.cast_signed(), libc::SIGQUIT) } != 0 {
            return Err(io::Error::last_os_error()).context(format!("cannot signal JVM {pid}"));
        }
        let since = Instant::now();
        while since.elapsed() < LISTEN_TIMEOUT && Process::exists(pid) {
            if let Some(stream) = self.connect() {
                return Ok(stream);
            }
            thread::sleep((since.elapsed() / 4).max(Duration::from_millis(1)));
        }
        bail!("JVM {pid} did not open its attach socket; it may be hung or have attach disabled")
    }
}

/// Makes the trigger file and locks it, so that two attaches at once send one signal.
fn lock_trigger_file(trigger: &Path, uid: u32) -> io::Result<File> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = OpenOptions::new()
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(flags)
        .open(trigger)?;
    if file.metadata()?.uid() != uid {
        return Err(io::Error::other("another user's .attach_pid file is in the way"));
    }
    file.lock()?;
    Ok(file)
}

fn catches_quit(process: &Process) -> bool {
    // Without /proc, the counters vouch for a started JVM, and one with -Xrs listens from its start.
    let Some(caught) = process.status("SigCgt") else { return !cfg!(target_os = "linux") };
    u64::from_str_radix(caught, 16).is_ok_and(|mask| mask & 1 << (libc::SIGQUIT - 1) != 0)
}

fn needs_temp_directory(process: &Process) -> String {
    format!("JVM {} needs a writable /tmp for attaching; mount one, or use -agentpath", process.pid)
}
