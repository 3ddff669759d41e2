//! The native methods of rewritten calls.

use super::{read_strings, run_native_method};
use crate::instrumentation::call_rewriting::{CallBailout, dispatcher};
use indyscope_class_file::call_rewriting::null_message;
use indyscope_jvm_glue::jni::objects::{JByteArray, JClass, JString};
use indyscope_jvm_glue::{Error, initialize_class};

export_natives! {
    in "java_lang_invoke";

    fn IndyscopeRewrittenCallAdapter::generate(
        env, name: JString, method: JString, site_descriptor: JString, on_interface: bool,
    ) -> JByteArray<'local> {
        run_native_method(env, |env, _| {
            let [name, method, site_descriptor] = read_strings(env, [name, method, site_descriptor]);
            let bytes = dispatcher::generate_class(&name, &method, &site_descriptor, on_interface);
            Ok(env.byte_array_from_slice(&bytes.map_err(Error::other)?)?)
        })
    }

    fn IndyscopeNullMessages::restore(env, message: JString) -> JString<'local> {
        run_native_method(env, |env, _| {
            let [message] = read_strings(env, [message]);
            Ok(JString::new(env, null_message::restore(&message))?)
        })
    }

    fn IndyscopeCallRewriting::recordBailout(env, location: JString, failure: JString) {
        run_native_method(env, |env, agent| {
            let [location, failure] = read_strings(env, [location, failure]);
            let reason = match failure.as_str() {
                "" => CallBailout::CallerSensitive,
                _ => CallBailout::Unresolved(failure),
            };
            agent.call_rewriter.record_bailout(location, reason);
            Ok(())
        })
    }

    fn IndyscopeCallGuard::initialize(env, class: JClass) {
        initialize_class(env, &class)
    }
}
