//! Makes sure that a process is a JVM that has started and allows attaching.

use crate::jvm::Jvm;
use anyhow::{Result, bail, ensure};
use indyscope_control::{ClientError, Process};
use std::{
    fs, thread,
    time::{Duration, Instant},
};

const START_TIMEOUT: Duration = Duration::from_secs(5);
const OLDEST_JAVA: u32 = 11;

pub fn wait_for_jvm(pid: u32) -> Result<Jvm> {
    let since = Instant::now();
    loop {
        let process = Process::find(pid).ok_or(ClientError::NoProcess(pid))?;
        let is_suspended =
            process.status("State").is_some_and(|state| state.starts_with(['T', 't']));
        ensure!(!is_suspended, "process {pid} is suspended; resume it with `kill -CONT {pid}`");
        let name = process.status("Name").unwrap_or("?").to_owned();
        let is_hidden = fs::File::open(process.entry("maps"))
            .is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied);
        ensure!(
            !is_hidden,
            "cannot inspect process {pid}; run this as its user or with CAP_SYS_PTRACE"
        );
        match Jvm::of(process) {
            Some(jvm) if is_started(&jvm)? => return check_settings(&jvm).map(|()| jvm),
            // The launcher runs for a moment before it loads the JVM.
            None if name != "java" || since.elapsed() > START_TIMEOUT => {
                bail!("process {pid} ({name:?}) is not a JVM; `indyscope ps` lists those")
            }
            _ if since.elapsed() > START_TIMEOUT => {
                bail!("JVM {pid} is still starting; try again once its program runs")
            }
            _ => thread::sleep(Duration::from_millis(20)),
        }
    }
}

fn is_started(jvm: &Jvm) -> Result<bool> {
    let pid = jvm.process.pid;
    ensure!(jvm.library("libj9vm").is_none(), "JVM {pid} is OpenJ9, and indyscope needs HotSpot");
    Ok(match &jvm.perf_data {
        Some(counters) => counters.number("sun.rt.createVmEndTime").is_some_and(|time| time != 0),
        // HotSpot starts this thread after it has set up its signals and the attach mechanism.
        None => jvm.has_thread("Service Thread"),
    })
}

fn check_settings(jvm: &Jvm) -> Result<()> {
    let pid = jvm.process.pid;
    if let Some(version) = jvm.counter_text("java.property.java.vm.specification.version") {
        let is_supported = version.parse::<u32>().is_ok_and(|version| version >= OLDEST_JAVA);
        ensure!(
            is_supported,
            "JVM {pid} runs Java {version:?}; indyscope needs {OLDEST_JAVA} or later"
        );
    }
    let is_disabled = match jvm.counter_text("sun.rt.jvmCapabilities") {
        Some(capabilities) => capabilities.starts_with('0'),
        None => {
            let flags =
                ["environ", "cmdline"].map(|file| jvm.process.read(file).unwrap_or_default());
            let flags = flags.concat();
            flags.rfind("-XX:+DisableAttachMechanism") > flags.rfind("-XX:-DisableAttachMechanism")
        }
    };
    ensure!(
        !is_disabled,
        "JVM {pid} has attach disabled by -XX:+DisableAttachMechanism; restart it with -agentpath"
    );
    Ok(())
}
