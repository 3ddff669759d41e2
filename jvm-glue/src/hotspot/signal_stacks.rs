//! Stacks of running threads, taken wherever they are rather than at a safepoint.
//!
//! Each thread has a timer of its own processor time. The kernel raises such a timer's signal as the
//! thread returns to user mode, so it interrupts no system call. The handler asks HotSpot's
//! `AsyncGetCallTrace` for the stack and leaves it in a free buffer; it takes no lock and no memory.
//!
//! The handler must not touch a thread-local variable, of Rust or of the JVM. After a `dlopen`,
//! `__tls_get_addr` calls `realloc`, and the interrupted thread may be inside `malloc`. That rules out
//! `GetEnv` (JDK-8132510), so the thread's `JNIEnv` arrives as the signal's value. `AsyncGetCallTrace`
//! itself finds the thread through `pthread_getspecific`, which is safe.

use super::vm_structs::symbol;
use super::{NativeThread, OsThread, RunningStack, top_frame};
use crate::{MethodId, StackFrame};
use jni::sys::{JNIEnv, jmethodID};
use std::cell::UnsafeCell;
use std::ffi::{c_int, c_void};
use std::mem::{MaybeUninit, zeroed};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

/// Each level of a dynamic language's calls takes about ten frames.
const MAX_FRAMES: usize = 8192;

#[repr(C)]
struct RawFrame {
    bci: i32,
    method: jmethodID,
}

#[repr(C)]
struct RawTrace {
    env: *mut JNIEnv,
    /// Not positive where the stack could not be walked.
    count: i32,
    frames: *mut RawFrame,
}

type AsyncGetCallTrace = unsafe extern "C" fn(*mut RawTrace, i32, *mut libc::ucontext_t);

const FREE: u8 = 0;
const FILLING: u8 = 1;
const FULL: u8 = 2;

struct Buffer {
    state: AtomicU8,
    contents: UnsafeCell<Contents>,
}

struct Contents {
    thread: OsThread,
    count: usize,
    frames: Box<[MaybeUninit<RawFrame>]>,
}

pub struct SignalStacks {
    signal: c_int,
    walk: AsyncGetCallTrace,
    buffers: Vec<Buffer>,
}

// SAFETY: a buffer's contents belong to whoever moved its state to `FILLING`.
unsafe impl Sync for SignalStacks {}
// SAFETY: method ids are valid on every thread.
unsafe impl Send for SignalStacks {}

static INSTALLED: OnceLock<Option<SignalStacks>> = OnceLock::new();

impl SignalStacks {
    /// Claims a real-time signal that nothing handles, which leaves `SIGPROF` to other profilers.
    /// Methods must have ids and `ClassLoad` events must be on.
    pub fn install() -> Option<&'static SignalStacks> {
        let install = || {
            // SAFETY: HotSpot has exported the function with this signature since JDK 5.
            let walk = unsafe {
                std::mem::transmute::<usize, AsyncGetCallTrace>(symbol(c"AsyncGetCallTrace")?)
            };
            // The JDK's own libraries take signals from the top of the range, other libraries from the bottom.
            let signal = (libc::SIGRTMIN() + 10..libc::SIGRTMAX() - 8)
                .rev()
                .find(|&signal| claim(signal))?;
            super::compilers::find_code_bounds();
            let buffer = |_| Buffer {
                state: AtomicU8::new(FREE),
                contents: Contents {
                    thread: OsThread(0),
                    count: 0,
                    frames: Box::new_uninit_slice(MAX_FRAMES),
                }
                .into(),
            };
            let processors = std::thread::available_parallelism().map_or(1, usize::from);
            Some(SignalStacks {
                signal,
                walk,
                buffers: (0..16 + 4 * processors).map(buffer).collect(),
            })
        };
        INSTALLED.get_or_init(install).as_ref()
    }

    /// Creates a timer that makes `thread` take its stack. It is stopped until it has a period.
    pub fn create_timer(&self, thread: NativeThread) -> std::io::Result<CpuTimer> {
        let clock = thread.os.clock().ok_or(std::io::ErrorKind::Unsupported)?;
        let mut timer = null_mut();
        // SAFETY: zero is valid for every field of the event, and the kernel checks the thread.
        let code = unsafe {
            let mut event: libc::sigevent = zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_notify_thread_id = thread.os.0;
            event.sigev_value.sival_ptr = thread.env_address as *mut c_void;
            event.sigev_signo = self.signal;
            libc::timer_create(clock, &mut event, &mut timer)
        };
        if code == 0 { Ok(CpuTimer(timer as usize)) } else { Err(std::io::Error::last_os_error()) }
    }

    /// The stacks taken since the last call.
    pub fn drain(&self) -> Vec<RunningStack> {
        let take = |buffer: &Buffer| {
            buffer
                .state
                .compare_exchange(FULL, FILLING, Ordering::Acquire, Ordering::Relaxed)
                .ok()?;
            // SAFETY: the exchange made the contents ours, and the handler filled `count` frames.
            let stack = unsafe {
                let contents = &*buffer.contents.get();
                let frames =
                    contents.frames[..contents.count].iter().map(|frame| frame.assume_init_ref());
                let frames = frames.map(|frame| StackFrame {
                    method: MethodId::from_raw(frame.method),
                    bci: frame.bci,
                });
                RunningStack { thread: contents.thread, frames: frames.collect() }
            };
            buffer.state.store(FREE, Ordering::Release);
            Some(stack)
        };
        self.buffers.iter().filter_map(take).collect()
    }

    /// # Safety
    /// `context` is the one that the kernel passed to the running handler, and `env` is this thread's.
    unsafe fn record(&self, env: *mut JNIEnv, context: &libc::ucontext_t) {
        let is_ours = |buffer: &&Buffer| {
            buffer
                .state
                .compare_exchange(FREE, FILLING, Ordering::Acquire, Ordering::Relaxed)
                .is_ok()
        };
        let Some(buffer) = self.buffers.iter().find(is_ours) else { return };
        // SAFETY: the exchange made the contents ours. The walk writes at most `MAX_FRAMES` frames, and
        // only reads the copy of the context.
        unsafe {
            let contents = &mut *buffer.contents.get();
            let mut trace = RawTrace { env, count: 0, frames: contents.frames.as_mut_ptr().cast() };
            let mut walkable = top_frame::walkable_context(context);
            (self.walk)(&mut trace, MAX_FRAMES as i32, &mut walkable);
            (contents.thread, contents.count) = (OsThread::current(), trace.count.max(0) as usize);
            buffer.state.store(if trace.count > 0 { FULL } else { FREE }, Ordering::Release);
        }
    }
}

fn claim(signal: c_int) -> bool {
    // SAFETY: zero is valid for every field of an action, and `handle` is safe in a signal.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        if libc::sigaction(signal, null_mut(), &mut action) != 0
            || action.sa_sigaction != libc::SIG_DFL
        {
            return false;
        }
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        // Another profiler's handler must not walk a stack that has this handler on it.
        libc::sigaddset(&mut action.sa_mask, libc::SIGPROF);
        libc::sigaddset(&mut action.sa_mask, libc::SIGVTALRM);
        libc::sigaction(signal, &action, null_mut()) == 0
    }
}

extern "C" fn handle(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(Some(stacks)) = INSTALLED.get() else { return };
    // SAFETY: the kernel passes the interrupted context, and `errno` is this thread's. Only the
    // timers of `create_timer` raise this signal with `SI_TIMER`, each on the thread of its value.
    unsafe {
        if (*info).si_code != libc::SI_TIMER {
            return;
        }
        let errno = *libc::__errno_location();
        stacks.record((*info).si_value().sival_ptr.cast(), &*context.cast());
        *libc::__errno_location() = errno;
    }
}

pub struct CpuTimer(usize);

impl CpuTimer {
    /// Zero stops the timer. The first stack comes at a random point of the period, so that short threads get their share.
    pub fn set_period(&self, period: Duration) {
        let time = |span: Duration| libc::timespec {
            tv_sec: span.as_secs() as _,
            tv_nsec: span.subsec_nanos() as _,
        };
        let first = period.mul_f64(1.0 - fastrand::f64() * 0.999);
        let setting = libc::itimerspec { it_interval: time(period), it_value: time(first) };
        // SAFETY: the timer exists until `drop`.
        unsafe { libc::timer_settime(self.0 as libc::timer_t, 0, &setting, null_mut()) };
    }
}

impl Drop for CpuTimer {
    fn drop(&mut self) {
        // SAFETY: the timer is deleted once.
        unsafe { libc::timer_delete(self.0 as libc::timer_t) };
    }
}
