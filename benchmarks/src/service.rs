//! A running service with as many linked sites as a suite asks for.

use crate::program_file;
use indyscope_integration_tests::{
    Launch, Process, Program, Run, Terminal, cached, indyscope, newest_jdk,
};
use std::{ffi::OsStr, fs, iter::once, path::PathBuf, process::Command, time::Duration};

/// Ten times as many as JRuby links to start a program.
pub const MANY_SITES: usize = 50_000;
const METHODS_PER_CLASS: usize = 10;
const SITES_PER_METHOD: usize = 10;
const SITES_PER_CLASS: usize = METHODS_PER_CLASS * SITES_PER_METHOD;

pub struct Service(pub Process);

impl Service {
    /// `LargeService.java` without the agent.
    pub fn launch(sites: usize) -> Launch {
        Program::java(program_file("control/LargeService.java"))
            .source(generated_parts())
            .on(newest_jdk())
            .check_jni(false)
            .jvm_args(["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"])
            .arg((sites / SITES_PER_CLASS).to_string())
    }

    /// Returns once its sites are linked.
    pub fn start(launch: &Launch) -> Self {
        let mut jvm = launch.spawn();
        jvm.wait_for("ready");
        Self(jvm)
    }

    pub fn ask(&mut self, order: &str) -> f64 {
        self.0.ask(order).parse().expect("a number")
    }

    /// How long `indyscope WORDS` takes.
    pub fn time(&self, words: &str) -> Duration {
        command_for(&self.0, words).run().elapsed
    }
}

/// `indyscope WORDS`, held to the JVM's own directories. `PID` stands for its process id.
pub fn command_for(jvm: &Process, words: &str) -> Command {
    let mut command = indyscope();
    command.args(words.replace("PID", &jvm.pid().to_string()).split(' '));
    command.env("INDYSCOPE_CONTROL", jvm.control_directory()).env("XDG_DATA_HOME", jvm.directory());
    command.current_dir(jvm.directory());
    command
}

/// `top` on that JVM, once it shows its table.
pub fn open_top(jvm: &Process) -> Terminal {
    let mut top = command_for(jvm, "top PID --control");
    top.arg(jvm.control_directory());
    let words: Vec<&OsStr> = once(top.get_program()).chain(top.get_args()).collect();
    let terminal = Terminal::open(words).expect("tmux, to run top in");
    terminal.shows("CALLS/S");
    terminal
}

fn generated_parts() -> PathBuf {
    let body = "n += (\"n\" + n).length();\n".repeat(SITES_PER_METHOD);
    let methods =
        (0..METHODS_PER_CLASS).map(|at| format!("int m{at}(int n) {{\n{body}return n; }}"));
    let calls: String = (0..METHODS_PER_CLASS).map(|at| format!("n = m{at}(n); ")).collect();
    let members: String = methods.collect();
    let members = format!("{members}\npublic int applyAsInt(int n) {{ {calls}return n; }}");
    cached("parts", (MANY_SITES, &members), |directory| {
        for index in 0..MANY_SITES / SITES_PER_CLASS {
            let head =
                format!("public class Part{index} implements java.util.function.IntUnaryOperator");
            fs::write(
                directory.join(format!("Part{index}.java")),
                format!("{head} {{ {members} }}"),
            )
            .expect("write a source");
        }
    })
}
