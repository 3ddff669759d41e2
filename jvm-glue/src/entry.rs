//! The ways from the JVM into Rust.

use crate::{Error, Result};
use jni::objects::JString;
use jni::{AttachGuard, Env, jni_sig, jni_str, sys};
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The first parameter of a native method. Only the JVM makes one, so it is valid on this thread.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct RawEnv(pub(crate) *mut sys::JNIEnv);

/// The second parameter of `Agent_OnLoad` and `Agent_OnAttach`. Only the JVM makes one.
#[repr(transparent)]
pub struct RawOptions(*const c_char);

impl RawOptions {
    pub fn text(&self) -> String {
        // SAFETY: the JVM passes null or a string that lasts for the call.
        let text = unsafe { self.0.as_ref().map(|start| CStr::from_ptr(start)) };
        text.unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Runs `work`, turning a panic into the default value. The panic hook has logged it by then.
#[inline]
pub fn catch_panic<T: Default>(work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_default()
}

/// Runs `work` with JNI access. A panic or a Java exception in it comes back as an error.
pub fn with_env<'local, T>(
    raw: RawEnv,
    work: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> Result<T> {
    // SAFETY: a `RawEnv` is this thread's, and the guard does not outlive the JVM's call into Rust.
    let mut guard = unsafe { AttachGuard::from_unowned(raw.0) };
    let env = guard.borrow_env_mut();
    let outcome =
        catch_panic(|| Some(work(env))).unwrap_or_else(|| Err(Error::other("the agent panicked")));
    take_exception(env).map_or(outcome, |exception| Err(Error::Other(exception)))
}

/// Clears the pending exception, if there is one, and describes it.
fn take_exception(env: &mut Env) -> Option<String> {
    let exception = env.exception_occurred()?;
    env.exception_clear();
    let description = env
        .call_method(&exception, jni_str!("toString"), jni_sig!("()Ljava/lang/String;"), &[])
        .and_then(|text| JString::cast_local(env, text.l()?));
    env.exception_clear();
    Some(
        description
            .ok()
            .and_then(|text| to_rust_string(env, &text))
            .unwrap_or_else(|| "a Java exception".into()),
    )
}

/// The contents of a Java string, or `None` for null.
pub fn to_rust_string(env: &Env, string: &JString) -> Option<String> {
    string.mutf8_chars(env).ok().map(|chars| chars.to_str().into_owned())
}
