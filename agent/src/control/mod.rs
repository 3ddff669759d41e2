//! The agent's end of the control socket and of the Java API.
//!
//! Clients are served by plain threads that the JVM does not know. They hand each request to one
//! Java thread, and so never hold up the program's threads, its collector or its exit. The Java
//! API calls the same [`Commands`] on the program's own thread.

mod handler;
mod java_api;
mod recording;
mod relink;

use crate::context::Context;
use crate::options::{Control, Globs, OptionError, Options};
use crossbeam_channel::{Receiver, Sender};
use handler::{RequestHandler, Task};
use indyscope_control::{Activity, Listener, SocketFile, Status};
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Mode, Profile, Site};
use parking_lot::Mutex;

/// What clients may ask of the agent.
pub trait Commands: Sync {
    /// Profiles the sites that match `include_filter`, or all if it is empty. In force on return.
    fn set_profiling(&self, env: &mut Env, mode: Mode, include_filter: Globs) -> Result<()>;
    fn set_optimizer_enabled(&self, env: &mut Env, is_enabled: bool) -> Result<()>;
    /// Discards all counts, times and types. The sites stay.
    fn reset(&self, env: &mut Env) -> Result<()>;
    /// The profile so far, with its findings.
    fn take_snapshot(&self, env: &mut Env) -> Profile;
    fn get_status(&self) -> Status;
    /// The totals of every site that has been called.
    fn get_activity(&self, env: &mut Env) -> Vec<Activity>;
    fn get_rows(&self, env: &mut Env, site_ids: Vec<u32>) -> Vec<Site>;
}

pub struct ControlServer {
    context: &'static Context,
    socket: Mutex<Option<SocketFile>>,
    /// Holds at most one task for each client.
    tasks: (Sender<Task>, Receiver<Task>),
    recording: Mutex<recording::State>,
}

/// Rejects a `control` directory in which no socket can be made.
pub fn check_options(options: &Options) -> std::result::Result<(), OptionError> {
    let Control::Directory(directory) = &options.control else { return Ok(()) };
    let listener = Listener::bind(Some(directory));
    listener
        .map(|bound| bound.file().remove())
        .map_err(|error| OptionError::UnusableControlDirectory(error.to_string()))
}

impl ControlServer {
    pub fn new(context: &'static Context) -> ControlServer {
        let (socket, recording) = Default::default();
        ControlServer { context, socket, tasks: crossbeam_channel::unbounded(), recording }
    }

    /// Makes the socket, unless it exists. Requests wait until [`Self::start`].
    pub fn listen(&'static self) {
        let directory = match &self.context.options.control {
            Control::Off => return,
            Control::DefaultDirectory => None,
            Control::Directory(directory) => Some(directory.as_path()),
        };
        let mut socket = self.socket.lock();
        if socket.as_ref().is_some_and(SocketFile::exists) {
            return;
        }
        let served = Listener::bind(directory).and_then(|listener| {
            *socket = Some(listener.file());
            indyscope_control::serve(listener, RequestHandler(self))
        });
        if let Err(cause) = served {
            tracing::warn!("{cause}; name a directory with control=DIR, or choose control=off");
        }
    }

    /// Starts the thread that runs the clients' requests through `commands`.
    pub fn start(&'static self, env: &mut Env, commands: &'static dyn Commands) -> Result<()> {
        if self.context.options.control == Control::Off {
            return Ok(());
        }
        self.listen();
        self.context.threads.spawn(env, "indyscope control", move || {
            while let Ok(Some(task)) = self.context.threads.receive(&self.tasks.1, None) {
                task(commands);
            }
        })
    }

    pub fn remove_socket(&self) {
        self.socket.lock().iter().for_each(SocketFile::remove);
    }
}
