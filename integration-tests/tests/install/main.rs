//! Both ways of installing, each from a clone of the last commit that is then deleted.

use indyscope_integration_tests::*;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

const BUILD_DEADLINE: Duration = Duration::from_secs(3600);

/// Runs `build` in a fresh clone. `INDYSCOPE_TEST_TARGET_DIR` keeps compiled dependencies.
fn build_in_clone(directory: &Path, build: impl FnOnce(&Path) -> Command) {
    let clone = directory.join("clone");
    Command::new("git").args(["clone", "--quiet"]).arg(workspace()).arg(&clone).run();
    let target =
        env::var_os("INDYSCOPE_TEST_TARGET_DIR").map_or(clone.join("target"), PathBuf::from);
    let mut command = build(&clone);
    command.env("CARGO_TARGET_DIR", target).spawned().timeout(BUILD_DEADLINE).finish().succeeded();
    fs::remove_dir_all(clone).unwrap();
}

fn assert_works(installed: &Path, directory: &Path) {
    let home = directory.join("home");
    fs::create_dir(&home).unwrap();
    let program = Program::java("../control/Service.java");
    for jdk in jdks() {
        let indyscope = |words: &str| {
            let mut command = Command::new(installed);
            command.args(words.split(' ')).current_dir(&home).env_clear();
            command.env("HOME", &home).env("PATH", jdk.home.join("bin"));
            command
        };
        assert!(indyscope("demo").run().stdout.contains("order.rules:"));

        indyscope("run -o run.json control=off -- java -cp")
            .arg(program.classes())
            .arg("Service")
            .run();
        assert_eq!(Profile::read(home.join("run.json")).sites().method("greet").calls(), 1);

        let mut service = program.on(jdk).spawn();
        service.wait_for("ready");
        let (pid, control) = (service.pid(), service.control_directory());
        let control =
            |verb| indyscope(&format!("{verb} {pid} --control")).arg(&control).run().stdout;
        control("attach");
        control("start");
        service.ask("orders 7");
        assert_eq!(Profile::parse(&control("dump -o -")).sites().method("label").calls(), 7);
        service.finish().succeeded();
    }
}

#[test]
#[ignore = "long: a full release build"]
fn cargo_install_gives_a_working_command() {
    let directory = tempfile::tempdir().unwrap();
    build_in_clone(directory.path(), |clone| {
        let mut cargo = Command::new("cargo");
        cargo.args(["install", "--git", &format!("file://{}", clone.display()), "indyscope"]);
        cargo.arg("--root").arg(directory.path()).current_dir(&directory);
        cargo
    });
    assert_works(&directory.path().join("bin/indyscope"), directory.path());
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "long: a full release build"]
fn the_tarball_gives_a_working_command_for_an_old_glibc() {
    let directory = tempfile::tempdir().unwrap();
    build_in_clone(directory.path(), |clone| {
        let mut script = Command::new(clone.join("packaging/tarball"));
        script.arg(directory.path());
        script
    });
    let unpack = "tar -xzf indyscope-*.tar.gz --strip-components=1";
    Command::new("sh").args(["-c", unpack]).current_dir(&directory).run();
    for binary in ["bin/indyscope", "lib/libindyscope.so"] {
        let needs =
            Command::new("readelf").arg("-V").arg(directory.path().join(binary)).run().stdout;
        let minor = |rest: &str| rest.split(['.', ' ', ')']).next()?.parse::<u32>().ok();
        let newest = needs.split("GLIBC_2.").skip(1).filter_map(minor).max().unwrap();
        assert!(newest <= 28, "{binary} needs glibc 2.{newest}");
    }
    for file in ["lib/indyscope-api.jar", "share/bash-completion/completions/indyscope"] {
        assert!(directory.path().join(file).metadata().unwrap().len() > 1000, "{file}");
    }
    assert_works(&directory.path().join("bin/indyscope"), directory.path());
}
