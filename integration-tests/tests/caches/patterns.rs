//! Pattern switches and record methods.

use crate::CACHES;
use crate::cached::{entries, random_steps, says, takes_calls};
use indyscope_integration_tests::{DifferentialRun, Program};

#[test]
fn switches_and_records_stay_the_same() {
    let program = Program::java("Patterns.java").source("Steps.java").release(21);
    for jdk in program.jdks() {
        let mut pair = DifferentialRun::start(program.on(jdk), CACHES);
        let profile = pair.repeat_until("usual", "the three caches", |profile| {
            let record = |name| profile.sites().marked("pair").named(name);
            [profile.sites().marked("tokens"), record("equals"), record("hashCode")]
                .iter()
                .all(takes_calls)
        });
        let tokens = profile.sites().marked("tokens").one();
        assert!(entries(&tokens["optimization"]).contains(&"Patterns$Color.BLUE"), "{tokens}");
        assert!(says(
            &profile.sites().marked("values").one()["optimization"],
            "labels compare values"
        ));
        assert!(pair.step("odd").contains("ArithmeticException"));
        // The second step adds types to the table that the first has installed.
        for (dimensions, entry_count) in [(4, 36), (7, 60)] {
            let step = format!("arrays {dimensions}");
            let profile = pair.repeat_until(&step, "an entry for each type", |profile| {
                let report = &profile.sites().marked("wide").one()["optimization"];
                entries(report).len() == entry_count && takes_calls(&profile.sites().marked("wide"))
            });
            assert!(says(&profile.sites().marked("wide").one()["optimization"], "in a hash table"));
        }
        random_steps(&mut pair, 10);
        pair.finish();
    }
}
