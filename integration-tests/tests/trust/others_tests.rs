//! Published test suites and large programs give the same results under the agent.

use indyscope_integration_tests::{Groovy, Launch, Outcome, Program, files_in, jar, unpacked};
use std::{collections::BTreeMap, fs, path::Path, time::Duration};

/// Compares what `result` extracts from a run with no agent, and from one with each set of options.
fn assert_same_results<T: PartialEq + std::fmt::Debug>(
    launch: Launch,
    result: impl Fn(&Outcome) -> BTreeMap<String, T>,
) {
    let launch = launch.check_jni(false).timeout(Duration::from_secs(3600));
    let expected = result(&launch.try_run());
    println!("comparing {} results", expected.len());
    assert!(expected.len() > 50, "{expected:?}");
    for options in ["profile=exact", "optimize,lambdas=on"] {
        let outcome = launch.clone().agent(options).try_run();
        assert!(outcome.profile().sites().calls() > 10_000, "the agent saw little with {options}");
        let actual = result(&outcome);
        let names = expected.keys().chain(actual.keys());
        let differing: Vec<_> =
            names.filter(|name| expected.get(*name) != actual.get(*name)).collect();
        assert!(differing.is_empty(), "with {options}, these differ: {differing:#?}");
    }
}

#[test]
#[ignore = "long: runs the tests of Commons Lang three times"]
fn the_tests_of_commons_lang() {
    let tests = "org.apache.commons:commons-lang3:3.17.0:tests";
    let program = Program::class("org.junit.platform.console.ConsoleLauncher")
        .library("org.junit.platform:junit-platform-console-standalone:1.11.4")
        .library("org.apache.commons:commons-lang3:3.17.0")
        .library(tests)
        .library("org.apache.commons:commons-text:1.12.0")
        .library("org.easymock:easymock:5.4.0")
        .library("org.openjdk.jmh:jmh-core:1.37")
        .library("org.junit-pioneer:junit-pioneer:1.9.1");
    let launch = program
        .on(program.jdk_near(17).unwrap())
        .jvm_args(
            ["lang", "lang.reflect", "util"]
                .map(|it| format!("--add-opens=java.base/java.{it}=ALL-UNNAMED")),
        )
        .args(["execute", "--details=none", "--reports-dir=reports", "--scan-classpath"])
        .arg(jar(tests))
        // These depend on the clock, on chance or on which threads exist.
        .args(["--exclude-package", "org.apache.commons.lang3.time"])
        .args(["--exclude-package", "org.apache.commons.lang3.concurrent"])
        .args(["--exclude-classname", ".*(Random|ThreadUtils).*"]);
    assert_same_results(launch, |outcome| {
        let report = outcome.directory().join("reports/TEST-junit-jupiter.xml");
        assert!(report.exists(), "{outcome}");
        let report = String::from_utf8_lossy(&fs::read(report).unwrap()).into_owned();
        let cases = report.split("<testcase ").skip(1);
        cases
            .map(|case| {
                let status = ["<failure", "<error", "<skipped"].map(|tag| case.contains(tag));
                (case.split(" time=").next().unwrap().to_owned(), status)
            })
            .collect()
    });
}

#[test]
#[ignore = "long: compiles two source trees with Groovy three times"]
fn the_groovy_compiler() {
    let groovy = Groovy::V5;
    let program = Program::class("org.codehaus.groovy.tools.FileSystemCompiler")
        .library(groovy.artifact("groovy-xml"))
        .library(groovy.artifact("groovy-templates"))
        .library("org.apache.ivy:ivy:2.5.3")
        .library("org.ow2.asm:asm:9.7")
        .library("info.picocli:picocli:4.7.7");
    let trees = ["groovy", "groovy-xml", "groovy-templates"]
        .map(|module| unpacked(&jar(&format!("{}:sources", groovy.artifact(module)))));
    let sources = trees.iter().flat_map(|tree| files_in(tree, "groovy"));
    let launch = program.on(program.jdk_near(21).unwrap()).args(["-d", "classes"]).args(sources);
    assert_same_results(launch, |outcome| {
        assert!(outcome.status.success(), "{outcome}");
        let name =
            |class: &Path| class.strip_prefix(outcome.directory()).unwrap().display().to_string();
        let classes = files_in(outcome.directory(), "class");
        classes.iter().map(|class| (name(class), fs::read(class).unwrap())).collect()
    });
}
