//! The file names of control sockets.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// JVMs in different containers may share a directory and a process id, so a serial tells them apart.
pub(crate) fn socket_name(pid: u32, serial: u32) -> String {
    format!("indyscope-{pid}-{serial}.sock")
}

/// The process id that a socket's owner knows itself by, if the name is that of a control socket.
pub(crate) fn socket_owner(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?.strip_prefix("indyscope-")?.strip_suffix(".sock")?;
    name.split_once('-')?.0.parse().ok()
}

pub(crate) fn sockets_in(directory: &Path) -> impl Iterator<Item = (PathBuf, u32)> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), socket_owner(&entry.path())?)))
}
