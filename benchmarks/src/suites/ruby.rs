//! What inline caches gain on JRuby, beside JRuby with invokedynamic off.

use crate::{Bench, Ratio, Table, Target, Workload, program_file};
use indyscope_integration_tests::{JRuby, Program};

const MECHANISMS: [&str; 10] = [
    "call",
    "attribute",
    "variable",
    "super",
    "module_super",
    "send",
    "respond_to",
    "kind_of",
    "case_equality",
    "integer",
];

pub fn run_mechanisms(bench: &Bench) {
    let workloads = MECHANISMS.map(|mechanism| {
        let program = Program::jruby(JRuby::V10_1, program_file("caches/mechanisms.rb"));
        (Workload::new(format!("JRuby 10.1: {mechanism}"), program).seconds(2.0, 0.6), mechanism)
    });
    compare_variants(bench, "JRuby's mechanisms", &workloads, 3.0);
}

/// Needs Debian's `ruby-liquid` and `ruby-activemodel`, or a `GEM_HOME` that has them.
pub fn run_programs(bench: &Bench) {
    let programs = [
        ("Liquid", JRuby::V10_1, "whole/liquid.rb"),
        ("ActiveModel", JRuby::V9_4, "whole/validation.rb"),
        ("PP and ERB", JRuby::V10, "whole/pretty.rb"),
        ("RDoc", JRuby::V9_4, "whole/rdoc.rb"),
    ];
    let workloads = programs.map(|(name, jruby, script)| {
        let program = Program::jruby(jruby, program_file(script));
        let workload = Workload::new(format!("JRuby {}: {name}", jruby.version()), program);
        (workload.seconds(30.0, 4.0).until_compiled().pairs(2), "")
    });
    let (mut table, gains) = compare_variants(bench, "Whole Ruby programs", &workloads, 0.97);
    if gains.len() > 1 {
        let mean = Ratio::geometric_mean(&gains);
        table.row(&[
            &"Geometric mean",
            &"",
            &"",
            &mean,
            &Target::AtLeast(1.3).format_verdict(mean.value),
        ]);
    }
}

/// Runs each workload with its argument. Returns the table so far, and each row's speed-up.
fn compare_variants(
    bench: &Bench,
    title: &str,
    workloads: &[(Workload, &str)],
    target: f64,
) -> (Table, Vec<Ratio>) {
    let title = format!("{title}: speed over JRuby with invokedynamic and no agent, on JDK 21");
    let mut table =
        Table::new(&title, &["Work", "Round without", "Indy off", "`optimize=pic`", "Target"]);
    let mut gains = Vec::new();
    for (workload, argument) in workloads.iter().filter(|it| bench.is_selected(&it.0.name)) {
        let Some(jdk) = workload.program.jdk_near(21) else { continue };
        let baseline = workload.on(jdk).arg(argument);
        let without_indy =
            baseline.clone().env("_JAVA_OPTIONS", "-Djruby.compile.invokedynamic=false");
        let optimized = baseline.clone().agent("profile=off,optimize=pic");
        let results = bench.throughput(workload, &[baseline, without_indy, optimized]);
        let [indy_off, gain] = [1, 2].map(|index| results[0].times.over(&results[index].times));
        table.row(&[
            &workload.name,
            &results[0].times,
            &indy_off,
            &gain,
            &Target::AtLeast(target).format_verdict(gain.value),
        ]);
        gains.push(gain);
    }
    (table, gains)
}
