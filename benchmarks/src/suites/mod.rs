//! The suites, in the order in which they run.

use crate::Bench;

mod automatic;
mod caches;
mod calls;
mod commands;
mod control;
mod cost;
mod findings;
mod groovy;
mod kernels;
mod libraries;
mod memory;
mod plain_java;
mod reports;
mod ruby;
mod scripts;
mod startup;

pub struct Suite {
    pub name: &'static str,
    pub run: fn(&Bench),
    /// Runs only when named.
    pub optional: bool,
}

#[rustfmt::skip]
pub const SUITES: &[Suite] = &[
    Suite { name: "cost", run: cost::run, optional: false },
    Suite { name: "untuned", run: cost::untuned, optional: true },
    Suite { name: "tiny-calls", run: cost::tiny_calls, optional: false },
    Suite { name: "calls", run: calls::run, optional: false },
    Suite { name: "kernels", run: kernels::run, optional: false },
    Suite { name: "libraries", run: libraries::run, optional: false },
    Suite { name: "automatic", run: automatic::run, optional: false },
    Suite { name: "startup", run: startup::run, optional: false },
    Suite { name: "memory", run: memory::run, optional: false },
    Suite { name: "control", run: control::run, optional: false },
    Suite { name: "commands", run: commands::run, optional: false },
    Suite { name: "findings", run: findings::run, optional: false },
    Suite { name: "alarms", run: findings::on_whole_programs, optional: false },
    Suite { name: "reports", run: reports::run, optional: false },
    Suite { name: "caches", run: caches::sites, optional: false },
    Suite { name: "caches-programs", run: caches::whole_programs, optional: false },
    Suite { name: "caches-no-gain", run: caches::no_gain, optional: false },
    Suite { name: "scripts", run: scripts::run, optional: false },
    Suite { name: "ruby", run: ruby::run_mechanisms, optional: false },
    Suite { name: "ruby-programs", run: ruby::run_programs, optional: true },
    Suite { name: "groovy-idioms", run: groovy::measure_idioms, optional: false },
    Suite { name: "groovy-programs", run: groovy::measure_programs, optional: false },
    Suite { name: "grails", run: groovy::measure_grails, optional: true },
    Suite { name: "promoted-calls", run: plain_java::promoted_calls, optional: false },
    Suite { name: "lambda-bodies", run: plain_java::lambda_bodies, optional: false },
];
