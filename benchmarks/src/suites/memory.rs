//! The memory that the agent takes, heap and native together.
//!
//! The same steps run with and without it. The heap is touched in full at start, so resident
//! memory grows only by what is native, and the program reports how much of the heap is in use.

use crate::{Bench, Table, Target, program_file};
use indyscope_integration_tests::{Launch, Program, cached, newest_jdk};
use std::{fs, path::PathBuf};

const CLASSES: usize = 200;
const SITES_PER_CLASS: usize = 100;

struct Step {
    name: &'static str,
    /// What `Footprint.java` is told.
    order: &'static str,
    units: usize,
    limit: Option<f64>,
}

/// Pays the one-time costs, which belong to no site.
const WARM_UP: &str = "0 10 5000 2";

const STEPS: [Step; 4] = [
    Step {
        name: "Cold site",
        order: "10 200 1 1",
        units: 190 * SITES_PER_CLASS,
        limit: Some(1024.0),
    },
    Step {
        name: "Hot site, beyond that",
        order: "10 60 10000 1",
        units: 50 * SITES_PER_CLASS,
        limit: Some(7168.0),
    },
    Step {
        name: "1,000 more calls",
        order: "10 60 20000 1",
        units: 50 * SITES_PER_CLASS * 20,
        limit: None,
    },
    Step { name: "Finished thread", order: "10 11 1 20000", units: 20_000, limit: None },
];

pub fn run(bench: &Bench) {
    if !STEPS.iter().any(|step| bench.is_selected(step.name)) {
        return;
    }
    let bare = Program::java(program_file("memory/Footprint.java"))
        .source(generated_sites())
        .on(newest_jdk())
        .check_jni(false)
        .jvm_args(["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"])
        // C2's scratch memory comes and goes by more than is measured here.
        .jvm_arg("-XX:TieredStopAtLevel=1");
    let (without, with) = (growth(&bare), growth(&bare.agent_verbatim("control=off")));

    let mut table =
        Table::new("Bytes that the default mode adds", &["For each", "Bytes", "Target"]);
    for (index, step) in STEPS.iter().enumerate() {
        let bytes = (with[index] - without[index]) / step.units as f64;
        let target = step
            .limit
            .map_or("no growth".to_owned(), |limit| Target::AtMost(limit).format_verdict(bytes));
        table.row(&[&step.name, &format!("{bytes:.0}"), &target]);
    }
}

/// By how many bytes each step makes the JVM grow.
fn growth(launch: &Launch) -> Vec<f64> {
    let mut jvm = launch.spawn();
    let orders = [WARM_UP].into_iter().chain(STEPS.iter().map(|step| step.order));
    let sizes: Vec<f64> = orders
        .map(|order| jvm.ask(order).parse::<f64>().expect("a size") + jvm.resident_bytes() as f64)
        .collect();
    sizes.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

fn generated_sites() -> PathBuf {
    let body = "Footprint.sink = text + number++;\n".repeat(SITES_PER_CLASS);
    let members = format!("String text = \"n\"; int number;\npublic void run() {{\n{body}}}");
    cached("sites", (CLASSES, &members), |directory| {
        for index in 0..CLASSES {
            let source = format!("public class Sites{index} implements Runnable {{ {members} }}");
            fs::write(directory.join(format!("Sites{index}.java")), source)
                .expect("write a source");
        }
    })
}
