//! What `optimize,specialize=auto` gains on whole programs, with no method named.

use crate::{Bench, Table, Target, Workload, program_file, programs};
use indyscope_integration_tests::{Program, newest_jdk};

const OPTIONS: &str = "optimize,specialize=auto";
/// Each is a class in `programs/automatic`.
const PROGRAMS: [&str; 3] = ["LogStatistics", "Router", "RuleEngine"];

pub fn run(bench: &Bench) {
    let title = format!("`{OPTIONS}`: speed-up over the bare JVM, on {}", newest_jdk());
    let mut table = Table::new(&title, &["Program", "Round", "Speed-up", "Target", "Stubs"]);
    let data_driven = PROGRAMS.map(|name| {
        let program = Program::java(program_file(&format!("automatic/{name}.java")));
        (Workload::new(name, program).seconds(6.0, 1.5).pairs(1), Target::AtLeast(1.5))
    });
    let others = programs::tuned().into_iter().chain(programs::untuned());
    let without_gain = others
        .filter(|workload| workload.name.starts_with("Java:"))
        .map(|workload| (workload.seconds(12.0, 2.0).pairs(1), Target::AtLeast(0.97)));
    for (workload, target) in data_driven.into_iter().chain(without_gain) {
        if !bench.is_selected(&workload.name) {
            continue;
        }
        let results = bench.with_and_without(&workload, &workload.on(newest_jdk()), &[OPTIONS]);
        let (gain, profile) =
            (results[0].times.over(&results[1].times), results[1].outcome.profile());
        let sites = profile.sites().kind("promoted");
        let native = sites.iter().filter(|site| site["optimization"]["kind"] == "native");
        let names: Vec<_> = native.filter_map(|site| site["name"].as_str()).collect();
        table.row(&[
            &workload.name,
            &results[0].times,
            &gain,
            &target.format_verdict(gain.value),
            &names.join(", "),
        ]);
    }
}
