//! The native methods of the inline caches.

use super::{AGENT, read_strings, run_native_method};
use crate::optimizer::inline_cache::codegen;
use indyscope_jvm_glue::FromJava;
use indyscope_jvm_glue::jni::objects::{JByteArray, JIntArray, JString};

export_natives! {
    in "java_lang_invoke";

    fn IndyscopeOptimizer::requestPoll(_, site: i64) -> bool {
        AGENT.get().is_some_and(|agent| agent.optimizer.request_poll(site))
    }

    fn IndyscopeCache::generateProbes(env, descriptor: JString) -> JByteArray<'local> {
        run_native_method(env, |env, agent| {
            let [descriptor] = read_strings(env, [descriptor]);
            Ok(env.byte_array_from_slice(&codegen::generate_probes(&agent.context.jvm, &descriptor)?)?)
        })
    }

    fn IndyscopeGuardChain::generate(env, descriptor: JString, steps: JIntArray<'local>) -> JByteArray<'local> {
        run_native_method(env, |env, agent| {
            let ([descriptor], words) = (read_strings(env, [descriptor]), Vec::<i32>::from_java(env, steps.into())?);
            Ok(env.byte_array_from_slice(&codegen::generate_chain(&agent.context.jvm, &descriptor, &words)?)?)
        })
    }
}
