//! What profiling costs a warm program.

use crate::{Bench, Ratio, Table, Target, Workload, program_file, programs};
use indyscope_integration_tests::{Groovy, JRuby, Launch, Program, async_profiler, newest_jdk};
use std::fmt::Display;

/// A column of a table, and how it changes the bare launch.
type Variant = (&'static str, fn(Launch) -> Launch);

const ADAPTIVE: Variant = ("`adaptive`", |launch| launch.agent("profile=adaptive"));
/// Shows how far two equal JVMs differ.
const CONTROL: Variant = ("No agent again", |launch| launch);
const SAMPLE: Variant = ("`sample`", |launch| launch.agent("profile=sample"));
const OFF: Variant = ("`off`", |launch| launch.agent("profile=off"));
const ASYNC_PROFILER: Variant = ("async-profiler", |launch| {
    let library = async_profiler();
    launch.jvm_arg(format!("-agentpath:{}=start,event=cpu,file=cpu.collapsed", library.display()))
});

pub fn run(bench: &Bench) {
    whole_programs(
        bench,
        "Whole programs",
        programs::tuned(),
        &[ADAPTIVE, CONTROL, SAMPLE, ASYNC_PROFILER],
    );
}

pub fn untuned(bench: &Bench) {
    let title = "Programs that the agent was not tuned on";
    whole_programs(bench, title, programs::untuned(), &[ADAPTIVE, CONTROL]);
}

pub fn tiny_calls(bench: &Bench) {
    let groovy = Program::groovy(Groovy::V5, program_file("tiny/fib.groovy"));
    let jruby = Program::jruby(JRuby::V9_4, program_file("tiny/fib.rb"));
    let workloads = [Workload::new("Groovy: fib", groovy), Workload::new("JRuby: fib", jruby)];
    let workloads = workloads.map(|fib| fib.pairs(3));
    compare(bench, "Nothing but tiny calls", workloads, &[ADAPTIVE, CONTROL, SAMPLE, OFF], 1.1);
}

fn whole_programs(bench: &Bench, title: &str, workloads: Vec<Workload>, variants: &[Variant]) {
    let workloads = workloads.into_iter().map(Workload::until_compiled);
    let (mut table, costs) = compare(bench, title, workloads, variants, 1.07);
    if costs[0].len() > 1 {
        let means: Vec<Ratio> = costs.iter().map(|column| Ratio::geometric_mean(column)).collect();
        add_row(&mut table, [&"Geometric mean", &"", &""], &means, 1.03);
    }
}

/// Returns the table so far, and each variant's column of costs. `limit` is for the first variant.
fn compare(
    bench: &Bench,
    title: &str,
    workloads: impl IntoIterator<Item = Workload>,
    variants: &[Variant],
    limit: f64,
) -> (Table, Vec<Vec<Ratio>>) {
    let title = format!("{title}: time with a profiler over time without, on {}", newest_jdk());
    let mut columns = vec!["Program", "Round", "Calls a round"];
    columns.extend(variants.iter().map(|(name, _)| *name).chain(["Target for `adaptive`"]));
    let mut table = Table::new(&title, &columns);
    let mut costs = vec![Vec::new(); variants.len()];
    for workload in workloads.into_iter().filter(|workload| bench.is_selected(&workload.name)) {
        let Some(jdk) = workload.program.jdks().pop() else { continue };
        let mut launches = vec![workload.on(jdk)];
        launches.extend(variants.iter().map(|(_, change)| change(workload.on(jdk))));
        let results = bench.throughput(&workload, &launches);
        let (bare, profiled) = (&results[0].times, &results[1]);
        let calls = profiled.outcome.profile().sites().calls() / profiled.rounds;
        assert!(calls > 0, "the agent counted no calls in {}", workload.name);
        let row: Vec<Ratio> = results[1..].iter().map(|result| result.times.over(bare)).collect();
        add_row(&mut table, [&workload.name, bare, &calls], &row, limit);
        costs.iter_mut().zip(row).for_each(|(column, cost)| column.push(cost));
    }
    (table, costs)
}

fn add_row(table: &mut Table, head: [&dyn Display; 3], costs: &[Ratio], limit: f64) {
    let verdict = Target::AtMost(limit).format_verdict(costs[0].value);
    let costs = costs.iter().map(|cost| cost as &dyn Display);
    table.row(&head.into_iter().chain(costs).chain([&verdict as &dyn Display]).collect::<Vec<_>>());
}
