//! The files that the command carries inside it, and safe directories to unpack them.
//!
//! A JVM runs whatever it finds at the agent's path, so no other user may be able to change the
//! file or any directory on the way to it.

use anyhow::{Result, bail};
use indyscope_control::{DirectoryHandle, Process, User, private_directory_name};
use std::{
    env,
    fs::{self, DirBuilder, Metadata, Permissions},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SHARED_DIRECTORIES: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

static AGENT_LIBRARY: &[u8] = include_bytes!(env!("INDYSCOPE_AGENT_LIBRARY"));

#[derive(Clone, Copy)]
pub struct Embedded {
    pub name: &'static str,
    pub bytes: &'static [u8],
}

pub fn agent() -> Embedded {
    // Being generic defers the assertion to code generation, which `cargo check` never reaches:
    // it alone may see the empty file that `build.rs` leaves.
    fn built<const DEFERRED: bool>() -> &'static [u8] {
        const { assert!(!AGENT_LIBRARY.is_empty(), "Cargo did not build the agent library") };
        AGENT_LIBRARY
    }
    let name = if cfg!(target_os = "macos") { "libindyscope.dylib" } else { "libindyscope.so" };
    Embedded { name, bytes: built::<true>() }
}

pub fn api_jar() -> Embedded {
    Embedded { name: "indyscope-api.jar", bytes: indyscope_java_shim::API_JAR }
}

impl Embedded {
    /// A lasting copy: the one that came beside the command, or else one that it unpacks.
    pub fn path(self) -> Result<PathBuf> {
        let root = DirectoryHandle::open("/")?;
        if let Some(path) = self.installed_copy(&root) {
            return Ok(path);
        }
        let shared_name = private_directory_name(User::current().uid);
        let home = data_home(&root).map(|home| (home, "indyscope"));
        let shared = SHARED_DIRECTORIES.iter().filter_map(|parent| fs::canonicalize(parent).ok());
        self.unpack_in_first(
            &root,
            home.into_iter().chain(shared.map(|path| (path, &*shared_name))),
        )
    }

    /// A copy that another process can load, by the path that it has there.
    pub fn path_for(self, process: &Process) -> Result<PathBuf> {
        let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
        if process.user.uid == User::current().uid
            && let Ok(own) = self.path()
            && identity(&own) == identity(&process.resolve(&own))
        {
            return Ok(own);
        }
        let root = DirectoryHandle::open(process.resolve(Path::new("/")))?;
        let name = private_directory_name(process.inner_uid);
        let parents = SHARED_DIRECTORIES.iter().map(|parent| (parent.into(), &*name));
        process.user.act(|| Ok(self.unpack_in_first(&root, parents)))?
    }

    fn installed_copy(self, root: &DirectoryHandle) -> Option<PathBuf> {
        let command = env::current_exe().ok()?.canonicalize().ok()?;
        let beside = command.parent()?;
        [beside.to_owned(), beside.with_file_name("lib")].into_iter().find_map(|parent| {
            self.is_in(&open_trusted(root, &parent).ok()?).then(|| parent.join(self.name))
        })
    }

    fn unpack_in_first<'a>(
        self,
        root: &DirectoryHandle,
        parents: impl Iterator<Item = (PathBuf, &'a str)>,
    ) -> Result<PathBuf> {
        let mut failures = Vec::new();
        for (parent, name) in parents {
            match open_trusted(root, &parent).and_then(|directory| self.unpack(&directory, name)) {
                Ok(()) => return Ok(parent.join(name).join(VERSION).join(self.name)),
                Err(error) => failures.push(format!("{}: {error}", parent.display())),
            }
        }
        bail!("found no safe place to unpack {} ({})", self.name, failures.join("; "))
    }

    fn unpack(self, parent: &DirectoryHandle, directory_name: &str) -> io::Result<()> {
        if forbids_execution(parent) {
            return Err(io::Error::other("mounted noexec"));
        }
        let directory = parent.private_child(directory_name)?.private_child(VERSION)?;
        if !self.is_in(&directory) {
            // A running JVM may have the old file mapped, so it is replaced, never written over.
            let mut file = tempfile::NamedTempFile::new_in(directory.entry(""))?;
            file.write_all(self.bytes)?;
            file.as_file().set_permissions(Permissions::from_mode(0o644))?;
            file.persist(directory.entry(self.name))?;
        }
        Ok(())
    }

    fn is_in(self, directory: &DirectoryHandle) -> bool {
        let path = directory.entry(self.name);
        let fits = |file: Metadata| {
            file.is_file() && file.len() == self.bytes.len() as u64 && is_trusted(&file, 0)
        };
        fs::symlink_metadata(&path).is_ok_and(fits)
            && fs::read(&path).is_ok_and(|bytes| bytes == self.bytes)
    }
}

/// Not the cache directory, since people paste the agent's path into their build files.
fn data_home(root: &DirectoryHandle) -> Option<PathBuf> {
    let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let path =
        chosen.or_else(|| Some(env::home_dir()?.canonicalize().ok()?.join(".local/share")))?;
    // Under `sudo`, this keeps root from making directories in someone else's home.
    let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok())?;
    open_trusted(root, &existing).ok()?;
    DirBuilder::new().recursive(true).mode(0o700).create(&path).ok()?;
    path.canonicalize().ok()
}

/// Opens an absolute path under `root`, if no other user can divert any step of it.
fn open_trusted(root: &DirectoryHandle, path: &Path) -> io::Result<DirectoryHandle> {
    // In a user namespace, root is whoever owns the root directory.
    let root_uid = root.metadata()?.uid();
    path.iter().skip(1).try_fold(root.child(".")?, |parent, name| {
        let directory = parent.child(name)?;
        if is_trusted(&directory.metadata()?, root_uid) {
            Ok(directory)
        } else {
            Err(io::Error::other(format!("another user can write to {}", name.display())))
        }
    })
}

fn is_trusted(file: &Metadata, root_uid: u32) -> bool {
    const WRITABLE_BY_OTHERS: u32 = 0o022;
    const STICKY: u32 = 0o1000;
    [0, root_uid, User::current().uid].contains(&file.uid())
        && (file.mode() & WRITABLE_BY_OTHERS == 0 || (file.is_dir() && file.mode() & STICKY != 0))
}

#[cfg(target_os = "linux")]
fn forbids_execution(directory: &DirectoryHandle) -> bool {
    use std::os::fd::{AsFd, AsRawFd};
    // SAFETY: the structure is plain integers, the descriptor is open, and the call fills the one in.
    unsafe {
        let mut mount: libc::statvfs = std::mem::zeroed();
        libc::fstatvfs(directory.as_fd().as_raw_fd(), &mut mount) == 0
            && mount.f_flag & libc::ST_NOEXEC != 0
    }
}

#[cfg(not(target_os = "linux"))]
fn forbids_execution(_: &DirectoryHandle) -> bool {
    false
}
