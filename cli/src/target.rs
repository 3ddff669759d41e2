//! Which JVM a command is for.

use crate::jvm::Jvm;
use anyhow::{Result, bail};
use indyscope_control::Client;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ControlDirectory {
    /// Use only this directory for control sockets, as the agent's control=DIR does
    #[arg(long, value_name = "DIR", env = "INDYSCOPE_CONTROL")]
    control: Option<PathBuf>,
}

impl ControlDirectory {
    pub fn get(&self) -> Option<&Path> {
        self.control.as_deref()
    }
}

#[derive(clap::Args)]
pub struct Target {
    /// The JVM's process id; may be left out where there is only one
    pub pid: Option<u32>,
    #[command(flatten)]
    pub control: ControlDirectory,
}

impl Target {
    /// Without a process id, the one JVM that has the agent.
    pub fn client(&self) -> Result<Client> {
        let find = |pid| Client::find(pid, self.control.get());
        if let Some(pid) = self.pid {
            return Ok(find(pid)?);
        }
        let all = pids(self.control.get());
        let with_agent: Vec<u32> = all.iter().copied().filter(|&pid| find(pid).is_ok()).collect();
        Ok(find(only(if with_agent.is_empty() { &all } else { &with_agent })?)?)
    }

    /// Without a process id, the one JVM there is.
    pub fn any_jvm(&self) -> Result<u32> {
        self.pid.map_or_else(|| only(&pids(None)), Ok)
    }
}

fn pids(control: Option<&Path>) -> Vec<u32> {
    Jvm::all(control).iter().map(|jvm| jvm.process.pid).collect()
}

fn only(pids: &[u32]) -> Result<u32> {
    match pids {
        [pid] => Ok(*pid),
        [] => bail!("found no running JVM; start one with `indyscope run -- COMMAND`"),
        _ => bail!("found several JVMs, {pids:?}; name one by its PID (see `indyscope ps`)"),
    }
}
