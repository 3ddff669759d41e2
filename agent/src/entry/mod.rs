//! Every way from the JVM into the agent: loading, JVMTI events and JNI exports.

mod events;
mod natives;

use crate::agent::Agent;
use crate::context::Context;
use crate::options::{FilePattern, OptionError, Options, format_help};
use crate::shim::{Shim, bindings};
use crate::support::{Jvm, log};
use crate::{control, report};
use events::Events;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::strings::JNIString;
use indyscope_jvm_glue::jni::sys::{JNI_ERR, JNI_OK};
use indyscope_jvm_glue::{
    Capability, Error, Event, Jvmti, RawOptions, RawVm, Result, catch_panic, hotspot,
};
use parking_lot::Mutex;
use std::ffi::c_void;
use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const RELEASES: RangeInclusive<u32> = 11..=25;

const ATTACH_TIMEOUT: Duration = Duration::from_secs(30);

/// Static because the JVM passes no user data to events and native methods.
static AGENT: OnceLock<Agent> = OnceLock::new();

/// Static because it waits from `Agent_OnLoad` until the JVM has started, before there is an agent.
/// A second `-agentpath` of this file adds its options.
static LOADED: Mutex<Option<(Jvm, Options)>> = Mutex::new(None);

#[unsafe(export_name = "Agent_OnLoad")]
extern "system" fn on_load(vm: RawVm, options: RawOptions, _: *mut c_void) -> i32 {
    if let Some(option_error) = catch_panic(|| load(vm, &options.text()).err()) {
        log::print_load_error(&option_error.to_string());
        // Given an error code, the JVM would add lines of its own, on stdout.
        std::process::exit(1);
    }
    JNI_OK
}

#[unsafe(export_name = "Agent_OnAttach")]
extern "system" fn on_attach(vm: RawVm, options: RawOptions, _: *mut c_void) -> i32 {
    let attached =
        || attach(vm, &options.text()).inspect_err(|cause| log::print_load_error(cause)).is_ok();
    if AGENT.get().is_none() && !catch_panic(attached) {
        return JNI_ERR;
    }
    // Whoever attaches expects a socket on return, also where a cleaner has removed the first one.
    catch_panic(|| AGENT.get().map(|agent| agent.control.listen()));
    JNI_OK
}

/// Fails only on an error in the option `list`.
fn load(vm: RawVm, list: &str) -> std::result::Result<(), OptionError> {
    let mut loaded = LOADED.lock();
    let (jvm, options) = loaded.take().unzip();
    let mut options = options.unwrap_or_default();
    configure(&mut options, list)?;
    if options.help {
        eprint!("{}", format_help());
        std::process::exit(0);
    }
    if let Some(jvm) = jvm {
        *loaded = Some((jvm, options));
        return Ok(());
    }
    match connect(vm).and_then(|jvm| jvm.jvmti.set_event(Event::VmInit, true).map(|()| jvm)) {
        Ok(jvm) => *loaded = Some((jvm, options)),
        Err(cause) => {
            log::start(options.log);
            tracing::warn!("{cause}; the program runs unprofiled");
        }
    }
    Ok(())
}

fn attach(vm: RawVm, list: &str) -> std::result::Result<(), String> {
    let mut options = Options::default();
    configure(&mut options, list).map_err(|error| error.to_string())?;
    log::start(options.log);
    let attach = |jvm: Jvm| {
        jvm.jvmti.with_env(|env| {
            let agent = create_agent(env, jvm, options, true)?;
            agent.context.threads.spawn(env, "indyscope attach", move || finish_attaching(agent))
        })
    };
    connect(vm).and_then(attach).map_err(|cause| cause.to_string())
}

/// The JVM finds the agent's native methods only once `Agent_OnAttach` has returned.
fn finish_attaching(agent: &'static Agent) {
    let call_native = |env: &mut Env| bindings::native::get_default_receiver(env).map(drop);
    let (jvmti, since) = (agent.context.jvm.jvmti, Instant::now());
    while jvmti.with_env(call_native).is_err() && since.elapsed() < ATTACH_TIMEOUT {
        std::thread::sleep(Duration::from_millis(2));
    }
    agent.context.metadata.add_diagnostic(
        "The agent was attached to a running JVM, so sites that had linked before are missing. \
         `indyscope attach --relink GLOB` makes classes link theirs again.",
    );
    if let Err(cause) =
        jvmti.with_env(|env| call_native(env).and_then(|()| start_agent(env, agent, since)))
    {
        agent.control.remove_socket();
        tracing::warn!("{cause}; the program runs unprofiled");
    }
}

fn configure(options: &mut Options, list: &str) -> std::result::Result<(), OptionError> {
    options.apply(list)?;
    control::check_options(options)?;
    options.files.retain(|file| !file.is_optional || file.check_writable().is_ok());
    options.files.iter().filter(|file| !file.is_optional).try_for_each(FilePattern::check_writable)
}

fn connect(vm: RawVm) -> Result<Jvm> {
    let jvmti = Jvmti::new(vm)?;
    let property = |name| jvmti.property(name).unwrap_or_default();
    let release = property("java.vm.specification.version").parse().unwrap_or(0);
    let name = property("java.vm.name");
    if !RELEASES.contains(&release) || !(name.contains("HotSpot") || name.starts_with("OpenJDK")) {
        let (version, oldest, newest) =
            (property("java.vm.version"), RELEASES.start(), RELEASES.end());
        return Err(Error::Other(format!(
            "{name} {version} is not supported (HotSpot {oldest} to {newest} are)"
        )));
    }
    // An archive must hold the JDK's classes unchanged, and HotSpot crashes where it cannot.
    if let Some(mode) =
        hotspot::get_text_flag(c"AOTMode").filter(|mode| [c"record", c"create"].contains(mode))
    {
        let mode = mode.to_string_lossy();
        return Err(Error::Other(format!(
            "this JVM writes an AOT cache (-XX:AOTMode={mode}), which cannot hold the agent's hooks"
        )));
    }
    use Capability::*;
    jvmti.add_capabilities(&[
        GetBytecodes,
        GetConstantPool,
        GetLineNumbers,
        GetSourceFileName,
        RetransformClasses,
    ])?;
    jvmti.listen::<Events>()?;
    Ok(Jvm { jvmti, release })
}

fn create_agent(
    env: &mut Env,
    jvm: Jvm,
    mut options: Options,
    attached: bool,
) -> Result<&'static Agent> {
    let shim = Shim::define_core(env, jvm).map_err(|cause| {
        env.exception_clear();
        let is_defined = env.find_class(JNIString::new(bindings::hook::CLASS)).is_ok();
        env.exception_clear();
        match is_defined {
            true => {
                Error::other("another copy of the agent is in this JVM, and only that one works")
            }
            false => cause,
        }
    })?;
    report::reserve_files(&mut options.files);
    Ok(AGENT.get_or_init(|| Agent::new(Context::new(jvm, options, shim, attached))))
}

/// Starts the agent that `Agent_OnLoad` prepared, now that the JVM can run Java.
fn initialize(env: &mut Env) {
    let since = Instant::now();
    let Some((jvm, options)) = LOADED.lock().take() else { return };
    log::start(options.log);
    let agent = create_agent(env, jvm, options, false);
    if let Err(cause) = agent.and_then(|agent| start_agent(env, agent, since)) {
        tracing::warn!("this agent does not start: {cause}");
    }
}

fn start_agent(env: &mut Env, agent: &'static Agent, since: Instant) -> Result<()> {
    let context = agent.context;
    if hotspot::get_text_flag(c"AOTCache").is_some() {
        context.metadata.add_diagnostic(
            "This JVM uses an AOT cache, whose lambda and concatenation sites may be linked \
             already. Those are missing here; run without -XX:AOTCache to see them.",
        );
    }
    agent.start(env)?;
    context.jvm.jvmti.set_event(Event::VmDeath, true)?;
    context.start_ns.store(since.elapsed().as_nanos() as u64, Relaxed);
    Ok(())
}
