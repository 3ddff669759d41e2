//! Bad clients, bad input and dead JVMs.

use crate::*;
use std::{
    fs,
    io::Write,
    os::unix::{fs::MetadataExt, net::UnixStream},
    path::PathBuf,
    thread,
};

fn socket_of(service: &Service) -> PathBuf {
    fs::read_dir(service.0.control_directory()).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn bad_clients_harm_neither_the_program_nor_good_clients() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk).agent(""));
        assert_eq!(service.0.control_directory().metadata().unwrap().mode() & 0o777, 0o700);
        let requests: [&[u8]; 6] = [
            b"",
            b"\xff\0\xfe garbage\n\n",
            &[b'['; 1 << 20],
            b"indyscope 1 x\n{\"start\":",
            b"indyscope 1 x\n\"dump\"\n",
            b"indyscope 1 x\n{\"start\":{\"include\":[\"[\"]}}\n",
        ];
        let send = |request: &[u8]| {
            let mut stream = UnixStream::connect(socket_of(&service)).unwrap();
            let _ = stream.write_all(request);
            stream
        };
        drop(requests.map(send));
        let _stalled = requests.map(send);

        service.order("orders 42");
        let mut clients: Vec<_> = (0..20).map(|_| service.command("dump -o -")).collect();
        thread::scope(|scope| {
            for client in &mut clients {
                scope.spawn(|| {
                    assert_eq!(calls(&Profile::parse(&client.run().stdout), "label"), 42)
                });
            }
        });
        assert_eq!(service.0.finish().succeeded().stderr, "", "{jdk}");
    }
}

#[test]
fn bad_arguments_are_refused_before_anything_changes() {
    let service = Service::start(Service::on(newest_jdk()).agent("profile=off"));
    assert_refused(&mut service.command("start --for 1h -o missing/out.json"), "missing/out.json");
    assert_refused(&mut service.command("dump -o out.doc"), "out.doc");
    assert_refused(&mut service.command("start --include a[b"), "a[b");
    assert_refused(&mut service.command("top"), "needs a terminal");
    assert!(!service.command("start -o out.json").try_run().status.success());
    assert_has(&service.run("status"), "profile=off");
}

#[test]
fn a_killed_jvm_leaves_nothing_that_confuses_the_next() {
    let directory = tempfile::tempdir().unwrap();
    let shared = directory.path().join("a shared directory");
    let start = || {
        Service::start(Service::on(newest_jdk()).agent(&format!("control={}", shared.display())))
    };
    let status = |pid: Option<u32>| {
        let mut status = indyscope();
        status.arg("status").args(pid.map(|pid| pid.to_string())).arg("--control").arg(&shared);
        status
    };
    let (first, second) = (start(), start());
    assert_refused(&mut status(None), "several JVMs");
    let killed = first.0.pid();
    drop(first);
    assert_refused(&mut status(Some(killed)), "there is no process");
    assert_has(&status(None).run().stdout, &format!("JVM {} ", second.0.pid()));

    let cat = Command::new("cat").spawned();
    let socket = |pid: u32| shared.join(format!("indyscope-{pid}-0.sock"));
    fs::hard_link(socket(killed), socket(cat.pid())).unwrap();
    assert_refused(&mut status(Some(cat.pid())), "stale socket");

    let third = start();
    status(Some(third.0.pid())).run();
    assert!(!socket(killed).exists() && socket(second.0.pid()).exists());
}

#[test]
#[cfg(target_os = "linux")]
fn the_socket_is_found_wherever_the_option_put_it() {
    for directory in ["control=relative".to_owned(), format!("control={}", "deep/".repeat(30))] {
        let service = Service::start(Service::on(newest_jdk()).agent(&directory));
        assert_has(&command_for(service.0.pid(), "status").run().stdout, "profile=adaptive");
    }
}

#[test]
fn control_can_be_off_and_an_unusable_directory_stops_the_jvm() {
    let service = Service::start(Service::on(newest_jdk()).agent("control=off"));
    assert_refused(&mut service.command("status"), "no indyscope agent listening");
    let refused = Service::on(newest_jdk()).agent("control=/dev/null/sockets").try_run();
    assert!(!refused.status.success(), "{refused}");
    assert_has(&refused.stderr, "/dev/null/sockets");
}
