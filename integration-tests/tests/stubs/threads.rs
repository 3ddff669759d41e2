//! What other threads and the collector see of a running stub.

use crate::{STUBS, is_native, through_indy};
use indyscope_integration_tests::{DifferentialRun, jdks};

#[test]
fn other_threads_see_only_what_the_original_would_show() {
    for jdk in jdks() {
        let launch = through_indy("Threads", jdk).jvm_arg("-XX:+UseSerialGC");
        let mut run = DifferentialRun::start(launch, STUBS);
        run.repeat_until("warmUp", "a stub at every site", |profile| {
            ["runScore", "runIncrement", "runAwait", "runSum"]
                .iter()
                .all(|site| is_native(profile, site))
        });
        assert_eq!(run.step("lostUpdates"), "0", "on {jdk}");
        assert_eq!(run.step("revertedStores"), "0", "on {jdk}");
        assert_eq!(run.step("spinWaitEnds"), "true", "on {jdk}");
        assert_eq!(run.step("skippedCollections"), "0", "on {jdk}");
        run.finish();
    }
}
