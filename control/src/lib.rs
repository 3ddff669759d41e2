//! The control socket: its messages, where it lives, its client and its server.
//!
//! Nothing here knows JVMTI. The agent plugs in as a [`Handler`].

mod client;
mod directory;
mod handler;
mod listener;
mod message;
mod process;
mod server;
mod socket_name;
mod subscription;
mod user;

pub use client::{Client, ClientError, Dump, OpenWindow, Updates};
pub use directory::{DirectoryHandle, private_directory_name};
pub use handler::{Handler, Outcome};
pub use listener::{Listener, SocketFile};
pub use message::{Activity, PROTOCOL, REQUEST_LIMIT, Request, Row, Selection, Status, TopUpdate};
pub use process::Process;
pub use server::serve;
pub use user::{Peer, User};
