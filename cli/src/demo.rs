//! `indyscope demo`: the profile of a small built-in program, and its speed with and without `optimize`.

use crate::{embedded, output::Output};
use anyhow::{Context, Result, ensure};
use std::{
    env, fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
};

/// How long each of the three JVMs works.
const RUN_MILLISECONDS: &str = "1200";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

/// What one run of `demo.Shop` prints.
struct Measurement {
    total_cents: u64,
    ns_per_item: f64,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        self.output.check()?;
        let temporary_directory = tempfile::Builder::new().prefix("indyscope-demo-").tempdir()?;
        let directory = temporary_directory.path();
        fs::write(directory.join("demo.jar"), indyscope_java_shim::DEMO_JAR)?;
        fs::write(directory.join("api.jar"), indyscope_java_shim::API_JAR)?;
        let library = embedded::agent().path()?;
        let run_with_agent = |options: &str| {
            let agent = format!("-agentpath:{}={options},control=off", library.display());
            run_shop(directory, Some(&agent))
        };

        eprintln!("The demo prices orders by a script, `order.rules`, whose runtime has a flaw.\n");
        run_with_agent("file=profile.json")?;
        self.output.deliver(&indyscope_profile::load(&directory.join("profile.json"))?)?;

        eprintln!("\nThe same program, measured in two more JVMs:");
        let baseline = run_shop(directory, None)?;
        eprintln!("{:>8.1} ns an item without the agent", baseline.ns_per_item);
        let optimized = run_with_agent("optimize,profile=off,file=optimized.json")?;
        ensure!(
            optimized.total_cents == baseline.total_cents,
            "the demo's total is {} with `optimize`, but {} without it",
            optimized.total_cents,
            baseline.total_cents
        );
        eprintln!(
            "{:>8.1} ns an item with `optimize`: {:.1}x as fast, with the same total",
            optimized.ns_per_item,
            baseline.ns_per_item / optimized.ns_per_item
        );
        eprintln!("\nThe gain depends on a program's share of dispatch, which is large here.");
        eprintln!("Now your own program: indyscope run -- java -jar app.jar");
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs `demo.Shop` from the jars in `directory`, with the JVM option `agent` if there is one.
fn run_shop(directory: &Path, agent: Option<&str>) -> Result<Measurement> {
    let run_java = |java: PathBuf| {
        let mut command = Command::new(java);
        command.args(agent).args(["-jar", "demo.jar", RUN_MILLISECONDS]);
        command.current_dir(directory).stderr(Stdio::inherit()).output()
    };
    let output = match (run_java("java".into()), env::var_os("JAVA_HOME")) {
        (Err(error), Some(home)) if error.kind() == ErrorKind::NotFound => {
            run_java(PathBuf::from(home).join("bin/java"))
        }
        (output, _) => output,
    };
    let output = output.context("the demo needs Java 11 or later, on PATH or in JAVA_HOME")?;
    let (status, stdout) = (output.status, String::from_utf8_lossy(&output.stdout));
    ensure!(status.success(), "the demo's JVM failed ({status}); it needs Java 11 or later");
    // The JVM logs to stdout too, where JAVA_TOOL_OPTIONS asks for it.
    let measurement = stdout.lines().find_map(|line| {
        let (total_cents, ns_per_item) = line.split_once(' ')?;
        let (total_cents, ns_per_item) = (total_cents.parse().ok()?, ns_per_item.parse().ok()?);
        Some(Measurement { total_cents, ns_per_item })
    });
    measurement.with_context(|| format!("the demo's JVM printed no measurement: {stdout:?}"))
}
