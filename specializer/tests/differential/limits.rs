//! Budgets, slices, buffered stores and timeouts.

use std::time::Duration;

use indyscope_integration_tests::newest_jdk;
use indyscope_specializer::{
    AccessPath, Assumption, Bailout, Budget, Convention, Options, Value, status,
};

use crate::caller::{Caller, Outcome};
use crate::comparison::Comparison;
use crate::jvm::Jvm;

const CONVENTIONS: [Convention; 2] = [Convention::Words, Convention::PinnedWords];

fn begin_with<'a>(jvm: &'a mut Jvm, case: &str, convention: Convention) -> Comparison<'a> {
    Comparison::new(
        jvm,
        &format!("named Limits {case}"),
        Options { convention, ..Options::default() },
    )
}

fn begin<'a>(jvm: &'a mut Jvm, case: &str) -> Comparison<'a> {
    begin_with(jvm, case, Convention::Words)
}

fn bailout(mut comparison: Comparison) -> Bailout {
    comparison.next_arguments();
    comparison.compile();
    comparison.stub.unwrap().err().expect("it is refused")
}

#[test]
fn long_calls_run_in_slices() {
    let jvm = &mut Jvm::start(newest_jdk());
    let mut endless = begin(jvm, "endless");
    endless.next_arguments();
    endless.compile();
    let (stub, convention) = (endless.stub.unwrap().unwrap(), endless.request.options.convention);
    let run = Caller { jvm: endless.jvm, arguments: &endless.arguments, convention }.run(
        &stub,
        300,
        |_| false,
    );
    assert!(matches!(run.outcome, Outcome::StillRunning), "{:?}", run.outcome);
    // The machine may stall any slice, but not all.
    assert!(run.slices.iter().any(|&slice| slice < Duration::from_millis(1)));

    for convention in CONVENTIONS {
        let long = begin_with(jvm, "longCall", convention).after_calls(1);
        assert!(long.statistics.native == 1 && long.slices.len() > 10, "{:?}", long.statistics);

        let failing = begin_with(jvm, "lateException", convention).after_calls(1);
        assert!(
            failing.statistics.threw == 1 && failing.slices.len() > 10,
            "{:?}",
            failing.statistics
        );
    }
}

#[test]
fn code_that_waits_for_or_signals_another_thread_takes_a_side_exit() {
    let jvm = &mut Jvm::start(newest_jdk());
    let timeout = "timeout";
    for (case, expected) in [
        ("spinWait", "spin-wait"),
        ("pollsField", timeout),
        ("pollsConstantField", timeout),
        ("pollsElement", timeout),
        ("storesThenSpins", timeout),
        ("pollsVolatile", timeout),
        ("readsVolatilesOutOfOrder", "volatile-order"),
        ("readsVolatileOfChangingObject", "volatile-field"),
        ("storesVolatile", "volatile-field"),
    ] {
        for convention in CONVENTIONS {
            let mut comparison = begin_with(jvm, case, convention);
            comparison.request.options.max_slices = 5;
            comparison.next_arguments();
            comparison.compile();
            let stub = comparison.stub.unwrap().unwrap();
            let run = Caller { jvm: comparison.jvm, arguments: &comparison.arguments, convention }
                .run(&stub, 6, |_| true);
            let Outcome::Exit(word) = run.outcome else { panic!("{case}: {:?}", run.outcome) };
            assert_eq!(stub.exits[status::index(word)].code, expected, "{case}");
        }
    }
}

#[test]
fn a_volatile_field_is_read_before_all_plain_ones() {
    let jvm = &mut Jvm::start(newest_jdk());
    let comparison = begin(jvm, "readsVolatileAfterPlain").after_calls(1);
    let values: Vec<Value> = (comparison.stub().assumptions.iter())
        .filter_map(|assumption| match assumption {
            Assumption::Equals(AccessPath::Field(..), value) => Some(*value),
            _ => None,
        })
        .collect();
    assert_eq!(
        values,
        [Value::Int(7), Value::Int(1)],
        "the guard on `version`, then that on `isReady`"
    );
}

#[test]
fn a_counted_loop_stores_directly_however_large_the_array() {
    let jvm = &mut Jvm::start(newest_jdk());
    for (convention, expected_exits) in [(Convention::PinnedWords, 0), (Convention::Words, 1)] {
        let statistics = begin_with(jvm, "growingImage", convention).after_calls(2).statistics;
        assert_eq!(statistics.native, 2 - expected_exits, "{statistics:?}");
        assert!(
            statistics.exits.iter().all(|reason| reason.contains("too large to copy")),
            "{statistics:?}"
        );
    }
}

#[test]
fn odd_methods_keep_their_meaning() {
    let jvm = &mut Jvm::start(newest_jdk());
    for case in ["growingValue", "selfModifying", "resultLikeAStatus"] {
        let statistics = begin(jvm, case).after_calls(10).statistics;
        assert_eq!(statistics.native, 10, "{case}: {statistics:?}");
    }
    let statistics = begin(jvm, "stackOverflow").after_calls(1).statistics;
    assert!(
        statistics.threw == 1 && statistics.exits[0].starts_with("nests calls too deeply"),
        "{statistics:?}"
    );
}

#[test]
fn bailouts_name_their_cause() {
    let jvm = &mut Jvm::start(newest_jdk());
    assert_eq!(bailout(begin(jvm, "exponentialCode")), Bailout::OverBudget(Budget::CodeSize));

    let mut timed_out = begin(jvm, "growingValue");
    timed_out.request.options.time_limit = Duration::ZERO;
    assert_eq!(bailout(timed_out), Bailout::OverBudget(Budget::Time));

    // Its bytecode leads to fdlibm, which is not what the JVM runs.
    let reason = bailout(begin(jvm, "inexactFunction")).to_string();
    assert!(reason.starts_with("calls java.lang.Math.exp, whose result depends"), "{reason}");

    let reason = bailout(begin(jvm, "concatenation"));
    assert_eq!(reason.code(), "invoke-dynamic");
    assert_eq!(reason.to_string(), "uses invokedynamic in Limits.describe at bytecode 1");
}
