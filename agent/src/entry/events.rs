//! The JVMTI events.

use super::{AGENT, initialize};
use crate::instrumentation::linkage::hooks;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::{JClass, JObject};
use indyscope_jvm_glue::{ClassFile, Error, Listener, Result};

pub struct Events;

impl Listener for Events {
    fn vm_init(env: &mut Env) -> Result<()> {
        initialize(env);
        Ok(())
    }

    fn vm_death(env: &mut Env) -> Result<()> {
        AGENT.get().inspect(|agent| agent.stop(env));
        Ok(())
    }

    fn thread_start(env: &mut Env, thread: &JObject) -> Result<()> {
        AGENT.get().map_or(Ok(()), |agent| agent.profiler.sampler.handle_thread_start(env, thread))
    }

    fn thread_end(_: &mut Env) -> Result<()> {
        AGENT.get().inspect(|agent| agent.profiler.handle_thread_end());
        Ok(())
    }

    fn class_prepare(env: &mut Env, class: &JClass) -> Result<()> {
        AGENT.get().map_or(Ok(()), |agent| agent.profiler.sampler.handle_class_prepare(env, class))
    }

    fn class_file(env: &mut Env, class: &ClassFile) -> Result<Option<Vec<u8>>> {
        let Some(agent) = AGENT.get() else { return Ok(None) };
        agent.context.shim.prepare_for_verifier(env, class)?;
        if let Some(redefined) = class.redefined {
            agent.optimizer.handle_redefinition(env, redefined);
        }
        if let Some(rewritten) = agent.call_rewriter.rewrite_class(env, class)? {
            return Ok(Some(rewritten));
        }
        hooks::patch(class).inspect_err(|cause| {
            agent
                .context
                .metadata
                .add_diagnostic(format!("Sites or relinks are missing: {cause}."));
        })
    }

    fn failed(cause: Error) {
        tracing::debug!("handling an event failed: {cause}");
    }
}
