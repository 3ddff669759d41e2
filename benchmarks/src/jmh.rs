//! Single calls, timed by JMH.

use crate::{Bench, Times, bench::order_variants};
use indyscope_integration_tests::{Jdk, Program};
use serde_json::Value;
use std::{collections::BTreeMap, fs, path::Path};

/// The JMH runner with the benchmarks in this file or directory, which must be in a package.
pub fn jmh_program(source: &Path) -> Program {
    Program::class("org.openjdk.jmh.Main")
        .source(source)
        .library("org.openjdk.jmh:jmh-generator-annprocess:1.37")
        .javac_arg("-processor")
        .javac_arg("org.openjdk.jmh.generators.BenchmarkProcessor")
        .javac_arg("-Xlint:-processing")
}

impl Bench {
    /// Runs the benchmarks that `jmh_args` select under each variant, which is a list of JVM
    /// arguments. Returns each variant's time per call, by method name and parameter values.
    pub fn jmh(
        &self,
        program: &Program,
        jdk: &'static Jdk,
        jmh_args: &[&str],
        variants: &[Vec<String>],
    ) -> BTreeMap<String, Vec<Times>> {
        let iteration = format!("{}ms", self.scaled(0.25).as_millis().max(1));
        let runner = program
            .on(jdk)
            .check_jni(false)
            .args("-bm avgt -tu ns -f 1 -wi 4 -i 4 -foe true -rf json -rff jmh.json".split(' '))
            .args(["-w", &iteration, "-r", &iteration])
            // JMH's lock would refuse to run beside any other JMH on the machine.
            .jvm_arg("-Djmh.ignoreLock=true")
            .args(jmh_args);
        let mut times = BTreeMap::new();
        for pair in 0..self.pairs_or(2) {
            for index in order_variants(variants.len(), pair) {
                let jvm_args = variants[index].iter().flat_map(|arg| ["-jvmArgsAppend", arg]);
                let outcome = runner.clone().args(jvm_args).run();
                let json = fs::read(outcome.directory().join("jmh.json")).expect("JMH's results");
                for result in serde_json::from_slice::<Vec<Value>>(&json).expect("JMH's JSON") {
                    let score = result["primaryMetric"]["score"].as_f64().expect("a score");
                    let fresh = || vec![Times::default(); variants.len()];
                    times.entry(label(&result)).or_insert_with(fresh)[index].push(score);
                }
            }
        }
        times
    }
}

fn label(result: &Value) -> String {
    let method = result["benchmark"].as_str().and_then(|name| name.rsplit('.').next());
    let parameters = result["params"].as_object().into_iter().flatten();
    let values = parameters.filter_map(|(_, value)| value.as_str());
    method.into_iter().chain(values).collect::<Vec<_>>().join(" ")
}
