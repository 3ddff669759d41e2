//! `indyscope diff`: what changed between two profiles.

use crate::reporting::{CHECK_FAILED, Destination, SiteFilter, read};
use anyhow::ensure;
use indyscope_profile::diff::Diff;
use indyscope_profile::text::{self, escape_control_chars};
use indyscope_profile::{Format, Profile, write_json};
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier JSON profile
    before: PathBuf,
    /// The later one
    after: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    filter: SiteFilter,
    /// Exit with 3 if a site, or all of them together, got slower by more than this
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_on_regression: Option<f64>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Args { before, after, destination, filter, fail_on_regression } = self;
        let format = destination.format()?;
        let is_supported = matches!(format, Format::Text | Format::Json);
        ensure!(is_supported, "diff writes text or JSON, not {}", format.name());
        let files = [before, after];
        destination.reject_overwriting_inputs(&files)?;
        let load = |file| read(file).map(Profile::fold_sites);
        let (before, after) = thread::scope(|scope| {
            let before = scope.spawn(|| load(&files[0]));
            let after = load(&files[1]);
            (before.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), after)
        });
        let (before, after) = (before?, after?);
        let diff = Diff::new(&before, &after, &filter.selection());
        // Freeing 200,000 sites one by one would take a tenth of the whole run.
        std::mem::forget((before, after));
        destination.write(|out| match format {
            Format::Json => write_json(&diff, out),
            _ => out.write_all(text::diff(&diff, filter.rows(), &destination.style()).as_bytes()),
        })?;
        let Some(percent) = fail_on_regression else { return Ok(ExitCode::SUCCESS) };
        // A run that was not profiled would pass any check.
        for (file, run) in files.iter().zip([&diff.before, &diff.after]) {
            ensure!(run.calls > 0, "{file:?} has no calls to compare, so it cannot pass a check");
        }
        let mut regressions: Vec<String> = (diff.regressions(percent))
            .map(|site| format!("{} at {}: {}", site.name, site.place, site.time.describe()))
            .collect();
        if diff.overall.exceeds(percent) {
            regressions.push(format!("all sites together: {}", diff.overall.describe()));
        }
        for regression in &regressions {
            eprintln!(
                "indyscope: regression over {percent}% in {}",
                escape_control_chars(regression)
            );
        }
        Ok(if regressions.is_empty() { ExitCode::SUCCESS } else { CHECK_FAILED.into() })
    }
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').trim().parse::<f64>().ok();
    percent
        .filter(|percent| (0.0..f64::INFINITY).contains(percent))
        .ok_or("give a percentage, such as 10 or 2.5")
}
