//! Passes the socket's requests, one at a time, to the Java thread that runs them.

use super::recording::{TimedRecording, parse_globs};
use super::{Commands, ControlServer, relink};
use indyscope_control::{Activity, Handler, Outcome, Selection, Status};
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Mode, Profile, Site};

pub type Task = Box<dyn FnOnce(&dyn Commands) + Send>;

pub struct RequestHandler(pub &'static ControlServer);

impl RequestHandler {
    fn run_in_jvm<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Env, &ControlServer, &dyn Commands) -> Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let (server, (sender, outcome)) = (self.0, crossbeam_channel::bounded(1));
        let _ = server.tasks.0.send(Box::new(move |commands| {
            let outcome = server.context.jvm.jvmti.with_env(|env| work(env, server, commands));
            let _ = sender.send(outcome.map_err(|error| error.to_string()));
        }));
        outcome.recv().map_err(|_| "the agent has stopped")?
    }
}

impl Handler for RequestHandler {
    type Window = TimedRecording;

    fn status(&self) -> Outcome<Status> {
        self.run_in_jvm(|_, _, commands| Ok(commands.get_status()))
    }

    fn start(&self, selection: Selection) -> Outcome<()> {
        self.run_in_jvm(move |env, server, commands| {
            server.set_profiling(env, commands, selection.mode(), &selection.include)
        })
    }

    fn stop(&self) -> Outcome<()> {
        self.run_in_jvm(|env, server, commands| server.set_profiling(env, commands, Mode::Off, &[]))
    }

    fn reset(&self) -> Outcome<()> {
        self.run_in_jvm(|env, _, commands| commands.reset(env))
    }

    fn optimize(&self, on: bool) -> Outcome<()> {
        self.run_in_jvm(move |env, _, commands| commands.set_optimizer_enabled(env, on))
    }

    fn relink(&self, globs: Vec<String>) -> Outcome<usize> {
        self.run_in_jvm(move |env, server, _| {
            relink::relink_matching(env, server.context, &parse_globs(&globs)?)
        })
    }

    fn snapshot(&self) -> Outcome<Profile> {
        self.run_in_jvm(|env, _, commands| Ok(commands.take_snapshot(env)))
    }

    fn open_window(&self, selection: Selection) -> Outcome<Self::Window> {
        self.run_in_jvm(move |env, server, commands| {
            server.begin_recording(env, commands, &selection)
        })
    }

    fn close_window(&self, recording: Self::Window) -> Outcome<Profile> {
        self.run_in_jvm(|env, server, commands| server.end_recording(env, commands, recording))
    }

    fn activity(&self) -> Outcome<Vec<Activity>> {
        self.run_in_jvm(|env, _, commands| Ok(commands.get_activity(env)))
    }

    fn sites(&self, ids: Vec<u32>) -> Outcome<Vec<Site>> {
        self.run_in_jvm(|env, _, commands| Ok(commands.get_rows(env, ids)))
    }
}
