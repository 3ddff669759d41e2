//! What inline caches gain, and what they cost where they cannot gain.

use crate::{Bench, Ratio, Table, Target, Workload, program_file, programs};
use indyscope_integration_tests::{Groovy, JRuby, Nashorn, Program, cached, newest_jdk, workspace};
use std::fs;

const ASM: &str = "org.ow2.asm:asm-commons:9.7";
const NO_LOSS: f64 = 0.97;

struct Row {
    workload: Workload,
    arguments: Vec<String>,
    target: f64,
    /// Runs on this JDK if it is installed, or else on the newest.
    jdk_version: u32,
}

impl Row {
    fn new(name: impl Into<String>, program: Program, target: f64) -> Self {
        Self {
            workload: Workload::new(name, program).seconds(1.5, 0.6),
            arguments: Vec::new(),
            target,
            jdk_version: newest_jdk().version,
        }
    }

    fn arg(mut self, argument: impl ToString) -> Self {
        self.arguments.push(argument.to_string());
        self
    }

    fn warm_up(self, seconds: f64) -> Self {
        Self { workload: self.workload.seconds(seconds, 1.0), ..self }
    }
}

pub fn sites(bench: &Bench) {
    let mut rows = Vec::new();
    for groovy in Groovy::ALL {
        rows.extend([2, 4, 8].map(|receivers| groovy_site(groovy, receivers, 3.0)));
        let requests = Program::groovy(groovy, program_file("caches/requests.groovy"));
        rows.push(Row::new(
            format!("Groovy {}: a metaclass change per request", groovy.version()),
            requests,
            1.5,
        ));
    }
    rows.extend([2, 4, 8].map(|receivers| interface_handle(receivers, 5.0)));
    rows.extend([2, 4, 8].map(|classes| pattern_switch(24, classes, 1.5)));
    rows.push(pattern_switch(80, 80, NO_LOSS));
    let on_21 = pattern_switch(80, 80, 5.0);
    let workload = Workload { name: format!("{}, JDK 21", on_21.workload.name), ..on_21.workload };
    rows.push(Row { workload, jdk_version: 21, ..on_21 });
    let records = Program::java(program_file("caches/RecordKeys.java")).release(17);
    rows.push(Row::new("Record equals and hashCode", records, NO_LOSS));
    let example = workspace().join("examples/smalltalk");
    let smalltalk = Program::java(program_file("caches/SmalltalkRounds.java")).library(ASM);
    let smalltalk =
        smalltalk.source(example.join("smalltalk")).source(workspace().join("java-shim/api"));
    rows.push(
        Row::new("The small language", smalltalk, 5.0)
            .arg(example.join("shapes.st").display())
            .arg("total"),
    );
    compare(bench, "Inline caches at single sites", rows);
}

pub fn whole_programs(bench: &Bench) {
    let workloads = [
        programs::markup_builder(Groovy::V5),
        programs::config_slurper(Groovy::V5),
        programs::cli_builder(Groovy::V5),
        programs::matrix(Groovy::V4),
        programs::codenarc(Groovy::V4),
    ];
    let rows = workloads.map(|workload| Row {
        workload,
        arguments: Vec::new(),
        target: NO_LOSS,
        jdk_version: newest_jdk().version,
    });
    let (mut table, gains) = compare(bench, "Inline caches in whole Groovy programs", rows.into());
    if gains.len() > 1 {
        let mean = Ratio::geometric_mean(&gains);
        table.row(&[
            &"Geometric mean",
            &"",
            &"",
            &"",
            &mean,
            &Target::AtLeast(1.25).format_verdict(mean.value),
        ]);
    }
}

pub fn no_gain(bench: &Bench) {
    let mut rows = Vec::new();
    for receivers in [1, 100] {
        rows.extend(Groovy::ALL.map(|groovy| groovy_site(groovy, receivers, NO_LOSS).warm_up(2.5)));
        rows.push(interface_handle(receivers, NO_LOSS));
    }
    let jruby = Program::jruby(JRuby::V9_4, program_file("caches/shapes.rb"));
    let nashorn = Program::nashorn(Nashorn::Standalone, program_file("caches/shapes.js"));
    rows.extend([
        pattern_switch(24, 1, NO_LOSS),
        pattern_switch(24, 24, NO_LOSS),
        Row::new(
            "Groovy: fib",
            Program::groovy(Groovy::V5, program_file("tiny/fib.groovy")),
            NO_LOSS,
        )
        .warm_up(2.5),
        Row::new("JRuby: 4 receivers", jruby, NO_LOSS).warm_up(2.5),
        Row::new("Nashorn: 4 shapes", nashorn, NO_LOSS).warm_up(2.5),
    ]);
    compare(bench, "Where inline caches have little to gain", rows);
}

fn groovy_site(groovy: Groovy, receivers: u32, target: f64) -> Row {
    let program = Program::groovy(groovy, program_file("caches/receivers.groovy"));
    Row::new(format!("Groovy {}: receivers {receivers}", groovy.version()), program, target)
        .arg(receivers)
}

fn interface_handle(receivers: u32, target: f64) -> Row {
    let program = Program::java(program_file("caches/InterfaceHandle.java")).library(ASM);
    let program = program.source(workspace().join("integration-tests/tests/caches/IndySites.java"));
    Row::new(format!("Interface handle: receivers {receivers}"), program, target).arg(receivers)
}

/// A switch of `label_count` record patterns that meets `class_count` of them in turn.
fn pattern_switch(label_count: u32, class_count: u32, target: f64) -> Row {
    let template =
        fs::read_to_string(program_file("caches/PatternSwitch.java")).expect("read the template");
    let expand_line = |line: &str| match line.contains("N0") {
        true => {
            (0..label_count).map(|label| line.replace('0', &label.to_string()) + "\n").collect()
        }
        false => format!("{line}\n"),
    };
    let source: String = template.lines().map(expand_line).collect();
    let directory = cached("switch", &source, |directory| {
        fs::write(directory.join("PatternSwitch.java"), &source).expect("write the source");
    });
    let program = Program::java(directory.join("PatternSwitch.java")).release(21);
    Row::new(format!("Switch of {label_count} labels: classes {class_count}"), program, target)
        .arg(class_count)
}

/// Returns the table so far, and each row's speed-up.
fn compare(bench: &Bench, title: &str, rows: Vec<Row>) -> (Table, Vec<Ratio>) {
    let title = format!(
        "{title}: speed with `optimize=pic` over speed without the agent, on {}",
        newest_jdk()
    );
    let mut table = Table::new(
        &title,
        &["Work", "Round without", "Round with", "Cached sites", "Speed-up", "Target"],
    );
    let mut gains = Vec::new();
    for Row { workload, arguments, target, jdk_version } in
        rows.iter().filter(|row| bench.is_selected(&row.workload.name))
    {
        let Some(jdk) = workload.program.jdk_near(*jdk_version) else { continue };
        // Each new cache has its caller compiled again.
        let results = bench.with_and_without(
            &workload.clone().until_compiled(),
            &workload.on(jdk).args(arguments),
            &["profile=off,optimize=pic"],
        );
        let gain = results[0].times.over(&results[1].times);
        let profile = results[1].outcome.profile();
        let cached_count = profile
            .sites()
            .filter("cached", |site| site["optimization"]["cache"]["hits"].as_u64() > Some(0))
            .len();
        let target = Target::AtLeast(*target).format_verdict(gain.value);
        table.row(&[
            &workload.name,
            &results[0].times,
            &results[1].times,
            &cached_count,
            &gain,
            &target,
        ]);
        gains.push(gain);
    }
    (table, gains)
}
