//! What a profile says of its sites' caches.

use indyscope_integration_tests::{DifferentialRun, Profile, Sites, test_size, wait_until};
use serde_json::Value;

/// Repeats the step until a cache has taken calls on each of the marked lines.
#[track_caller]
pub fn until_cached(pair: &mut DifferentialRun, step: &str, marks: &[&str]) -> Profile {
    let cached =
        |profile: &Profile| marks.iter().all(|mark| takes_calls(&profile.sites().marked(mark)));
    pair.repeat_until(step, &format!("caches at {marks:?}"), cached)
}

/// Runs seeded sequences of calls and changes: `INDYSCOPE_TEST_SIZE` of them or else `default`, and
/// then more until caches are seen to have taken some of their calls.
#[track_caller]
pub fn random_steps(pair: &mut DifferentialRun, default: u64) {
    let hits = |pair: &DifferentialRun| -> u64 {
        pair.profile().sites().iter().map(|site| count(&site["optimization"], "hits")).sum()
    };
    let mut steps = (0..).map(|seed| format!("random {seed}"));
    steps.by_ref().take(test_size(default) as usize).for_each(|step| drop(pair.step(&step)));
    let before = hits(pair);
    wait_until("hits in a random sequence", || {
        pair.step(&steps.next()?);
        (hits(pair) > before).then_some(())
    });
}

/// Whether one of the sites has a cache that has been seen to take calls.
pub fn takes_calls(sites: &Sites) -> bool {
    sites.iter().any(|site| {
        site["optimization"]["kind"] == "pic" && count(&site["optimization"], "hits") > 0
    })
}

/// The `optimization` of the one site with this name.
#[track_caller]
pub fn optimization(profile: &Profile, name: &str) -> Value {
    profile.sites().named(name).one()["optimization"].clone()
}

pub fn count(optimization: &Value, field: &str) -> u64 {
    optimization["cache"][field].as_u64().unwrap_or(0)
}

pub fn entries(optimization: &Value) -> Vec<&str> {
    optimization["cache"]["entries"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

pub fn says(optimization: &Value, words: &str) -> bool {
    optimization["reason"].as_str().is_some_and(|reason| reason.contains(words))
}
