//! Makes a JNI lookup of a final instance field leave the trace that reflection leaves: the field
//! `reflectionData` of its class is not null afterwards.

use crate::jvmti::call;
use crate::{Error, Jvmti, Result};
use jni::objects::JObject;
use jni::refs::Global;
use jni::sys::{JNIEnv, JNINativeInterface_, jclass, jfieldID};
use jni::{Env, jni_sig, jni_str};
use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::OnceLock;

const FINAL: i32 = 0x0010;

type GetFieldId =
    unsafe extern "system" fn(*mut JNIEnv, jclass, *const c_char, *const c_char) -> jfieldID;

struct Interceptor {
    jvmti: Jvmti,
    original: GetFieldId,
    /// The `jfieldID` of `Class.reflectionData`.
    reflection_data: usize,
    /// A `SoftReference` to null, which the JDK takes for a cache that has been cleared.
    marker: Global<JObject<'static>>,
}

/// A JNI function gets no context argument.
static INTERCEPTOR: OnceLock<Interceptor> = OnceLock::new();

impl Jvmti {
    /// Replaces `GetFieldID` in the JNI function table. Fails if it is called twice.
    pub fn intercept_final_field_lookups(self, env: &mut Env) -> Result<()> {
        let class = env.find_class(jni_str!("java/lang/Class"))?;
        let field_type = jni_sig!("Ljava/lang/ref/SoftReference;");
        let field = env.get_field_id(&class, jni_str!("reflectionData"), field_type)?;
        let marker = env.new_object(
            jni_str!("java/lang/ref/SoftReference"),
            jni_sig!("(Ljava/lang/Object;)V"),
            &[(&JObject::null()).into()],
        )?;
        let (reflection_data, marker) = (field.into_raw() as usize, env.new_global_ref(marker)?);
        let mut table = null_mut();
        // SAFETY: the JVM allocates a whole copy of its table, and copies it back.
        unsafe {
            call!(self, GetJNIFunctionTable, &mut table)?;
            let entry = &raw mut (*table.cast::<JNINativeInterface_>()).v1_1.GetFieldID;
            let original = entry.replace(get_field_id);
            let interceptor = Interceptor { jvmti: self, original, reflection_data, marker };
            INTERCEPTOR.set(interceptor).map_err(|_| Error::other("GetFieldID is intercepted"))?;
            call!(self, SetJNIFunctionTable, table)?;
            call!(self, Deallocate, table.cast())
        }
    }
}

/// Runs no Java code and allocates nothing in the heap.
unsafe extern "system" fn get_field_id(
    env: *mut JNIEnv,
    class: jclass,
    name: *const c_char,
    descriptor: *const c_char,
) -> jfieldID {
    let Some(Interceptor { jvmti, original, reflection_data, marker }) = INTERCEPTOR.get() else {
        return null_mut();
    };
    let (mut flags, mut holder) = (0, null_mut());
    // SAFETY: the arguments are the caller's own. With an id, no exception is pending, and `holder`
    // is a local reference to a `Class`.
    unsafe {
        let field = original(env, class, name, descriptor);
        if !field.is_null()
            && call!(*jvmti, GetFieldModifiers, class, field, &mut flags).is_ok()
            && flags & FINAL != 0
            && call!(*jvmti, GetFieldDeclaringClass, class, field, &mut holder).is_ok()
        {
            let (functions, cache_field) = (&(**env).v1_1, *reflection_data as jfieldID);
            let cache = (functions.GetObjectField)(env, holder, cache_field);
            if cache.is_null() {
                (functions.SetObjectField)(env, holder, cache_field, marker.as_raw());
            } else {
                (functions.DeleteLocalRef)(env, cache);
            }
            (functions.DeleteLocalRef)(env, holder);
        }
        field
    }
}
