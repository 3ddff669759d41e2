//! What the specializer can inline only with the running JVM's help.

use crate::{STUBS, as_plain_java, is_native, with_sources};
use indyscope_integration_tests::{DifferentialRun, Program, jdks, jdks_from};

#[test]
fn streams_lambdas_and_inexact_functions_run_natively() {
    for jdk in jdks() {
        let options = format!("{STUBS},specialize=Linked::run*");
        let mut run = DifferentialRun::start(as_plain_java("Linked", jdk), &options);
        run.repeat_until("streams", "a stub", |profile| is_native(profile, "runRules"));
        if cfg!(target_arch = "x86_64") {
            run.repeat_until("functions", "a stub", |profile| is_native(profile, "runFunctions"));
        }
        run.finish();
    }
}

#[test]
fn a_switch_over_records_runs_natively() {
    for jdk in jdks_from(21) {
        let program = with_sources(Program::class("Scenarios")).release(21).source("../patterns");
        let options = format!("{STUBS},specialize=Terms::run");
        let mut run = DifferentialRun::start(program.on(jdk).args(["Terms", "plain"]), &options);
        run.repeat_until("calls", "a stub", |profile| is_native(profile, "run"));
        run.finish();
    }
}
