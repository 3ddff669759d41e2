//! Sends the JVM's helpful `NullPointerException` messages through the decoder of rewritten calls.

use crate::shim::bindings::null_messages as decoder;
use crate::support::Jvm;
use indyscope_class_file::patch::make_call_static;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::strings::JNIString;
use indyscope_jvm_glue::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};

pub const EXCEPTION: &str = "java/lang/NullPointerException";
const FIRST_HELPFUL_RELEASE: u32 = 14;

#[derive(Default)]
pub struct NullMessages {
    is_prepared: AtomicBool,
}

impl NullMessages {
    pub fn install(&self, env: &mut Env, jvm: &Jvm) -> Result<()> {
        if jvm.release < FIRST_HELPFUL_RELEASE {
            return Ok(());
        }
        decoder::prepare(env)?;
        self.is_prepared.store(true, Ordering::Release);
        jvm.jvmti.retransform(&[&env.find_class(JNIString::new(EXCEPTION))?])
    }

    /// The bytes to load instead of `bytes`, the class file of [`EXCEPTION`].
    pub fn patch_exception(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let getter = decoder::methods::GET_EXTENDED_NPE_MESSAGE;
        let patch = || make_call_static(bytes, EXCEPTION, getter.name, getter.class);
        self.is_prepared.load(Ordering::Acquire).then(patch).transpose().map_err(Error::other)
    }
}
