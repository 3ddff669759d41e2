//! The agent's times against the program's own clock, in the same run.

use crate::indified;
use indyscope_integration_tests::{Launch, Outcome, jdks, jdks_from};
use std::ops::RangeInclusive;

const RUN_COUNT: usize = 3;
const CLOSE: RangeInclusive<f64> = 0.8..=1.2;

/// The `total_ns` of the site marked `mark`, over the time that the program printed for it.
pub fn get_time_ratio(outcome: &Outcome, mark: &str) -> f64 {
    let expected_ns: f64 = outcome.printed(&format!("{mark} ")).parse().unwrap();
    let profile = outcome.profile();
    profile.sites().marked(mark).kind("other").one().number("total_ns") as f64 / expected_ns
}

/// Samples are random, so the median of the runs must be in each mark's range.
fn assert_times(launch: &Launch, expected: &[(&str, RangeInclusive<f64>)]) {
    let launch = launch.clone().check_jni(false).agent("");
    let outcomes = [(); RUN_COUNT].map(|()| launch.run());
    for (mark, range) in expected {
        let mut ratios = outcomes.each_ref().map(|outcome| get_time_ratio(outcome, mark));
        ratios.sort_by(f64::total_cmp);
        println!("{} {mark}: {ratios:.2?}", launch.jdk());
        assert!(range.contains(&ratios[RUN_COUNT / 2]), "{} {mark}: {ratios:.2?}", launch.jdk());
    }
}

#[test]
fn total_times_agree_with_the_programs_clock() {
    let timed = indified("Timed", 11);
    let close = ["rare", "chain", "inlined", "unfinished"].map(|mark| (mark, CLOSE));
    // The processor overlaps the leaf with the rest of its loop, so its share is not exactly half.
    let expected: Vec<_> = close.into_iter().chain([("leaf", 0.5..=2.0)]).collect();
    jdks().into_iter().for_each(|jdk| assert_times(&timed(jdk), &expected));
    for jdk in jdks_from(21) {
        assert_times(&timed(jdk).arg("virtual"), &[("rare", CLOSE)]);
    }
}

#[test]
#[ignore = "long: 10 s on each JDK"]
fn bursts_and_short_threads_get_their_time() {
    let timed = indified("Timed", 11);
    for jdk in jdks() {
        assert_times(&timed(jdk).arg("bursts"), &[("burst", CLOSE)]);
        assert_times(&timed(jdk).arg("threads"), &[("burst", CLOSE)]);
    }
}
