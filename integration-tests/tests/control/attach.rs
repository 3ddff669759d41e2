//! Attaching, and what must never be sent a signal.

use crate::*;
use std::fs;

#[test]
fn an_attached_agent_sees_new_sites_and_relinked_ones() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk));
        assert_refused(&mut service.command("status"), "indyscope attach");
        assert_has(&service.run("attach"), "profile=off");
        service.order("orders 5");
        service.run("start");
        service.order("orders 10");
        service.order("early 10");
        let profile = service.dump();
        assert_eq!([calls(&profile, "label"), calls(&profile, "greet")], [10, 0], "{jdk}");
        assert_has(profile.notes()[0], "attach");

        let again = service.command("attach --relink Service$Early").run();
        assert_has(&again.stderr, "already has the agent");
        assert_has(&again.stdout, "profile=adaptive");
        service.order("early 4");
        assert_eq!([service.calls("label"), service.calls("greet")], [10, 4], "{jdk}");
        assert_has(&service.command("attach --relink no.Such").run().stderr, "matches no");

        fs::remove_dir_all(service.0.control_directory()).unwrap();
        assert_has(&service.run("attach"), "profile=adaptive");
        assert_eq!(service.calls("label"), 10, "{jdk}");
        let end = service.0.finish().succeeded();
        assert!(end.stdout.lines().all(|line| ["ready", "done"].contains(&line)), "{end}");
    }
}

#[test]
fn jcmd_loads_the_agent_too_and_a_second_copy_defers_to_the_first() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk));
        let copy = service.0.directory().join(agent_library().file_name().unwrap());
        fs::copy(agent_library(), &copy).unwrap();
        // Without the inner quotes, jcmd cuts the options at the first `=`.
        let options = format!("\"control={}\"", service.0.control_directory().display());
        for (library, code) in [(agent_library(), 0), (agent_library(), 0), (copy, -1)] {
            let mut jcmd = jdk.tool("jcmd");
            jcmd.arg(service.0.pid().to_string()).arg("JVMTI.agent_load").arg(library);
            assert_has(&jcmd.arg(&options).run().stdout, &format!("return code: {code}"));
            service.run("start");
            service.order("orders 2");
        }
        assert_eq!(service.calls("label"), 6, "{jdk}");
        assert_eq!(fs::read_dir(service.0.control_directory()).unwrap().count(), 1, "{jdk}");
    }
}

#[test]
fn what_is_no_jvm_is_left_alive() {
    let mut cat = Service(Command::new("cat").spawned());
    assert_refused(&mut cat.command("attach"), "is not a JVM");
    cat.order("done");
    for words in ["attach", "status", "top", "dump"] {
        for pid in [0, 2_000_000_000, u32::MAX] {
            assert_refused(&mut command_for(pid, words), "there is no process");
        }
    }
}

#[test]
fn a_jvm_with_xrs_is_attached_without_a_signal_or_not_at_all() {
    for jdk in jdks() {
        let launch = Service::on(jdk).jvm_arg("-Xrs");
        let socket_of = |service: &Service| {
            let socket = format!("/tmp/.java_pid{}", service.0.pid());
            wait_until("the attach socket", || {
                fs::exists(&socket).unwrap().then_some(socket.clone())
            })
        };
        let listening = Service::start(launch.clone());
        socket_of(&listening);
        assert_has(&listening.run("attach"), "profile=off");
        listening.0.finish().succeeded();

        let mut deaf = Service::start(launch);
        fs::remove_file(socket_of(&deaf)).unwrap();
        assert_refused(&mut deaf.command("attach"), "does not catch SIGQUIT");
        deaf.order("orders 1");
        deaf.0.finish().succeeded();
    }
}

#[test]
fn a_jvm_with_attach_disabled_is_told_apart_and_prints_nothing() {
    for jdk in jdks() {
        for counters in ["-XX:+UsePerfData", "-XX:-UsePerfData"] {
            let flags = ["-XX:+DisableAttachMechanism", counters];
            let service = Service::start(Service::on(jdk).jvm_args(flags));
            assert_refused(&mut service.command("attach"), "attach disabled");
            assert_eq!(service.0.finish().succeeded().stdout, "ready\n");
        }
    }
    let service =
        Service::start(Service::on(newest_jdk()).jvm_arg("-XX:-EnableDynamicAgentLoading"));
    assert_refused(&mut service.command("attach"), "EnableDynamicAgentLoading");
    service.0.finish().succeeded();
}

#[test]
fn a_jvm_that_is_still_starting_is_not_signalled() {
    let flags =
        ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup", "-XX:PauseAtStartupFile=paused"];
    let start = |jdk| Service(Service::on(jdk).jvm_args(flags).jvm_arg("-XX:-UsePerfData").spawn());
    let services: Vec<_> = jdks().into_iter().map(start).collect();
    std::thread::scope(|scope| {
        for mut service in services {
            scope.spawn(move || {
                let paused = service.0.directory().join("paused");
                wait_until("the pause", || paused.exists().then_some(()));
                assert_refused(&mut service.command("attach"), "still starting");
                fs::remove_file(paused).unwrap();
                assert_eq!(service.0.line(), "ready");
                assert_has(&service.run("attach"), "profile=off");
                service.0.finish().succeeded();
            });
        }
    });
}

#[test]
fn a_wrong_option_fails_the_attach_and_not_the_program() {
    let mut service = Service::start(Service::on(newest_jdk()));
    assert_refused(&mut service.command("attach --agent profle=exact"), "stderr says why");
    assert_has(&service.0.stderr(), "profle");
    assert_has(&service.run("attach --agent profile=exact"), "profile=exact");
    service.order("orders 2");
    assert_eq!(service.calls("label"), 2);
    service.0.finish().succeeded();
}
