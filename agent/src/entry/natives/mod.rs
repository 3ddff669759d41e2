//! Every JNI export. An export catches panics and makes one call into a subsystem.

use super::AGENT;
use crate::agent::Agent;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JString;
use indyscope_jvm_glue::{RawEnv, Result, to_rust_string, with_env};

/// Exports static native methods of the classes in one package. It is the only way to export one,
/// and a test compares what it declares with the compiled shim.
///
/// The first parameter names the [`RawEnv`]. After a panic the result is the `else` block's, or
/// else the default value.
macro_rules! export_natives {
    (in $package:literal; $(
        fn $class:ident::$method:ident($env:tt $(, $name:ident: $parameter:ty)* $(,)?) $(-> $result:ty)?
        $body:block $(else $fallback:block)?
    )*) => {
        $(const _: () = {
            #[unsafe(export_name = concat!("Java_", $package, "_", stringify!($class), "_", stringify!($method)))]
            #[allow(clippy::extra_unused_lifetimes)]
            extern "system" fn export<'local>(
                $env: indyscope_jvm_glue::RawEnv,
                _: indyscope_jvm_glue::jni::sys::jclass,
                $($name: $parameter),*
            ) $(-> $result)? {
                let run = move || $body;
                let result = indyscope_jvm_glue::catch_panic(move || Some(run()));
                export_natives!(@unwrap result $($fallback)?)
            }
        };)*

        /// The class, name, parameter types and result type of each export.
        #[cfg(test)]
        pub const EXPORTS: &[(&str, &str, &[&str], &str)] = &[$((
            stringify!($class),
            stringify!($method),
            &[$(stringify!($parameter)),*],
            stringify!($($result)?),
        )),*];
    };
    (@unwrap $result:ident) => { $result.unwrap_or_default() };
    (@unwrap $result:ident $fallback:block) => { $result.unwrap_or_else(|| $fallback) };
}

mod call_rewriting;
mod inline_cache;
mod java_api;
mod linkage;
mod profiler;
mod stub;
#[cfg(test)]
mod tests;

/// Runs `work` with JNI access. Whatever goes wrong in it, Java gets the default value.
fn run_native_method<'local, T: Default>(
    env: RawEnv,
    work: impl FnOnce(&mut Env<'local>, &'static Agent) -> Result<T>,
) -> T {
    let Some(agent) = AGENT.get() else { return T::default() };
    with_env(env, |env| work(env, agent)).unwrap_or_else(|error| {
        // Most often the program has run out of stack or memory, which it handles itself.
        tracing::debug!("a call into the agent failed: {error}");
        T::default()
    })
}

/// Copies `strings`, with null as the empty string.
fn read_strings<const N: usize>(env: &Env, strings: [JString; N]) -> [String; N] {
    strings.map(|string| to_rust_string(env, &string).unwrap_or_default())
}
