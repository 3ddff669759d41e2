use crate::{Workspace, assert_contains, known_profile};
use indyscope_integration_tests::{Run, beside};
use serde_json::json;

#[test]
fn the_first_screen_tells_where_time_goes_and_what_is_polymorphic() {
    let report = Workspace::with(&known_profile())
        .command("report a.json")
        .env("COLUMNS", "80")
        .run()
        .stdout;
    let screen = report.lines().take(24).collect::<Vec<_>>().join("\n");
    assert_contains(
        &screen,
        &[
            "Note: Sites linked before",
            "Dispatch took 38% of all running time (3.00 s of 8.00 s)",
            "cache-overflow at Cart.groovy:7",
            "Hot polymorphic sites",
            "Book 40%",
        ],
    );
    assert!(!report.contains('\u{1b}'), "colour in a pipe");
}

#[test]
fn a_site_that_only_waits_ranks_last() {
    let report = Workspace::with(&known_profile()).stdout("report a.json");
    assert!(report.find(" price ").unwrap() < report.find(" switch ").unwrap());
    assert!(report.find(" hashCode ").unwrap() < report.find(" take ").unwrap());
}

#[test]
fn every_view_fits_any_width() {
    let workspace = Workspace::with(&known_profile());
    for view in [
        "report a.json",
        "report a.json --site 17",
        "report a.json --by file",
        "diff a.json a.json",
    ] {
        for width in [30, 60, 80, 200] {
            let text = workspace.command(view).env("COLUMNS", width.to_string()).run().stdout;
            assert!(text.lines().all(|line| line.chars().count() <= width), "{width}:\n{text}");
        }
    }
}

#[test]
fn plumbing_shows_only_on_request() {
    let workspace = Workspace::with(&known_profile());
    assert!(!workspace.stdout("report a.json").contains(" cast "));
    assert_contains(
        &workspace.stdout("report a.json --all"),
        &["cast at Cart.groovy:7: too many arguments"],
    );
}

#[test]
fn one_site_is_shown_in_full_by_id_place_or_name() {
    let workspace = Workspace::with(&known_profile());
    let show = |site: &str| {
        workspace
            .command(&format!("report a.json --site {site} --source"))
            .arg(beside("shop"))
            .run()
            .stdout
    };
    let detail = show("17");
    assert_contains(
        &detail,
        &[
            "> 7 | items.sum",
            "Calls 1,000,000",
            "Dispatch 3.00 s (60%)",
            "100% com.acme.Shop.serve(Shop.groovy:21)",
            "4 targets (groovy.indy.callsite.cache.size=4)",
        ],
    );
    assert_eq!([show("Cart.groovy:7"), show("price")], [detail.clone(), detail]);
    assert_contains(&show("19"), &["Cache hit rate 75%"]);
    assert_eq!(workspace.try_run("report a.json --site nothing").status.code(), Some(1));
}

#[test]
fn filters_narrow_the_sites() {
    let workspace = Workspace::with(&known_profile());
    for (filter, id) in [("--filter TOY", 17), ("--kind switch", 19), ("--state monomorphic", 18)] {
        let sites = workspace.json(&format!("report a.json {filter}"))["sites"].take();
        assert_eq!((&sites[0]["id"], &sites[1]), (&json!(id), &json!(null)), "{filter}");
    }
}

#[test]
fn groups_add_their_sites_up() {
    let workspace = Workspace::with(&known_profile());
    for (by, key, calls) in [
        ("kind", "groovy", 1_000_040),
        ("file", "com/acme/Cart.groovy", 1_000_000),
        ("class", "com.acme.Cart", 1_000_000),
        ("name", "price", 1_000_000),
    ] {
        let top = workspace.json(&format!("report a.json --by {by}"))[0].take();
        assert_eq!((&top["key"], &top["calls"]), (&json!(key), &json!(calls)));
    }
}

#[test]
fn suggests_a_hot_ordinary_method_with_the_option_to_paste() {
    let text = Workspace::with(&known_profile()).stdout("report a.json --suggest");
    assert_contains(&text, &["38% 38% 'specialize=com.acme.Rules$Machine::run'"]);
    assert!(!text.contains("BigDecimal"), "{text}");
}

#[test]
fn a_forbidden_finding_gives_an_exit_code_of_its_own() {
    let workspace = Workspace::with(&known_profile());
    for (rules, code) in
        [("cache-overflow", 3), ("slow-path,any", 3), ("slow-path", 0), ("typo", 2)]
    {
        let outcome = workspace.try_run(&format!("report a.json --fail-on {rules}"));
        assert_eq!(outcome.status.code(), Some(code), "{outcome}");
    }
}
