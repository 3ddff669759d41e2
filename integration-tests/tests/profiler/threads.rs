use crate::{MODES, assert_shares, indified};
use indyscope_integration_tests::{jdks, jdks_from};

#[test]
fn no_call_is_lost_to_races_or_to_threads_that_end() {
    for launch in jdks().into_iter().map(indified("Crowd", 11)) {
        for mode in MODES {
            let profile = launch.clone().agent(mode).run().profile();
            assert_eq!(profile.sites().marked("raced").one().calls(), 8);
            let shared = profile.sites().marked("shared").one();
            assert_eq!((shared.calls(), shared.number("max_depth")), (3_000_000, 1));
            assert_shares(shared, &[("java.lang.Boolean", 0.8), ("java.lang.String", 0.2)]);
        }
    }
}

#[test]
fn a_virtual_thread_keeps_its_depth_from_carrier_to_carrier() {
    for launch in jdks_from(21).into_iter().map(indified("Wanderers", 21)) {
        for mode in MODES {
            let launch = launch.clone().jvm_arg("-Djdk.virtualThreadScheduler.parallelism=4");
            let profile = launch.agent(mode).run().profile();
            let nest = profile.sites().marked("nest").one();
            assert_eq!((nest.calls(), nest.number("max_depth")), (20_000, 4), "{nest}");
            assert_eq!(profile.sites().marked("leaf").calls(), 1_000_000);
        }
    }
}

#[test]
fn running_out_of_stack_or_heap_inside_a_call_leaves_the_figures_right() {
    const OVERFLOWS: u64 = 20;
    for launch in jdks().into_iter().map(indified("Exhausted", 11)) {
        for mode in MODES {
            let outcome =
                launch.clone().jvm_args(["-Xmx24m", "-XX:+UseSerialGC"]).agent(mode).run();
            assert_eq!(outcome.stderr, "");
            let (profile, entered) =
                (outcome.profile(), outcome.printed("entered ").parse::<u64>().unwrap());
            // The call that overflows may or may not have been counted.
            let endless = profile.sites().marked("endless").one();
            assert!(
                (entered..=entered + OVERFLOWS).contains(&endless.calls()),
                "{entered}: {endless}"
            );
            let down = profile.sites().marked("down").one();
            assert_eq!((down.calls(), down.number("max_depth")), (180, 9));
            assert_eq!(profile.sites().marked("take").calls(), 7);
        }
    }
}
