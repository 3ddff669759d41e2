//! The JVMTI environment, and the memory that its functions return.

use crate::{Error, RawEnv, Result};
use jni::strings::{JNIStr, JNIString};
use jni::{Env, sys};
use jvmti_sys::{JVMTI_VERSION_1_2, jvmtiEnv};
use std::ffi::c_char;
use std::ptr::null_mut;

/// The first parameter of `Agent_OnLoad` and `Agent_OnAttach`. Only the JVM makes one.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct RawVm(pub(crate) *mut sys::JavaVM);

// SAFETY: JNI lets every thread use the `JavaVM`, which lives as long as the process.
unsafe impl Send for RawVm {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawVm {}

impl RawVm {
    fn interface<T>(self, version: i32) -> Option<*mut T> {
        let mut interface = null_mut();
        // SAFETY: the VM is valid, and `GetEnv` only writes the pointer.
        let code = unsafe { ((**self.0).v1_2.GetEnv)(self.0, &mut interface, version) };
        (code == sys::JNI_OK).then_some(interface.cast())
    }

    /// This thread's JNI access, if it is a Java thread.
    pub fn env(self) -> Option<RawEnv> {
        self.interface(sys::JNI_VERSION_1_8).map(RawEnv)
    }
}

/// A JVMTI environment. It is never disposed of.
#[derive(Clone, Copy)]
pub struct Jvmti {
    pub(crate) raw: *mut jvmtiEnv,
    vm: RawVm,
}

// SAFETY: a JVMTI environment works from every thread.
unsafe impl Send for Jvmti {}
// SAFETY: as for `Send`.
unsafe impl Sync for Jvmti {}

/// Calls a JVMTI function. The caller vouches for the arguments, in an `unsafe` block.
macro_rules! call {
    ($jvmti:expr, $function:ident $(, $argument:expr)*) => {
        $crate::jvmti::check(
            stringify!($function),
            (**$jvmti.raw).$function.map(|function| function($jvmti.raw $(, $argument)*) as u32),
        )
    };
}
pub(crate) use call;

pub(crate) fn check(function: &'static str, code: Option<u32>) -> Result<()> {
    const NOT_AVAILABLE: u32 = 98;
    match code.unwrap_or(NOT_AVAILABLE) {
        0 => Ok(()),
        code => Err(Error::Jvmti { function, code }),
    }
}

impl Jvmti {
    pub fn new(vm: RawVm) -> Result<Jvmti> {
        let raw = vm
            .interface(JVMTI_VERSION_1_2 as i32)
            .ok_or_else(|| Error::other("this JVM has no JVMTI"))?;
        Ok(Jvmti { raw, vm })
    }

    pub fn vm(self) -> RawVm {
        self.vm
    }

    /// Runs `work` on this Java thread, in a frame of local references of its own.
    pub fn with_env<T>(self, work: impl FnOnce(&mut Env) -> Result<T>) -> Result<T> {
        let raw = self.vm.env().ok_or_else(|| Error::other("not a Java thread"))?;
        crate::with_env(raw, |env| env.with_local_frame(32, work))
    }

    /// A property that the JVM set or that came from the command line.
    pub fn property(self, name: &str) -> Option<String> {
        let mut value = null_mut();
        // SAFETY: the name ends in NUL, and on success the value is a string that JVMTI allocated.
        unsafe {
            call!(self, GetSystemProperty, JNIString::new(name).as_ptr(), &mut value).ok()?;
            Some(self.take_text(value))
        }
    }

    /// Copies and frees a string.
    ///
    /// # Safety
    /// `text` is modified UTF-8 that this environment allocated.
    pub(crate) unsafe fn take_text(self, text: *mut c_char) -> String {
        // SAFETY: as the caller promises.
        unsafe {
            let copy = JNIStr::from_ptr(text).to_str().into_owned();
            let _ = call!(self, Deallocate, text.cast());
            copy
        }
    }

    /// Copies and frees the array that `fetch` makes JVMTI allocate.
    ///
    /// # Safety
    /// On success, `fetch` has stored a length and an array of that length from this environment.
    pub(crate) unsafe fn take_array<T: Copy>(
        self,
        fetch: impl FnOnce(*mut i32, *mut *mut T) -> Result<()>,
    ) -> Result<Vec<T>> {
        let (mut length, mut items) = (0, null_mut());
        fetch(&mut length, &mut items)?;
        if items.is_null() {
            return Ok(Vec::new());
        }
        // SAFETY: as the caller promises.
        unsafe {
            let copy = std::slice::from_raw_parts(items, length as usize).to_vec();
            let _ = call!(self, Deallocate, items.cast());
            Ok(copy)
        }
    }
}
