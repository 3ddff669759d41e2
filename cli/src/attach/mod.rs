//! `indyscope attach`: loads the agent into a running JVM.

mod hotspot;
mod platform;
mod readiness;

use crate::{embedded, live, run::path_option, target::Target};
use anyhow::{Context, Result};
use indyscope_control::{Client, ClientError, Request};
use indyscope_profile::units;
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Make matching classes link their sites again, so that the agent sees them; repeatable
    #[arg(long, value_name = "GLOB")]
    relink: Vec<String>,
    /// More of the agent's options, as they follow -agentpath
    #[arg(long, value_name = "OPTIONS")]
    agent: Vec<String>,
    /// Load the agent from this path, as the JVM sees it, instead of unpacking a copy
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let pid = self.target.any_jvm()?;
        let client = match Client::find(pid, self.target.control.get()) {
            Ok(client) => {
                let ignored = if self.agent.is_empty() { "" } else { ", and keeps its options" };
                eprintln!("indyscope: JVM {pid} already has the agent{ignored}");
                client
            }
            Err(ClientError::NoAgent(_) | ClientError::Stale(_)) => self.load(pid)?,
            Err(error) => return Err(error.into()),
        };
        if !self.relink.is_empty() {
            match client.relink(self.relink)? {
                0 => eprintln!("indyscope: --relink matches no loaded class with call sites"),
                count => {
                    eprintln!("indyscope: relinked {}", units::plural(count as u64, "class file"))
                }
            }
        }
        live::print_state(&client, &Request::Status)
    }

    fn load(&self, pid: u32) -> Result<Client> {
        let jvm = readiness::wait_for_jvm(pid)?;
        // An agent that has lost its socket makes a new one when it is loaded again.
        let loaded = jvm.library("libindyscope").map(PathBuf::from);
        let library = match loaded.or_else(|| self.library.clone()) {
            Some(library) => library,
            None => {
                platform::check(&jvm, embedded::agent().bytes)?;
                embedded::agent().path_for(&jvm.process).with_context(|| {
                    format!("put the agent where JVM {pid} can read it, and name it with --library")
                })?
            }
        };
        let mut options = vec!["profile=off".to_owned()];
        if let Some(directory) = self.target.control.get() {
            options.push(path_option("control", directory)?);
        }
        options.extend(self.agent.iter().cloned());
        hotspot::load_agent(&jvm, &library, &options.join(","))?;
        Client::find(pid, None)
            .or_else(|_| Client::find(pid, self.target.control.get()))
            .ok()
            .with_context(|| {
                format!("JVM {pid} loaded the agent but has no control socket; its stderr says why")
            })
    }
}
