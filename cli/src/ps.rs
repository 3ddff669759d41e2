//! `indyscope ps`: the JVMs of this user, and which have the agent.

use crate::{jvm::Jvm, target::ControlDirectory};
use anyhow::Result;
use indyscope_control::{Client, ClientError, Request};
use indyscope_profile::text::{Style, escape_control_chars, truncate_to_width};
use std::{
    io::{self, Write},
    path::Path,
    process::ExitCode,
    time::Duration,
};

/// One suspended JVM must not hold up the list for long.
const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    control: ControlDirectory,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let width = Style::for_stdout().width.unwrap_or(usize::MAX);
        let print = |[pid, java, agent, profiling, command]: [&str; 5]| {
            let line = format!("{pid:>7}  {java:<9}  {agent:<5}  {profiling:<13}  {command}");
            writeln!(
                io::stdout(),
                "{}",
                truncate_to_width(&escape_control_chars(line.trim_end()), width)
            )
        };
        print(["PID", "JAVA", "AGENT", "PROFILING", "COMMAND"])?;
        for jvm in Jvm::all(self.control.get()) {
            let java = jvm.counter_text("java.property.java.version").unwrap_or("?");
            let profiling = profiling_state(&jvm, self.control.get());
            let agent = if profiling.is_some() { "yes" } else { "no" };
            let pid = jvm.process.pid.to_string();
            print([&pid, java, agent, profiling.unwrap_or("-"), &jvm.command()])?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// None without the agent.
fn profiling_state(jvm: &Jvm, control: Option<&Path>) -> Option<&'static str> {
    let Ok(client) = Client::find(jvm.process.pid, control) else {
        return jvm.library("libindyscope").map(|_| "no socket");
    };
    Some(match client.with_timeout(TIMEOUT).command(&Request::Status) {
        Ok(status) => status.mode.name(),
        Err(ClientError::OtherVersion { .. }) => "other version",
        Err(_) => "no answer",
    })
}
