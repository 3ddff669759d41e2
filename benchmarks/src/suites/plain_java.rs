//! What promoted calls and lambda bodies cost where nothing is gained from them.

use crate::{Bench, Table, Target, Throughput, Workload, program_file};
use indyscope_integration_tests::{Program, newest_jdk};

pub fn promoted_calls(bench: &Bench) {
    let title = format!(
        "A promoted call that gains nothing: time over that without the agent, on {}",
        newest_jdk()
    );
    let columns = [
        "Call",
        "Its time",
        "`off`",
        "Target",
        "`adaptive`",
        "Target",
        "`off` and `optimize`",
        "Target",
    ];
    let mut table = Table::new(&title, &columns);
    for (size, length) in [("100 steps", "100"), ("3 steps", "3")] {
        for (kind, receivers) in
            [("Static", "0"), ("Interface, 1 class", "1"), ("Interface, 2 classes", "2")]
        {
            let program = Program::java(program_file("plain/NoGain.java"));
            let workload = Workload::new(format!("{kind}, {size}"), program).seconds(1.5, 1.0);
            if !bench.is_selected(&workload.name) {
                continue;
            }
            let method = if receivers == "0" { "NoGain::hash" } else { "NoGain.Digest::of" };
            let modes = ["profile=off", "profile=adaptive", "profile=off,optimize"];
            let options = modes.map(|mode| format!("specialize={method},{mode}"));
            let launch = workload.on(newest_jdk()).args([receivers, length]);
            let results =
                bench.with_and_without(&workload, &launch, &options.each_ref().map(String::as_str));
            let call = format!(
                "{:.1}ns",
                results[0].times.mean() / calls_a_round(&results[2], "promoted") as f64
            );
            let [off, adaptive, optimize] =
                [1, 2, 3].map(|mode| results[mode].times.over(&results[0].times));
            let met = [off, adaptive, optimize]
                .map(|cost| Target::AtMost(1.02).format_verdict(cost.value));
            table.row(&[
                &workload.name,
                &call,
                &off,
                &met[0],
                &adaptive,
                &met[1],
                &optimize,
                &met[2],
            ]);
        }
    }
}

pub fn lambda_bodies(bench: &Bench) {
    let title =
        format!("Streams with `lambdas=on`: time over that without the agent, on {}", newest_jdk());
    let mut table =
        Table::new(&title, &["Pipelines", "Round", "Bodies run a round", "Cost", "Target"]);
    for name in ["report", "words", "arithmetic"].into_iter().filter(|name| bench.is_selected(name))
    {
        let workload =
            Workload::new(name, Program::java(program_file("plain/Streams.java"))).pairs(4);
        let results = bench.with_and_without(
            &workload,
            &workload.on(newest_jdk()).arg(name),
            &["lambdas=on"],
        );
        let (bodies, cost) =
            (calls_a_round(&results[1], "lambda-body"), results[1].times.over(&results[0].times));
        table.row(&[
            &name,
            &results[0].times,
            &bodies,
            &cost,
            &Target::AtMost(1.15).format_verdict(cost.value),
        ]);
    }
}

fn calls_a_round(result: &Throughput, kind: &str) -> u64 {
    let calls = result.outcome.profile().sites().kind(kind).calls() / result.rounds;
    assert!(calls > 1, "the agent counted no calls of kind {kind}");
    calls
}
