//! The operating system's view of a Java thread.

use super::vm_structs::field_offset;
use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};
use std::io::Read;
use std::os::fd::AsRawFd;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OsThread(pub(super) i32);

impl OsThread {
    pub fn current() -> OsThread {
        // SAFETY: the call has no preconditions.
        #[cfg(target_os = "linux")]
        return OsThread(unsafe { libc::syscall(libc::SYS_gettid) } as i32);
        // SAFETY: the call has no preconditions.
        #[cfg(not(target_os = "linux"))]
        return OsThread(unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) } as i32);
    }

    /// Linux encodes a thread's processor-time clock from its id.
    pub(super) fn clock(self) -> Option<libc::clockid_t> {
        cfg!(target_os = "linux").then_some((!self.0 << 3 | 6) as libc::clockid_t)
    }

    /// The processor time that the thread has used.
    pub fn cpu_ns(self) -> Option<u64> {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call only writes `time`, and refuses the clock of an ended thread.
        let code = unsafe { libc::clock_gettime(self.clock()?, &mut time) };
        (code == 0).then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
    }
}

/// A platform thread of the JVM.
#[derive(Clone, Copy, Debug)]
pub struct NativeThread {
    pub os: OsThread,
    /// The address of its `JNIEnv`.
    pub(super) env_address: usize,
}

impl NativeThread {
    /// The thread that `env` belongs to.
    pub fn current(env: &Env) -> NativeThread {
        NativeThread { os: OsThread::current(), env_address: env.get_raw() as usize }
    }

    /// Finds the native thread of `thread`, a `java.lang.Thread`. The caller is a platform thread.
    pub fn find(env: &mut Env, thread: &JObject) -> Option<NativeThread> {
        let os_thread_offset = field_offset(c"JavaThread", c"_osthread")
            .or_else(|| field_offset(c"Thread", c"_osthread"))?;
        let id_offset = field_offset(c"OSThread", c"_thread_id")?;
        // The `JNIEnv` is a field of `JavaThread`.
        let env_offset = (env.get_raw() as usize).checked_sub(get_own_java_thread(env)?)?;
        let java_thread = get_java_thread(env, thread)?;
        let os_thread = usize::from_ne_bytes(peek(java_thread + os_thread_offset)?);
        let os = OsThread(i32::from_ne_bytes(peek(os_thread.checked_add(id_offset)?)?));
        // An ending thread clears `eetop` before it frees what that points at. Holding its monitor
        // would keep it alive, but the program may hold that for ever.
        (get_java_thread(env, thread)? == java_thread)
            .then_some(NativeThread { os, env_address: java_thread + env_offset })
    }
}

/// The address of HotSpot's `JavaThread` for `thread`, while that is alive.
fn get_java_thread(env: &mut Env, thread: &JObject) -> Option<usize> {
    let address = env.get_field(thread, jni_str!("eetop"), jni_sig!("J")).ok()?.j().ok()?;
    (address != 0).then_some(address as usize)
}

fn get_own_java_thread(env: &mut Env) -> Option<usize> {
    let (class, signature) = (jni_str!("java/lang/Thread"), jni_sig!("()Ljava/lang/Thread;"));
    let address = env.with_local_frame(4, |env| {
        let own = env.call_static_method(class, jni_str!("currentThread"), signature, &[])?.l()?;
        Ok::<_, jni::errors::Error>(get_java_thread(env, &own))
    });
    address.ok()?
}

/// Reads memory that may have been freed, through the kernel, which refuses where a load would crash.
fn peek<const N: usize>(address: usize) -> Option<[u8; N]> {
    let (mut reader, writer) = std::io::pipe().ok()?;
    // SAFETY: the kernel checks the address, and only reads there.
    unsafe { libc::write(writer.as_raw_fd(), address as *const libc::c_void, N) };
    drop(writer);
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).ok().map(|()| bytes)
}

#[test]
fn peeking_at_unmapped_memory_gives_nothing() {
    let value = 7u32;
    assert_eq!(peek(&raw const value as usize), Some(value.to_ne_bytes()));
    assert_eq!(peek::<4>(16), None);
}
