//! Compiles test programs, once for each content, with every lint an error.

use crate::{Run, cached, files_in, jdk::compiling_jdk};
use std::{env, fs, path::PathBuf};

/// Returns the directory of classes. Each source is a file, or a directory to search.
pub(crate) fn compile(
    sources: &[PathBuf],
    release: u32,
    classpath: &[PathBuf],
    options: &[String],
) -> PathBuf {
    let files: Vec<PathBuf> = sources.iter().flat_map(|source| files_in(source, "java")).collect();
    let read = |file: &PathBuf| {
        fs::read(file).unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display()))
    };
    let contents: Vec<Vec<u8>> = files.iter().map(read).collect();
    // A jar may be built anew under its old name.
    let jar_times: Vec<_> =
        classpath.iter().map(|jar| fs::metadata(jar).and_then(|jar| jar.modified()).ok()).collect();
    let jdk = compiling_jdk();
    let key = (jdk, &files, contents, release, classpath, jar_times, options);
    cached("classes", key, |classes| {
        let mut javac = jdk.tool("javac");
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "UTF-8", "-g"]);
        javac.args(["-Xlint:all", "-Werror", "--release", &release.to_string()]);
        if !classpath.is_empty() {
            // These two judge the libraries' jars, not the program.
            javac.arg("-Xlint:-path,-classfile");
            javac.arg("-cp").arg(env::join_paths(classpath).expect("a class path"));
        }
        if !options.iter().any(|option| option == "-processor") {
            javac.arg("-proc:none");
        }
        javac.args(options).arg("-d").arg(classes).args(&files).run();
    })
}
