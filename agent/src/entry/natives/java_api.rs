//! The native method behind the Java API. Its name and its replies are the ABI of released API jars.

use super::{read_strings, run_native_method};
use indyscope_jvm_glue::jni::objects::{JByteArray, JString};

export_natives! {
    in "indyscope";

    // Returns null where the library is loaded but the agent does not run.
    fn AgentLink::call1(env, command: JString, arguments: JString) -> JByteArray<'local> {
        run_native_method(env, |env, agent| {
            let [command, arguments] = read_strings(env, [command, arguments]);
            let reply = agent.control.handle_api_call(env, agent, &command, &arguments);
            Ok(env.byte_array_from_slice(&reply)?)
        })
    }
}
