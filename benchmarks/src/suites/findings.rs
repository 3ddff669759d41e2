//! Whether the findings' advice pays, and whether healthy programs raise an alarm.

use crate::findings::{FindingCase, finding_cases};
use crate::{Bench, Table, Target, Times, programs};
use indyscope_integration_tests::{Launch, Outcome, newest_jdk};

pub fn run(bench: &Bench) {
    let title = format!(
        "Each rule's program and its fixed variant, without the agent, on {}",
        newest_jdk()
    );
    let mut table =
        Table::new(&title, &["Rule", "Program", "Baseline", "Fixed", "Speed-up", "Target"]);
    for case in finding_cases() {
        let (rule, name) = (case.rule, &case.workload.name);
        let Some(jdk) = case.workload.program.jdks().pop() else { continue };
        if bench.is_selected(&format!("{rule} {name}")) {
            let times = times(bench, &case, &case.on(jdk));
            let gain = times[0].over(&times[1]);
            let verdict = Target::AtLeast(1.0).format_verdict(gain.value);
            table.row(&[&rule, name, &times[0], &times[1], &gain, &verdict]);
        }
    }
}

fn times(bench: &Bench, case: &FindingCase, variants: &[Launch]) -> Vec<Times> {
    if case.is_one_shot {
        return bench.wall_times(2, variants);
    }
    bench.throughput(&case.workload, variants).into_iter().map(|result| result.times).collect()
}

pub fn on_whole_programs(bench: &Bench) {
    let mut table = Table::new("Findings on the whole programs", &["Program", "Findings"]);
    for workload in programs::tuned().into_iter().chain(programs::untuned()) {
        let Some(jdk) = workload.program.jdks().pop() else { continue };
        if bench.is_selected(&workload.name) {
            let launch = workload.on(jdk).agent("");
            let workload = workload.pairs(1);
            let found = headlines(&bench.throughput(&workload, &[launch])[0].outcome);
            table.row(&[
                &workload.name,
                &if found.is_empty() { "none".into() } else { found.join("; ") },
            ]);
        }
    }
}

fn headlines(outcome: &Outcome) -> Vec<String> {
    let profile = outcome.profile();
    let findings = profile["findings"].as_array().into_iter().flatten();
    let headline = |finding: &serde_json::Value| {
        let [rule, place] = ["rule", "place"].map(|field| finding[field].as_str().unwrap_or(""));
        format!("`{rule}` at {}", place.rsplit('/').next().unwrap_or(place))
    };
    findings.map(headline).collect()
}
