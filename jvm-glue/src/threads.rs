//! Threads, their stacks, and starting the agent's own.

use crate::jvmti::call;
use crate::{Jvmti, MethodId, Result, catch_panic};
use jni::objects::{JObject, JString};
use jni::{Env, JValue, jni_sig, jni_str};
use jvmti_sys as sys;
use std::ffi::c_void;
use std::ptr::null_mut;

/// The most local references that HotSpot lets a frame ask for.
pub(crate) const MANY_REFERENCES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackFrame {
    pub method: MethodId,
    /// Negative in a native method.
    pub bci: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadState {
    /// Runs Java or JVM code, or waits for a processor or a safepoint.
    InJava,
    /// May be computing or blocked in a system call.
    InNative,
    Waiting,
    Ended,
}

type ThreadBody = Box<dyn FnOnce() + Send>;

impl Jvmti {
    /// The innermost `limit` frames of a thread, or of this one for a null reference. Hidden frames are included.
    pub fn stack(self, thread: &JObject, limit: usize) -> Result<Vec<StackFrame>> {
        let mut frames: Vec<sys::jvmtiFrameInfo> = Vec::with_capacity(limit);
        let mut count = 0;
        // SAFETY: the buffer has room for `limit` frames, of which the JVM fills `count`.
        unsafe {
            call!(
                self,
                GetStackTrace,
                thread.as_raw(),
                0,
                limit as i32,
                frames.as_mut_ptr(),
                &mut count
            )?;
            frames.set_len(count as usize);
        }
        let convert = |frame: &sys::jvmtiFrameInfo| StackFrame {
            method: MethodId::from_raw(frame.method),
            bci: frame.location as i32,
        };
        Ok(frames.iter().map(convert).collect())
    }

    pub fn thread_state(self, thread: &JObject) -> ThreadState {
        let mut state = 0;
        // SAFETY: the JVM checks the reference. A failure leaves the state of an ended thread.
        let _ = unsafe { call!(self, GetThreadState, thread.as_raw(), &mut state) };
        let has = |flag| state as u32 & flag != 0;
        if !has(sys::JVMTI_THREAD_STATE_ALIVE) {
            ThreadState::Ended
        } else if !has(sys::JVMTI_THREAD_STATE_RUNNABLE) || has(sys::JVMTI_THREAD_STATE_SUSPENDED) {
            ThreadState::Waiting
        } else if has(sys::JVMTI_THREAD_STATE_IN_NATIVE) {
            ThreadState::InNative
        } else {
            ThreadState::InJava
        }
    }

    /// Visits every live platform thread.
    pub fn for_each_thread(
        self,
        env: &mut Env,
        mut visit: impl FnMut(&mut Env, &JObject),
    ) -> Result<()> {
        env.with_local_frame(MANY_REFERENCES, |env| {
            // SAFETY: the JVM allocates the array.
            let threads = unsafe {
                self.take_array(|length, items| call!(self, GetAllThreads, length, items))
            }?;
            for thread in threads {
                // SAFETY: the element is a local reference in this frame.
                let thread = unsafe { JObject::from_raw(env, thread) };
                visit(env, &thread);
            }
            Ok(())
        })
    }

    /// Starts a daemon Java thread. Its body reaches JNI through [`Jvmti::with_env`].
    pub fn spawn(
        self,
        env: &mut Env,
        name: &str,
        body: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        // In the system group, the thread stays out of the program's `Thread.activeCount()`.
        // SAFETY: the JVM allocates the array.
        let groups = unsafe {
            self.take_array(|length, items| call!(self, GetTopThreadGroups, length, items))
        }?;
        // SAFETY: the element is a local reference in this frame.
        let group =
            unsafe { JObject::from_raw(env, groups.first().copied().unwrap_or(null_mut())) };
        let name = JString::new(env, name)?;
        let thread = env.new_object(
            jni_str!("java/lang/Thread"),
            jni_sig!("(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;Ljava/lang/String;JZ)V"),
            &[
                (&group).into(),
                (&JObject::null()).into(),
                (&name).into(),
                JValue::Long(0),
                JValue::Bool(false),
            ],
        )?;
        // A new thread inherits these from its creator, whose class loader they would keep alive.
        let null = JObject::null();
        let loader_type = jni_sig!("Ljava/lang/ClassLoader;");
        env.set_field(&thread, jni_str!("contextClassLoader"), loader_type, (&null).into())?;
        let (name, context_type) = (
            jni_str!("inheritedAccessControlContext"),
            jni_sig!("Ljava/security/AccessControlContext;"),
        );
        // JDK 24 removed the field.
        if env.set_field(&thread, name, context_type, (&null).into()).is_err() {
            env.exception_clear();
        }
        let body: *mut ThreadBody = Box::into_raw(Box::new(Box::new(body)));
        let priority = sys::JVMTI_THREAD_NORM_PRIORITY as i32;
        // SAFETY: the thread is new, and `run_body` takes over the box.
        unsafe {
            call!(self, RunAgentThread, thread.as_raw(), Some(run_body), body.cast(), priority)
        }
    }
}

unsafe extern "C" fn run_body<E>(_: *mut sys::jvmtiEnv, _: *mut E, body: *mut c_void) {
    // SAFETY: `spawn` made the box for this one call.
    catch_panic(unsafe { Box::from_raw(body.cast::<ThreadBody>()) });
}
