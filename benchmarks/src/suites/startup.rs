//! What the agent adds to programs that end before they are warm. Writing the profile is included.

use crate::{Bench, Table, Target, program_file};
use indyscope_integration_tests::{JRuby, Launch, Program, jar, newest_jdk, unpacked};
use std::fs;

pub fn run(bench: &Bench) {
    let jdk = newest_jdk();
    let title = format!("Start to exit: time with the agent over time without, on {jdk}");
    let mut table = Table::new(&title, &["Program", "No agent", "`off`", "`adaptive`", "Target"]);
    let hello = || Program::java(program_file("startup/Hello.java")).on(jdk);
    let jruby = || Program::jruby(JRuby::V9_4, program_file("startup/hello.rb")).on(jdk);
    let rows: [(&str, &dyn Fn() -> Launch, usize, f64); 3] = [
        ("A tiny Java program", &hello, 40, 1.15),
        ("JRuby with ERB and OptionParser", &jruby, 6, 1.05),
        ("javac on Commons Lang", &javac, 6, 1.03),
    ];
    for (name, launch, pairs, limit) in rows.into_iter().filter(|row| bench.is_selected(row.0)) {
        let bare = launch();
        let variants = [bare.clone(), bare.clone().agent("profile=off"), bare.agent("")];
        let times = bench.wall_times(pairs, &variants);
        let [off, adaptive] = [1, 2].map(|mode| times[mode].over(&times[0]));
        table.row(&[
            &name,
            &times[0],
            &off,
            &adaptive,
            &Target::AtMost(limit).format_verdict(adaptive.value),
        ]);
    }
}

fn javac() -> Launch {
    let sources = unpacked(&jar("org.apache.commons:commons-lang3:3.17.0:sources"));
    let package = fs::read_dir(sources.join("org/apache/commons/lang3")).expect("the sources");
    let files = package.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
    Launch::new(newest_jdk())
        .args(["-m", "jdk.compiler/com.sun.tools.javac.Main", "-nowarn", "-encoding", "UTF-8"])
        .args(["-d", "classes", "-sourcepath"])
        .arg(&sources)
        .args(files)
}
