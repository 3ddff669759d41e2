//! What native stubs gain on methods that data steers.

use crate::{Bench, Ratio, Table, Target, Workload, program_file};
use indyscope_integration_tests::{Program, Site, newest_jdk, workspace};

const NEVER_SLOWER: Target = Target::AtLeast(0.97);
const INTERPRETER: Target = Target::AtLeast(5.0);

/// Each is a class in `programs/kernels`.
const KERNELS: [(&str, Target); 11] = [
    ("RegisterMachine", INTERPRETER),
    ("StackMachine", INTERPRETER),
    ("Expression", NEVER_SLOWER),
    ("Convolution", NEVER_SLOWER),
    ("SparseDot", NEVER_SLOWER),
    ("Polynomial", NEVER_SLOWER),
    ("RecordQuery", NEVER_SLOWER),
    ("BitFields", NEVER_SLOWER),
    ("Automaton", NEVER_SLOWER),
    ("Glob", NEVER_SLOWER),
    ("Clamp", NEVER_SLOWER),
];

pub const STUBS: &str = "profile=off,optimize=native";

/// Speed-ups over the bare JVM.
struct Gains {
    by_hand: Ratio,
    indy: Ratio,
    promoted: Ratio,
    compile_ms: Option<f64>,
}

pub fn run(bench: &Bench) {
    let mut table = table("Kernels");
    let selected = KERNELS.iter().filter(|(name, _)| bench.is_selected(name));
    let all: Vec<Gains> =
        selected.map(|&(name, target)| measure(bench, &mut table, name, target)).collect();
    if all.len() > 1 {
        let mean = |of: fn(&Gains) -> Ratio| {
            Ratio::geometric_mean(&all.iter().map(of).collect::<Vec<_>>())
        };
        let (by_hand, indy, promoted) =
            (mean(|it| it.by_hand), mean(|it| it.indy), mean(|it| it.promoted));
        let mut compile_ms: Vec<f64> = all.iter().filter_map(|it| it.compile_ms).collect();
        compile_ms.sort_by(f64::total_cmp);
        let median = compile_ms.get(compile_ms.len() / 2).map_or_else(String::new, |&ms| {
            format!("median {ms:.1} ms, {}", Target::AtMost(5.0).format_verdict(ms))
        });
        let (met, kept) =
            (Target::AtLeast(2.5).format_verdict(indy.value), share_kept(promoted, indy));
        table.row(&[&"Geometric mean", &"", &by_hand, &indy, &met, &promoted, &kept, &median]);
    }
    if bench.is_selected("RuleTree") {
        measure(
            bench,
            &mut self::table("A tree of 50 rule objects"),
            "RuleTree",
            Target::AtLeast(3.0),
        );
    }
}

fn table(title: &str) -> Table {
    let title = format!("{title}: speed-up over the bare JVM, on {}", newest_jdk());
    let columns = [
        "Kernel",
        "Round",
        "By hand",
        "`invokedynamic`",
        "Target",
        "Plain Java",
        "Share of that",
        "Stub",
    ];
    Table::new(&title, &columns)
}

fn share_kept(promoted: Ratio, indy: Ratio) -> String {
    Target::AtLeast(0.9).format_verdict(promoted.value / indy.value)
}

fn measure(bench: &Bench, table: &mut Table, name: &str, target: Target) -> Gains {
    let program = Program::class("Kernel")
        .source(program_file("kernels"))
        .source(workspace().join("integration-tests/tests/stubs/Indy.java"))
        .library("org.ow2.asm:asm:9.7");
    let workload = Workload::new(name, program).seconds(2.4, 0.8).pairs(1);
    let way = |way| workload.on(newest_jdk()).args([name, way]);
    let promoting = format!("{STUBS},specialize={name}::run");
    let variants =
        [way("plain"), way("hand"), way("indy").agent(STUBS), way("plain").agent(&promoting)];
    let results = bench.throughput(&workload, &variants);
    let [by_hand, indy, promoted] =
        [1, 2, 3].map(|variant| results[0].times.over(&results[variant].times));
    let (stub, compile_ms) = stub_of(results[2].outcome.profile().sites().named("run").one());
    let (met, kept) = (target.format_verdict(indy.value), share_kept(promoted, indy));
    table.row(&[&name, &results[0].times, &by_hand, &indy, &met, &promoted, &kept, &stub]);
    Gains { by_hand, indy, promoted, compile_ms }
}

/// The stub's size or why there is none, and the milliseconds that making it took.
pub fn stub_of(site: Site) -> (String, Option<f64>) {
    let optimization = &site["optimization"];
    let stub = &optimization["stub"];
    let compile_ms = stub["compile_ns"].as_f64().filter(|&ns| ns > 0.0).map(|ns| ns / 1e6);
    let description = match compile_ms {
        Some(ms) if optimization["kind"] == "native" => {
            format!("{} bytes in {ms:.1} ms", stub["code_bytes"])
        }
        _ => format!("none: {}", optimization["reason"].as_str().unwrap_or_default()),
    };
    (description, compile_ms)
}
