//! `indyscope run`: any command that starts JVMs, with the agent in each of them.

use crate::{
    child::{self, Ending},
    embedded,
    output::Output,
    report, reporting,
};
use anyhow::{Result, ensure};
use indyscope_control::Process;
use indyscope_profile::{Profile, text, units};
use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    path::{self, Path, PathBuf},
    process::{Command, ExitCode},
};

/// Every JVM reads this variable before its command line, however deep in scripts it starts.
const AGENT_VARIABLE: &str = "JAVA_TOOL_OPTIONS";
/// Every JVM reads this variable after its command line, so its flags take precedence.
const OVERRIDE_VARIABLE: &str = "_JAVA_OPTIONS";
/// HotSpot refuses to start with a native agent if it is to write a dynamic CDS archive, which
/// launchers such as JRuby's request. JDK 11 and 17 lack some of these flags, and JDK 25 reports
/// the missing archive on stdout.
const NO_ARCHIVE_FLAGS: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:-AutoCreateSharedArchive \
    -XX:ArchiveClassesAtExit= -XX:-RecordDynamicDumpInfo -Xlog:cds=off";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    /// Put every call through the filters, instead of sampling types and times
    #[arg(long, conflicts_with = "profile")]
    exact: bool,
    /// Start in this mode [default: adaptive]
    #[arg(long, value_name = "MODE", value_parser = ["adaptive", "sample", "exact", "off"])]
    profile: Option<String>,
    /// Speed up hot sites with inline caches (pic), native stubs, or both
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, default_missing_value = "all",
          value_parser = ["all", "pic", "native", "off"])]
    optimize: Option<String>,
    /// Watch only the sites in matching classes or source files; repeatable
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the sites in matching classes or source files; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Also profile each lambda's body
    #[arg(long)]
    lambdas: bool,
    /// Any of the agent's options, as they follow -agentpath: delay=10s,log=info
    #[arg(long, value_name = "OPTIONS")]
    agent: Vec<String>,
    /// The command and its arguments. Words such as delay=10s before it are the agent's options
    #[arg(trailing_var_arg = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(mut self) -> Result<ExitCode> {
        self.take_leading_options()?;
        let mut options = self.agent_options();
        // A pattern asks for a file per JVM, which the agents write themselves.
        let is_pattern = |file: &mut PathBuf| file.to_string_lossy().contains('%');
        for file in self.output.files.extract_if(.., is_pattern) {
            options.push(path_option("file", &file)?);
        }
        let mut names =
            options.iter().flat_map(|list| list.split(',')).filter_map(|o| o.split_once('='));
        let has_own_files = names.any(|(name, _)| name.trim().eq_ignore_ascii_case("file"));
        self.output.check()?;

        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        let has_flag = |flag: &str| {
            self.command.iter().any(|word| word.as_encoded_bytes().starts_with(flag.as_bytes()))
        };
        let dumps_static_archive = has_flag("-Xshare:dump");
        if dumps_static_archive {
            eprintln!("indyscope: -Xshare:dump runs no program, so it runs without the agent");
        } else if has_flag("-XX:ArchiveClassesAtExit=") {
            eprintln!("indyscope: HotSpot writes no CDS archive beside a native agent");
        }
        if dumps_static_archive || (has_own_files && self.output.files.is_empty()) {
            if !dumps_static_archive {
                with_agent(&mut command, &options)?;
            }
            let (Ending::Ran(code) | Ending::NeverStarted(code)) = child::run(&mut command)?;
            return Ok(code.into());
        }
        let directory = tempfile::Builder::new().prefix("indyscope-run-").tempdir()?;
        // A JVM that the command leaves behind may start after the directory has gone.
        options.push(path_option("try-file", &directory.path().join("%h-%p-%t.json"))?);
        let code = match child::run(with_agent(&mut command, &options)?)? {
            Ending::Ran(code) => code,
            Ending::NeverStarted(code) => return Ok(code.into()),
        };
        let Err(error) = self.deliver(directory.path()) else { return Ok(code.into()) };
        let _ = fs::remove_dir(directory.path());
        if directory.path().exists() {
            eprintln!(
                "indyscope: {error:#}; the profiles remain in {}",
                directory.keep().display()
            );
            return Ok(code.max(1).into());
        }
        eprintln!("indyscope: {error:#}");
        Ok(if self.output.files.is_empty() { code } else { code.max(1) }.into())
    }

    fn take_leading_options(&mut self) -> Result<()> {
        while let Some(word) = self.command.first().and_then(|word| word.to_str()) {
            let name = word.split_once('=').map(|(name, _)| name);
            if !word.starts_with('-')
                && name.is_some_and(|name| name.chars().all(|c| matches!(c, 'a'..='z' | ',' | '-')))
            {
                self.agent.push(word.to_owned());
            } else if word != "--" {
                ensure!(!word.starts_with('-'), "put {word} before the agent's options");
                break;
            }
            self.command.remove(0);
        }
        ensure!(!self.command.is_empty(), "name a command: indyscope run -- java -jar app.jar");
        Ok(())
    }

    fn agent_options(&self) -> Vec<String> {
        let profile = self.profile.as_deref().or(self.exact.then_some("exact"));
        let mut options = Vec::from_iter(profile.map(|mode| format!("profile={mode}")));
        options.extend(self.optimize.iter().map(|level| format!("optimize={level}")));
        options.extend(self.include.iter().map(|glob| format!("include={glob}")));
        options.extend(self.exclude.iter().map(|glob| format!("exclude={glob}")));
        options.extend(self.lambdas.then(|| "lambdas=on".to_owned()));
        options.extend(self.agent.iter().cloned());
        options
    }

    fn deliver(&self, directory: &Path) -> Result<()> {
        let (profile, warnings) = merge_directory(directory)?;
        if !self.output.files.is_empty() {
            warnings.iter().for_each(|warning| {
                eprintln!("indyscope: {}", text::escape_control_chars(warning))
            });
            return self.output.deliver(&profile);
        }
        // Stdout is the command's.
        eprint!("{}", text::summary(&profile, &text::Style::for_stderr()));
        Ok(())
    }
}

/// Returns the merged profile, and a warning for each partial one, which is among its notes too.
fn merge_directory(directory: &Path) -> Result<(Profile, Vec<String>)> {
    let files = fs::read_dir(directory)?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> = files.filter(|f| f.extension().is_some_and(|e| e == "json")).collect();
    files.sort();
    ensure!(!files.is_empty(), "no JVM left a profile: the command started none");
    let mut warnings = Vec::new();
    let read_profile = |file: &PathBuf| {
        let profile = reporting::read(file)?;
        warnings.extend(describe_partial_profile(&profile.process));
        Ok(profile)
    };
    let mut profile = report::merge_profiles(files.iter().map(read_profile))?;
    profile.notes.splice(..0, warnings.iter().cloned());
    Ok((profile, warnings))
}

/// Names a JVM that did not write its final profile, and says how much of its run is covered.
fn describe_partial_profile(process: &indyscope_profile::Process) -> Option<String> {
    process.partial.then(|| {
        let is_running = Process::find(process.pid).is_some();
        let state = if is_running { "is still running" } else { "was killed or crashed" };
        let coverage = match process.profiled_ns {
            0 => "it left no figures".into(),
            ns => format!("its figures cover only the first {}", units::duration(ns)),
        };
        format!("JVM {} ({}) {state}, so {coverage}.", process.pid, process.command)
    })
}

/// An option that holds wherever the JVM runs, and whatever commas or braces the path has.
pub fn path_option(name: &str, path: &Path) -> Result<String> {
    let path = path::absolute(path)?.display().to_string();
    let quote = if path.contains('\'') { '"' } else { '\'' };
    let needs_quotes = path.contains([',', '{', '=']);
    Ok(if needs_quotes { format!("{name}={quote}{path}{quote}") } else { format!("{name}={path}") })
}

fn with_agent<'a>(command: &'a mut Command, options: &[String]) -> Result<&'a mut Command> {
    let flag = format!("-agentpath:{}={}", embedded::agent().path()?.display(), options.join(","));
    let inherited = |variable| env::var_os(variable).filter(|value| !value.is_empty());
    let agent = [Some(quoted(&flag).into()), inherited(AGENT_VARIABLE)];
    let overrides = [inherited(OVERRIDE_VARIABLE), Some(NO_ARCHIVE_FLAGS.into())];
    for (variable, parts) in [(AGENT_VARIABLE, agent), (OVERRIDE_VARIABLE, overrides)] {
        let parts: Vec<OsString> = parts.into_iter().flatten().collect();
        command.env(variable, parts.join(OsStr::new(" ")));
    }
    Ok(command)
}

/// The JVM splits the variable at white space outside quotes, and knows no escapes.
fn quoted(flag: &str) -> String {
    if !flag.contains(|letter: char| letter.is_whitespace() || "'\"".contains(letter)) {
        return flag.to_owned();
    }
    format!("\"{}\"", flag.replace('"', r#""'"'""#))
}
