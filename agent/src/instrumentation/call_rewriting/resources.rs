//! Reads a class's file from its loader, without loading the class.

use crate::shim::bindings::call_rewriting;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::{Jvmti, Result};
use std::cell::Cell;

thread_local! {
    /// The class file hook is reentrant, and has no other per-thread state.
    static IS_READING: Cell<bool> = const { Cell::new(false) };
}

pub fn is_jdk_loader(env: &mut Env, jvmti: Jvmti, loader: &JObject) -> Result<bool> {
    const PLATFORM: &str = "jdk.internal.loader.ClassLoaders$PlatformClassLoader";
    Ok(loader.is_null() || jvmti.class_name(&env.get_object_class(loader)?)? == PLATFORM)
}

/// Reading runs the loader's code. A class that this loads in turn reads nothing, or it might not end.
pub fn read_class_file(env: &mut Env, loader: &JObject, class: &str) -> Option<Vec<u8>> {
    if IS_READING.replace(true) {
        return None;
    }
    let bytes = env.with_local_frame(8, |env| {
        call_rewriting::read_class_file(env, loader, &format!("{class}.class"))
    });
    env.exception_clear();
    IS_READING.set(false);
    bytes.ok().filter(|bytes| !bytes.is_empty())
}
