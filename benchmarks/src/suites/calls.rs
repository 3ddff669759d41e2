//! What one call of a site costs in each mode, alone and from many threads.

use crate::{Bench, Table, Target, Times, Workload, jmh_program, program_file};
use indyscope_integration_tests::{Program, agent_flag, jdk, newest_jdk};
use std::thread::available_parallelism;

const MODES: [&str; 4] = ["off", "adaptive", "sample", "exact"];

pub fn run(bench: &Bench) {
    single_calls(bench);
    exact_against_jfr(bench);
    virtual_threads(bench);
}

fn in_mode(mode: &str) -> Vec<String> {
    vec![agent_flag(&format!("profile={mode},file=profile.json,control=off"))]
}

/// The times of the JMH method `name`, with no agent and then in each variant.
fn measure(bench: &Bench, name: &str, threads: usize, variants: &[Vec<String>]) -> Vec<Times> {
    let program = jmh_program(&program_file("calls/SingleCalls.java"));
    let variants = [&[Vec::new()], variants].concat();
    let args = [&format!("\\.{name}$"), "-t", &threads.to_string()];
    bench.jmh(&program, newest_jdk(), &args, &variants).remove(name).expect("the method's times")
}

fn single_calls(bench: &Bench) {
    let title = format!("One call, on {}", newest_jdk());
    let mut table =
        Table::new(&title, &["Site", "No agent", "`off`", "`adaptive`", "`sample`", "`exact`"]);
    for (row, method) in [("Lambda creation", "lambda"), ("String concatenation", "concat")] {
        if bench.is_selected(row) {
            let times = measure(bench, method, 1, &MODES.map(in_mode));
            table.row(&[&row, &times[0], &times[1], &times[2], &times[3], &times[4]]);
        }
    }

    if bench.is_selected("All cores") {
        let cores = available_parallelism().map_or(1, usize::from);
        let added = |threads| {
            let times = measure(bench, "lambda", threads, &[in_mode("sample")]);
            times[1].mean() - times[0].mean()
        };
        contention_row("All cores", &format!("{cores} threads"), added(1), added(cores));
    }
}

fn contention_row(title: &str, many: &str, alone: f64, shared: f64) {
    let title = format!("{title} at one site: nanoseconds that `sample` adds to a call");
    let mut table = Table::new(&title, &["1 thread", many, "Difference", "Target"]);
    let [one, all, difference] = [alone, shared, shared - alone].map(|ns| format!("{ns:.2}"));
    table.row(&[&one, &all, &difference, &Target::AtMost(1.0).format_verdict(shared - alone)]);
}

fn exact_against_jfr(bench: &Bench) {
    let row = "`exact` against JFR's method timing";
    if !bench.is_selected(row) || jdk(25).is_none() {
        return;
    }
    let jfr = "-XX:StartFlightRecording:settings=none,+jdk.MethodTiming#enabled=true,\
               +jdk.MethodTiming#filter=calls.SingleCalls::adder";
    let times = measure(bench, "lambda", 1, &[in_mode("exact"), vec![jfr.to_owned()]]);
    let [exact, jfr] = [1, 2].map(|variant| times[variant].mean() - times[0].mean());
    let title = format!("{row}: nanoseconds added to a call");
    let cells = [exact, jfr, exact / jfr].map(|figure| format!("{figure:.2}"));
    Table::new(&title, &["`exact`", "JFR", "Ratio", "Target"]).row(&[
        &cells[0],
        &cells[1],
        &cells[2],
        &Target::AtMost(0.5).format_verdict(exact / jfr),
    ]);
}

fn virtual_threads(bench: &Bench) {
    const THREADS: usize = 100_000;
    const CALLS_PER_ROUND: usize = 100_000_000;
    let program = Program::java(program_file("calls/VirtualThreads.java")).release(21);
    let Some(jdk) = program.jdk_near(25).filter(|_| bench.is_selected("Virtual threads")) else {
        return;
    };
    let workload = Workload::new("Virtual threads", program).seconds(1.5, 2.0);
    let added = |threads: usize| {
        let bare =
            workload.on(jdk).args([threads, CALLS_PER_ROUND / threads].map(|n| n.to_string()));
        let results = bench.with_and_without(&workload, &bare, &["profile=sample"]);
        // Wall time hides a cost that the cores share out among themselves.
        let cores = available_parallelism().map_or(1, usize::from).min(threads);
        (results[1].times.mean() - results[0].times.mean()) * cores as f64 / CALLS_PER_ROUND as f64
    };
    contention_row("Virtual threads", "100,000 threads", added(1), added(THREADS));
}
