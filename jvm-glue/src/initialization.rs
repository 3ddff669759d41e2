//! Initializing a class with no Java frame of the JDK's in between.

use crate::RawEnv;
use jni::objects::JClass;

/// Runs or awaits the class's initializer. What that throws stays pending, for the Java caller of
/// the native method to receive; the `jni` crate's own calls would swallow it.
pub fn initialize_class(env: RawEnv, class: &JClass) {
    let (name, descriptor) = (c"getClass".as_ptr(), c"()Ljava/lang/Class;".as_ptr());
    // SAFETY: the environment is this thread's and the reference is live. Looking a method up
    // initializes its class, and every class and interface has this one.
    unsafe { ((**env.0).v1_1.GetMethodID)(env.0, class.as_raw(), name, descriptor) };
}
