//! The native methods that linkage, the adapters and the lambda proxies call.

use super::{AGENT, read_strings, run_native_method};
use crate::instrumentation::lambda_proxy;
use crate::options::ReceiverChoice;
use indyscope_jvm_glue::jni::objects::{JByteArray, JClass, JObject, JString};
use indyscope_jvm_glue::to_rust_string;

export_natives! {
    in "java_lang_invoke";

    fn IndyscopeNative::define(env, group: JString) {
        run_native_method(env, |env, agent| {
            let [group] = read_strings(env, [group]);
            agent.context.shim.define(env, &group)
        })
    }

    fn IndyscopeNative::isInScope(env, caller: JClass, is_in_jdk: bool) -> bool {
        run_native_method(env, |_, agent| agent.linkage.is_in_scope(&caller, is_in_jdk))
    }

    fn IndyscopeNative::getDefaultReceiver(_) -> i32 {
        match AGENT.get().map(|agent| agent.context.options.receiver).unwrap_or_default() {
            ReceiverChoice::First => 0,
            ReceiverChoice::Last => -1,
            ReceiverChoice::Index(index) => index.into(),
        }
    }

    fn IndyscopeNative::recordsBootstrapArguments(_) -> bool {
        AGENT.get().is_some_and(|agent| agent.context.options.bootstrap_arguments)
    }

    fn IndyscopeNative::generateLinker(env, descriptor: JString) -> JClass<'local> {
        run_native_method(env, |env, agent| {
            let [descriptor] = read_strings(env, [descriptor]);
            agent.linkage.define_linker(env, &descriptor)
        })
    }

    fn IndyscopeNative::register(env, request: JObject, site: JObject, unwrapped: JString, link_ns: u64) {
        run_native_method(env, |env, agent| {
            agent.linkage.register_site(env, &request, &site, to_rust_string(env, &unwrapped), link_ns)
        })
    }

    fn IndyscopeNative::recordRuntimeVersion(env, name: JString, version: JString) {
        run_native_method(env, |env, agent| {
            let pair = to_rust_string(env, &name).zip(to_rust_string(env, &version));
            Ok(pair.map(|(name, version)| agent.context.metadata.record_runtime_version(name, version)))
        });
    }

    fn IndyscopeNative::recordSetting(env, name: JString, value: JString) {
        run_native_method(env, |env, agent| {
            let pair = to_rust_string(env, &name).zip(to_rust_string(env, &value));
            Ok(pair.map(|(name, value)| agent.context.metadata.record_setting(name, value)))
        });
    }

    fn IndyscopeNative::addDiagnostic(env, text: JString) {
        run_native_method(env, |env, agent| {
            Ok(to_rust_string(env, &text).map(|text| agent.context.metadata.add_diagnostic(text)))
        });
    }

    fn IndyscopeLambdaAdapter::defineProxySupport(env) -> bool {
        run_native_method(env, |env, agent| lambda_proxy::define_support(env, agent.context))
    }

    fn IndyscopeLambda::generate(
        env, name: JString, interfaces: JString, method: JString, descriptors: JString,
        body_has_receiver: bool, initializes_class: bool, is_serializable: bool,
    ) -> JByteArray<'local> {
        run_native_method(env, |env, _| {
            let names = read_strings(env, [name, interfaces, method, descriptors]);
            let bytes = lambda_proxy::generate_class(names, body_has_receiver, initializes_class, is_serializable)?;
            Ok(env.byte_array_from_slice(&bytes)?)
        })
    }
}
