//! Keeps two live JVMs from writing the same profile file.
//!
//! A profile is replaced by renaming, so its own inode cannot hold a lock. Instead a JVM locks one
//! byte of the directory, at an offset that the file's name gives. That leaves no lock file behind
//! after a kill, and works between containers that share the directory.

use crate::options::FilePattern;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::time::SystemTime;

const MAX_ATTEMPTS: u32 = 1000;

/// Reserves each of `files` until this process ends. One that another JVM has is renamed.
pub fn reserve_files(files: &mut [FilePattern]) {
    for file in files.iter_mut().filter(|file| !try_reserve(file)) {
        let pid = std::process::id();
        // JVMs in different containers may share a process id.
        let suffixes = (2..MAX_ATTEMPTS).map(|number| format!("-{pid}-{number}"));
        let suffixes = [format!("-{pid}")].into_iter().chain(suffixes);
        let mut candidates = suffixes.map(|suffix| file.with_suffix(&suffix));
        let now = SystemTime::now();
        if let Some(renamed) = candidates.find(|it| !it.path(now, None).exists() && try_reserve(it))
        {
            tracing::warn!(
                "another running JVM writes {}, so this one writes {}",
                file.path(now, None).display(),
                renamed.path(now, None).display()
            );
            *file = renamed;
        }
    }
}

/// Returns false only if another JVM is known to have `file`.
fn try_reserve(file: &FilePattern) -> bool {
    // A fixed time, since names that differ only by `%t` can collide.
    let path = file.path(SystemTime::UNIX_EPOCH, None);
    let path = fs::canonicalize(&path).unwrap_or(path);
    let reserve = || {
        let directory = File::open(path.parent().unwrap_or(&path))?;
        let offset = (rustc_hash::FxBuildHasher.hash_one(path.file_name()) >> 2) as libc::off_t;
        // A directory takes only shared locks. Each JVM locks before it tests, so no two both win.
        apply_lock(&directory, libc::F_OFD_SETLK, libc::F_RDLCK as _, offset)?;
        let conflict = apply_lock(&directory, libc::F_OFD_GETLK, libc::F_WRLCK as _, offset)?;
        let is_reserved = conflict == libc::F_UNLCK as libc::c_short;
        if is_reserved {
            let _held_until_exit = directory.into_raw_fd();
        }
        io::Result::Ok(is_reserved)
    };
    reserve().unwrap_or(true)
}

/// Runs the `fcntl` lock `command` on the byte at `offset`. Returns the resulting lock type.
fn apply_lock(
    directory: &File,
    command: libc::c_int,
    l_type: libc::c_short,
    offset: libc::off_t,
) -> io::Result<libc::c_short> {
    let l_whence = libc::SEEK_SET as _;
    let mut lock = libc::flock { l_type, l_whence, l_start: offset, l_len: 1, l_pid: 0 };
    // SAFETY: the descriptor is open, and `lock` outlives the call.
    match unsafe { libc::fcntl(directory.as_raw_fd(), command, &mut lock) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(lock.l_type),
    }
}
