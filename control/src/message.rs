//! What goes over the socket.
//!
//! Each side opens with the line `indyscope PROTOCOL VERSION`, whose form never changes. The client
//! then sends one request and the server one or more replies, each a line of JSON.

use indyscope_profile::{Mode, Site};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Raised when a message changes its meaning. A new request or field does not raise it.
pub const PROTOCOL: u32 = 1;

/// The most bytes that the server reads from one client.
pub const REQUEST_LIMIT: u64 = 64 * 1024;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn handshake() -> String {
    format!("indyscope {PROTOCOL} {VERSION}\n")
}

/// The protocol and the version that a handshake names.
pub(crate) fn parse_handshake(line: &str) -> Option<(u32, &str)> {
    let (protocol, version) = line.strip_prefix("indyscope ")?.trim_end().split_once(' ')?;
    Some((protocol.parse().ok()?, version))
}

pub(crate) fn encode(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// No request names a path: the client writes every file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    Status,
    Start(Selection),
    Stop,
    Reset,
    Optimize(bool),
    /// Makes the classes that match these globs link their sites again.
    Relink(Vec<String>),
    Dump,
    /// Profiles until the time is up or the client stops sending. Two replies: status, profile.
    Window {
        selection: Selection,
        duration: Duration,
    },
    /// An update at once and then one per interval, until the client stops sending.
    #[serde(rename = "watch")]
    Subscribe {
        filter: String,
        interval: Duration,
    },
}

/// How to profile, and what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// With neither flag the mode is `sample`, which is also what an agent without `adaptive` makes of it.
    pub exact: bool,
    pub adaptive: bool,
    /// Globs that narrow the sites. Empty means all that the agent watches.
    pub include: Vec<String>,
}

impl Selection {
    /// Profiles in `mode` the sites that match the globs of `include`.
    pub fn new(mode: Mode, include: Vec<String>) -> Selection {
        Selection { exact: mode == Mode::Exact, adaptive: mode == Mode::Adaptive, include }
    }

    pub fn mode(&self) -> Mode {
        match (self.exact, self.adaptive) {
            (true, _) => Mode::Exact,
            (_, true) => Mode::Adaptive,
            _ => Mode::Sample,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reply {
    Status(Status),
    /// How many classes link again.
    Relinked(usize),
    /// So many bytes follow: the profile as a `.json` file holds it, so that saving it needs no parsing.
    Profile(u64),
    #[serde(rename = "frame")]
    Update(TopUpdate),
    Refused(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub mode: Mode,
    pub include: Vec<String>,
    /// As the agent's `optimize` option spells it, unless it is off.
    pub optimize: Option<String>,
    pub sites: usize,
    pub profiled_ns: u64,
    pub jvm: String,
    pub command: String,
    /// Whether the agent came too late to see every site link.
    pub attached: bool,
}

/// The figures of a site that are cheap to read for all sites at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activity {
    pub site: u32,
    pub calls: u64,
    pub total_ns: u64,
}

/// The busiest sites of one interval.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TopUpdate {
    pub status: Status,
    /// Zero in the first update, which has no rates yet.
    pub interval_ns: u64,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub site: Site,
    pub recent_calls: u64,
    pub recent_ns: u64,
}
