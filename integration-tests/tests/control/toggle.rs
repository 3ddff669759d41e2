//! `start`, `stop`, `reset`, `status` and `dump`.

use crate::*;
use std::fs;

#[test]
fn only_the_calls_between_start_and_stop_are_counted() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk).agent("profile=off"));
        assert_has(&service.run("status"), "profile=off");
        service.order("loopers 2");
        service.order("looped 400000");

        assert_has(&service.run("start --profile sample"), "profile=sample");
        service.order("looped 300001");
        service.run("start --profile sample");
        assert_has(&service.run("stop"), "profile=off");
        service.run("stop");
        service.order("looped 200000");
        assert_eq!(service.calls("loopForever"), 300_001, "{jdk}");

        assert_has(&service.run("start --exact"), "profile=exact");
        service.order("looped 50");
        assert_eq!(service.calls("loopForever"), 300_051, "{jdk}");
        assert_has(&service.run("reset"), "profile=exact");
        service.order("looped 7");
        assert_eq!(service.calls("loopForever"), 7, "{jdk}");

        assert_has(&service.run("start --include *Stock"), "include=*Stock");
        service.order("orders 5");
        service.order("stock 6");
        service.order("looped 8");
        service.run("start");
        service.order("orders 3");
        service.run("dump -o now.json -o now.txt");
        let dumped = Profile::read(service.0.directory().join("now.json"));
        let counted = ["label", "count", "loopForever"].map(|method| calls(&dumped, method));
        assert_eq!(counted, [3, 6, 7], "{jdk}");
        let unprofiled = dumped.sites().with("linked_unprofiled", true);
        let early = ["greet", "count"].map(|method| unprofiled.clone().method(method).len());
        assert_eq!(early, [1, 0], "{jdk}");
        assert_has(
            &fs::read_to_string(service.0.directory().join("now.txt")).unwrap(),
            "Service.java",
        );

        let control = service.0.control_directory();
        let end = service.0.finish().succeeded();
        assert_eq!((calls(&end.profile(), "count"), &*end.stderr), (6, ""), "{jdk}");
        assert_eq!(fs::read_dir(control).unwrap().count(), 0, "{jdk} left its socket");
    }
}

#[test]
fn an_adaptive_start_among_few_sites_counts_the_calls_of_compiled_code() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk).jvm_arg("-Xbatch").agent("profile=off"));
        service.order("loopers 1");
        service.order("looped 300000");
        assert_has(&service.run("start"), "profile=adaptive");
        service.order("looped 90001");
        service.run("stop");
        service.order("looped 50000");
        let profile = service.dump();
        assert_eq!(calls(&profile, "loopForever"), 90_001, "{jdk}");
        assert!(profile.sites().with("calls_lower_bound", true).is_empty(), "{jdk}");
    }
}

#[test]
fn an_adaptive_start_among_many_sites_recompiles_only_the_costly_ones() {
    const CALL_COUNT: u64 = 1000;
    for jdk in jdks() {
        let launch = Program::java("ManySites.java").on(jdk).jvm_arg("-Xbatch");
        let mut service = Service::start(launch.agent("profile=off"));
        service.run("start");
        service.order(&CALL_COUNT.to_string());
        let profile = wait_until("the types of the costly site", || {
            let profile = service.dump();
            let site = profile.sites().method("concatenate").one();
            (site.calls() > 10_000 && site.number("total_ns") > 0).then_some(profile)
        });
        let costly = profile.sites().method("concatenate").one();
        assert_eq!(costly.argument_types(0), ["java.lang.String"], "{jdk}");
        assert_eq!(costly["calls_lower_bound"], true, "{jdk}");

        let cheap = profile.sites().method("applyAsInt");
        assert!(cheap.iter().all(|site| site["calls_lower_bound"] == true), "{jdk}");
        let unobserved_count = cheap.iter().filter(|site| site.calls() < CALL_COUNT).count();
        assert_eq!((cheap.len(), unobserved_count), (70, 70), "{jdk}");

        service.run("stop");
        let calls_at_stop = service.dump().sites().calls();
        service.order(&CALL_COUNT.to_string());
        assert_eq!(service.dump().sites().calls(), calls_at_stop, "{jdk}");
    }
}

#[test]
fn a_timed_start_reports_its_window_and_leaves_the_totals_right() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk).agent("profile=sample"));
        service.order("orders 100");
        service.order("stock 9");
        service.run("stop");

        let window = service.command("start --exact --for 1h -o -").spawned();
        wait_until("the window", || window.stderr().contains("Ctrl-C").then_some(()));
        assert_refused(&mut service.command("start --for 1s"), "already");
        service.order("orders 20");
        window.signal(libc::SIGINT);
        let window = Profile::parse(&window.finish().succeeded().stdout);
        assert_eq!([calls(&window, "label"), calls(&window, "count")], [20, 0], "{jdk}");
        service.order("orders 3");
        assert_eq!([service.calls("label"), service.calls("count")], [120, 9], "{jdk}");

        let killed = service.command("start --for 1h").spawned();
        wait_until("the window", || killed.stderr().contains("Ctrl-C").then_some(()));
        drop(killed);
        wait_until("the window's end", || service.run("status").contains("=off").then_some(()));

        service.run("start --include *Stock");
        let timed = Profile::parse(&service.run("start --exact --for 50ms -o -"));
        assert!(timed["process"]["profiled_ns"].as_u64().unwrap() >= 50_000_000, "{jdk}");
        assert_has(&service.run("status"), "profile=adaptive, include=*Stock");
    }
}

#[test]
fn toggling_in_the_middle_of_a_call_corrupts_no_depth_or_time() {
    let program = Program::java("Nested.java").release(17);
    for jdk in program.jdks() {
        let mut nested = Service::start(program.on(jdk).agent("profile=off"));
        let steps = [
            ("status", "start --exact"),
            ("status", "stop"),
            ("start", "start --exact"),
            ("status", "reset"),
            ("status", "start"),
            ("start --exact", "status"),
        ];
        for (before, within) in steps {
            nested.run(before);
            assert_eq!(nested.0.ask(""), "inside");
            nested.run(within);
            assert_eq!(nested.0.ask(""), "outside");
        }
        nested.run("stop");
        let profile = nested.dump();
        let site = profile.sites().named("hashCode").one();
        assert_eq!((site.calls(), site.number("max_depth")), (6, 3), "{jdk}: {site}");
        let profiled = profile["process"]["profiled_ns"].as_u64().unwrap();
        assert!((1..=profiled).contains(&site.number("total_ns")), "{jdk}: {profiled} ns, {site}");
    }
}

#[test]
fn the_optimizer_is_switched_apart_from_profiling() {
    for jdk in jdks() {
        for (options, level) in [("profile=off", "all"), ("profile=off,optimize=pic", "pic")] {
            let mut service = Service::start(Service::on(jdk).agent(options));
            assert!(!service.run("optimize off").contains("optimize="), "{jdk}");
            assert_has(&service.run("optimize on"), &format!("profile=off, optimize={level},"));
            assert_has(&service.run("start"), &format!("profile=adaptive, optimize={level},"));
            service.order("orders 4");
            assert!(!service.run("optimize off").contains("optimize="), "{jdk}");
            assert_eq!(service.calls("label"), 4, "{jdk}");
            service.0.finish().succeeded();
        }
    }
}

fn toggle_under_load(jdk: &'static Jdk, toggles: u64) {
    let mut service = Service::start(Service::on(jdk).agent("profile=off"));
    service.order("load 8");
    let descriptors =
        || fs::read_dir(format!("/proc/{}/fd", service.0.pid())).map_or(0, Iterator::count);
    let before = descriptors();
    for words in ["start", "stop", "start --exact", "stop"].iter().cycle().take(toggles as usize) {
        service.run(words);
    }
    wait_until("the descriptors to close", || (descriptors() <= before).then_some(()));
    service.order("unload 1");
    service.run("reset");
    service.run("start");
    service.order("orders 11");
    assert_eq!(service.calls("label"), 11, "{jdk}");
    assert_eq!(service.0.finish().succeeded().stderr, "");
}

#[test]
fn toggles_under_load_change_no_result() {
    jdks().into_iter().for_each(|jdk| toggle_under_load(jdk, 16));
}

#[test]
#[ignore = "long: 1,000 toggles on each JDK"]
fn a_thousand_toggles_under_load_change_no_result() {
    jdks().into_iter().for_each(|jdk| toggle_under_load(jdk, test_size(1000)));
}
