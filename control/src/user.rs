//! Who is at either end of a socket.

use std::{
    io,
    os::{fd::AsRawFd, unix::net::UnixStream},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct User {
    pub uid: u32,
    pub gid: u32,
}

impl User {
    pub fn current() -> Self {
        // SAFETY: both calls only read the process's credentials.
        unsafe { Self { uid: libc::geteuid(), gid: libc::getegid() } }
    }

    pub fn is_root(self) -> bool {
        self.uid == 0
    }

    /// Runs `work` as this user, if the process is root; otherwise as it is.
    ///
    /// So root cannot be led astray by another user's links, leaves files that the user owns, and
    /// is recognised inside a user namespace. All threads change together: not for use in a JVM.
    pub fn act<T>(self, work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let original = Self::current();
        if !original.is_root() || self == original {
            return work();
        }
        // SAFETY: changing credentials touches no memory. The group needs root, so it goes first.
        let outcome = check(unsafe { libc::setegid(self.gid) | libc::seteuid(self.uid) });
        let outcome = outcome.and_then(|()| work());
        // SAFETY: as above.
        check(unsafe { libc::seteuid(original.uid) | libc::setegid(original.gid) })?;
        outcome
    }
}

/// The process at the other end of a socket, as the kernel vouches for it.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub uid: u32,
    /// As this process's PID namespace numbers it; zero where it cannot see it.
    pub pid: u32,
}

impl Peer {
    #[cfg(target_os = "linux")]
    pub fn of(stream: &UnixStream) -> io::Result<Self> {
        let empty = libc::ucred { pid: 0, uid: 0, gid: 0 };
        let peer = socket_option(stream, libc::SOL_SOCKET, libc::SO_PEERCRED, empty)?;
        Ok(Self { uid: peer.uid, pid: peer.pid.cast_unsigned() })
    }

    #[cfg(target_os = "macos")]
    pub fn of(stream: &UnixStream) -> io::Result<Self> {
        let (mut uid, mut gid) = (0, 0);
        // SAFETY: the descriptor is open, and both pointers are to live integers.
        check(unsafe { libc::getpeereid(stream.as_raw_fd(), &mut uid, &mut gid) })?;
        Ok(Self { uid, pid: socket_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERPID, 0)? })
    }
}

fn socket_option<T: Copy>(
    stream: &UnixStream,
    level: i32,
    name: i32,
    mut value: T,
) -> io::Result<T> {
    let mut size = size_of::<T>() as libc::socklen_t;
    // SAFETY: the kernel writes at most `size` bytes, and the callers' types are plain integers.
    check(unsafe {
        libc::getsockopt(stream.as_raw_fd(), level, name, (&raw mut value).cast(), &mut size)
    })?;
    Ok(value)
}

pub(crate) fn check(result: libc::c_int) -> io::Result<()> {
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
