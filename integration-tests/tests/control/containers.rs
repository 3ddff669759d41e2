//! JVMs in namespaces of their own, where the default directories are private to the test.

use crate::*;
use std::{
    fs::{self, Permissions},
    io::{Write, stderr},
    os::unix::fs::{MetadataExt, PermissionsExt},
};
use tempfile::TempDir;

/// Has no passwd entry.
const AS_STRANGER: &str = "setpriv --reuid 54321 --regid 54321 --clear-groups --pdeathsig keep";
const READ_ONLY_ROOT: &str = "mount -o remount,bind,ro /";
const READ_ONLY_TMP: &str = "mount -o remount,bind,ro /tmp";

struct Container {
    service: Service,
    /// The JVM as the host numbers it. Inside it is 1.
    pid: u32,
    /// Its `/tmp`, which starts with the program, the command and the agent.
    tmp: TempDir,
}

impl Container {
    /// Runs the shell commands `setup`, then `java` after `prefix` and with `flags`.
    fn start(jdk: &'static Jdk, setup: &str, prefix: &str, flags: &str) -> Option<Self> {
        if !Command::new("unshare").args(["-mpf", "true"]).try_run().status.success() {
            // Unlike `eprintln!`, this gets past the test runner's capture.
            let _ = writeln!(stderr(), "warning: skipped a test that needs root and namespaces");
            return None;
        }
        let tmp = tempfile::tempdir().unwrap();
        fs::set_permissions(&tmp, Permissions::from_mode(0o1777)).unwrap();
        let mut copy = Command::new("cp");
        copy.arg("-r").arg(Program::java("Service.java").classes().join(""));
        copy.arg(tmp.path().join("classes")).run();
        fs::copy(indyscope().get_program(), tmp.path().join("indyscope")).unwrap();
        fs::copy(agent_library(), tmp.path().join("agent.so")).unwrap();
        // The JDK is mounted in `/tmp`, since another user may be unable to enter its parents.
        let script = format!(
            "read pid rest </proc/self/stat; echo $pid
             mount -t proc proc /proc; mount -t tmpfs -o noexec shm /dev/shm; mkdir \"$1/jdk\"
             mount --bind \"$0\" \"$1/jdk\"; mount --rbind \"$1\" /tmp
             cd /; chmod -R a+rX /tmp/classes; {setup}
             exec {prefix} /tmp/jdk/bin/java {flags} -cp /tmp/classes Service"
        );
        let mut unshare = Command::new("unshare");
        unshare.args(["-mpf", "--kill-child", "sh", "-ec", &script]).arg(&jdk.home).arg(tmp.path());
        let mut process = unshare.env_remove("JAVA_TOOL_OPTIONS").spawned();
        let pid = process.line().parse().unwrap();
        process.wait_for("ready");
        Some(Self { service: Service(process), pid, tmp })
    }

    fn outside(&self, words: &str) -> Command {
        let mut command = command_for(self.pid, words);
        command.env("XDG_DATA_HOME", self.service.0.directory());
        command
    }

    fn inside(&self, prefix: &str, words: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["-m", "-p", "-t", &self.pid.to_string()]).args(prefix.split_whitespace());
        command.arg("/tmp/indyscope").args(words.split(' '));
        command.env("HOME", "/nonexistent/home").env("XDG_DATA_HOME", "/dev/null/data");
        command.env_remove("INDYSCOPE_CONTROL");
        command
    }

    fn assert_counts(&mut self, control: impl Fn(&Self, &str) -> Command) {
        control(self, "start").run();
        self.service.order("orders 12");
        assert_eq!(calls(&Profile::parse(&control(self, "dump -o -").run().stdout), "label"), 12);
    }
}

#[test]
fn root_attaches_to_a_stranger_in_a_container_with_a_read_only_root() {
    for jdk in jdks() {
        let Some(mut container) = Container::start(jdk, READ_ONLY_ROOT, AS_STRANGER, "") else {
            continue;
        };
        container.outside("attach").run();
        container.assert_counts(Container::outside);
        let private = container.tmp.path().join("indyscope-54321").metadata().unwrap();
        assert_eq!((private.uid(), private.mode() & 0o777), (54321, 0o700));
    }
}

#[test]
fn root_attaches_across_a_user_namespace() {
    let rootless = format!("{AS_STRANGER} unshare --map-user 7 --map-group 7");
    let Some(mut container) = Container::start(newest_jdk(), ":", &rootless, "") else { return };
    container.outside("attach").run();
    container.assert_counts(Container::outside);
    assert!(container.tmp.path().join("indyscope-7").exists());
}

#[test]
fn a_user_without_a_name_or_home_finds_the_only_jvm_and_attaches() {
    let Some(mut container) = Container::start(newest_jdk(), READ_ONLY_ROOT, AS_STRANGER, "")
    else {
        return;
    };
    let as_stranger = |container: &Container, words: &str| container.inside(AS_STRANGER, words);
    let listed = |container: &Container| {
        let list = as_stranger(container, "ps").run().stdout;
        let words = list.lines().skip(1).flat_map(str::split_whitespace);
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    let before = listed(&container);
    assert_eq!([&before[0], &before[2]], ["1", "no"]);
    assert_has(before.last().unwrap(), "Service");
    assert_refused(&mut as_stranger(&container, "start"), "indyscope attach 1");
    as_stranger(&container, "attach").run();
    container.assert_counts(as_stranger);
    assert_eq!(listed(&container)[2..4], ["yes", "adaptive"]);
}

#[test]
fn another_user_sees_and_controls_nothing() {
    let Some(container) = Container::start(newest_jdk(), ":", "", "-agentpath:/tmp/agent.so")
    else {
        return;
    };
    assert_eq!(container.inside(AS_STRANGER, "ps").run().stdout.lines().count(), 1);
    for words in ["stop 1", "attach 1"] {
        assert_refused(&mut container.inside(AS_STRANGER, words), "belongs to user 0");
    }
    assert_has(&container.inside("", "status").run().stdout, "profile=adaptive");
}

#[test]
fn a_directory_that_another_user_planted_is_passed_over() {
    let plant = format!("{READ_ONLY_ROOT}; {AS_STRANGER} mkdir -m 777 /tmp/indyscope-0");
    let Some(mut container) = Container::start(newest_jdk(), &plant, "", "") else { return };
    assert_refused(&mut container.outside("attach"), "no safe place to unpack");
    container.outside("attach --library /tmp/agent.so").run();
    container.assert_counts(Container::outside);
    assert_eq!(fs::read_dir(container.tmp.path().join("indyscope-0")).unwrap().count(), 0);
}

#[test]
fn without_a_writable_tmp_the_agent_still_listens_and_attach_says_why_not() {
    let setup = format!("{READ_ONLY_ROOT}; {READ_ONLY_TMP}");
    let start = |flags| Container::start(newest_jdk(), &setup, AS_STRANGER, flags);
    let Some(mut with_agent) = start("-agentpath:/tmp/agent.so") else { return };
    with_agent.assert_counts(Container::outside);
    let mut bare = start("").unwrap();
    assert_refused(&mut bare.outside("attach --library /tmp/agent.so"), "needs a writable /tmp");
    bare.service.order("orders 1");
}
