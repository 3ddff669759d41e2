//! Methods as programmers write them, with the JDK's own classes inlined from each JDK.

use indyscope_integration_tests::jdks;
use indyscope_specializer::Options;

use crate::comparison::{CallStatistics, Comparison};
use crate::jvm::Jvm;

const LEARNING_CALLS: usize = 25;
const CALLS: u64 = 15;

/// Once it has learned, the stub must take most of the calls that do not throw.
fn check(jvm: &mut Jvm, case: &str) -> Result<(), String> {
    let options = Options { keep_ir: true, ..Options::default() };
    let mut comparison = Comparison::new(jvm, &format!("named {case}"), options);
    (0..5).for_each(|_| comparison.warm_up());
    (0..LEARNING_CALLS).try_for_each(|_| comparison.call())?;
    comparison.statistics = CallStatistics::default();
    (0..CALLS).try_for_each(|_| comparison.call())?;
    comparison.stub.unwrap().map_err(|bailout| bailout.to_string())?;
    let CallStatistics { native, threw, .. } = comparison.statistics;
    if native > 0 && 3 * native >= 2 * (CALLS - threw) {
        Ok(())
    } else {
        Err(format!("{:?}", comparison.statistics))
    }
}

#[test]
fn ordinary_methods_run_natively() {
    let mut failures = Vec::new();
    for jdk in jdks() {
        let mut jvm = Jvm::start(jdk);
        let newer = (jdk.version >= 21).then_some("Patterns");
        for class in ["Interpreters", "Numbers", "Texts", "Graphs", "Lambdas", "Metadata"]
            .into_iter()
            .chain(newer)
        {
            for name in jvm.ask(&format!("cases {class}")).split(' ') {
                let mismatch = check(&mut jvm, &format!("{class} {name}")).err();
                failures.extend(mismatch.map(|mismatch| format!("{name} on {jdk}: {mismatch}")));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
