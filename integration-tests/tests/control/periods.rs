//! Where a period of profiling begins and ends, as with the options `delay` and `window`.

use crate::*;
use std::{fs, path::Path, thread, time::Duration};

#[test]
fn a_delay_leaves_out_the_warm_up() {
    let mut service = Service::start(Service::on(newest_jdk()).agent("delay=1h"));
    service.order("orders 50");
    assert_has(&service.run("status"), "profile=off");
    assert_eq!(service.calls("label"), 0);

    let mut service = Service::start(Service::on(newest_jdk()).agent("delay=200ms,profile=exact"));
    wait_until("the delay's end", || service.run("status").contains("=exact").then_some(()));
    service.order("orders 5");
    assert_eq!(service.calls("label"), 5);
}

#[test]
fn windows_keep_periods_apart_and_lose_no_call() {
    let mut service = Service::start(Service::on(newest_jdk()).agent("window=200ms"));
    let directory = service.0.directory().to_owned();
    let counts = || window_counts(&directory, "loopForever");
    service.order("loopers 2");
    let mut made = 0;
    while counts().iter().filter(|&&calls| calls > 0).count() < 3 {
        service.order("looped 100000");
        made += 100_000;
    }
    let _end = service.0.finish().succeeded();
    assert_eq!(counts().iter().sum::<u64>(), made);
}

#[test]
fn a_wait_that_outlasts_the_profile_counts_as_waiting() {
    let program = Program::java("Waits.java").release(21);
    for jdk in program.jdks() {
        let mut service = Service::start(program.on(jdk).agent("profile=off,interval=off"));
        service.run("start");
        assert_eq!(service.0.ask(""), "inside");
        thread::sleep(Duration::from_secs(2));
        service.run("stop");
        let profile = service.dump();
        for class in ["Waits$Platform", "Waits$Virtual"] {
            let site = profile.sites().class(class).one();
            let waiting_ns = site["split"]["waiting_ns"].as_u64().unwrap_or(0);
            assert!(waiting_ns > site.number("total_ns") / 2, "{jdk}: {site}");
        }
    }
}

#[test]
fn a_delay_that_ends_in_a_timed_start_takes_force_after_it() {
    let service = Service::start(Service::on(newest_jdk()).agent("delay=2s,profile=exact"));
    service.run("start --for 2500ms");
    wait_until("the delay's end", || service.run("status").contains("=exact").then_some(()));
}

#[test]
fn a_window_with_a_reset_has_all_that_came_after_it() {
    let mut service = Service::start(Service::on(newest_jdk()).agent("profile=off,window=2s"));
    let directory = service.0.directory().to_owned();
    let counts = || window_counts(&directory, "label");
    service.run("start");
    service.order("orders 30");
    service.run("stop");
    wait_until("the first calls", || (counts().iter().sum::<u64>() == 30).then_some(()));
    let profiled_ns = service.dump()["process"]["profiled_ns"].as_u64().unwrap();
    service.run("reset");
    service.run("start");
    service.order("orders 7");
    // A clock that is behind the earlier one would give the reset away.
    thread::sleep(Duration::from_nanos(profiled_ns));
    let _end = service.0.finish().succeeded();
    assert_eq!(counts().iter().sum::<u64>(), 37);
}

fn window_counts(directory: &Path, method: &str) -> Vec<u64> {
    let files = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.extension().is_some_and(|end| end == "json"));
    files.map(|file| calls(&Profile::read(file), method)).collect()
}
