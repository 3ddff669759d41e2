//! Every option, with its help text and its parser.

use super::error::ValueError;
use super::values::Value;
use super::{Control, FilePattern, Optimize, Options, ReceiverChoice};
use indyscope_profile::Mode;
use tracing::level_filters::LevelFilter;

pub type Setter = fn(&mut Options, Value) -> Result<(), ValueError>;

/// Each option's name, value syntax, description and setter.
pub const OPTIONS: &[(&str, &str, &str, Setter)] = &[
    ("profile", "adaptive|sample|exact|off", "How sites are profiled", |options, value| {
        let modes = [
            ("adaptive", Mode::Adaptive),
            ("sample", Mode::Sample),
            ("exact", Mode::Exact),
            ("off", Mode::Off),
        ];
        value.resolve_boolean("adaptive").parse_choice(&modes).map(|mode| options.profile = mode)
    }),
    ("optimize", "all|pic|native|off", "Inline caches, native stubs, or both", |options, value| {
        let choices = [
            ("all", (true, true)),
            ("pic", (true, false)),
            ("native", (false, true)),
            ("off", (false, false)),
        ];
        value
            .resolve_boolean("all")
            .parse_choice(&choices)
            .map(|(pic, native)| options.optimize = Optimize { pic, native })
    }),
    ("stub-memory", "SIZE", "The limit for the code of all stubs", |options, value| {
        value.parse_size().map(|bytes| options.stubs.memory_bytes = bytes)
    }),
    ("stub-trial", "on|off", "Keep only stubs that measure faster", |options, value| {
        value.parse_switch().map(|on| options.stubs.benchmarks_stubs = on)
    }),
    ("stub-ir", "PATH", "Write each stub's IR there", |options, value| {
        value.parse_path().map(|file| options.stubs.ir_file = Some(file))
    }),
    ("perf-map", "on|off", "Name stubs for Linux perf", |options, value| {
        value.parse_switch().map(|on| options.stubs.perf_map = on)
    }),
    ("check-promises", "on|off", "Also guard what unchecked policies assume", |options, value| {
        value.parse_switch().map(|on| options.stubs.check_promises = on)
    }),
    (
        "file",
        "PATH",
        "Write a .json, .txt, .html, .pb.gz or .collapsed profile",
        |options, value| FilePattern::new(value.parse_path()?).map(|file| options.add_file(file)),
    ),
    ("try-file", "PATH", "Like file, but skipped if it cannot be written", |options, value| {
        let mut file = FilePattern::new(value.parse_path()?)?;
        file.is_optional = true;
        options.add_file(file);
        Ok(())
    }),
    ("interval", "DURATION", "Rewrite the files this often", |options, value| {
        value.parse_duration().map(|interval| options.interval = interval)
    }),
    ("delay", "DURATION", "Start profiling after this warm-up", |options, value| {
        value.parse_duration().map(|delay| options.delay = delay)
    }),
    ("window", "DURATION", "Write a new file for each period", |options, value| {
        value.parse_duration().map(|window| options.window = Some(window).filter(|w| !w.is_zero()))
    }),
    ("control", "DIR|off", "The directory of the control socket", |options, value| {
        options.control = if value.resolve_boolean("on").is("off") {
            Control::Off
        } else {
            Control::Directory(value.parse_path()?)
        };
        Ok(())
    }),
    ("include", "GLOB", "Profile only these classes or source files", |options, value| {
        options.scope.include.add(value.parse_text()?).map_err(ValueError::Pattern)
    }),
    ("exclude", "GLOB", "Skip these classes or source files", |options, value| {
        options.scope.exclude.add(value.parse_text()?).map_err(ValueError::Pattern)
    }),
    (
        "receiver",
        "first|last|N",
        "The receiver, for a runtime with no adapter",
        |options, value| {
            let ends = [("first", ReceiverChoice::First), ("last", ReceiverChoice::Last)];
            options.receiver = match value.parse_text()?.parse() {
                Ok(index) => ReceiverChoice::Index(index),
                Err(_) => {
                    value.parse_choice(&ends).map_err(|error| ValueError::Receiver(error.into()))?
                }
            };
            Ok(())
        },
    ),
    ("lambdas", "on|off", "Also profile each lambda's body", |options, value| {
        value.parse_switch().map(|on| options.lambdas = on)
    }),
    (
        "specialize",
        "CLASS::METHOD|annotated|auto",
        "Make sites of ordinary calls",
        |options, value| {
            match value.parse_text()? {
                "auto" => options.is_specialize_auto = true,
                text => options.specialize.push(text.parse().map_err(ValueError::Pattern)?),
            }
            Ok(())
        },
    ),
    ("arguments", "on|off", "Record bootstrap arguments", |options, value| {
        value.parse_switch().map(|on| options.bootstrap_arguments = on)
    }),
    ("plumbing", "on|off", "Also count a runtime's internal sites", |options, value| {
        value.parse_switch().map(|on| options.plumbing = on)
    }),
    ("signals", "on|off", "Take stacks from a timer signal", |options, value| {
        value.parse_switch().map(|on| options.signals = on)
    }),
    ("log", "off|error|warn|info|debug|trace", "The agent's log, on stderr", |options, value| {
        use LevelFilter as L;
        let levels = [
            ("off", L::OFF),
            ("error", L::ERROR),
            ("warn", L::WARN),
            ("info", L::INFO),
            ("debug", L::DEBUG),
            ("trace", L::TRACE),
        ];
        value.parse_choice(&levels).map(|level| options.log = level)
    }),
    ("help", "", "List the options and exit", |options, value| {
        value.parse_switch().map(|on| options.help = on)
    }),
];

/// The text that the option `help` prints.
pub fn format_help() -> String {
    let mut help = String::from("Usage: -agentpath:libindyscope.so[=OPTION,OPTION=VALUE,...]\n\n");
    for (name, syntax, description, _) in OPTIONS {
        let usage = format!("{name}={syntax}");
        help += &format!("  {:42}{description}\n", usage.trim_end_matches('='));
    }
    help
}
