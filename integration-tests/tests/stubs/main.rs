//! Native stubs: they take the calls, and change nothing else.

mod annotations;
mod automatic;
mod behaviour;
mod defaults;
mod guide;
mod inlining;
mod targets;
mod threads;
mod visibility;

use indyscope_integration_tests::{Jdk, Launch, Profile, Program, Run, indyscope};
use serde_json::Value;

/// With no benchmark, whether a stub stays does not depend on the machine's load.
const STUBS: &str = "profile=off,optimize=native,stub-trial=off";
/// What users get: the profiler on, caches, and a benchmark for each stub.
const DEFAULTS: &str = "optimize";

fn with_sources(program: Program) -> Program {
    let api = indyscope().arg("api-jar").run().stdout;
    let program = program.source(".").source("../caches/Steps.java");
    program.library("org.ow2.asm:asm:9.7").classpath_entry(api.trim())
}

/// Runs a class's scenarios. Its calls of each method named `run...` are `invokedynamic`.
fn through_indy(class: &str, jdk: &'static Jdk) -> Launch {
    with_sources(Program::class("Scenarios")).on(jdk).jvm_arg("-Xmx256m").args([class, "indy"])
}

fn as_plain_java(class: &str, jdk: &'static Jdk) -> Launch {
    with_sources(Program::class("Scenarios")).on(jdk).jvm_arg("-Xmx256m").args([class, "plain"])
}

/// Of the site with this name. Null until it has been linked.
fn get_optimization(profile: &Profile, site: &str) -> Value {
    profile.sites().named(site).first().map(|site| site["optimization"].clone()).unwrap_or_default()
}

fn get_metric(profile: &Profile, site: &str, name: &str) -> u64 {
    get_optimization(profile, site)["stub"][name].as_u64().unwrap_or(0)
}

fn is_native(profile: &Profile, site: &str) -> bool {
    get_optimization(profile, site)["kind"] == "native"
        && get_metric(profile, site, "native_calls") > 0
}

fn get_constants(profile: &Profile, site: &str) -> String {
    get_optimization(profile, site)["stub"]["constants"].to_string()
}

fn get_reason(profile: &Profile, site: &str) -> String {
    get_optimization(profile, site)["reason"].as_str().unwrap_or_default().into()
}
