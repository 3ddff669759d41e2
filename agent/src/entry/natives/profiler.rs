//! The native methods that the filters and the JDK hooks call.

use super::{AGENT, read_strings, run_native_method};
use crate::profiler::filter;
use crate::sites::Site;
use crate::sites::counters::CallSample;
use crate::support::interner::intern;
use indyscope_jvm_glue::jni::objects::{JObject, JString};
use indyscope_jvm_glue::{Handle, hotspot};
use std::sync::atomic::Ordering::Relaxed;

export_natives! {
    in "java_lang_invoke";

    fn IndyscopeNative::getCountdownAddress(_) -> i64 {
        AGENT.get().and_then(|agent| agent.context.registry.counter_tables.threads.get_address()).unwrap_or(0) as i64
    }

    fn IndyscopeNative::usesJvmciCompiler(_) -> bool {
        hotspot::flag_is_on(c"UseJVMCICompiler")
    }

    fn IndyscopeNative::enter(
        env, java: JObject, site: Handle<Site>, receiver: i32, thread_id: u64, carrier_id: u64, is_optimized: bool,
    ) -> u64 {
        let call = CallSample { receiver_index: usize::try_from(receiver).ok(), thread_id, carrier_id, is_optimized };
        AGENT.get().zip(site.get()).map_or(0, |(agent, site)| agent.profiler.enter_call(env, &java, site, call))
    }

    fn IndyscopeNative::exit(_, site: Handle<Site>, token: u64, thread_id: u64, result: i32) {
        site.get().inspect(|site| filter::exit_call(site, token, thread_id, result));
    }

    fn IndyscopeNative::unwind(_, site: Handle<Site>, token: u64, thread_id: u64, is_nonlocal_return: bool) {
        site.get().inspect(|site| filter::unwind_call(site, token, thread_id, is_nonlocal_return));
    }

    fn IndyscopeNative::nameType(env, site: Handle<Site>, position: i32, index: i32, name: JString) {
        run_native_method(env, |env, _| {
            let [name] = read_strings(env, [name]);
            Ok(site.get().map(|site| site.counters.types.set_name(position as u16, index as u8, intern(name))))
        });
    }

    fn IndyscopeNative::relinked(_, site: Handle<Site>) {
        AGENT.get().zip(site.get()).inspect(|(agent, site)| agent.profiler.handle_relink(site));
    }

    fn IndyscopeNative::invalidated(_, switch_point_count: i32) {
        AGENT.get().inspect(|agent| agent.profiler.handle_invalidation(switch_point_count as u64));
    }

    fn IndyscopeNative::frameRulesChanged(_) {
        AGENT.get().inspect(|agent| _ = agent.context.registry.frame_rules_version.fetch_add(1, Relaxed));
    }
}
