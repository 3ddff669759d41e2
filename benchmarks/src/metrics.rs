//! Times, their ratios, and the targets that those are held to.

use std::{fmt, time::Duration};

/// Nanoseconds for one piece of work, from each of several JVMs. Displays as their mean.
#[derive(Clone, Debug, Default)]
pub struct Times(Vec<f64>);

impl Times {
    pub fn push(&mut self, nanoseconds: f64) {
        self.0.push(nanoseconds);
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// This time divided by the other's. `with.over(without)` is a cost, the reverse a speed-up.
    pub fn over(&self, other: &Self) -> Ratio {
        let logarithms: Vec<f64> = self.0.iter().zip(&other.0).map(|(a, b)| (a / b).ln()).collect();
        let count = logarithms.len() as f64;
        let mean = logarithms.iter().sum::<f64>() / count;
        let squares: f64 = logarithms.iter().map(|logarithm| (logarithm - mean).powi(2)).sum();
        let degrees_of_freedom = count - 1.0;
        Ratio {
            value: mean.exp(),
            variance: squares / degrees_of_freedom / count,
            degrees_of_freedom,
        }
    }
}

impl fmt::Display for Times {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.mean() {
            mean if mean < 1000.0 => write!(out, "{mean:.2}ns"),
            mean => write!(out, "{:.2?}", Duration::from_nanos(mean as u64)),
        }
    }
}

/// The geometric mean of the ratios of pairs of JVMs. Displays with its 95% confidence interval.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    pub value: f64,
    /// Of the logarithm of `value`. Not a number after one pair.
    variance: f64,
    degrees_of_freedom: f64,
}

impl Ratio {
    /// The interval treats `ratios` as independent, and covers these rows only, not other programs.
    pub fn geometric_mean(ratios: &[Self]) -> Self {
        let sum = |term: fn(&Self) -> f64| ratios.iter().map(term).sum::<f64>();
        let (count, variance) = (ratios.len() as f64, sum(|ratio| ratio.variance));
        Self {
            value: (sum(|ratio| ratio.value.ln()) / count).exp(),
            variance: variance / count.powi(2),
            // The Welch-Satterthwaite approximation.
            degrees_of_freedom: variance.powi(2)
                / sum(|ratio| ratio.variance.powi(2) / ratio.degrees_of_freedom),
        }
    }

    /// Student's 95% interval, or `None` after one pair.
    pub fn get_interval(&self) -> Option<(f64, f64)> {
        let degrees = Some(self.degrees_of_freedom.round()).filter(|&degrees| degrees >= 1.0)?;
        // The 97.5th percentile of Student's distribution. The series is within 0.2% past the table.
        let percentile = [12.706, 4.303, 3.182, 2.776, 2.571].get(degrees as usize - 1).copied();
        let percentile = percentile.unwrap_or(1.96 + 2.372 / degrees + 3.2 / degrees.powi(2));
        let factor = (percentile * self.variance.sqrt()).exp();
        Some((self.value / factor, self.value * factor))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.get_interval() {
            Some((low, high)) => write!(out, "{:.2} ({low:.2} to {high:.2})", self.value),
            None => write!(out, "{:.2} (no interval)", self.value),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Target {
    /// A table cell with the target, and whether the value meets it.
    pub fn format_verdict(self, value: f64) -> String {
        let (sign, bound, met) = match self {
            Self::AtMost(bound) => ('≤', bound, value <= bound),
            Self::AtLeast(bound) => ('≥', bound, value >= bound),
        };
        format!("{sign} {bound}: {}", if met { "met" } else { "**missed**" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_covers_the_true_ratio_95_times_of_100() {
        let mut random = fastrand::Rng::with_seed(14);
        let mut measure = |time: f64| {
            let mut draw_noise = || (0..12).map(|_| random.f64() - 0.5).sum::<f64>() * 0.15;
            Times((0..4).map(|_| time * draw_noise().exp()).collect())
        };
        let mut covers = |row_count| {
            let rows: Vec<Ratio> =
                (0..row_count).map(|_| measure(1.3).over(&measure(1.0))).collect();
            Ratio::geometric_mean(&rows)
                .get_interval()
                .is_some_and(|(low, high)| low < 1.3 && 1.3 < high)
        };
        for row_count in [1, 5] {
            let covered = (0..2000).filter(|_| covers(row_count)).count();
            assert!((1860..1950).contains(&covered), "{covered} of 2000 with {row_count} rows");
        }
    }

    #[test]
    fn a_gain_and_an_equal_loss_cancel_in_the_geometric_mean() {
        let ratios = [4.0, 0.25].map(|time| Times(vec![time]).over(&Times(vec![1.0])));
        assert_eq!(Ratio::geometric_mean(&ratios).to_string(), "1.00 (no interval)");
    }
}
