//! Markers, `@Static` fields, and eager against lazy branches.

use indyscope_integration_tests::newest_jdk;
use indyscope_specializer::Options;

use crate::comparison::Comparison;
use crate::jvm::Jvm;

fn after_calls<'a>(jvm: &'a mut Jvm, case: &str, lazy: bool) -> Comparison<'a> {
    Comparison::new(jvm, &format!("named Steering {case}"), Options { lazy, ..Options::default() })
        .after_calls(40)
}

#[test]
fn markers_promote_and_demote() {
    let jvm = &mut Jvm::start(newest_jdk());
    for case in ["automaton", "staticOnOnePath", "markedField"] {
        let statistics = after_calls(jvm, case, false).statistics;
        assert_eq!((statistics.native, statistics.compilations), (40, 1), "{case}: {statistics:?}");
    }
    let statistics = after_calls(jvm, "versionPerValue", false).statistics;
    assert_eq!((statistics.native, statistics.compilations), (37, 4), "{statistics:?}");

    let [unrolled, demoted] =
        ["unrolled", "demoted"].map(|case| after_calls(jvm, case, false).stub().suspends);
    assert!(demoted && !unrolled, "only a stub with a loop can suspend");
}

#[test]
fn lazy_branches_are_specialized_once_reached() {
    let jvm = &mut Jvm::start(newest_jdk());
    let eager = after_calls(jvm, "rarePaths", false);
    assert_eq!((eager.statistics.native, eager.statistics.compilations), (40, 1));
    let eager_bytes = eager.stub().code_bytes();

    let lazy = after_calls(jvm, "rarePaths", true);
    assert!(
        lazy.statistics.compilations > 1 && lazy.statistics.native >= 35,
        "{:?}",
        lazy.statistics
    );
    assert!(
        2 * lazy.stub().code_bytes() < eager_bytes,
        "{} of {eager_bytes} bytes",
        lazy.stub().code_bytes()
    );
}
