use anyhow::{Result, ensure};
use clap::{Parser, builder::PossibleValuesParser};
use indyscope_benchmarks::{Bench, suites::SUITES};
use indyscope_integration_tests::workspace;
use std::{env, process::Command};

/// Measures the agent against the bare JVM. INDYSCOPE_TEST_JDK=17 picks the JDK.
#[derive(Parser)]
struct Arguments {
    /// The suites to run [default: all but the optional ones]
    #[arg(value_parser = PossibleValuesParser::new(SUITES.iter().map(|suite| suite.name)))]
    suites: Vec<String>,
    #[command(flatten)]
    bench: Bench,
}

fn main() -> Result<()> {
    let Arguments { suites, bench } = Arguments::parse();
    build_the_product()?;
    if cfg!(debug_assertions) {
        eprintln!("warning: measuring a debug build of the agent; add --release");
    }
    for suite in SUITES {
        if suites.iter().any(|name| name == suite.name) || suites.is_empty() && !suite.optional {
            (suite.run)(&bench);
        }
    }
    Ok(())
}

/// Under `cargo run`, brings the agent and the command up to date, in the same profile.
fn build_the_product() -> Result<()> {
    let Some(cargo) = env::var_os("CARGO") else { return Ok(()) };
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let mut build = Command::new(cargo);
    build.args(["build", "--profile", profile]).current_dir(workspace());
    ensure!(build.status()?.success(), "cannot build the agent");
    Ok(())
}
