//! Directories held open, so that what was checked is what gets used.

use crate::user::User;
use std::{
    ffi::OsStr,
    fs::{DirBuilder, File, Metadata, OpenOptions},
    io,
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd},
        unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    },
    path::{Path, PathBuf},
};

/// Where a JVM keeps its private directory, in order of preference. `TMPDIR` plays no part, since a
/// service and its operator seldom agree on it. The second is for a read-only root.
pub(crate) const DEFAULT_DIRECTORIES: [&str; 2] = ["/tmp", "/dev/shm"];

/// Holds a number rather than a name, since a container's user may have no passwd entry.
pub fn private_directory_name(uid: u32) -> String {
    format!("indyscope-{uid}")
}

/// Linux can hold a directory that may be entered but not listed.
#[cfg(target_os = "linux")]
const OPEN_FLAGS: i32 = libc::O_DIRECTORY | libc::O_PATH;
#[cfg(not(target_os = "linux"))]
const OPEN_FLAGS: i32 = libc::O_DIRECTORY;

#[derive(Debug)]
pub struct DirectoryHandle {
    path: PathBuf,
    handle: File,
}

impl DirectoryHandle {
    pub fn open(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let handle = OpenOptions::new().read(true).custom_flags(OPEN_FLAGS).open(&path)?;
        Ok(Self { path, handle })
    }

    /// Opens a directory in this one, and refuses a symbolic link.
    pub fn child(&self, name: impl AsRef<OsStr>) -> io::Result<Self> {
        let flags = OPEN_FLAGS | libc::O_NOFOLLOW;
        let handle = OpenOptions::new().read(true).custom_flags(flags).open(self.entry(&name))?;
        Ok(Self { path: self.path.join(name.as_ref()), handle })
    }

    /// Opens or makes a directory in this one that only the current user can enter.
    pub fn private_child(&self, name: &str) -> io::Result<Self> {
        match DirBuilder::new().mode(0o700).create(self.entry(name)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let child = self.child(name)?;
        if child.is_private()? {
            return Ok(child);
        }
        let (found, uid) = (child.metadata()?, User::current().uid);
        Err(io::Error::other(format!(
            "{name} must belong to user {uid} with mode 700, but belongs to user {} with mode {:o}",
            found.uid(),
            found.mode() & 0o777
        )))
    }

    pub(crate) fn is_private(&self) -> io::Result<bool> {
        let metadata = self.metadata()?;
        Ok(metadata.uid() == User::current().uid && metadata.mode() & 0o777 == 0o700)
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        self.handle.metadata()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A path to `name`, good while this directory stays open. On Linux it is short enough for a socket
    /// address however deep the directory is, and holds even if the directory is swapped for another.
    pub fn entry(&self, name: impl AsRef<OsStr>) -> PathBuf {
        if cfg!(target_os = "linux") {
            PathBuf::from(format!("/proc/self/fd/{}", self.handle.as_raw_fd())).join(name.as_ref())
        } else {
            self.path.join(name.as_ref())
        }
    }
}

impl AsFd for DirectoryHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.handle.as_fd()
    }
}
