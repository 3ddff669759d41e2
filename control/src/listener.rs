//! The JVM's end of the socket: where it is made, what it is called, and its removal.

use crate::{
    directory::{DEFAULT_DIRECTORIES, DirectoryHandle, private_directory_name},
    process::Process,
    socket_name::{socket_name, sockets_in},
    user::User,
};
use std::{
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::{
        fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt},
        net::{SocketAddr, UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    sync::Arc,
};

/// A bound socket. Clients can connect from now on, and are answered once it is served.
#[derive(Debug)]
pub struct Listener {
    pub(crate) socket: UnixListener,
    pub(crate) file: SocketFile,
}

impl Listener {
    /// Binds in `directory`, or in the first default directory that will do.
    pub fn bind(directory: Option<&Path>) -> io::Result<Self> {
        let bind_in = |parent: &Path, open: fn(&Path) -> io::Result<DirectoryHandle>| {
            open(parent).and_then(Self::bind_in).map_err(|error| {
                let message = format!("no control socket in {}: {error}", parent.display());
                io::Error::new(error.kind(), message)
            })
        };
        let Some(directory) = directory else {
            let [first, second] = DEFAULT_DIRECTORIES.map(Path::new);
            return bind_in(first, own_directory_in)
                .or_else(|error| bind_in(second, own_directory_in).map_err(|_| error));
        };
        bind_in(directory, chosen_directory)
    }

    fn bind_in(directory: DirectoryHandle) -> io::Result<Self> {
        let mut serial = 0;
        loop {
            let name = socket_name(std::process::id(), serial);
            let plain = directory.path().join(&name);
            let address = if SocketAddr::from_pathname(&plain).is_ok() {
                plain
            } else {
                directory.entry(&name)
            };
            remove_if_stale(&address);
            match UnixListener::bind(&address) {
                Ok(socket) => {
                    fs::set_permissions(&address, Permissions::from_mode(0o600))?;
                    let file = SocketFile { directory: Arc::new(directory), address };
                    return Ok(Self { socket, file });
                }
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => serial += 1,
                Err(error) => return Err(error),
            }
        }
    }

    pub fn file(&self) -> SocketFile {
        self.file.clone()
    }
}

fn own_directory_in(parent: &Path) -> io::Result<DirectoryHandle> {
    // A client in another mount namespace would follow a symbolic link in its own.
    DirectoryHandle::open(parent.canonicalize()?)?
        .private_child(&private_directory_name(User::current().uid))
}

/// The directory that the user named, or a private one inside it if others can look in.
fn chosen_directory(path: &Path) -> io::Result<DirectoryHandle> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let directory = DirectoryHandle::open(path.canonicalize()?)?;
    let owner = directory.metadata()?.uid();
    if directory.is_private()? {
        Ok(directory)
    } else if owner == 0 || owner == User::current().uid {
        own_directory_in(path)
    } else {
        Err(io::Error::other(format!("it belongs to user {owner}")))
    }
}

fn remove_if_stale(path: &Path) {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket());
    if is_socket
        && UnixStream::connect(path).is_err_and(|e| e.kind() == io::ErrorKind::ConnectionRefused)
    {
        let _ = fs::remove_file(path);
    }
}

/// A listener's entry in its directory.
#[derive(Clone, Debug)]
pub struct SocketFile {
    directory: Arc<DirectoryHandle>,
    address: PathBuf,
}

impl SocketFile {
    /// False once something has cleaned the directory.
    pub fn exists(&self) -> bool {
        self.address.exists()
    }

    pub fn remove(&self) {
        let _ = fs::remove_file(&self.address);
    }

    /// Removes the sockets that killed JVMs left beside this one.
    pub(crate) fn sweep_neighbours(&self) {
        for (path, owner) in sockets_in(&self.directory.entry(".")) {
            // A live neighbour also refuses connections, between its `bind` and its `listen`.
            if !Process::exists(owner) {
                remove_if_stale(&path);
            }
        }
    }
}
