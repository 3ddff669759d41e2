//! What it costs to toggle, dump and watch a running JVM.

use crate::{
    Bench, Table, Target, Workload, program_file, programs,
    service::{MANY_SITES, Service, command_for, open_top},
};
use indyscope_integration_tests::{Groovy, JRuby, Process, Program, Run, newest_jdk};
use std::{fs, thread, time::Duration, time::Instant};

const TOGGLES: usize = 1000;
const LOAD_THREADS: usize = 8;

pub fn run(bench: &Bench) {
    let names = ["commands", "top", "after stop", "while switching", "toggles"];
    for (name, part) in names.into_iter().zip([commands, top, after_stop, while_switching, toggles])
    {
        if bench.is_selected(name) {
            part(bench);
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn commands(bench: &Bench) {
    let mut service = Service::start(&Service::launch(MANY_SITES).agent("profile=off,interval=0"));
    service.ask("busy thread");
    thread::sleep(bench.scaled(5.0));
    // The first row's command touches no site: its pauses are the machine's and the collector's.
    let commands = ["status PID", "start PID", "dump PID -o dump.json", "stop PID"];
    let mut results = [const { (Vec::new(), 0f64) }; 4];
    for _ in 0..bench.pairs_or(5) {
        for (words, (times, pause)) in commands.iter().zip(&mut results) {
            service.ask("pause");
            times.push(milliseconds(service.time(words)));
            thread::sleep(bench.scaled(1.0));
            *pause = pause.max(service.ask("pause") / 1e6);
        }
    }
    assert_eq!(service.ask("end"), 0.0, "wrong results");

    let title =
        format!("Commands on 50,000 sites that a thread keeps calling, on {}", newest_jdk());
    let columns = ["Command", "Mean ms", "Slowest ms", "Target", "Longest pause ms", "Target"];
    let mut table = Table::new(&title, &columns);
    for (words, (times, pause)) in commands.iter().zip(results) {
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        let slowest = times.into_iter().fold(0.0, f64::max);
        let targets = [
            Target::AtMost(500.0).format_verdict(slowest),
            Target::AtMost(50.0).format_verdict(pause),
        ];
        let [mean, slowest, pause] = [mean, slowest, pause].map(|ms| format!("{ms:.0}"));
        table.row(&[&format!("`{words}`"), &mean, &slowest, &targets[0], &pause, &targets[1]]);
    }
}

/// On a busy JVM, a hundredth is lost in the noise. So the JVM is idle, and all it spends is counted.
fn top(bench: &Bench) {
    let mut service = Service::start(&Service::launch(MANY_SITES).agent("interval=0"));
    service.ask("call");
    let percent_of_a_core = |jvm: &Process| {
        thread::sleep(bench.scaled(2.0));
        let (since, before) = (Instant::now(), jvm.processor_time(""));
        thread::sleep(bench.scaled(6.0));
        100.0 * jvm.processor_time("").saturating_sub(before).div_duration_f64(since.elapsed())
    };
    let unprofiled = percent_of_a_core(&service.0);
    let _terminal = open_top(&service.0);
    let profiled = percent_of_a_core(&service.0);
    let title = "The JVM's processor time under `top`, with 50,000 called sites, in % of one core";
    let [without, with, cost] =
        [unprofiled, profiled, profiled - unprofiled].map(|p| format!("{p:.2}"));
    Table::new(title, &["Without `top`", "With", "Cost", "Target"]).row(&[
        &without,
        &with,
        &cost,
        &Target::AtMost(1.0).format_verdict(profiled - unprofiled),
    ]);
}

fn after_stop(bench: &Bench) {
    let fib = Program::groovy(Groovy::V5, program_file("tiny/fib.groovy"));
    let workloads =
        [Workload::new("Groovy: fib", fib), programs::markup_builder(Groovy::V5).pairs(1)];
    let title = "Time after `start` and `stop`, over that of a JVM that stayed `off`";
    let mut table = Table::new(title, &["Program", "Ratio", "Target"]);
    for workload in workloads {
        let off = workload.on(newest_jdk()).agent("profile=off");
        let toggles: [fn(&Process); 2] = [
            |jvm| drop(command_for(jvm, "start PID").run()),
            |jvm| drop(command_for(jvm, "stop PID").run()),
        ];
        let results = bench.throughput_after(&workload, &[off.clone(), off], &toggles);
        assert!(results[1].outcome.profile().sites().calls() > 0, "the agent counted no calls");
        let ratio = results[1].times.over(&results[0].times);
        table.row(&[&workload.name, &ratio, &Target::AtMost(1.02).format_verdict(ratio.value)]);
    }
}

fn while_switching(bench: &Bench) {
    let program = Program::jruby(JRuby::V10, program_file("whole/pretty.rb"));
    let Some(jdk) = program.jdks().pop() else { return };
    let workload = Workload::new("JRuby: PP and ERB", program).seconds(0.0, 10.0).until_compiled();
    let title = "Time of a warm JRuby program in the 10 s after a command, over that without it";
    let mut table = Table::new(title, &["Command", "Ratio", "Target"]);
    let mut add_row = |name: &str, options, command: fn(&Process)| {
        let launch = workload.on(jdk).agent(options);
        let results = bench.throughput_after(&workload, &[launch.clone(), launch], &[command]);
        let ratio = results[1].times.over(&results[0].times);
        table.row(&[&name, &ratio, &Target::AtMost(1.0 / 0.9).format_verdict(ratio.value)]);
    };
    add_row("`start`", "profile=off", |jvm| drop(command_for(jvm, "start PID").run()));
    add_row("`stop`", "profile=adaptive", |jvm| drop(command_for(jvm, "stop PID").run()));
}

fn toggles(_: &Bench) {
    let mut service = Service::start(&Service::launch(1000).agent("profile=off,interval=0"));
    for _ in 0..LOAD_THREADS {
        service.ask("paced thread");
    }
    let columns = ["Toggles", "Heap KB", "Resident KB", "Descriptors", "Threads"];
    let mut table = Table::new("Toggles under load from 8 threads; no result was wrong", &columns);
    let mut rows = Vec::new();
    for quarter in 1..=4 {
        let round = ["start PID", "stop PID", "start PID --exact", "stop PID"].iter().cycle();
        for words in round.take(TOGGLES / 4) {
            service.time(words);
        }
        let heap = service.ask("heap") as u64 / 1024;
        let count = |entry| {
            fs::read_dir(format!("/proc/{}/{entry}", service.0.pid())).map_or(0, Iterator::count)
        };
        let resident = service.0.resident_bytes() / 1024;
        rows.push((quarter * TOGGLES / 4, heap, resident, count("fd"), count("task")));
    }
    assert_eq!(service.ask("end"), 0.0, "wrong results");
    for (toggles, heap, resident, descriptors, threads) in rows {
        table.row(&[&toggles, &heap, &resident, &descriptors, &threads]);
    }
}
