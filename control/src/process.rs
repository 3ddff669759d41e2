//! Another process as this one sees it, perhaps through the walls of a container.
//!
//! Only Linux has `/proc` and namespaces. Elsewhere a process is taken to share this one's world.

use crate::{
    socket_name::socket_owner,
    user::{User, check},
};
use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: u32,
    pub user: User,
    /// What the process knows itself by, in its own namespaces.
    pub inner_pid: u32,
    pub inner_uid: u32,
    status: String,
}

impl Process {
    pub fn exists(pid: u32) -> bool {
        // Zero and negative ids would name groups of processes.
        let Ok(pid @ 1..) = i32::try_from(pid) else { return false };
        // SAFETY: signal 0 sends nothing.
        let probe = check(unsafe { libc::kill(pid, 0) });
        !probe.is_err_and(|error| error.raw_os_error() == Some(libc::ESRCH))
    }

    /// None for an id that names nothing, a thread, or a process that has ended.
    pub fn find(pid: u32) -> Option<Self> {
        let user = User::current();
        let mut process =
            Self { pid, user, inner_pid: pid, inner_uid: user.uid, status: String::new() };
        if !cfg!(target_os = "linux") {
            return Self::exists(pid).then_some(process);
        }
        process.status = process.read("status").ok()?;
        let number = |field, index| process.status(field)?.split('\t').nth(index)?.parse().ok();
        if number("Tgid", 0) != Some(pid) || process.status("State")?.starts_with('Z') {
            return None;
        }
        process.user = User { uid: number("Uid", 1)?, gid: number("Gid", 1)? };
        let innermost =
            process.status("NSpid").and_then(|ids| ids.rsplit('\t').next()?.parse().ok());
        process.inner_pid = innermost.unwrap_or(pid);
        process.inner_uid = process.mapped_uid().unwrap_or(process.user.uid);
        Some(process)
    }

    /// A field of `/proc/PID/status`, as it was when the process was found.
    pub fn status(&self, field: &str) -> Option<&str> {
        let value =
            self.status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        value.map(str::trim)
    }

    /// The path of an entry in `/proc/PID`.
    pub fn entry(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new("/proc").join(self.pid.to_string()).join(name)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.entry(name))?).into_owned())
    }

    /// How to reach from here what the process calls `path`.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        if let Ok(own) = path.strip_prefix("/proc/self") {
            self.entry(own)
        } else if let (Ok(relative), true) = (path.strip_prefix("/"), self.entry("root").exists()) {
            self.entry("root").join(relative)
        } else {
            path.to_owned()
        }
    }

    pub fn is_accessible(&self) -> bool {
        User::current().is_root() || User::current().uid == self.user.uid
    }

    fn mapped_uid(&self) -> Option<u32> {
        // Read from within the same namespace, the map tells of its parent instead.
        if fs::read_link(self.entry("ns/user")).ok()? == fs::read_link("/proc/self/ns/user").ok()? {
            return None;
        }
        self.read("uid_map").ok()?.lines().find_map(|line| {
            let mut numbers = line.split_whitespace().map(|number| number.parse::<u32>().ok());
            let (inner, outer, count) = (numbers.next()??, numbers.next()??, numbers.next()??);
            self.user.uid.checked_sub(outer).filter(|&offset| offset < count).map(|n| inner + n)
        })
    }

    /// The control sockets that the process holds, wherever its `control` option put them.
    pub(crate) fn open_sockets(&self) -> Vec<PathBuf> {
        let descriptors = fs::read_dir(self.entry("fd")).into_iter().flatten().flatten();
        let held: HashSet<_> = descriptors.filter_map(|fd| fs::read_link(fd.path()).ok()).collect();
        let table = self.read("net/unix").unwrap_or_default();
        let sockets = table.lines().filter_map(|line| {
            let (columns, path) = line.split_at(line.find(" /")?);
            let path = Path::new(&path[1..]);
            socket_owner(path)?;
            let link = PathBuf::from(format!("socket:[{}]", columns.rsplit(' ').next()?));
            held.contains(&link).then(|| self.resolve(path))
        });
        sockets.collect()
    }
}
