//! Runs the JDK's tools: those in `JAVA_HOME` if it has them, else those on `PATH`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Compiles every Java file under `sources` into `classes`, which is emptied first.
pub fn compile(sources: &Path, classes: &Path, flags: &[&str]) {
    println!("cargo::rerun-if-changed={}", sources.display());
    let _ = fs::remove_dir_all(classes);
    fs::create_dir_all(classes).expect("a directory for the classes");
    let mut javac = tool("javac");
    javac.args(["-encoding", "UTF-8", "-proc:none", "-Xlint:all,-options", "-Werror"]);
    run(javac.args(flags).arg("-d").arg(classes).args(files_under(sources, "java")));
}

/// The files with that extension at any depth, sorted.
pub fn files_under(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).expect("a readable directory") {
        let path = entry.expect("a readable directory").path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

pub fn tool(name: &str) -> Command {
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    let mut command = Command::new(in_home.filter(|path| path.exists()).unwrap_or(name.into()));
    // The variable may name the very agent that is being built.
    command.env_remove("JAVA_TOOL_OPTIONS").env_remove("CLASSPATH");
    // These runs are too short for the optimizing compiler to pay.
    command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
    command
}

pub fn run(command: &mut Command) {
    let name = command.get_program().display().to_string();
    let status = command.status().unwrap_or_else(|error| {
        panic!(
            "cannot run {name}: {error}; building needs a JDK 11 or later, on PATH or in JAVA_HOME"
        )
    });
    assert!(status.success(), "{name} failed");
}
