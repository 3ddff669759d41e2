//! The JDK's regular expression engine and date parser, specialized for random patterns.

use std::collections::BTreeMap;

use indyscope_integration_tests::{Jdk, jdks, newest_jdk, test_size};
use indyscope_specializer::Options;

use crate::comparison::Comparison;
use crate::jvm::Jvm;

const CALLS: u64 = 12;

/// Compares the cases that `class` generates for the first `count` seeds.
fn compare(jdk: &'static Jdk, class: &str, count: u64) {
    let jvm = &mut Jvm::start(jdk);
    let (mut patterns, mut native, mut threw) = (0, 0, 0);
    let mut reasons = BTreeMap::<String, u64>::new();
    for seed in 0..count {
        let mut comparison =
            Comparison::new(jvm, &format!("seeded {class} {seed}"), Options::default());
        (0..CALLS).for_each(|_| comparison.warm_up());
        for _ in 0..CALLS {
            comparison
                .call()
                .unwrap_or_else(|mismatch| panic!("{class} {seed} on {jdk}: {mismatch}"));
        }
        let statistics = comparison.statistics;
        patterns += u64::from(statistics.native > 0);
        (native, threw) = (native + statistics.native, threw + statistics.threw);
        let bailout =
            comparison.stub.and_then(Result::err).map(|bailout| format!("bailout: {bailout}"));
        for reason in statistics.exits.iter().chain(&bailout) {
            *reasons.entry(reason.split(" at bytecode").next().unwrap().into()).or_default() += 1;
        }
    }
    let calls = count * CALLS;
    println!(
        "{class} on {jdk}: {patterns} of {count} patterns and {native} of {calls} calls ran natively; {threw} threw"
    );
    reasons.iter().for_each(|(reason, times)| println!("{times:8} {reason}"));
    assert!(native * 2 > calls - threw, "too few ran natively");
}

#[test]
fn random_regexes_agree_with_the_jvm() {
    jdks().into_iter().for_each(|jdk| compare(jdk, "Regexes", 10));
}

#[test]
fn random_date_patterns_agree_with_the_jvm() {
    compare(newest_jdk(), "Dates", 2);
}

#[test]
#[ignore = "takes hours"]
fn many_random_regexes_agree_with_the_jvm() {
    compare(newest_jdk(), "Regexes", test_size(10_000));
}

#[test]
#[ignore = "takes hours"]
fn many_random_date_patterns_agree_with_the_jvm() {
    compare(newest_jdk(), "Dates", test_size(10_000));
}
