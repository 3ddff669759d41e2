//! Every command, view and format, on a small input and on one ten times the usual size.

use crate::{
    Bench, Table, Times,
    service::{MANY_SITES, Service, command_for, open_top},
};
use indyscope_integration_tests::Run;
use std::time::{Duration, Instant};

const FEW_SITES: usize = 100;

/// In an order in which each finds the files and the counts that it needs.
const COMMANDS: &[&str] = &[
    "ps",
    "status PID",
    "dump PID",
    "dump PID -o a.json",
    "dump PID -o a.txt",
    "dump PID -o a.html",
    "dump PID -o a.pb.gz",
    "dump PID -o a.collapsed",
    "report a.json",
    "report a.json -n 0",
    "report a.json --sort calls --filter part0",
    "report a.json --site 1",
    "report a.json --by class",
    "report a.json --suggest",
    "report a.json --source . -o b.html",
    "report a.json -o b.json",
    "report a.json -o b.pb.gz",
    "report a.json -o b.collapsed",
    "report a.json b.json",
    "diff a.json b.json",
    "start PID --for 0s -o c.json",
    "start PID --include Part0",
    "start PID --exact",
    "stop PID",
    "optimize PID on",
    "optimize PID off",
    "reset PID",
    "agent-path",
    "completions bash",
];

pub fn run(bench: &Bench) {
    let [small, large] = [FEW_SITES, MANY_SITES].map(|sites| measure(bench, sites));
    let mut table = Table::new("Each command's time", &["Command", "100 sites", "50,000 sites"]);
    for ((words, small), (_, large)) in small.iter().zip(&large) {
        table.row(&[&format!("`{words}`"), small, large]);
    }
}

fn measure(bench: &Bench, sites: usize) -> Vec<(&'static str, Times)> {
    let mut rows = Vec::new();
    let mut time = |words: &'static str, runs: usize, once: &mut dyn FnMut() -> Duration| {
        let mut times = Times::default();
        (0..runs).for_each(|_| times.push(once().as_nanos() as f64));
        rows.push((words, times));
    };
    let launch = Service::launch(sites);
    let mut service = Service::start(&launch);
    for words in ["attach PID", "attach PID --relink Part*"] {
        time(words, 1, &mut || service.time(words));
    }
    service.time("start PID");
    service.ask("call");
    time("top PID, until its first table", 1, &mut || {
        let since = Instant::now();
        let _terminal = open_top(&service.0);
        since.elapsed()
    });
    for words in COMMANDS {
        time(words, bench.pairs_or(3), &mut || service.time(words));
    }
    time("demo", 1, &mut || service.time("demo"));

    time("java, without the agent", 1, &mut || launch.run().elapsed);
    let java = launch.command(service.0.directory());
    let mut run = command_for(&service.0, "run control=off --");
    run.arg(java.get_program()).args(java.get_args());
    time("run -- java", 1, &mut || run.run().elapsed);
    rows
}
