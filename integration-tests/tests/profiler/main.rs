//! The profiler's figures against known answers, and its effect on the program against none.

mod adaptive;
mod counts;
mod lifetime;
#[cfg(target_os = "linux")]
mod resources;
mod same_behaviour;
mod threads;
mod times;

use indyscope_integration_tests::{Jdk, Launch, Program, Site};

const MODES: [&str; 2] = ["profile=sample", "profile=exact"];

/// A program whose calls of methods named `indy...` are invokedynamic sites.
fn indified_program(main_class: &str, release: u32) -> Program {
    Program::java("Indify.java")
        .source(format!("{main_class}.java"))
        .library("org.ow2.asm:asm:9.8")
        .release(release)
}

/// Launches an [`indified_program`] on a JDK.
fn indified(main_class: &str, release: u32) -> impl Fn(&'static Jdk) -> Launch {
    let program = indified_program(main_class, release);
    move |jdk| program.on(jdk).arg(main_class)
}

/// The receivers' counts add up to the calls, and are exact or within five points of `shares`.
#[track_caller]
fn assert_shares(site: Site, shares: &[(&str, f64)]) {
    let receivers = site.receivers();
    assert_eq!(receivers.len(), shares.len(), "{site}");
    assert_eq!(receivers.iter().map(|(_, count)| count).sum::<u64>(), site.calls(), "{site}");
    let tolerance = if site["estimated"]["receivers"].is_null() { 1e-9 } else { 0.05 };
    for ((name, count), (expected_name, share)) in receivers.into_iter().zip(shares) {
        assert_eq!(name, *expected_name, "{site}");
        assert!((count as f64 / site.calls() as f64 - share).abs() <= tolerance, "{site}");
    }
}
