//! One JVM's command line, with or without the agent.

use crate::{Jdk, Outcome, Process, agent_library, process::Context};
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

/// The JDK whose runs get `-Xcheck:jni`.
const JNI_CHECKING_JDK: u32 = 21;

/// Each run starts in a new, private directory, which lives as long as its [`Outcome`].
#[derive(Clone, Debug)]
pub struct Launch {
    jdk: &'static Jdk,
    jvm_args: Vec<JvmArg>,
    args: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    shell_setup: Option<String>,
    check_jni: bool,
    deadline: Option<Duration>,
    sources: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
enum JvmArg {
    Plain(OsString),
    /// The agent with these options, completed once the run has a directory.
    Agent(String),
}

impl Launch {
    /// A plain `java`. The arguments must name what it runs.
    pub fn new(jdk: &'static Jdk) -> Self {
        Self {
            jdk,
            jvm_args: Vec::new(),
            args: Vec::new(),
            environment: Vec::new(),
            shell_setup: None,
            check_jni: true,
            deadline: None,
            sources: Vec::new(),
        }
    }

    pub fn jdk(&self) -> &'static Jdk {
        self.jdk
    }

    /// Adds the agent after the JVM arguments so far. It writes `profile.json` in the run's
    /// directory, and keeps its socket in `control` there unless the options name another directory.
    pub fn agent(mut self, options: &str) -> Self {
        self.jvm_args.push(JvmArg::Agent(options.to_owned()));
        self
    }

    /// Adds the agent with just these options.
    pub fn agent_verbatim(self, options: &str) -> Self {
        self.jvm_arg(agent_flag(options))
    }

    pub fn jvm_arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.jvm_args.push(JvmArg::Plain(arg.as_ref().to_owned()));
        self
    }

    pub fn jvm_args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::jvm_arg)
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().to_owned()));
        self
    }

    /// Starts the JVM from a shell that has run `command`, such as a `ulimit`.
    pub fn shell_setup(self, command: &str) -> Self {
        Self { shell_setup: Some(command.to_owned()), ..self }
    }

    /// Turn it off for timings, and beside native code that is not the agent's.
    pub fn check_jni(self, check_jni: bool) -> Self {
        Self { check_jni, ..self }
    }

    /// See [`Process::timeout`].
    pub fn timeout(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// The files in which [`Sites::marked`](crate::Sites::marked) looks.
    pub fn marked_in(mut self, sources: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.sources.extend(sources.into_iter().map(Into::into));
        self
    }

    /// The command line for a run in `directory`, for a caller that starts it in another way.
    pub fn command(&self, directory: &Path) -> Command {
        let mut java = self.jdk.tool("java");
        if let Some(setup) = &self.shell_setup {
            let mut shell = Command::new("bash");
            shell.arg("-c").arg(format!(r#"{setup} && exec "$0" "$@""#)).arg(java.get_program());
            java.get_envs().for_each(|(name, _)| _ = shell.env_remove(name));
            java = shell;
        }
        if self.check_jni && self.jdk.version == JNI_CHECKING_JDK {
            java.arg("-Xcheck:jni");
        }
        java.args(self.jvm_args.iter().map(|arg| match arg {
            JvmArg::Plain(arg) => arg.clone(),
            JvmArg::Agent(options) => agent_flag(&with_private_paths(options, directory)).into(),
        }));
        java.args(&self.args).envs(self.environment.iter().cloned()).current_dir(directory);
        java
    }

    /// Starts it and leaves it running.
    pub fn spawn(&self) -> Process {
        let context = Context::new(Some(self.jdk), self.sources.clone());
        let process = Process::start(&mut self.command(context.directory()), context);
        match self.deadline {
            Some(deadline) => process.timeout(deadline),
            None => process,
        }
    }

    /// Runs it to its end, which must be a success.
    #[track_caller]
    pub fn run(&self) -> Outcome {
        self.try_run().succeeded()
    }

    /// Runs it to its end, with any exit code.
    #[track_caller]
    pub fn try_run(&self) -> Outcome {
        self.spawn().finish()
    }

    /// Runs it without the agent and with it: both must succeed, print the same on stdout and
    /// stderr, and the agent must have seen a site. Returns the run with the agent.
    #[track_caller]
    pub fn same_behaviour(&self, options: &str) -> Outcome {
        self.same_behaviour_as(&self.run(), options)
    }

    /// The same against an earlier run without the agent, which may have any exit code.
    #[track_caller]
    pub fn same_behaviour_as(&self, without: &Outcome, options: &str) -> Outcome {
        let with = self.clone().agent(options).try_run();
        with.assert_same_as(without);
        assert!(!with.profile().sites().is_empty(), "the agent saw no site\n{with}");
        with
    }
}

/// The JVM argument that loads the agent with these options.
pub fn agent_flag(options: &str) -> String {
    let equals = if options.is_empty() { "" } else { "=" };
    format!("-agentpath:{}{equals}{options}", agent_library().display())
}

fn with_private_paths(options: &str, directory: &Path) -> String {
    let mut all = vec![format!("file={}", directory.join("profile.json").display())];
    if !options.split(',').any(|option| option.starts_with("control=")) {
        all.push(format!("control={}", directory.join("control").display()));
    }
    all.extend((!options.is_empty()).then(|| options.to_owned()));
    all.join(",")
}
