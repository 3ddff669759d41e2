//! What the subsystems share, and the interface through which the agent drives them.

use crate::options::Options;
use crate::shim::Shim;
use crate::sites::registry::Registry;
use crate::support::Jvm;
use crate::support::metadata::ProcessMetadata;
use crate::support::threads::AgentThreads;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::Profile;
use std::sync::atomic::AtomicU64;
use std::time::SystemTime;

pub struct Context {
    pub jvm: Jvm,
    pub options: Options,
    pub shim: Shim,
    pub registry: Registry,
    pub threads: AgentThreads,
    pub metadata: ProcessMetadata,
    /// Whether the agent was loaded after the program had started.
    pub attached: bool,
    pub started: SystemTime,
    /// How long loading and hooking took.
    pub start_ns: AtomicU64,
}

impl Context {
    pub fn new(jvm: Jvm, options: Options, shim: Shim, attached: bool) -> Context {
        Context {
            jvm,
            options,
            shim,
            registry: Registry::default(),
            threads: AgentThreads::new(jvm.jvmti),
            metadata: ProcessMetadata::default(),
            attached,
            started: SystemTime::now(),
            start_ns: AtomicU64::new(0),
        }
    }
}

/// A part of the agent that has state. The agent starts them in order and stops them in reverse.
pub trait Subsystem: Sync {
    /// Runs once, when linkage is hooked.
    fn start(&'static self, _env: &mut Env) -> Result<()> {
        Ok(())
    }

    /// Runs once, at VM death.
    fn stop(&self, _env: &mut Env) {}

    /// Discards all counts, times and types.
    fn reset(&self, _env: &mut Env) -> Result<()> {
        Ok(())
    }

    /// Adds this subsystem's data to `profile`, which already has its sites.
    fn snapshot(&self, _env: &mut Env, _profile: &mut Profile) {}

    /// Runs on the maintenance thread ten times a second, with `is_sweep` set every two seconds.
    fn maintain(&self, _env: &mut Env, _is_sweep: bool) {}
}
