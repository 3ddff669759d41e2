//! What native stubs gain on methods of published libraries, which are left unchanged.

use super::kernels::{STUBS, stub_of};
use crate::{Bench, Ratio, Table, Target, Workload, program_file};
use indyscope_integration_tests::{Program, newest_jdk};

const ARTIFACTS: [&str; 8] = [
    "net.objecthunter:exp4j:0.4.8",
    "com.scireum:parsii:4.0",
    "commons-io:commons-io:2.18.0",
    "com.google.guava:guava:33.4.8-jre",
    "org.apache.commons:commons-lang3:3.17.0",
    "dk.brics:automaton:1.12-4",
    "org.apache.commons:commons-math3:3.6.1",
    "commons-codec:commons-codec:1.17.1",
];

/// A method of `programs/libraries/Libraries.java`, and the library's method that it calls.
const TRIALS: [(&str, &str); 10] = [
    ("exp4j", "net.objecthunter.exp4j.Expression::evaluate"),
    ("parsii", "parsii.eval.Expression::evaluate"),
    ("wildcard", "org.apache.commons.io.FilenameUtils::wildcardMatch"),
    ("charMatcher", "com.google.common.base.CharMatcher::matchesAllOf"),
    ("containsNone", "org.apache.commons.lang3.StringUtils::containsNone"),
    ("automaton", "dk.brics.automaton.RunAutomaton::run"),
    ("polynomial", "org.apache.commons.math3.analysis.polynomials.PolynomialFunction::value"),
    ("spline", "org.apache.commons.math3.analysis.polynomials.PolynomialSplineFunction::value"),
    ("convolve", "org.apache.commons.math3.util.MathArrays::convolve"),
    ("checksum", "org.apache.commons.codec.digest.PureJavaCrc32::update"),
];

const INTERPRETER_ARTIFACTS: [&str; 3] = [
    "org.springframework:spring-expression:5.3.39",
    "org.apache.commons:commons-jexl3:3.4.0",
    "com.google.re2j:re2j:1.8",
];

/// The regular expressions of `programs/libraries/Interpreters.java`.
const PATTERNS: [&str; 10] = [
    "email",
    "date",
    "address",
    "uuid",
    "identifier",
    "number",
    "route",
    "property",
    "log",
    "host",
];

pub fn run(bench: &Bench) {
    measure_methods(bench);
    measure_interpreters(bench);
}

fn measure_interpreters(bench: &Bench) {
    let title = format!("Interpreters: speed-up over the bare JVM, on {}", newest_jdk());
    let mut table = Table::new(&title, &["Operation", "Round", "Speed-up", "Stub", "RE2/J"]);
    let program = Program::java(program_file("libraries/Interpreters.java"));
    let program = INTERPRETER_ARTIFACTS.into_iter().fold(program, Program::library);
    let regexes = ["matches", "find"]
        .into_iter()
        .flat_map(|operation| PATTERNS.map(|it| vec![operation, it]));
    let others = ["date-parse", "date-format", "spel", "jexl"].map(|operation| vec![operation]);
    let options = format!("{STUBS},specialize=Interpreters::run*");
    let mut regex_gains = Vec::new();
    for arguments in regexes.chain(others) {
        let name = arguments.join("-");
        if !bench.is_selected(&name) {
            continue;
        }
        let workload = Workload::new(&name, program.clone()).seconds(3.0, 0.6).pairs(1);
        let launch = |arguments: &[&str]| workload.on(newest_jdk()).args(arguments.iter().copied());
        let mut variants = vec![launch(&arguments), launch(&arguments).agent(&options)];
        if let ["matches", pattern] = arguments[..] {
            variants.push(launch(&["re2j", pattern]));
        }
        let results = bench.throughput(&workload, &variants);
        let gain = results[0].times.over(&results[1].times);
        let re2j = results.get(2).map(|it| results[0].times.over(&it.times).to_string());
        let (stub, _) = stub_of(results[1].outcome.profile().sites().kind("promoted").one());
        table.row(&[&name, &results[0].times, &gain, &stub, &re2j.unwrap_or_default()]);
        regex_gains.extend((arguments.len() > 1).then_some(gain));
    }
    if !regex_gains.is_empty() {
        let mean = Ratio::geometric_mean(&regex_gains);
        table.row(&[&"Regular expressions, geometric mean", &"", &mean, &"", &""]);
    }
}

fn measure_methods(bench: &Bench) {
    let title = format!("Libraries: speed-up over the bare JVM, on {}", newest_jdk());
    let mut table = Table::new(&title, &["`specialize=`", "Round", "Speed-up", "Stub"]);
    let program = Program::java(program_file("libraries/Libraries.java"));
    let program = ARTIFACTS.into_iter().fold(program, Program::library);
    let mut doubled = 0.0;
    for (name, method) in TRIALS.into_iter().filter(|(name, _)| bench.is_selected(name)) {
        let workload = Workload::new(name, program.clone()).seconds(3.0, 1.0).pairs(1);
        let bare = workload.on(newest_jdk()).arg(name);
        let options = format!("{STUBS},specialize={method}");
        let results = bench.with_and_without(&workload, &bare, &[&options]);
        let gain = results[0].times.over(&results[1].times);
        doubled += f64::from(gain.value >= 2.0);

        let profile = results[1].outcome.profile();
        // An overload that the method calls may be the first to get a stub.
        let sites = profile.sites().kind("promoted");
        let native = sites.iter().copied().find(|site| site["optimization"]["kind"] == "native");
        let (stub, _) = stub_of(native.unwrap_or_else(|| sites.class("Libraries").one()));
        table.row(&[&format!("`{method}`"), &results[0].times, &gain, &stub]);
    }
    table.row(&[&"Twice as fast", &"", &Target::AtLeast(3.0).format_verdict(doubled), &""]);
}
