//! The `indyscope` command. Each subcommand is a module with its `Args`, which can `run`.

mod attach;
mod child;
mod demo;
mod diff;
mod embedded;
mod jvm;
mod live;
mod output;
mod perf_data;
mod ps;
mod report;
mod reporting;
mod run;
mod target;
mod top;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use embedded::Embedded;
use indyscope_control::Request;
use indyscope_profile::text::escape_control_chars;
use std::{
    io::{self, Write},
    process::ExitCode,
};
use target::Target;

/// Shows what every invokedynamic call site does and costs, and speeds up the hot ones.
#[derive(Parser)]
#[command(name = "indyscope", version)]
enum Command {
    /// Profile a small built-in program, and measure what `optimize` gains on it
    Demo(demo::Args),
    /// Run a command with the agent in every JVM that it starts
    Run(run::Args),
    /// Show one profile, or several merged
    Report(report::Args),
    /// Show what changed between two profiles, site by site
    Diff(diff::Args),
    /// List your JVMs, and which have the agent
    Ps(ps::Args),
    /// Load the agent into a running JVM, with profiling off
    Attach(attach::Args),
    /// Switch profiling on; counts add up until `reset`
    Start(live::Start),
    /// Switch profiling off, and keep the counts
    Stop(Target),
    /// Clear the counts
    Reset(Target),
    /// Tell a JVM's state
    Status(Target),
    /// Switch inline caches and native stubs on or off
    Optimize(live::Optimize),
    /// Take a running JVM's profile now
    Dump(live::Dump),
    /// Watch a JVM's busiest sites live
    Top(top::Args),
    /// Print the path of the agent library, for -agentpath
    AgentPath,
    /// Print the path of the Java API's jar
    ApiJar,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Demo(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Ps(args) => args.run(),
        Command::Attach(args) => args.run(),
        Command::Start(args) => args.run(),
        Command::Stop(target) => live::command(&target, &Request::Stop),
        Command::Reset(target) => live::command(&target, &Request::Reset),
        Command::Status(target) => live::command(&target, &Request::Status),
        Command::Optimize(args) => args.run(),
        Command::Dump(args) => args.run(),
        Command::Top(args) => args.run(),
        Command::AgentPath => print_path(embedded::agent()),
        Command::ApiJar => print_path(embedded::api_jar()),
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_path(file: Embedded) -> Result<ExitCode> {
    writeln!(io::stdout(), "{}", file.path()?.display())?;
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "indyscope", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    execute(Command::parse()).unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough is no failure.
        if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("indyscope: {}", escape_control_chars(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

#[test]
fn the_arguments_are_consistent() {
    Command::command().debug_assert();
}
