//! The default mode, in which hot sites lose their filters.

use crate::{assert_shares, indified_program};
use indyscope_integration_tests::{get_api_jar, jdks};

#[test]
fn counts_and_shares_stay_true_when_sites_without_filters_change() {
    let program = indified_program("Phases", 11).classpath_entry(get_api_jar());
    for jdk in jdks() {
        let outcome = program.on(jdk).arg("Phases").agent("").run();
        let profile = outcome.profile();
        assert_eq!(profile["process"]["mode"], "adaptive");
        let get_site = |mark| profile.sites().marked(mark).one();
        let get_expected = |mark| outcome.printed(&format!("{mark} ")).parse::<u64>().unwrap();

        for mark in ["first", "second", "branch", "receiver", "check"] {
            let (site, expected) = (get_site(mark), get_expected(mark));
            assert!(site["estimated"]["calls"].is_u64(), "{jdk}: {site}");
            assert!(site.calls().abs_diff(expected) < expected / 4, "{jdk}: {expected}, {site}");
        }
        let cold = get_site("cold");
        assert_eq!(cold.calls(), get_expected("cold"), "{jdk}");
        assert!(cold["estimated"]["calls"].is_null() && cold["calls_lower_bound"].is_null());

        let receiver = get_site("receiver");
        let names: Vec<_> = receiver.receivers().into_iter().map(|(name, _)| (name, 0.5)).collect();
        assert_eq!(names.len(), 2, "{jdk}: {receiver}");
        assert_shares(receiver, &names);
        assert_eq!(get_site("check").number("throws"), 100, "{jdk}");
    }
}
