//! Answers clients, each on a thread of its own, so that none can hold up another.

use crate::{
    handler::{Handler, Outcome},
    listener::Listener,
    message::{self, PROTOCOL, REQUEST_LIMIT, Reply, Request, Selection, VERSION},
    subscription::Subscription,
    user::{Peer, User},
};
use indyscope_profile::{Profile, write_json};
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

/// How long a client may take to send its request, or go without reading its reply.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Bounds the threads and descriptors that clients can take from the program.
const CLIENT_LIMIT: usize = 128;
const MIN_INTERVAL: Duration = Duration::from_millis(100);

/// Why the server rejects a client before its handler is involved.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("only the JVM's own user and root may control it")]
    OtherUser,
    #[error("too many clients are connected; try again shortly")]
    TooManyClients,
    #[error("the request is cut off, or longer than {REQUEST_LIMIT} bytes")]
    Truncated,
    #[error("cannot read the request: {0}")]
    Unreadable(io::Error),
    #[error("agent {VERSION} does not know this request: {0}")]
    UnknownRequest(serde_json::Error),
    #[error("agent {VERSION} speaks only protocol {PROTOCOL}")]
    OtherProtocol,
}

struct Server<H> {
    handler: H,
    /// Held while a profile is in memory whole, so that many clients do not mean many copies.
    profile_turn: Mutex<()>,
}

/// Serves `listener` in the background for as long as the process lives.
pub fn serve(listener: Listener, handler: impl Handler) -> io::Result<()> {
    let server = Arc::new(Server { handler, profile_turn: Mutex::new(()) });
    spawn(move || {
        listener.file.sweep_neighbours();
        for stream in listener.socket.incoming() {
            if stream.and_then(|stream| accept_client(&server, stream)).is_err() {
                // Out of descriptors or threads: trying again at once would spin.
                thread::sleep(Duration::from_millis(20));
            }
        }
    })
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("indyscope-ctl".into()).spawn(work).map(drop)
}

fn accept_client<H: Handler>(server: &Arc<Server<H>>, mut stream: UnixStream) -> io::Result<()> {
    let peer = Peer::of(&stream)?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    if stream.write_all(message::handshake().as_bytes()).is_err() {
        return Ok(());
    }
    let error = if peer.uid != 0 && peer.uid != User::current().uid {
        Rejection::OtherUser
    } else if Arc::strong_count(server) > CLIENT_LIMIT {
        Rejection::TooManyClients
    } else {
        let server = Arc::clone(server);
        // A client that has gone needs no answer.
        return spawn(move || drop(server.serve_connection(&stream)));
    };
    let _ = send(&stream, Err(error.to_string()));
    Ok(())
}

impl<H: Handler> Server<H> {
    fn serve_connection(&self, stream: &UnixStream) -> io::Result<()> {
        let handler = &self.handler;
        let status_after = |change: Outcome<()>| change.and_then(|()| handler.status());
        let status = match read_request(stream) {
            Err(rejection) => Err(rejection.to_string()),
            Ok(Request::Status) => handler.status(),
            Ok(Request::Start(selection)) => status_after(handler.start(selection)),
            Ok(Request::Stop) => status_after(handler.stop()),
            Ok(Request::Reset) => status_after(handler.reset()),
            Ok(Request::Optimize(on)) => status_after(handler.optimize(on)),
            Ok(Request::Relink(globs)) => {
                return send(stream, handler.relink(globs).map(Reply::Relinked));
            }
            Ok(Request::Dump) => return self.send_profile(stream, || handler.snapshot()),
            Ok(Request::Window { selection, duration }) => {
                return self.window(stream, selection, duration);
            }
            Ok(Request::Subscribe { filter, interval }) => {
                return self.subscribe(stream, filter, interval);
            }
        };
        send(stream, status.map(Reply::Status))
    }

    fn send_profile(
        &self,
        mut stream: &UnixStream,
        take: impl FnOnce() -> Outcome<Profile>,
    ) -> io::Result<()> {
        let turn = self.profile_turn.lock().unwrap_or_else(PoisonError::into_inner);
        let mut json = Vec::new();
        let taken = take()
            .and_then(|profile| write_json(&profile, &mut json).map_err(|error| error.to_string()));
        drop(turn);
        send(stream, taken.map(|()| Reply::Profile(json.len() as u64)))?;
        stream.write_all(&json)
    }

    /// The server keeps the time, so a client that dies or is suspended cannot prolong a window.
    fn window(
        &self,
        stream: &UnixStream,
        selection: Selection,
        length: Duration,
    ) -> io::Result<()> {
        let window = match self.handler.open_window(selection) {
            Ok(window) => window,
            Err(reason) => return send(stream, Err(reason)),
        };
        if send(stream, self.handler.status().map(Reply::Status)).is_ok() {
            client_waits_for(stream, length);
        }
        self.send_profile(stream, || self.handler.close_window(window))
    }

    fn subscribe(&self, stream: &UnixStream, filter: String, interval: Duration) -> io::Result<()> {
        let mut subscription = Subscription::new(filter);
        loop {
            send(stream, subscription.next_update(&self.handler).map(Reply::Update))?;
            if !client_waits_for(stream, interval.max(MIN_INTERVAL)) {
                return Ok(());
            }
        }
    }
}

fn send(mut stream: &UnixStream, reply: Outcome<Reply>) -> io::Result<()> {
    stream.write_all(&message::encode(&reply.unwrap_or_else(Reply::Refused))?)
}

/// Sleeps, and wakes early with `false` if the client sends more or hangs up.
fn client_waits_for(stream: &UnixStream, duration: Duration) -> bool {
    let mut reader = TimedReader::new(stream, duration);
    reader.read(&mut [0]).is_err_and(|error| error.kind() == io::ErrorKind::TimedOut)
}

fn read_request(stream: &UnixStream) -> Result<Request, Rejection> {
    let mut reader = BufReader::new(TimedReader::new(stream, TIMEOUT).take(REQUEST_LIMIT));
    let mut next_line = || {
        let mut line = String::new();
        match reader.read_line(&mut line) {
            Ok(_) if line.ends_with('\n') => Ok(line),
            Ok(_) => Err(Rejection::Truncated),
            Err(error) => Err(Rejection::Unreadable(error)),
        }
    };
    match message::parse_handshake(&next_line()?) {
        Some((PROTOCOL, _)) => {
            serde_json::from_str(&next_line()?).map_err(Rejection::UnknownRequest)
        }
        _ => Err(Rejection::OtherProtocol),
    }
}

/// Has one allowance of time for all its reads, so a trickle of bytes cannot keep it alive.
struct TimedReader<'a> {
    stream: &'a UnixStream,
    since: Instant,
    allowed: Duration,
}

impl<'a> TimedReader<'a> {
    fn new(stream: &'a UnixStream, allowed: Duration) -> Self {
        Self { stream, since: Instant::now(), allowed }
    }
}

impl Read for TimedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        loop {
            let left = self.allowed.saturating_sub(self.since.elapsed());
            if left.is_zero() {
                return Err(TimedOut.into());
            }
            // The kernel's long timeouts are coarse, up to an eighth late.
            self.stream.set_read_timeout(Some(left.min(left / 2 + Duration::from_millis(50))))?;
            match self.stream.read(buffer) {
                Err(error) if matches!(error.kind(), Interrupted | WouldBlock) => {}
                outcome => return outcome,
            }
        }
    }
}
