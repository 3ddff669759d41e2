//! Keeps the benchmarks' whole programs working between runs of the benchmarks.

use indyscope_benchmarks::programs;
use indyscope_integration_tests::Groovy;

#[test]
#[ignore = "long: starts every whole program"]
fn each_whole_program_gives_the_same_result_in_every_round() {
    let more = [programs::config_slurper(Groovy::V5), programs::cli_builder(Groovy::V5)];
    for workload in programs::tuned().iter().chain(&programs::untuned()).chain(&more) {
        let Some(jdk) = workload.program.jdks().pop() else { continue };
        let mut jvm = workload.on(jdk).jvm_arg("-XX:TieredStopAtLevel=1").spawn();
        let [first, second] = [(); 2].map(|()| {
            jvm.send("0");
            jvm.wait_for("rounds ").rsplit(' ').next().map(str::to_owned)
        });
        assert_eq!(first, second, "{}", workload.name);
        println!("{} {first:?}", workload.name);
    }
}
