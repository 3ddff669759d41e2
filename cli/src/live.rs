//! `start`, `stop`, `reset`, `status`, `optimize` and `dump`: one request each to a running agent.

use crate::{output::Output, target::Target};
use anyhow::Result;
use indyscope_control::{Client, Request, Selection, Status};
use indyscope_profile::{Mode, text::escape_control_chars, units};
use signal_hook::{consts::SIGINT, low_level::pipe};
use std::{
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

#[derive(clap::Args)]
#[command(mut_arg("files", |arg| arg.requires("duration")))]
pub struct Start {
    #[command(flatten)]
    target: Target,
    /// Put every call through the filters, instead of sampling types and times
    #[arg(long, conflicts_with = "profile")]
    exact: bool,
    /// `sample` counts every call, but recompiles all code that holds a site [default: adaptive]
    #[arg(long, value_name = "MODE", value_parser = ["adaptive", "sample", "exact"])]
    profile: Option<String>,
    /// Profile only the sites in matching classes or source files; repeatable
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Profile for this long (30s, 5m), report that window alone, and go back to the earlier state
    #[arg(long = "for", value_name = "DURATION", value_parser = parse_duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    output: Output,
}

impl Start {
    pub fn run(self) -> Result<ExitCode> {
        let mode = match self.profile.as_deref().or(self.exact.then_some("exact")) {
            Some("exact") => Mode::Exact,
            Some("sample") => Mode::Sample,
            _ => Mode::Adaptive,
        };
        let selection = Selection::new(mode, self.include);
        let Some(duration) = self.duration else {
            return command(&self.target, &Request::Start(selection));
        };
        self.output.check()?;
        let client = self.target.client()?;
        let window = client.open_window(selection, duration)?;
        pipe::register(SIGINT, window.interrupter()?)?;
        let (pid, length) = (client.pid(), humantime::format_duration(duration));
        eprintln!("indyscope: profiling JVM {pid} for {length}; Ctrl-C ends it early");
        self.output.deliver_dump(&window.wait()?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, humantime::DurationError> {
    let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
    humantime::parse_duration(&format!("{text}{unit}"))
}

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Optimize {
    #[command(flatten)]
    target: Target,
    #[arg(value_parser = ["on", "off"])]
    switch: String,
}

impl Optimize {
    pub fn run(self) -> Result<ExitCode> {
        command(&self.target, &Request::Optimize(self.switch == "on"))
    }
}

#[derive(clap::Args)]
pub struct Dump {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
}

impl Dump {
    pub fn run(self) -> Result<ExitCode> {
        self.output.check()?;
        self.output.deliver_dump(&self.target.client()?.dump()?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Sends a request, and prints the state that it leaves.
pub fn command(target: &Target, request: &Request) -> Result<ExitCode> {
    print_state(&target.client()?, request)
}

pub fn print_state(client: &Client, request: &Request) -> Result<ExitCode> {
    let status = client.command(request)?;
    writeln!(io::stdout(), "{}", describe(client.pid(), &status))?;
    Ok(ExitCode::SUCCESS)
}

/// `JVM 4242 (app.jar): profile=sample, 1,200 sites, 30.0 s profiled`, in the words of the options.
pub fn describe(pid: u32, status: &Status) -> String {
    let mut parts = vec![format!("profile={}", status.mode.name())];
    parts.extend(status.include.iter().map(|glob| format!("include={glob}")));
    parts.extend(status.optimize.iter().map(|level| format!("optimize={level}")));
    let late = if status.attached { " linked since the attach" } else { "" };
    parts.push(format!("{}{late}", units::plural(status.sites as u64, "site")));
    parts.push(match status.profiled_ns {
        0 => "nothing profiled".into(),
        ns => format!("{} profiled", units::duration(ns)),
    });
    escape_control_chars(&format!("JVM {pid} ({}): {}", status.command, parts.join(", ")))
        .into_owned()
}
