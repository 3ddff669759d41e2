//! The disk fails or the JVM ends while the agent is at work.

use crate::service;
use indyscope_integration_tests::{
    Process, Profile, Run, indyscope, jdks, newest_jdk, test_size, wait_until,
};
use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

/// Waits for a periodic file that holds this many greetings.
fn wait_for_greetings(file: &Path, greetings: u64) {
    wait_until("a periodic profile", || {
        let profile = file.exists().then(|| Profile::read(file))?;
        (profile.sites().class("Greeting").calls() == greetings).then_some(())
    });
}

fn wait_for_warning(jvm: &Process, file: &Path) {
    wait_until("a warning", || jvm.stderr().contains(&*file.to_string_lossy()).then_some(()));
}

#[test]
fn the_last_periodic_file_is_whole_after_a_kill() {
    for jdk in jdks() {
        let mut jvm = service().on(jdk).agent("interval=10ms").spawn();
        assert_eq!(jvm.ask("ann"), "hello ann");
        wait_for_greetings(&jvm.directory().join("profile.json"), 1);
        jvm.signal(libc::SIGKILL);
        assert_eq!(jvm.finish().profile().sites().class("Greeting").calls(), 1);
    }
}

#[test]
fn two_live_jvms_with_one_file_option_keep_both_profiles() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("run.json");
    let launch = service().on(newest_jdk()).agent(&format!("file={}", file.display()));
    let greet = |call_count| {
        let mut jvm = launch.spawn();
        (0..call_count).for_each(|_| assert_eq!(jvm.ask("ann"), "hello ann"));
        jvm
    };
    let get_call_count = |file: &Path| Profile::read(file).sites().class("Greeting").calls();
    let (first, second) = (greet(1), greet(2));
    let second_file = directory.path().join(format!("run-{}.json", second.pid()));
    assert_eq!(first.finish().succeeded().stderr, "");
    assert!(second.finish().succeeded().stderr.contains(&*second_file.to_string_lossy()));
    assert_eq!((get_call_count(&file), get_call_count(&second_file)), (1, 2));

    assert_eq!(greet(3).finish().succeeded().stderr, "");
    assert_eq!(get_call_count(&file), 3);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
}

#[test]
fn a_removed_directory_gives_one_warning() {
    let outer = tempfile::tempdir().unwrap();
    let (directory, file) = (outer.path().join("profiles"), outer.path().join("profiles/run.json"));
    fs::create_dir(&directory).unwrap();
    let options = format!("file={},interval=10ms", file.display());
    let mut jvm = service().on(newest_jdk()).agent(&options).spawn();
    assert_eq!(jvm.ask("ann"), "hello ann");
    wait_for_greetings(&file, 1);

    fs::rename(&directory, outer.path().join("gone")).unwrap();
    wait_for_warning(&jvm, &file);
    // The other file shows that more periods have passed.
    for greetings in 2..5 {
        assert_eq!(jvm.ask("bob"), "hello bob");
        wait_for_greetings(&jvm.directory().join("profile.json"), greetings);
    }
    assert_eq!(jvm.stderr().lines().count(), 1, "{}", jvm.stderr());

    fs::create_dir(&directory).unwrap();
    wait_for_greetings(&file, 4);
    jvm.finish().succeeded();
}

/// A limit on the size of files makes writes fail halfway, as a full disk does, and needs no mount.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_keeps_the_last_good_file() {
    let mut jvm = service().on(newest_jdk()).agent("interval=10ms").spawn();
    let file = jvm.directory().join("profile.json");
    assert_eq!(jvm.ask("ann"), "hello ann");
    wait_for_greetings(&file, 1);

    let limit = libc::rlimit { rlim_cur: 600, rlim_max: 600 };
    // SAFETY: `limit` outlives the call, and the old limit is not asked for.
    let status = unsafe {
        libc::prlimit(jvm.pid() as i32, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut())
    };
    assert_eq!(status, 0);
    wait_for_warning(&jvm, &file);
    assert_eq!(jvm.ask("bob"), "hello bob");

    let outcome = jvm.finish().succeeded();
    assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
    assert_eq!(outcome.profile().sites().class("Greeting").calls(), 1);
    let left = fs::read_dir(outcome.directory()).unwrap().map(|entry| entry.unwrap().file_name());
    let left: Vec<_> = left.filter(|name| name != "stderr" && name != "control").collect();
    assert_eq!(left, ["profile.json"]);
}

#[test]
fn exit_during_dumps_and_toggles_neither_hangs_nor_crashes() {
    static OPERATORS: [&[&[&str]]; 2] = [&[&["stop"], &["start"]], &[&["dump", "-o", "-"]]];
    let mut random = fastrand::Rng::with_seed(8);
    for jdk in jdks().into_iter().cycle().take(test_size(8) as usize) {
        let options = "interval=10ms,optimize,lambdas=on,specialize=Greeting::to";
        let mut jvm = service().on(jdk).agent(options).spawn();
        assert_eq!(jvm.ask("ann"), "hello ann");
        let (pid, control) = (jvm.pid().to_string(), jvm.control_directory());
        let exited = AtomicBool::new(false);
        let outcome = thread::scope(|scope| {
            for commands in &OPERATORS {
                scope.spawn(|| {
                    // The deadline ends the loop if the test has failed.
                    let start = std::time::Instant::now();
                    for command in commands.iter().cycle() {
                        if exited.load(Ordering::Relaxed) || start.elapsed().as_secs() > 60 {
                            break;
                        }
                        indyscope()
                            .args(*command)
                            .arg(&pid)
                            .arg("--control")
                            .arg(&control)
                            .try_run();
                    }
                });
            }
            thread::sleep(Duration::from_millis(random.u64(20..300)));
            jvm.send("exit");
            let outcome = jvm.finish();
            exited.store(true, Ordering::Relaxed);
            outcome
        });
        assert_eq!(outcome.status.code(), Some(7), "{outcome}");
        assert_eq!(outcome.profile().sites().class("Greeting").kind("concat").calls(), 1);
    }
}
