//! What to measure, and for how long.

use crate::Times;
use indyscope_integration_tests::{Launch, workspace};
use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

#[derive(clap::Args, Clone, Debug)]
pub struct Bench {
    /// Only the rows whose name holds this text, in any case. Repeatable
    #[arg(long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// How many fresh JVMs of each variant to compare [default: the suite's choice]
    #[arg(long)]
    pub pairs: Option<NonZeroUsize>,
    /// Multiplies every warm-up and measuring time
    #[arg(long, default_value_t = 1.0, value_parser = positive)]
    pub scale: f64,
    /// Keeps the profiles of the measured programs in this directory
    #[arg(long, value_name = "DIR")]
    pub profiles: Option<PathBuf>,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above 0")
}

/// A path under `benchmarks/programs`.
pub fn program_file(path: &str) -> PathBuf {
    workspace().join("benchmarks/programs").join(path)
}

impl Bench {
    /// Whether `--filter` lets this row through.
    pub fn is_selected(&self, row: &str) -> bool {
        let row = row.to_lowercase();
        self.filter.is_empty() || self.filter.iter().any(|text| row.contains(&text.to_lowercase()))
    }

    pub fn pairs_or(&self, default: usize) -> usize {
        self.pairs.map_or(default, NonZeroUsize::get)
    }

    pub fn scaled(&self, seconds: f64) -> Duration {
        Duration::from_secs_f64(seconds * self.scale)
    }

    /// The time from start to exit of each variant, after one run to warm the file cache.
    pub fn wall_times(&self, default_pairs: usize, variants: &[Launch]) -> Vec<Times> {
        let time =
            |launch: &Launch| launch.clone().check_jni(false).run().elapsed.as_nanos() as f64;
        time(&variants[0]);
        let mut times = vec![Times::default(); variants.len()];
        for pair in 0..self.pairs_or(default_pairs) {
            for index in order_variants(variants.len(), pair) {
                times[index].push(time(&variants[index]));
            }
        }
        times
    }
}

/// The order of the variants in one round. It flips each round, so that a drift favours none.
pub(crate) fn order_variants(variants: usize, round: usize) -> impl Iterator<Item = usize> {
    (0..variants).map(move |turn| if round.is_multiple_of(2) { turn } else { variants - 1 - turn })
}
