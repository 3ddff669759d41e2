use crate::{Workspace, assert_contains, known_profile};
use indyscope_integration_tests::Outcome;
use serde_json::{Value, json};

fn check(after: &Value) -> Outcome {
    let workspace = Workspace::with(&known_profile());
    workspace.put("b.json", after.to_string());
    workspace.try_run("diff a.json b.json --fail-on-regression 10%")
}

fn multiply(site: &mut Value, fields: &[&str], factor: f64) {
    for field in fields {
        if let Some(value) = site.pointer_mut(field) {
            *value = json!((value.as_f64().unwrap() * factor) as u64);
        }
    }
}

fn with_shifted_lines() -> Value {
    let mut profile = known_profile();
    for site in profile["sites"].as_array_mut().unwrap() {
        site["line"] = json!(site["line"].as_u64().map(|line| line + 13));
        multiply(site, &["/bci", "/id"], 2.0);
    }
    profile["findings"][0]["site"] = json!(34);
    profile["findings"][0]["place"] = json!("Cart.groovy:20");
    profile
}

#[test]
fn shifted_lines_are_no_change() {
    let text = check(&with_shifted_lines()).succeeded().stdout;
    assert_contains(&text, &["still: cache-overflow at Cart.groovy:20", "No site changed"]);
}

#[test]
fn a_slower_site_is_ranked_first_and_fails_the_check() {
    let mut after = with_shifted_lines();
    multiply(&mut after["sites"][0], &["/self_ns", "/total_ns"], 1.5);
    after["sites"][1]["state"] = json!("polymorphic");
    let outcome = check(&after);
    assert_eq!(outcome.status.code(), Some(3), "{outcome}");
    assert_contains(&outcome.stdout, &["+50% 5.00 s → 7.50 s", "monomorphic → polymorphic"]);
    assert_contains(&outcome.stderr, &["price at Cart.groovy:20: +50%"]);
}

#[test]
fn growth_within_the_allowance_passes() {
    let mut after = known_profile();
    multiply(&mut after["sites"][0], &["/self_ns", "/total_ns"], 1.08);
    check(&after).succeeded();
}

#[test]
fn a_longer_run_is_compared_by_rates() {
    let mut after = known_profile();
    multiply(&mut after, &["/process/profiled_ns"], 3.0);
    for site in after["sites"].as_array_mut().unwrap() {
        multiply(site, &["/calls", "/self_ns", "/total_ns", "/split/self_waiting_ns"], 3.0);
    }
    assert_contains(
        &check(&after).succeeded().stdout,
        &["per second", "300k/s → 300k/s", "No site changed"],
    );
}

#[test]
fn a_fixed_finding_is_gone() {
    let mut after = known_profile();
    after["findings"] = json!([]);
    after["sites"][0]["cache_limit"]["entries"] = json!(8);
    after["sites"][0]["split"] = json!(null);
    assert_contains(&check(&after).stdout, &["gone: cache-overflow at Cart.groovy:7"]);
}

#[test]
fn a_run_without_calls_passes_no_check() {
    let outcome = check(&json!({"format": 1, "process": {}, "sites": []}));
    assert_eq!(outcome.status.code(), Some(1), "{outcome}");
}
