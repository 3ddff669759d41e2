//! The client against the server, with a handler that is no JVM.

use indyscope_control::{
    Activity, Client, ClientError, Handler, Listener, Outcome, REQUEST_LIMIT, Request, Selection,
    Status, User, private_directory_name, serve,
};
use indyscope_profile::{FORMAT, Mode, Profile, Site};
use std::{
    fs::{self, Permissions},
    io::{Read, Write},
    net::Shutdown,
    os::unix::{
        fs::{MetadataExt, PermissionsExt, symlink},
        net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    process,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

const SITES: u32 = 5000;
const FUZZ_ROUNDS: usize = 1500;
const HOUR: Duration = Duration::from_secs(3600);

/// Site 0 was busy once; every other site N gains N calls each time that it is looked at.
#[derive(Default)]
struct Fake {
    mode: Mutex<Mode>,
    looks: AtomicU64,
}

impl Handler for Fake {
    type Window = ();

    fn status(&self) -> Outcome<Status> {
        Ok(Status { mode: *self.mode.lock().unwrap(), ..Status::default() })
    }
    fn start(&self, selection: Selection) -> Outcome<()> {
        *self.mode.lock().unwrap() = selection.mode();
        Ok(())
    }
    fn stop(&self) -> Outcome<()> {
        *self.mode.lock().unwrap() = Mode::Off;
        Ok(())
    }
    fn reset(&self) -> Outcome<()> {
        Ok(())
    }
    fn optimize(&self, _: bool) -> Outcome<()> {
        Err("nothing to optimize".into())
    }
    fn relink(&self, globs: Vec<String>) -> Outcome<usize> {
        Ok(globs.len())
    }
    fn snapshot(&self) -> Outcome<Profile> {
        Ok(Profile {
            format: FORMAT,
            sites: self.sites((0..SITES).collect())?,
            ..Profile::default()
        })
    }
    fn open_window(&self, selection: Selection) -> Outcome<()> {
        self.start(selection)
    }
    fn close_window(&self, (): ()) -> Outcome<Profile> {
        self.stop()?;
        self.snapshot()
    }
    fn activity(&self) -> Outcome<Vec<Activity>> {
        let looks = self.looks.fetch_add(1, Ordering::Relaxed) + 1;
        let calls = |site| if site == 0 { 1 << 40 } else { u64::from(site) * looks };
        Ok((0..SITES).map(|site| Activity { site, calls: calls(site), total_ns: 0 }).collect())
    }
    fn sites(&self, ids: Vec<u32>) -> Outcome<Vec<Site>> {
        Ok(ids
            .into_iter()
            .map(|id| Site { id, name: format!("op{id}."), ..Site::default() })
            .collect())
    }
}

fn private_directory() -> TempDir {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap()
}

fn socket_in(directory: &Path) -> PathBuf {
    directory.join(format!("indyscope-{}-0.sock", process::id()))
}

fn serve_in(directory: &Path) -> Client {
    serve(Listener::bind(Some(directory)).unwrap(), Fake::default()).unwrap();
    Client::find(process::id(), Some(directory)).unwrap()
}

fn mode(client: &Client) -> Mode {
    client.command(&Request::Status).unwrap().mode
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "the condition never held");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Everything that the server says to these bytes.
fn exchange(directory: &Path, bytes: &[u8]) -> String {
    let mut stream = UnixStream::connect(socket_in(directory)).unwrap();
    let _ = stream.write_all(bytes);
    let _ = stream.shutdown(Shutdown::Write);
    let mut answer = Vec::new();
    let _ = stream.read_to_end(&mut answer);
    String::from_utf8(answer).unwrap()
}

#[test]
fn requests_reach_the_handler_and_errors_the_client() {
    let directory = private_directory();
    let client = serve_in(directory.path());
    let exact = Selection::new(Mode::Exact, Vec::new());
    assert_eq!(client.command(&Request::Start(exact)).unwrap().mode, Mode::Exact);
    assert_eq!(client.command(&Request::Stop).unwrap().mode, Mode::Off);
    assert_eq!(client.relink(vec!["a".into(), "b".into()]).unwrap(), 2);
    assert_eq!(client.dump().unwrap().parse().unwrap().sites.len(), SITES as usize);
    let error = client.command(&Request::Optimize(true)).unwrap_err().to_string();
    assert_eq!(error, format!("JVM {}: nothing to optimize", process::id()));
}

#[test]
fn a_window_ends_by_time_by_request_or_with_its_client() {
    let directory = private_directory();
    let client = serve_in(directory.path());
    let open = |length| client.open_window(Selection::default(), length).unwrap();

    let unread = open(Duration::from_millis(20));
    wait_until(|| mode(&client) == Mode::Off);
    assert!(!unread.wait().unwrap().parse().unwrap().sites.is_empty());

    let interrupted = open(Duration::MAX);
    assert_eq!(mode(&client), Mode::Sample);
    interrupted.interrupter().unwrap().write_all(b"x").unwrap();
    assert!(!interrupted.wait().unwrap().parse().unwrap().sites.is_empty());
    assert_eq!(mode(&client), Mode::Off);

    drop(open(HOUR));
    wait_until(|| mode(&client) == Mode::Off);
}

#[test]
fn an_update_holds_only_the_busiest_sites_with_their_recent_calls() {
    let directory = private_directory();
    let mut updates = serve_in(directory.path()).subscribe(String::new(), Duration::ZERO).unwrap();
    let first = updates.wait().unwrap();
    assert!(first.interval_ns == 0 && first.rows.iter().all(|row| row.recent_calls == 0));
    let second = updates.wait().unwrap();
    let recent = |id| second.rows.iter().find(|row| row.site.id == id).map(|row| row.recent_calls);
    assert!(second.interval_ns > 0 && second.rows.len() <= 400);
    assert_eq!((recent(SITES - 1), recent(0)), (Some(u64::from(SITES - 1)), Some(0)));
}

#[test]
fn a_filter_finds_a_site_that_is_not_among_the_busiest() {
    let directory = private_directory();
    let update = serve_in(directory.path()).subscribe("OP7.".into(), HOUR).unwrap().wait().unwrap();
    assert_eq!(update.rows.iter().map(|row| row.site.id).collect::<Vec<_>>(), [7]);
}

#[test]
fn stalled_and_vanished_clients_hold_up_nobody() {
    let directory = private_directory();
    let client = serve_in(directory.path());
    let mut stalled = Vec::new();
    for sent in ["", "indyscope 1 x\n\"du", "indyscope 1 x\n\"dump\"\n"].repeat(4) {
        let connect = || UnixStream::connect(socket_in(directory.path())).unwrap();
        connect().write_all(sent.as_bytes()).unwrap();
        stalled.push(connect());
        stalled.last().unwrap().write_all(sent.as_bytes()).unwrap();
    }
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| assert_eq!(mode(&client), Mode::Off));
        }
    });
    assert_eq!(client.dump().unwrap().parse().unwrap().sites.len(), SITES as usize);
}

#[test]
fn a_flood_of_clients_is_turned_away_until_it_ebbs() {
    let directory = private_directory();
    let client = serve_in(directory.path());
    let flood: Vec<_> =
        (0..140).map(|_| UnixStream::connect(socket_in(directory.path()))).collect();
    let error = client.command(&Request::Status).unwrap_err().to_string();
    assert!(error.contains("too many clients"), "{error}");
    drop(flood);
    wait_until(|| client.command(&Request::Status).is_ok());
}

#[test]
fn oversized_unknown_and_foreign_requests_are_refused_by_name() {
    let directory = private_directory();
    let client = serve_in(directory.path());
    let answer = |bytes: &[u8]| exchange(directory.path(), bytes);
    assert!(answer(&vec![b'x'; 10 * REQUEST_LIMIT as usize]).contains("longer than 65536 bytes"));
    assert!(answer(b"indyscope 1 9.9\n\"levitate\"\n").contains("does not know this request"));
    assert!(answer(b"indyscope 2 9.9\n{\"start\":{}}\n").contains("speaks only protocol 1"));
    assert_eq!(mode(&client), Mode::Off);
}

#[test]
fn every_mutated_request_gets_a_well_formed_answer() {
    let directory = private_directory();
    fuzz(&serve_in(directory.path()), directory.path(), 3);
}

#[test]
#[ignore = "long: fuzzes for three minutes"]
fn every_mutated_request_of_many_seeds_gets_a_well_formed_answer() {
    let (directory, since) = (private_directory(), Instant::now());
    let client = serve_in(directory.path());
    let seeds = (4..).take_while(|_| since.elapsed() < Duration::from_secs(180));
    let seeds = seeds.inspect(|&seed| fuzz(&client, directory.path(), seed)).count();
    println!("sent {} requests", seeds * FUZZ_ROUNDS);
}

fn fuzz(client: &Client, directory: &Path, seed: u64) {
    let selection = Selection::new(Mode::Exact, vec!["com.acme.*".into()]);
    let seeds = [
        Request::Status,
        Request::Start(selection.clone()),
        Request::Optimize(true),
        Request::Relink(vec!["é*".into()]),
        Request::Window { selection, duration: Duration::MAX },
        Request::Subscribe { filter: "x".into(), interval: HOUR },
    ];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut understood = 0;
    for _ in 0..FUZZ_ROUNDS {
        let seed = serde_json::to_string(random.choice(&seeds).unwrap()).unwrap();
        let mut bytes = format!("indyscope 1 0.1.0\n{seed}\n").into_bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                0 => bytes[at] = random.u8(..),
                1 => drop(bytes.remove(at)),
                2 => bytes.insert(at, *random.choice(b"{}[]\",:\\-9e\n").unwrap()),
                _ => drop(bytes.splice(at..at, vec![bytes[at]; random.usize(..300)])),
            }
        }
        let answer = exchange(directory, &bytes);
        let reply = answer.lines().nth(1).unwrap_or_else(|| panic!("no reply to {bytes:?}"));
        let reply: serde_json::Value = serde_json::from_str(reply).unwrap();
        understood += usize::from(reply.get("refused").is_none());
    }
    assert!((FUZZ_ROUNDS / 50..FUZZ_ROUNDS / 2).contains(&understood), "{understood} understood");
    assert!(client.command(&Request::Stop).is_ok());
}

#[test]
fn the_client_names_another_version() {
    let directory = private_directory();
    let newer = UnixListener::bind(socket_in(directory.path())).unwrap();
    thread::spawn(move || {
        for stream in newer.incoming() {
            let _ = stream.unwrap().write_all(b"indyscope 2 7.0.0\n");
        }
    });
    let client = Client::find(process::id(), Some(directory.path())).unwrap();
    let error = client.command(&Request::Status).unwrap_err();
    assert!(matches!(&error, ClientError::OtherVersion { version, .. } if version == "7.0.0"));
}

#[test]
fn stale_sockets_are_named_then_replaced_and_swept() {
    let directory = private_directory();
    let of_dead_process = directory.path().join("indyscope-2000000000-0.sock");
    let not_a_socket = directory.path().join("indyscope-2000000001-0.sock");
    fs::write(&not_a_socket, "kept").unwrap();
    for path in [&socket_in(directory.path()), &of_dead_process] {
        UnixListener::bind(path).unwrap();
    }
    assert!(matches!(
        Client::find(process::id(), Some(directory.path())),
        Err(ClientError::Stale(_))
    ));
    assert_eq!(mode(&serve_in(directory.path())), Mode::Off);
    assert!(!of_dead_process.exists() && not_a_socket.exists());
}

#[test]
fn a_live_socket_of_the_same_process_id_is_left_alone() {
    let directory = private_directory();
    let first = Listener::bind(Some(directory.path())).unwrap();
    Listener::bind(Some(directory.path())).unwrap().file().remove();
    assert!(first.file().exists());
}

#[test]
fn the_socket_is_always_in_a_private_directory() {
    let own = private_directory_name(User::current().uid);
    let shared = || {
        let directory = private_directory();
        fs::set_permissions(&directory, Permissions::from_mode(0o777)).unwrap();
        directory
    };

    let open = shared();
    serve_in(open.path());
    assert!(socket_in(&open.path().join(&own)).exists());
    assert_eq!(open.path().join(&own).metadata().unwrap().mode() & 0o777, 0o700);

    let loosened = shared();
    fs::create_dir(loosened.path().join(&own)).unwrap();
    fs::set_permissions(loosened.path().join(&own), Permissions::from_mode(0o755)).unwrap();
    let error = Listener::bind(Some(loosened.path())).unwrap_err().to_string();
    assert!(error.contains("with mode 755"), "{error}");

    let (linked, elsewhere) = (shared(), private_directory());
    symlink(&elsewhere, linked.path().join(&own)).unwrap();
    assert!(Listener::bind(Some(linked.path())).is_err());
}

#[test]
#[cfg(target_os = "linux")]
fn a_directory_too_deep_for_a_socket_address_works() {
    let directory = private_directory();
    assert_eq!(mode(&serve_in(&directory.path().join("deep ".repeat(40)))), Mode::Off);
}

#[test]
#[cfg(target_os = "linux")]
fn another_user_is_refused_even_where_the_directory_lets_them_in() {
    const STRANGER: u32 = 54321;
    if !User::current().is_root() {
        return drop(writeln!(std::io::stderr(), "warning: skipped a test that needs root"));
    }
    let (directory, foreign) = (private_directory(), private_directory());
    std::os::unix::fs::chown(&foreign, Some(STRANGER), None).unwrap();
    let error = Listener::bind(Some(foreign.path())).unwrap_err().to_string();
    assert!(error.contains("belongs to user 54321"), "{error}");

    let client = serve_in(directory.path());
    for path in [directory.path(), &socket_in(directory.path())] {
        fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    }
    let path = directory.path().to_owned();
    let stranger = thread::spawn(move || {
        // SAFETY: it takes no pointer. Unlike libc's function, the bare call changes one thread.
        assert_eq!(unsafe { libc::syscall(libc::SYS_setresuid, -1, STRANGER, -1) }, 0);
        exchange(&path, b"indyscope 1 x\n{\"start\":{}}\n")
    });
    assert!(stranger.join().unwrap().contains("only the JVM's own user and root"));
    assert_eq!(mode(&client), Mode::Off);
}
