//! Runs a command in the foreground as if indyscope were not in between.

use anyhow::Result;
use signal_hook::{
    consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2},
    iterator::{SignalsInfo, exfiltrator::WithRawSiginfo},
};
use std::{io, os::unix::process::ExitStatusExt, process::Command, ptr};

/// Each has the exit code that a shell would give.
pub enum Ending {
    Ran(u8),
    NeverStarted(u8),
}

/// Passes signals on until the command ends.
pub fn run(command: &mut Command) -> Result<Ending> {
    // A signal that `nohup` or the shell has set to be ignored must stay so for the command.
    let passed = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter();
    let handled = passed.filter(|&signal| !is_ignored(signal)).chain([SIGCHLD]);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(handled)?;
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            eprintln!("indyscope: cannot run {}: {error}", command.get_program().display());
            let code = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
            return Ok(Ending::NeverStarted(code));
        }
    };
    loop {
        if let Some(status) = child.try_wait()? {
            let code = status.code().unwrap_or(128 + status.signal().unwrap_or(0));
            return Ok(Ending::Ran(code as u8));
        }
        for signal in signals.wait().filter(is_for_this_process_alone) {
            // SAFETY: `kill` takes no pointer, and only this loop reaps the child, so the id is its.
            unsafe { libc::kill(child.id().cast_signed(), signal.si_signo) };
        }
    }
}

/// The terminal sends Ctrl-C and Ctrl-\ to the command too, and it must not get them twice.
fn is_for_this_process_alone(signal: &libc::siginfo_t) -> bool {
    match signal.si_signo {
        SIGCHLD => false,
        #[cfg(target_os = "linux")]
        SIGINT | SIGQUIT => signal.si_code != libc::SI_KERNEL,
        #[cfg(not(target_os = "linux"))]
        SIGINT | SIGQUIT => signal.si_pid != 0,
        _ => true,
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
