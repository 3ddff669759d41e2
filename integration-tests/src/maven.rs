//! Fetches libraries through Maven, which starts only the first time that a set is asked for.

use crate::{Run, cached, jdk::compiling_jdk};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

const CLASSPATH_GOAL: &str =
    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";

/// The jars of these `GROUP:ARTIFACT:VERSION[:CLASSIFIER]` and of all that they depend on.
pub fn jars(artifacts: &[impl AsRef<str>]) -> Vec<PathBuf> {
    if artifacts.is_empty() {
        return Vec::new();
    }
    resolve(&artifacts.iter().map(|artifact| dependency(artifact.as_ref(), "")).collect::<String>())
}

/// One artifact's jar, without its dependencies.
pub fn jar(artifact: &str) -> PathBuf {
    let nothing_else = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId>\
                        </exclusion></exclusions>";
    resolve(&dependency(artifact, nothing_else)).remove(0)
}

/// A directory with the contents of a jar.
pub fn unpacked(jar: &Path) -> PathBuf {
    cached("unpacked", jar, |directory| {
        compiling_jdk().tool("jar").arg("xf").arg(jar).current_dir(directory).run();
    })
}

/// The agent library of async-profiler.
pub fn async_profiler() -> PathBuf {
    let platform = match (env::consts::OS, env::consts::ARCH) {
        ("macos", _) => "macos",
        (_, "aarch64") => "linux-arm64",
        _ => "linux-x64",
    };
    unpacked(&jar("tools.profiler:async-profiler:4.1")).join(platform).join("libasyncProfiler.so")
}

fn dependency(artifact: &str, exclusions: &str) -> String {
    let parts: Vec<&str> = artifact.split(':').collect();
    assert!(
        matches!(parts.len(), 3..=5),
        "{artifact} is not GROUP:ARTIFACT:VERSION[:CLASSIFIER[:TYPE]]"
    );
    let tags = ["groupId", "artifactId", "version", "classifier", "type"].iter().zip(parts);
    let tags: String = tags.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
    format!("<dependency>{tags}{exclusions}</dependency>")
}

fn resolve(dependencies: &str) -> Vec<PathBuf> {
    let directory = cached("maven", dependencies, |directory| run_maven(directory, dependencies));
    let classpath = fs::read_to_string(directory.join("classpath")).expect("Maven's class path");
    let jars: Vec<PathBuf> = env::split_paths(&classpath).collect();
    if let Some(lost) = jars.iter().find(|jar| !jar.exists()) {
        panic!("{} has left Maven's repository: remove target/test-cache", lost.display());
    }
    jars
}

fn run_maven(directory: &Path, dependencies: &str) {
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>indyscope</groupId>\
         <artifactId>libraries</artifactId><version>0</version><packaging>pom</packaging>\
         <dependencies>{dependencies}</dependencies></project>"
    );
    fs::write(directory.join("pom.xml"), pom).expect("write pom.xml");
    // Maven's local repository is not safe for two downloads at once.
    let lock =
        fs::File::create(directory.with_file_name("maven.lock")).expect("create the lock file");
    lock.lock().expect("lock Maven's repository");
    let options = env::var("MAVEN_OPTS").unwrap_or_default();
    Command::new("mvn")
        .args(["--batch-mode", "--quiet", "--update-snapshots", CLASSPATH_GOAL])
        .arg("-Dmdep.outputFile=classpath")
        .env("JAVA_HOME", env::var_os("JAVA_HOME").unwrap_or(compiling_jdk().home.clone().into()))
        .env("MAVEN_OPTS", format!("-XX:TieredStopAtLevel=1 {options}"))
        .current_dir(directory)
        .spawned()
        .timeout(Duration::from_secs(900))
        .finish()
        .succeeded();
}
