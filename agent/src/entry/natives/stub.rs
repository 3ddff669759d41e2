//! The JNI trampolines into stubs.

use crate::optimizer::stub::jni_trampoline::{JniTrampoline, not_entered};
use indyscope_jvm_glue::Handle;
use indyscope_jvm_glue::jni::objects::{JLongArray, JObject, JObjectArray};
use indyscope_jvm_glue::jni::sys::jobject;
use std::ptr::null_mut;

export_natives! {
    in "java_lang_invoke";

    fn IndyscopeStubs::callTiny(
        env, trampoline: Handle<JniTrampoline>, token: u64, w0: u64, w1: u64, w2: u64, w3: u64,
    ) -> u64 {
        let Some(trampoline) = trampoline.get() else { return not_entered(token) };
        // SAFETY: only a stub's entry class calls this, after its guards.
        unsafe { trampoline.call(env, token, &[], &mut [w0, w1, w2, w3]) }
    } else { not_entered(token) }

    fn IndyscopeStubs::callWithCopy(
        env, trampoline: Handle<JniTrampoline>, token: u64, other: jobject,
        c0: u64, c1: u64, c2: u64, c3: u64, c4: u64, c5: u64, c6: u64, c7: u64,
        w0: u64, w1: u64, w2: u64, w3: u64, w4: u64, w5: u64, w6: u64, w7: u64, w8: u64, w9: u64,
    ) -> u64 {
        let Some(trampoline) = trampoline.get() else { return not_entered(token) };
        let (copy, mut words) = ([c0, c1, c2, c3, c4, c5, c6, c7], [w0, w1, w2, w3, w4, w5, w6, w7, w8, w9]);
        // SAFETY: only a stub's entry class calls this, after its guards, and with all of the array in the copy.
        unsafe { trampoline.call_with_contents(env, token, &copy, &[other], &mut words) }
    } else { not_entered(token) }

    fn IndyscopeStubs::callSmall(
        env, trampoline: Handle<JniTrampoline>, token: u64, a0: jobject, a1: jobject,
        w0: u64, w1: u64, w2: u64, w3: u64, w4: u64, w5: u64,
    ) -> u64 {
        let Some(trampoline) = trampoline.get() else { return not_entered(token) };
        // SAFETY: only a stub's entry class calls this, after its guards.
        unsafe { trampoline.call(env, token, &[a0, a1], &mut [w0, w1, w2, w3, w4, w5]) }
    } else { not_entered(token) }

    fn IndyscopeStubs::callMedium(
        env, trampoline: Handle<JniTrampoline>, token: u64, a0: jobject, a1: jobject, a2: jobject, a3: jobject,
        w0: u64, w1: u64, w2: u64, w3: u64, w4: u64, w5: u64, w6: u64, w7: u64,
        w8: u64, w9: u64, w10: u64, w11: u64, w12: u64, w13: u64, w14: u64, w15: u64,
    ) -> u64 {
        let Some(trampoline) = trampoline.get() else { return not_entered(token) };
        let mut words = [w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15];
        // SAFETY: only a stub's entry class calls this, after its guards.
        unsafe { trampoline.call(env, token, &[a0, a1, a2, a3], &mut words) }
    } else { not_entered(token) }

    fn IndyscopeStubs::callLarge(
        raw,
        trampoline: Handle<JniTrampoline>,
        token: u64,
        arrays: JObjectArray<JObject>,
        words: JLongArray,
    ) -> u64 {
        let Some(trampoline) = trampoline.get() else { return not_entered(token) };
        let result = indyscope_jvm_glue::with_env(raw, |env| {
            env.ensure_local_capacity(trampoline.array_count)?;
            let mut references = vec![null_mut(); trampoline.array_count];
            for (index, reference) in references.iter_mut().enumerate() {
                *reference = arrays.get_element(env, index)?.into_raw();
            }
            let mut signed = vec![0; words.len(env)?];
            words.get_region(env, 0, &mut signed)?;
            let mut words: Vec<u64> = signed.into_iter().map(i64::cast_unsigned).collect();
            // SAFETY: only a stub's entry class calls this, after its guards.
            Ok(unsafe { trampoline.call(raw, token, &references, &mut words) })
        });
        result.unwrap_or_else(|_| not_entered(token))
    } else { not_entered(token) }
}
