//! Real services under load. The top finding must name the responsible line.

use crate::assert_contains;
use indyscope_integration_tests::{
    JRuby, Launch, Program, Run, beside, cached, indyscope, newest_jdk,
};
use std::{
    env, fs,
    io::{Read, Write},
    net::{Ipv4Addr, TcpStream},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

const CLIENTS: usize = 4;
const REQUESTS_PER_CLIENT: usize = 150;
const LOAD: Duration = Duration::from_secs(15);

#[test]
#[ignore = "long: builds and loads a Spring Boot service"]
fn spring_boot_with_a_metaclass_change_per_request() {
    let sources = ["spring/pom.xml", "spring/Shop.groovy"].map(|file| beside(file));
    let project =
        cached("spring", sources.clone().map(|file| fs::read(file).unwrap()), |directory| {
            for source in &sources {
                fs::copy(source, directory.join(source.file_name().unwrap())).unwrap();
            }
            let mut maven = Command::new("mvn");
            maven.args(["--batch-mode", "--quiet", "package"]).current_dir(directory);
            maven.spawned().timeout(Duration::from_secs(900)).finish().succeeded();
        });
    let launch = Launch::new(newest_jdk()).arg("-jar").arg(project.join("target/shop.jar"));
    assert_top_finding(launch, &sources[1], &["invalidation-storm"]);
}

#[test]
#[ignore = "long: loads a Rack service; needs ruby-rack, ruby-webrick and ruby-activesupport"]
fn rack_with_an_extend_per_request() {
    let gems = fs::read_dir("/usr/share/rubygems-integration/all/gems").expect("Debian's gems");
    let directories = gems.flatten().map(|gem| gem.path().join("lib"));
    let load_path =
        env::join_paths(directories.chain([PathBuf::from("/usr/lib/ruby/vendor_ruby")]));
    let launch = Program::jruby(JRuby::V9_4, "rack/shop.rb").on(newest_jdk());
    let rules = ["unbounded-receivers", "invalidation-storm"];
    assert_top_finding(launch.env("RUBYLIB", load_path.unwrap()), &beside("rack/shop.rb"), &rules);
}

fn assert_top_finding(launch: Launch, source: &Path, rules: &[&str]) {
    let mut service = launch.check_jni(false).agent("").spawn();
    let port: u16 = service.wait_for("listening on ").parse().unwrap();
    thread::scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(|| send_requests(port)))));
    let outcome = service.finish().succeeded();

    let mut report = indyscope();
    report.arg("report").arg(outcome.directory().join("profile.json"));
    let report = report.arg("--source").arg(source.parent().unwrap()).run().stdout;
    println!("{report}");
    let text = fs::read_to_string(source).unwrap();
    let line = text.lines().position(|line| line.ends_with("finding")).unwrap() + 1;
    let place = format!("{}:{line}", source.file_name().unwrap().display());
    let top = &outcome.profile()["findings"][0];
    assert!(rules.iter().any(|rule| top["rule"] == *rule), "{top:#}");
    assert!(top["place"].as_str().unwrap().ends_with(&place), "{top:#}");
    assert_contains(&report, &[&format!("> {line} |")]);
}

fn send_requests(port: u16) {
    let start = Instant::now();
    for _ in (0..).take_while(|&sent| sent < REQUESTS_PER_CLIENT || start.elapsed() < LOAD) {
        let mut connection = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        connection.write_all(b"GET /total HTTP/1.0\r\n\r\n").unwrap();
        let mut response = String::new();
        connection.read_to_string(&mut response).unwrap();
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    }
}
