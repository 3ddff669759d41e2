//! Dynamic Groovy under `optimize`: single idioms, whole programs and a Grails application.

use crate::{Bench, Ratio, Table, Target, Times, Workload, program_file, programs};
use indyscope_integration_tests::{Groovy, Launch, Program, cached, files_in, newest_jdk};
use std::{collections::BTreeMap, fmt::Display, fs, time::Duration};

const OPTIONS: &str = "optimize,profile=off";
const VERSIONS: [Groovy; 3] = [Groovy::V4, Groovy::V5, Groovy::V6];
const NO_LOSS: Target = Target::AtLeast(0.97);
const LONG_TIMEOUT: Duration = Duration::from_secs(900);

/// The time of one round of each idiom, by name.
type IdiomTimes = BTreeMap<String, Times>;

/// Each variant runs all idioms in one JVM. `--filter` selects idioms.
pub fn measure_idioms(bench: &Bench) {
    let launch = |groovy, compilation: &str| {
        let program = Program::groovy(groovy, program_file("groovy/idioms.groovy"));
        let milliseconds = [1.0, 0.2].map(|seconds| bench.scaled(seconds).as_millis().to_string());
        let launch = Workload::new("idioms", program).on(newest_jdk()).timeout(LONG_TIMEOUT);
        launch.arg(compilation).args(milliseconds).args(&bench.filter)
    };
    let mut variants = vec![launch(Groovy::V4, "classic"), launch(Groovy::V4, "static")];
    for baseline in VERSIONS.map(|groovy| launch(groovy, "indy")) {
        variants.extend([baseline.clone(), baseline.agent(OPTIONS)]);
    }
    let times = run_idioms(&variants, bench.pairs_or(1));
    let [classic, statically_compiled, by_version @ ..] = &times[..] else { return };
    let (baseline_4, optimized_4, baseline_6) = (&by_version[0], &by_version[1], &by_version[4]);

    let mut table = Table::new(
        &format!(
            "Groovy idioms on {}: speed with `optimize` over that version without the agent, and \
             the speed of three alternatives over Groovy 4 without the agent",
            newest_jdk()
        ),
        &[
            "Idiom",
            "Groovy 4 round",
            "Groovy 4",
            "Groovy 5",
            "Groovy 6",
            "Indy off",
            "Groovy 6 alone",
            "`@CompileStatic`",
            "Groovy 4 over the faster of indy off and 6",
            "Groovy 4 over `@CompileStatic`",
        ],
    );
    let mut gains: [Vec<Ratio>; 3] = Default::default();
    for (name, baseline) in baseline_4 {
        let mut cells = vec![name.clone(), baseline.to_string()];
        for (gains, pair) in gains.iter_mut().zip(by_version.chunks(2)) {
            let gain = pair[0][name].over(&pair[1][name]);
            cells.push(format_ratio(gain));
            gains.push(gain);
        }
        let alternatives = [classic, baseline_6, statically_compiled].map(|times| times.get(name));
        cells.extend(alternatives.map(|times| {
            times.map_or_else(String::new, |times| format_ratio(baseline.over(times)))
        }));
        let [classic, baseline_6, static_speed] =
            alternatives.map(|times| times.map(|times| times.over(&optimized_4[name]).value));
        let rival = classic.into_iter().chain(baseline_6).reduce(f64::min);
        for (speed, bound) in [(rival, 1.0), (static_speed, 0.33)] {
            let format_speed =
                |speed| format!("{speed:.2}, {}", Target::AtLeast(bound).format_verdict(speed));
            cells.push(speed.map_or_else(String::new, format_speed));
        }
        print_row(&mut table, &cells);
    }
    let mut cells = vec!["Geometric mean".to_owned(), String::new()];
    for (gains, bound) in gains.iter().zip([5.0, 5.0, 2.0]).filter(|(gains, _)| !gains.is_empty()) {
        let mean = Ratio::geometric_mean(gains);
        cells.push(format!(
            "{}, {}",
            format_ratio(mean),
            Target::AtLeast(bound).format_verdict(mean.value)
        ));
    }
    if !baseline_4.is_empty() {
        print_row(&mut table, &cells);
    }
}

/// Runs each of `variants` in `fork_count` JVMs. All must compute the same results.
fn run_idioms(variants: &[Launch], fork_count: usize) -> Vec<IdiomTimes> {
    let mut times = vec![IdiomTimes::new(); variants.len()];
    let mut digests = BTreeMap::new();
    for _ in 0..fork_count {
        for (launch, times) in variants.iter().zip(&mut times) {
            for line in launch.run().stdout.lines() {
                let ["idiom", name, nanoseconds, digest] = line.split(' ').collect::<Vec<_>>()[..]
                else {
                    continue;
                };
                let expected = digests.entry(name.to_owned()).or_insert(digest.to_owned());
                assert_eq!(digest, expected, "the variants of {name} compute different results");
                let nanoseconds = nanoseconds.parse().expect("nanoseconds");
                times.entry(name.to_owned()).or_default().push(nanoseconds);
            }
        }
    }
    times
}

fn format_ratio(ratio: Ratio) -> String {
    ratio.get_interval().map_or_else(|| format!("{:.2}", ratio.value), |_| ratio.to_string())
}

fn print_row(table: &mut Table, cells: &[String]) {
    table.row(&cells.iter().map(|cell| cell as &dyn Display).collect::<Vec<_>>());
}

fn create_program_table(title: &str) -> Table {
    let title = format!("{title}: speed with `optimize` over speed without the agent");
    Table::new(&title, &["Work", "Without", "With", "Speed-up", "Target"])
}

/// Adds the row `name` for `times` without and with the agent, and returns the speed-up.
fn print_gain(table: &mut Table, name: &str, times: [&Times; 2], target: Target) -> Ratio {
    let gain = times[0].over(times[1]);
    table.row(&[
        &name,
        times[0],
        times[1],
        &format_ratio(gain),
        &target.format_verdict(gain.value),
    ]);
    gain
}

fn compare_throughput(
    bench: &Bench,
    table: &mut Table,
    workload: &Workload,
    baseline: impl FnOnce() -> Launch,
    target: Target,
) -> Option<Ratio> {
    bench.is_selected(&workload.name).then(|| {
        let results = bench.with_and_without(workload, &baseline(), &[OPTIONS]);
        print_gain(table, &workload.name, [&results[0].times, &results[1].times], target)
    })
}

pub fn measure_programs(bench: &Bench) {
    let mut table = create_program_table(&format!("Whole Groovy programs on {}", newest_jdk()));
    let mut compare = |workload: Workload, target| {
        let workload = Workload { max_compile_seconds: 15.0, ..workload.pairs(1) };
        compare_throughput(bench, &mut table, &workload, || workload.on(newest_jdk()), target)
    };
    for groovy in VERSIONS {
        compare(programs::pipeline(groovy), Target::AtLeast(3.0));
    }
    let libraries = [
        programs::markup_builder(Groovy::V5),
        programs::config_slurper(Groovy::V5),
        programs::cli_builder(Groovy::V5),
        programs::matrix(Groovy::V4),
        programs::codenarc(Groovy::V4),
    ];
    let gains: Vec<Ratio> = libraries.into_iter().filter_map(|it| compare(it, NO_LOSS)).collect();
    if gains.len() > 1 {
        let mean = Ratio::geometric_mean(&gains);
        let target = Target::AtLeast(3.5).format_verdict(mean.value);
        table.row(&[&"Geometric mean of the libraries", &"", &"", &format_ratio(mean), &target]);
    }
}

/// A round is five requests, whose responses must be the same with and without the agent.
pub fn measure_grails(bench: &Bench) {
    let directory = program_file("groovy/grails");
    let base_directory = format!("-Dbase.dir={}", directory.display());
    let create_program = |main_class| {
        let program = Program::class(main_class).release(17);
        let program = list_grails_artifacts().into_iter().fold(program, Program::library);
        Workload::new("Grails", program.classpath_entry(directory.join("grails-app/conf"))).pairs(1)
    };
    let compiler = create_program("org.codehaus.groovy.tools.FileSystemCompiler");
    let Some(jdk) = compiler.program.jdk_near(21) else { return };
    let sources = files_in(&directory, "groovy");
    let contents: Vec<_> = sources.iter().map(|file| fs::read(file).expect("a source")).collect();
    let classes = cached("grails", (jdk, contents), |classes| {
        let launch = compiler.on(jdk).jvm_arg(&base_directory).timeout(LONG_TIMEOUT);
        launch.args(["-pa", "-d"]).arg(classes).args(&sources).run();
    });
    let mut application = create_program("Requests");
    application.program = application.program.classpath_entry(classes);
    let baseline = application.on(jdk).jvm_args([&base_directory, "-Dgrails.env=production"]);
    let baseline = baseline.timeout(LONG_TIMEOUT);

    let mut table = create_program_table(&format!("A Grails {GRAILS} application on {jdk}"));
    if bench.is_selected("Start-up") {
        let times = bench.wall_times(2, &[baseline.clone(), baseline.clone().agent(OPTIONS)]);
        print_gain(&mut table, "Start-up", [&times[0], &times[1]], NO_LOSS);
    }
    for (name, warm_up_seconds, measured_seconds, target) in
        [("First 30 seconds", 0.0, 30.0, NO_LOSS), ("Warm", 75.0, 8.0, Target::AtLeast(1.6))]
    {
        let workload = application.clone().seconds(warm_up_seconds, measured_seconds);
        let workload = Workload { name: name.to_owned(), max_compile_seconds: 0.0, ..workload };
        compare_throughput(bench, &mut table, &workload, || baseline.clone(), target);
    }
}

const GRAILS: &str = "7.2.2";

fn list_grails_artifacts() -> Vec<String> {
    let modules = "web-boot core controllers converters databinding rest-transforms services \
                   url-mappings interceptors gsp data-hibernate5";
    let others = [
        "org.springframework.boot:spring-boot-starter-tomcat:3.5.16",
        "org.springframework.boot:spring-boot-starter-validation:3.5.16",
        "com.h2database:h2:2.4.240",
        "com.zaxxer:HikariCP:6.3.3",
        "net.bytebuddy:byte-buddy:1.18.3",
    ];
    let modules =
        modules.split(' ').map(|name| format!("org.apache.grails:grails-{name}:{GRAILS}"));
    modules.chain(others.map(String::from)).collect()
}
