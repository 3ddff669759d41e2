//! The JVM's events, delivered to a [`Listener`].
//!
//! The callbacks are generic over the `JNIEnv` type because `jvmti-sys` and `jni` name it through
//! different versions of `jni-sys`; [`deliver`] holds the one cast between them.

use crate::jvmti::call;
use crate::{Error, Jvmti, RawEnv, Result, with_env};
use jni::Env;
use jni::objects::{JClass, JObject};
use jni::strings::JNIStr;
use jni::sys::jobject;
use jvmti_sys::{jvmtiEnv, jvmtiEvent, jvmtiEventCallbacks, jvmtiEventMode};
use std::ffi::c_char;
use std::ptr::null_mut;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    VmInit,
    VmDeath,
    ThreadStart,
    ThreadEnd,
    ClassFile,
    /// Does nothing, but `AsyncGetCallTrace` works only while it is on.
    ClassLoad,
    GeneratedCode,
    ClassPrepare,
}

/// A class that is being loaded, redefined or retransformed.
pub struct ClassFile<'a> {
    /// With slashes. Empty where the loader gave none.
    pub name: &'a str,
    pub loader: &'a JObject<'a>,
    /// The class, unless this is its first load.
    pub redefined: Option<&'a JClass<'a>>,
    pub bytes: &'a [u8],
}

/// Thread events come on the thread concerned, and only for platform threads.
pub trait Listener {
    fn vm_init(env: &mut Env) -> Result<()>;
    fn vm_death(env: &mut Env) -> Result<()>;
    fn thread_start(env: &mut Env, thread: &JObject) -> Result<()>;
    fn thread_end(env: &mut Env) -> Result<()>;
    fn class_prepare(env: &mut Env, class: &JClass) -> Result<()>;
    /// Returns the bytes to load instead.
    fn class_file(env: &mut Env, class: &ClassFile) -> Result<Option<Vec<u8>>>;
    /// Hears of the errors of the others, which go no further.
    fn failed(error: Error);
}

impl Jvmti {
    /// Routes events to `L`. Each stays off until it is enabled.
    pub fn listen<L: Listener>(self) -> Result<()> {
        let callbacks = jvmtiEventCallbacks {
            VMInit: Some(vm_init::<L, _>),
            VMDeath: Some(vm_death::<L, _>),
            ThreadStart: Some(thread_start::<L, _>),
            ThreadEnd: Some(thread_end::<L, _>),
            ClassFileLoadHook: Some(class_file::<L, _>),
            ClassLoad: Some(class_load),
            ClassPrepare: Some(class_prepare::<L, _>),
            ..Default::default()
        };
        // SAFETY: the JVM copies as many bytes as the structure has.
        unsafe { call!(self, SetEventCallbacks, &callbacks, size_of_val(&callbacks) as i32) }
    }

    pub fn set_event(self, event: Event, enabled: bool) -> Result<()> {
        let event = match event {
            Event::VmInit => jvmtiEvent::JVMTI_EVENT_VM_INIT,
            Event::VmDeath => jvmtiEvent::JVMTI_EVENT_VM_DEATH,
            Event::ThreadStart => jvmtiEvent::JVMTI_EVENT_THREAD_START,
            Event::ThreadEnd => jvmtiEvent::JVMTI_EVENT_THREAD_END,
            Event::ClassFile => jvmtiEvent::JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
            Event::GeneratedCode => jvmtiEvent::JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
            Event::ClassLoad => jvmtiEvent::JVMTI_EVENT_CLASS_LOAD,
            Event::ClassPrepare => jvmtiEvent::JVMTI_EVENT_CLASS_PREPARE,
        };
        let mode =
            if enabled { jvmtiEventMode::JVMTI_ENABLE } else { jvmtiEventMode::JVMTI_DISABLE };
        // SAFETY: a null thread means all threads.
        unsafe { call!(self, SetEventNotificationMode, mode, event, null_mut()) }
    }
}

fn deliver<L: Listener, E>(env: *mut E, event: impl FnOnce(&mut Env) -> Result<()>) {
    if let Err(error) = with_env(RawEnv(env.cast()), event) {
        crate::catch_panic(|| L::failed(error));
    }
}

extern "C" fn vm_init<L: Listener, E>(_: *mut jvmtiEnv, env: *mut E, _: jobject) {
    deliver::<L, E>(env, |env| env.with_local_frame(64, L::vm_init));
}

extern "C" fn vm_death<L: Listener, E>(_: *mut jvmtiEnv, env: *mut E) {
    deliver::<L, E>(env, |env| env.with_local_frame(64, L::vm_death));
}

unsafe extern "C" fn thread_start<L: Listener, E>(_: *mut jvmtiEnv, env: *mut E, thread: jobject) {
    // SAFETY: the JVM passes a local reference that lasts for the event.
    deliver::<L, E>(env, |env| L::thread_start(env, &unsafe { JObject::from_raw(env, thread) }));
}

extern "C" fn thread_end<L: Listener, E>(_: *mut jvmtiEnv, env: *mut E, _: jobject) {
    deliver::<L, E>(env, L::thread_end);
}

extern "C" fn class_load<E>(_: *mut jvmtiEnv, _: *mut E, _: jobject, _: jobject) {}

unsafe extern "C" fn class_prepare<L: Listener, E>(
    _: *mut jvmtiEnv,
    env: *mut E,
    _: jobject,
    class: jobject,
) {
    // SAFETY: the JVM passes a local reference that lasts for the event.
    deliver::<L, E>(env, |env| L::class_prepare(env, &unsafe { JClass::from_raw(env, class) }));
}

unsafe extern "C" fn class_file<L: Listener, E>(
    jvmti: *mut jvmtiEnv,
    env: *mut E,
    redefined: jobject,
    loader: jobject,
    name: *const c_char,
    _protection_domain: jobject,
    length: i32,
    bytes: *const u8,
    new_length: *mut i32,
    new_bytes: *mut *mut u8,
) {
    struct Environment {
        raw: *mut jvmtiEnv,
    }
    let jvmti = Environment { raw: jvmti };
    // SAFETY: every pointer is the JVM's and lasts for the event, as the JVMTI specification has it.
    // The new bytes go in memory from `Allocate`, which the JVM then owns.
    deliver::<L, E>(env, |env| unsafe {
        let name = if name.is_null() { "".into() } else { JNIStr::from_ptr(name).to_str() };
        let (loader, redefined) =
            (JObject::from_raw(env, loader), JClass::from_raw(env, redefined));
        let redefined = (!redefined.is_null()).then_some(&redefined);
        let bytes = std::slice::from_raw_parts(bytes, length as usize);
        if let Some(changed) =
            L::class_file(env, &ClassFile { name: &name, loader: &loader, redefined, bytes })?
        {
            let mut copy = null_mut();
            call!(jvmti, Allocate, changed.len() as i64, &mut copy)?;
            copy.copy_from_nonoverlapping(changed.as_ptr(), changed.len());
            (*new_length, *new_bytes) = (changed.len() as i32, copy);
        }
        Ok(())
    });
}
