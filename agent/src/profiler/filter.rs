//! The slow paths of the entry and exit filters.

use super::Profiler;
use crate::shim::bindings::site as java_site;
use crate::sites::Site;
use crate::sites::counters::CallSample;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::{RawEnv, Result, with_env};
use indyscope_profile::Kind;

impl Profiler {
    /// Counts the sampled `call` and returns its token. `java` is the `IndyscopeSite` of `site`.
    #[inline]
    pub fn enter_call(&self, env: RawEnv, java: &JObject, site: &Site, call: CallSample) -> u64 {
        if call.thread_id != call.carrier_id {
            self.sampler.enable_virtual_threads();
        }
        let (token, ends_window) = site.counters.enter_call(site.id, &call);
        if ends_window {
            self.end_window(env, java, site);
        }
        token
    }

    #[cold]
    fn end_window(&self, env: RawEnv, java: &JObject, site: &Site) {
        if site.counters.get_stack_sampled_since().is_some() {
            self.sampler.request_sampling();
        }
        if site.counters.get_slot().is_none() {
            let _lock = self.slot_lock.lock();
            if let Some(slot) = site.counters.allocate_slot() {
                let _ = with_env(env, |env| java_site::set_slot(env, java, slot.into()));
                self.adaptive.add_hot_site(site);
            }
        }
    }

    /// Clears all that `site` has counted. Compiled code keeps the old slot until the next epoch.
    pub(super) fn clear_site(&self, env: &mut Env, site: &Site, java: &JObject) -> Result<()> {
        let _lock = self.slot_lock.lock();
        java_site::set_slot(env, java, 0)?;
        // Rust first: a name that arrives in between is then replaced, where otherwise it would be lost.
        site.counters.clear();
        java_site::clear_type_sets(env, java)
    }
}

/// Ends a sampled call of `site`. `result` matters only as the label of a pattern switch.
#[inline]
pub fn exit_call(site: &Site, token: u64, thread_id: u64, result: i32) {
    site.counters.exit_call(token, thread_id);
    if site.descriptor.kind == Kind::Switch {
        site.counters.count_label(result);
    }
}

/// Ends a call of `site` that has thrown.
pub fn unwind_call(site: &Site, token: u64, thread_id: u64, is_nonlocal_return: bool) {
    site.counters.exit_call(token, thread_id);
    site.counters.count_unwinding(is_nonlocal_return);
}
