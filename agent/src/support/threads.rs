//! The agent's Java threads, and how they wait for work.
//!
//! At exit HotSpot waits 300 ms for any Java thread that is in native code, as these are. So each
//! wait ends at shutdown, and its thread then returns.

use crossbeam_channel::{Receiver, Sender, after, never, select_biased};
use indyscope_jvm_glue::hotspot::OsThread;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Jvmti, Result};
use parking_lot::Mutex;
use std::time::{Duration, Instant};

const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(5);

/// The JVM is exiting.
pub struct ShutdownRequested;

pub struct AgentThreads {
    jvmti: Jvmti,
    running: Mutex<Vec<OsThread>>,
    /// Never sends: dropping it wakes every receiver.
    shutdown_sender: Mutex<Option<Sender<()>>>,
    shutdown_receiver: Receiver<()>,
}

impl AgentThreads {
    pub fn new(jvmti: Jvmti) -> Self {
        let (sender, shutdown_receiver) = crossbeam_channel::bounded(1);
        let shutdown_sender = Mutex::new(Some(sender));
        Self { jvmti, running: Mutex::default(), shutdown_sender, shutdown_receiver }
    }

    /// Starts a daemon Java thread that the sampler skips.
    pub fn spawn(
        &'static self,
        env: &mut Env,
        name: &str,
        body: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        self.jvmti.spawn(env, name, move || {
            self.running.lock().push(OsThread::current());
            body();
            self.running.lock().retain(|&thread| thread != OsThread::current());
        })
    }

    pub fn list_running(&self) -> Vec<OsThread> {
        self.running.lock().clone()
    }

    /// Returns the next message of `channel`, or `None` after `timeout`.
    pub fn receive<T>(
        &self,
        channel: &Receiver<T>,
        timeout: Option<Duration>,
    ) -> std::result::Result<Option<T>, ShutdownRequested> {
        select_biased! {
            recv(self.shutdown_receiver) -> _ => Err(ShutdownRequested),
            recv(channel) -> message => Ok(message.ok()),
            recv(timeout.map_or_else(never, after)) -> _ => Ok(None),
        }
    }

    pub fn sleep(&self, duration: Duration) -> std::result::Result<(), ShutdownRequested> {
        self.receive::<()>(&never(), Some(duration)).map(drop)
    }

    /// Ends every wait, and gives idle threads time to return. A busy one returns when it is done.
    pub fn shut_down(&self) {
        self.shutdown_sender.lock().take();
        let since = Instant::now();
        while !self.running.lock().is_empty() && since.elapsed() < SHUTDOWN_TIMEOUT {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}
