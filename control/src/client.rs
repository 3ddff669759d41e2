//! Finds a JVM's socket and talks to it.

use crate::{
    directory::{DEFAULT_DIRECTORIES, DirectoryHandle, private_directory_name},
    message::{self, PROTOCOL, Reply, Request, Selection, Status, TopUpdate, VERSION},
    process::Process,
    socket_name::sockets_in,
    user::{Peer, User},
};
use indyscope_profile::{Profile, SIZE_LIMIT};
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    time::Duration,
};

/// The server sends its handshake at once, but the work behind a reply may have to wait for a safepoint.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("there is no process {0}; `indyscope ps` lists the JVMs")]
    NoProcess(u32),
    #[error("process {pid} belongs to user {uid}; run this as that user or as root")]
    OtherUser { pid: u32, uid: u32 },
    #[error("process {0} has no indyscope agent listening; load one with `indyscope attach {0}`")]
    NoAgent(u32),
    #[error(
        "process {0} has no indyscope agent, only a stale socket from an earlier JVM; \
         load one with `indyscope attach {0}`"
    )]
    Stale(u32),
    #[error(
        "JVM {pid} runs agent version {version:?}, which indyscope {VERSION} cannot talk to; \
         use the indyscope of that version, or restart the JVM with this one's agent"
    )]
    OtherVersion { pid: u32, version: String },
    #[error("JVM {0} has gone")]
    Gone(u32),
    #[error("JVM {0} does not answer; it may be suspended, or still starting")]
    Silent(u32),
    #[error("JVM {pid}: {reason}")]
    Refused { pid: u32, reason: String },
    #[error("cannot talk to JVM {pid}: {cause}")]
    Broken { pid: u32, cause: String },
}

impl ClientError {
    fn from_io(pid: u32, error: &io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            WouldBlock | TimedOut => Self::Silent(pid),
            NotFound | ConnectionRefused | ConnectionReset | BrokenPipe => Self::Gone(pid),
            _ => Self::Broken { pid, cause: error.to_string() },
        }
    }
}

type Result<T> = std::result::Result<T, ClientError>;

/// One JVM's agent. Each request has a connection of its own.
#[derive(Debug)]
pub struct Client {
    process: Process,
    socket: PathBuf,
    timeout: Option<Duration>,
}

impl Client {
    /// Looks in `directory` if one is given, and otherwise wherever the process has its socket.
    pub fn find(pid: u32, directory: Option<&Path>) -> Result<Self> {
        let process = Process::find(pid).ok_or(ClientError::NoProcess(pid))?;
        if !process.is_accessible() {
            return Err(ClientError::OtherUser { pid, uid: process.user.uid });
        }
        let (mut sockets, parents) = match directory {
            Some(directory) => (Vec::new(), vec![directory.to_owned(), process.resolve(directory)]),
            None => {
                let parents = DEFAULT_DIRECTORIES.map(|parent| process.resolve(parent.as_ref()));
                (process.open_sockets(), parents.into())
            }
        };
        let named = parents.iter().flat_map(|parent| sockets_under(parent, process.inner_uid));
        sockets
            .extend(named.filter(|(_, owner)| *owner == process.inner_pid).map(|(path, _)| path));

        let mut failure = ClientError::NoAgent(pid);
        for socket in sockets {
            let client = Self { process: process.clone(), socket, timeout: None };
            match client.connect().map_err(|error| error.kind()) {
                Ok(_) => return Ok(client),
                Err(io::ErrorKind::ConnectionRefused) => failure = ClientError::Stale(pid),
                Err(_) => {}
            }
        }
        Err(failure)
    }

    /// The live processes that have their socket in `directory`, or in the default directory.
    pub fn listening_in(directory: Option<&Path>) -> Vec<u32> {
        let directory = directory.unwrap_or(DEFAULT_DIRECTORIES[0].as_ref());
        let user = User::current();
        let peers = sockets_under(directory, user.uid)
            .filter_map(|(socket, _)| Peer::of(&connect_as(user, &socket).ok()?).ok());
        peers.map(|peer| peer.pid).filter(|&pid| pid != 0).collect()
    }

    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    /// Gives up on a silent JVM after this long.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Sends a request whose reply is the state that it leaves.
    pub fn command(&self, request: &Request) -> Result<Status> {
        self.send(request, Duration::ZERO)?.status()
    }

    /// Returns how many classes matched.
    pub fn relink(&self, globs: Vec<String>) -> Result<usize> {
        let mut replies = self.send(&Request::Relink(globs), Duration::ZERO)?;
        let Reply::Relinked(classes) = replies.next()? else { return Err(replies.unexpected()) };
        Ok(classes)
    }

    pub fn dump(&self) -> Result<Dump> {
        self.send(&Request::Dump, Duration::ZERO)?.profile()
    }

    /// Returns once profiling is on.
    pub fn open_window(&self, selection: Selection, duration: Duration) -> Result<OpenWindow> {
        let mut replies = self.send(&Request::Window { selection, duration }, duration)?;
        replies.status()?;
        Ok(OpenWindow(replies))
    }

    pub fn subscribe(&self, filter: String, interval: Duration) -> Result<Updates> {
        self.send(&Request::Subscribe { filter, interval }, interval).map(Updates)
    }

    /// Anyone might have put a socket at the path, so the kernel must say that it is this process's.
    fn connect(&self) -> io::Result<UnixStream> {
        let stream = connect_as(self.process.user, &self.socket)?;
        let peer = Peer::of(&stream)?;
        if (peer.pid, peer.uid) != (self.process.pid, self.process.user.uid) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(stream)
    }

    fn send(&self, request: &Request, wait: Duration) -> Result<Replies> {
        let pid = self.pid();
        let failed = |error: io::Error| ClientError::from_io(pid, &error);
        let mut stream = self.connect().map_err(failed)?;
        stream.set_read_timeout(self.timeout.or(Some(HANDSHAKE_TIMEOUT))).map_err(failed)?;
        let mut replies =
            Replies { pid, reader: BufReader::new(stream.try_clone().map_err(failed)?) };
        // The handshake comes first, lest a suspended JVM act on a request long after its failure.
        let handshake = replies.line()?;
        match message::parse_handshake(&handshake) {
            Some((PROTOCOL, _)) => {}
            Some((_, version)) => {
                return Err(ClientError::OtherVersion { pid, version: version.into() });
            }
            None => return Err(replies.unexpected()),
        }
        let timeout = self.timeout.unwrap_or(REPLY_TIMEOUT).saturating_add(wait);
        stream.set_read_timeout(Some(timeout)).map_err(failed)?;
        let request = message::encode(request).map_err(|error| failed(error.into()))?;
        // A server that refuses hangs up early, and its reply says more than the failed write.
        let _ = stream.write_all(&[message::handshake().as_bytes(), &request].concat());
        Ok(replies)
    }
}

/// The sockets in a place and in the user's private directory there, each with its owner's id.
fn sockets_under(parent: &Path, uid: u32) -> impl Iterator<Item = (PathBuf, u32)> + use<> {
    sockets_in(parent).chain(sockets_in(&parent.join(private_directory_name(uid))))
}

fn connect_as(user: User, socket: &Path) -> io::Result<UnixStream> {
    let (directory, name) =
        socket.parent().zip(socket.file_name()).ok_or(io::ErrorKind::NotFound)?;
    let directory = DirectoryHandle::open(directory)?;
    user.act(|| UnixStream::connect(directory.entry(name)))
}

struct Replies {
    pid: u32,
    reader: BufReader<UnixStream>,
}

impl Replies {
    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        self.reader.read_line(&mut line).map_err(|error| ClientError::from_io(self.pid, &error))?;
        if line.ends_with('\n') { Ok(line) } else { Err(ClientError::Gone(self.pid)) }
    }

    fn next(&mut self) -> Result<Reply> {
        let pid = self.pid;
        match serde_json::from_str(&self.line()?) {
            Ok(Reply::Refused(reason)) => Err(ClientError::Refused { pid, reason }),
            Ok(reply) => Ok(reply),
            Err(error) => Err(ClientError::Broken { pid, cause: error.to_string() }),
        }
    }

    fn status(&mut self) -> Result<Status> {
        let Reply::Status(status) = self.next()? else { return Err(self.unexpected()) };
        Ok(status)
    }

    fn profile(&mut self) -> Result<Dump> {
        let Reply::Profile(length) = self.next()? else { return Err(self.unexpected()) };
        let mut json = Vec::with_capacity(length.min(SIZE_LIMIT) as usize);
        match self.reader.by_ref().take(length).read_to_end(&mut json) {
            Ok(read) if read as u64 == length => Ok(Dump { pid: self.pid, json }),
            Ok(_) => Err(ClientError::Gone(self.pid)),
            Err(error) => Err(ClientError::from_io(self.pid, &error)),
        }
    }

    fn unexpected(&self) -> ClientError {
        ClientError::Broken { pid: self.pid, cause: "its reply does not fit the request".into() }
    }

    fn interrupter(&self) -> io::Result<UnixStream> {
        self.reader.get_ref().try_clone()
    }
}

/// A profile as the agent wrote it.
#[derive(Debug)]
pub struct Dump {
    pid: u32,
    pub json: Vec<u8>,
}

impl Dump {
    pub fn parse(&self) -> Result<Profile> {
        indyscope_profile::parse(&self.json, "its profile".as_ref())
            .map_err(|error| ClientError::Broken { pid: self.pid, cause: error.to_string() })
    }
}

/// A timed stretch of profiling. Dropping it ends the stretch.
pub struct OpenWindow(Replies);

impl OpenWindow {
    /// A byte written here ends the window early, and the profile still arrives.
    pub fn interrupter(&self) -> io::Result<UnixStream> {
        self.0.interrupter()
    }

    pub fn wait(mut self) -> Result<Dump> {
        self.0.profile()
    }
}

/// The updates of a live view.
pub struct Updates(Replies);

impl Updates {
    /// Shutting this down ends the updates.
    pub fn interrupter(&self) -> io::Result<UnixStream> {
        self.0.interrupter()
    }

    pub fn wait(&mut self) -> Result<TopUpdate> {
        let Reply::Update(update) = self.0.next()? else { return Err(self.0.unexpected()) };
        Ok(update)
    }
}
