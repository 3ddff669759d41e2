//! A service under load, while an operator keeps using every command.

use indyscope_integration_tests::{Groovy, Program, Run, indyscope, test_size};
use std::{
    thread,
    time::{Duration, Instant},
};

const COMMANDS: [&[&str]; 8] = [
    &["stop"],
    &["start", "--exact"],
    &["dump", "-o", "-"],
    &["optimize", "off"],
    &["start"],
    &["optimize", "on"],
    &["dump", "-o", "-"],
    &["reset"],
];

#[test]
#[ignore = "long: runs for 20 minutes, or INDYSCOPE_TEST_SIZE seconds"]
fn memory_stays_flat_and_results_stay_right() {
    let half_time = Duration::from_secs(test_size(20 * 60)) / 2;
    let program = Program::groovy(Groovy::V5, "soak.groovy");
    let mut jvm = program
        .on(program.jdk_near(25).unwrap())
        .check_jni(false)
        .jvm_args(["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:SoftRefLRUPolicyMSPerMB=0"])
        .agent("optimize,interval=5s")
        .spawn();
    let (pid, control) = (jvm.pid().to_string(), jvm.control_directory());
    let mut rounds_before = 0;
    jvm.ask("ready");

    // The least of each half, since a compilation or a dump takes memory for a moment.
    let mut least_bytes = || {
        let (start, mut least) = (Instant::now(), Vec::new());
        while start.elapsed() < half_time {
            for command in COMMANDS {
                let mut indyscope = indyscope();
                indyscope.arg(command[0]).arg(&pid).args(&command[1..]);
                indyscope.arg("--control").arg(&control).run();
                thread::sleep(Duration::from_millis(300));
            }
            let totals = jvm.ask("invalidate");
            let totals: Vec<u64> =
                totals.split(' ').map(|number| number.parse().unwrap()).collect();
            assert_eq!(totals[0], 0, "wrong results\n{}", jvm.stderr());
            assert!(totals[1] > rounds_before, "the load has stopped");
            rounds_before = totals[1];
            least.push(totals[2] + jvm.resident_bytes());
        }
        least.into_iter().rev().take(5).min().unwrap()
    };
    let (first, second) = (least_bytes(), least_bytes());
    println!("{first} bytes at half time, {second} at the end, after {rounds_before} rounds");
    assert!(second < first + (32 << 20), "memory keeps growing");
    jvm.finish().succeeded();
}
