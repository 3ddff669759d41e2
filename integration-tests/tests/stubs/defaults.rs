//! Stubs under plain `optimize`, with the profiler and the benchmark on.

use crate::{DEFAULTS, as_plain_java, get_metric, get_reason, is_native, through_indy};
use indyscope_integration_tests::{DifferentialRun, jdks};
use std::path::Path;

#[test]
fn a_final_field_that_reflection_assigns_is_read_again() {
    for jdk in jdks() {
        let launch = as_plain_java("Mutations", jdk).check_jni(false);
        let launch = launch.jvm_arg("--add-opens=java.base/java.util=ALL-UNNAMED");
        let mut run =
            DifferentialRun::start(launch, &format!("{DEFAULTS},specialize=Mutations::runScore"));
        run.step("scores");
        for mutation in ["setByReflection", "setByHandle", "setJdkField"] {
            let before = get_metric(&run.profile(), "runScore", "native_calls");
            run.repeat_until("scores", "a stub that takes calls", |profile| {
                is_native(profile, "runScore")
                    && get_metric(profile, "runScore", "native_calls") > before
            });
            assert_ne!(run.step("scores"), run.step(mutation));
        }
        let perf_map = format!("/tmp/perf-{}.map", run.agent().pid());
        assert!(!Path::new(&perf_map).exists(), "{perf_map} was written without perf-map=on");
        run.finish();
    }
}

#[test]
fn no_stub_is_made_beside_a_debugger_agent() {
    let options = "transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0";
    for (jdk, flag) in jdks().into_iter().zip(["-agentlib:jdwp=", "-Xrunjdwp:"].iter().cycle()) {
        let launch = through_indy("Assorted", jdk).jvm_arg(format!("{flag}{options}"));
        let mut run = DifferentialRun::start(launch, DEFAULTS);
        let profile = run.repeat_until("weighted", "a bailout", |profile| {
            get_reason(profile, "runWeighted").contains("debugger")
        });
        assert_eq!(get_metric(&profile, "runWeighted", "native_calls"), 0);
        run.finish();
    }
}
