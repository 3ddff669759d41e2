//! The reports on very large profiles, and the cost of watching a storm.

use crate::{Bench, Table, Target, Workload, findings, program_file};
use indyscope_integration_tests::{Browser, Launch, Program, Run, indyscope, newest_jdk};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const SITES: u64 = 100_000;
const FLEET: u64 = 1000;
const SITES_PER_MEMBER: u64 = 1000;
const RELINKS: u64 = 1_000_000;
const MEGABYTE: f64 = 1e6;

pub fn run(bench: &Bench) {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let mut table = Table::new("Reports", &["Measure", "Value", "Target"]);
    let mut row = |name: &str, value: f64, limit: Option<f64>| {
        let verdict =
            limit.map_or(String::new(), |limit| Target::AtMost(limit).format_verdict(value));
        table.row(&[&name, &format!("{value:.2}"), &verdict]);
    };
    if bench.is_selected("100,000 sites") {
        large_profile(directory.path(), &mut row);
    }
    if bench.is_selected("1,000 profiles") {
        fleet(directory.path(), &mut row);
    }
    if bench.is_selected("diff of real runs") {
        regression_check(directory.path(), &mut row);
    }
    if bench.is_selected("storm of relinks") {
        storm(bench, &mut row);
    }
}

type Row<'a> = &'a mut dyn FnMut(&str, f64, Option<f64>);

fn large_profile(directory: &Path, row: Row) {
    write_profile(&directory.join("large.json"), SITES, 0);
    for output in ["out.txt", "out.html", "out.json", "out.pb.gz", "out.collapsed"] {
        let (seconds, bytes) = measure(
            indyscope().args(["report", "large.json", "-o", output]).current_dir(directory),
        );
        row(&format!("100,000 sites to `{output}`: seconds"), seconds, Some(1.0));
        row(&format!("100,000 sites to `{output}`: MB"), bytes / MEGABYTE, Some(300.0));
    }
    let (seconds, _) =
        measure(indyscope().args(["diff", "large.json", "out.json"]).current_dir(directory));
    row("100,000 sites, `diff`: seconds", seconds, None);
    let (report_seconds, _) =
        measure(indyscope().args(["report", "large.json"]).current_dir(directory));
    row("100,000 sites, `diff` over `report`", seconds / report_seconds, Some(2.0));

    let Some(mut browser) = Browser::start() else { return };
    let start = Instant::now();
    browser.open(&directory.join("out.html"));
    row("100,000 sites, the page opens: seconds", start.elapsed().as_secs_f64(), Some(2.0));
    let slowest = browser.evaluate(
        "Math.max(...[...document.querySelectorAll('th button')].map(button => {
            const start = performance.now();
            button.click();
            document.body.offsetHeight;
            return performance.now() - start;
        }))",
    );
    let seconds = slowest.as_f64().expect("milliseconds") / 1e3;
    row("100,000 sites, the page's slowest sort: seconds", seconds, Some(0.2));
}

/// Compares every pair of runs of about five seconds, of which some do 30% more work in each call.
fn regression_check(directory: &Path, row: Row) {
    let program = Program::java(program_file("findings/FixedWork.java")).release(17);
    let record_runs = |work: u32, run_count: u32| -> Vec<PathBuf> {
        let record_run = |index| {
            let outcome = program.on(newest_jdk()).arg(work.to_string()).agent("").run();
            let file = directory.join(format!("{work}-{index}.json"));
            fs::copy(outcome.directory().join("profile.json"), &file).expect("copy the profile");
            file
        };
        (0..run_count).map(record_run).collect()
    };
    let (baseline, slower) = (record_runs(100_000, 6), record_runs(130_000, 3));
    let measure_failure_rate = |others: &[PathBuf]| {
        let pairs =
            baseline.iter().flat_map(|before| others.iter().map(move |after| [before, after]));
        let check = |pair: [&PathBuf; 2]| {
            indyscope().args(["diff", "--fail-on-regression", "10"]).args(pair).try_run().status
        };
        let statuses: Vec<_> = pairs.filter(|[before, after]| before != after).map(check).collect();
        statuses.iter().filter(|status| !status.success()).count() as f64 / statuses.len() as f64
    };
    row("`diff`: share of identical pairs that fail", measure_failure_rate(&baseline), Some(0.01));
    row("`diff`: share of 30% regressions missed", 1.0 - measure_failure_rate(&slower), Some(0.05));
}

fn fleet(directory: &Path, row: Row) {
    let files: Vec<_> = (0..FLEET).map(|member| directory.join(format!("{member}.json"))).collect();
    files.iter().zip(0..).for_each(|(file, member)| write_profile(file, SITES_PER_MEMBER, member));
    let (_, few) = measure(indyscope().arg("report").args(&files[..10]));
    let (seconds, all) = measure(indyscope().arg("report").args(&files));
    row("1,000 profiles of 1,000 sites: seconds", seconds, None);
    row("1,000 profiles: MB", all / MEGABYTE, None);
    row("1,000 profiles: memory over that for 10", all / few, Some(1.5));
}

fn storm(bench: &Bench, row: Row) {
    let workload = Workload::new("relinks", findings::relinks()).pairs(4);
    let bare = workload.on(newest_jdk());
    let results = bench.with_and_without(&workload, &bare, &[""]);
    let cost = results[1].times.over(&results[0].times).value;
    row("A storm of relinks: time profiled over time unprofiled", cost, Some(1.1));
    row("A storm of relinks: MB that a million more add", growth(bare) / MEGABYTE, None);
}

/// The heap is small and touched in full, so that a leak shows as growth or ends the JVM.
fn growth(bare: Launch) -> f64 {
    let launch = bare.jvm_args(["-Xms24m", "-Xmx24m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"]);
    let mut jvm = launch.agent("").spawn();
    let [first, second] = [(); 2].map(|()| {
        (0..RELINKS / 1000).for_each(|_| drop(jvm.ask("0")));
        jvm.resident_bytes() as f64
    });
    let profile = jvm.finish().succeeded().profile();
    assert_eq!(profile.sites().named("size").one().number("relinks"), 2 * RELINKS);
    second - first
}

/// Its seconds and its peak memory in bytes.
fn measure(command: &mut Command) -> (f64, f64) {
    let start = Instant::now();
    let pid = command.stdout(Stdio::null()).spawn().map(|child| child.id()).expect("start it");
    let mut status = 0;
    // SAFETY: all zeros are a valid `rusage`, both pointers are to locals, and the child is ours.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(pid as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    (start.elapsed().as_secs_f64(), usage.ru_maxrss as f64 * 1024.0)
}

/// A Groovy application with 50 sites a class. Every tenth is in a sampled stack, 20 frames deep.
fn write_profile(file: &Path, sites: u64, run: u64) {
    let mut out = BufWriter::new(File::create(file).expect("create a profile"));
    let mut list = |start: &str, values: &mut dyn Iterator<Item = Value>, end: &str| {
        out.write_all(start.as_bytes())?;
        for (index, value) in values.enumerate() {
            write!(out, "{}{value}", if index == 0 { "" } else { ",\n" })?;
        }
        out.write_all(end.as_bytes())
    };
    let frame = |index: u64| {
        let site = site(index * 10, run);
        let [class, method, file, line, id] =
            ["class", "method", "file", "line", "id"].map(|f| &site[f]);
        json!({"class": class, "method": method, "file": file, "line": line, "site": id})
    };
    let node = |index: u64| {
        let parent = (!index.is_multiple_of(20)).then(|| index - 1);
        json!({"parent": parent, "frame": index, "running_ns": 9_000_000, "dispatch_ns": 1_000_000})
    };
    let start = r#"{"format":1,"process":{"mode":"sample","profiled_ns":60000000000},"sites":["#;
    list(start, &mut (0..sites).map(|index| site(index, run)), "],")
        .and_then(|()| list(r#""samples":{"frames":["#, &mut (0..sites / 10).map(frame), "],"))
        .and_then(|()| list(r#""nodes":["#, &mut (0..sites / 10).map(node), "]}}"))
        .expect("write a profile");
}

fn site(index: u64, run: u64) -> Value {
    let (class, scatter) = (index / 50, (index + run).wrapping_mul(2_654_435_761) % 1_000_000);
    let types: Vec<String> = (0..=index % 4)
        .map(|kind| format!("com.acme.model.Entity{}", (class + kind) % 997))
        .collect();
    let receivers: Value =
        types.iter().map(|name| json!({"type": name, "count": scatter})).collect();
    json!({
        "id": index + run, "class": format!("com.acme.module{}.Service{class}", class % 40),
        "method": format!("handle{}", index % 50 / 5), "descriptor": "(Ljava/lang/Object;)Ljava/lang/Object;",
        "bci": index % 5 * 12, "file": format!("Service{class}.groovy"), "line": index % 50 * 3 + 10,
        "origin": "application.jar", "kind": "groovy", "name": format!("operation{}", index % 3001),
        "bootstrap": "org.codehaus.groovy.vmplugin.v8.IndyInterface::bootstrap",
        "calls": scatter * types.len() as u64, "total_ns": scatter * 3, "self_ns": scatter,
        "split": {"dispatch_ns": scatter / 4, "running_ns": scatter * 3 - scatter / 4},
        "max_depth": 1, "throws": 0, "link_ns": 40_000 + scatter % 9000, "relinks": index % 3,
        "state": if types.len() > 1 { "polymorphic" } else { "monomorphic" },
        "receivers": receivers, "argument_types": [types, ["java.lang.String"]],
        "result_types": ["java.lang.Integer"],
        "cache_limit": {"entries": 8, "setting": "groovy.indy.callsite.cache.size"},
        "estimated": {"total_ns": scatter % 90, "self_ns": scatter % 30, "receivers": scatter % 900},
        "optimization": {"kind": "none", "reason": ""},
    })
}
