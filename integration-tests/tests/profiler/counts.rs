use crate::{MODES, assert_shares, indified};
use indyscope_integration_tests::{Profile, Program, jdks, jdks_from, newest_jdk};
use serde_json::json;

const CALLS: u64 = 200_000;

#[test]
fn every_figure_of_a_known_program_is_right() {
    let known = indified("Known", 11);
    for launch in jdks().into_iter().map(known) {
        let without = launch.run();
        for mode in MODES {
            let profile = launch.same_behaviour_as(&without, mode).profile();
            assert_places(&profile);
            assert_types(&profile);
            assert_exits_and_relinks(&profile);
            let estimated = &profile.sites().marked("two").one()["estimated"];
            assert_eq!(estimated["receivers"].is_null(), mode == "profile=exact", "{estimated}");
        }
    }
}

fn assert_places(profile: &Profile) {
    for (mark, kind, name) in [
        ("lambda", "lambda", "IntSupplier.getAsInt"),
        ("concat", "concat", "+"),
        ("nothing", "other", "indyNothing"),
    ] {
        let site =
            profile.sites().marked(mark).class("Known").method("main").kind(kind).named(name).one();
        assert_eq!(
            (site.calls(), site.text("state"), site.number("max_depth")),
            (CALLS, "no-receiver", 1)
        );
    }
    let slow = profile.sites().marked("slow link").with("bootstrap", "Indify::bootstrap").one();
    assert!(slow.number("link_ns") >= 100_000_000, "{slow}");
    assert!(slow.number("total_ns") < slow.number("link_ns"), "{slow}");
    assert!(slow["bootstrap_arguments"].is_null(), "{slow}");
}

fn assert_types(profile: &Profile) {
    let site = |mark| profile.sites().marked(mark).one();
    assert_eq!(site("one")["state"], "monomorphic");
    assert_shares(site("one"), &[("java.lang.String", 1.0)]);
    assert_eq!(site("one").argument_types(1), ["java.lang.Integer", "null"]);
    assert_eq!(site("one").result_types(), ["java.lang.Integer", "null"]);

    assert_eq!(site("two")["state"], "polymorphic");
    assert_shares(site("two"), &[("java.lang.String", 0.75), ("java.lang.Integer", 0.25)]);
    assert_shares(site("phases"), &[("java.lang.String", 0.75), ("java.lang.Long", 0.25)]);

    let twelve = site("twelve");
    assert_eq!((twelve.text("state"), twelve.number("distinct_receivers")), ("megamorphic", 12));
    assert_eq!((twelve.receivers().len(), twelve.receivers()[8].0), (9, "other"));
    assert_eq!(
        (twelve.argument_types(1).len(), &twelve["argument_types"][1][8]),
        (9, &json!("other"))
    );

    let primitives = ["int", "long", "float", "double", "boolean", "char"].map(|name| [name]);
    assert_eq!(site("mix")["argument_types"], json!(primitives));
    assert_eq!(
        (site("mix").result_types(), site("nothing").result_types()),
        (vec!["double"], vec![])
    );
}

fn assert_exits_and_relinks(profile: &Profile) {
    let figures = |mark, field| {
        let site = profile.sites().marked(mark).one();
        (site.calls(), site.number(field))
    };
    assert_eq!(figures("fail", "throws"), (CALLS, CALLS / 10));
    assert_eq!(figures("down", "max_depth"), (41, 41));
    assert_eq!(figures("mutable", "relinks"), (7, 7));
    assert_eq!(figures("volatile", "relinks"), (7, 3));

    let groups = profile["invalidations"].as_array().unwrap();
    assert_eq!(groups.iter().map(|group| &group["count"]).collect::<Vec<_>>(), [500, 3]);
    assert!(groups[0]["culprit"].as_str().unwrap().starts_with("Known.invalidate(Known.java:"));
    let over_time = |series: &str| {
        profile["timeline"][series].as_array().unwrap().iter().flat_map(|n| n.as_u64()).sum::<u64>()
    };
    assert_eq!((over_time("relinks"), over_time("invalidations")), (10, 503));
    let by_site = profile["timeline"]["relinks_by_site"].as_array().unwrap();
    assert_eq!(by_site.len(), 2);
    assert!(by_site[0]["location"].as_str().unwrap().starts_with("Known.java:"), "{by_site:?}");
    for (bucket, total) in profile["timeline"]["relinks"].as_array().unwrap().iter().enumerate() {
        let counts = by_site.iter().filter_map(|series| series["relinks"][bucket].as_u64());
        assert_eq!(*total, counts.sum::<u64>(), "bucket {bucket}");
    }
}

#[test]
fn a_storm_of_invalidations_keeps_its_total_and_its_shares() {
    let profile = Program::java("Storm.java").on(newest_jdk()).agent("").run().profile();
    let groups = profile["invalidations"].as_array().unwrap();
    let [often, seldom] = [0, 1].map(|rank| groups[rank]["count"].as_u64().unwrap());
    assert_eq!(often + seldom, 400_000);
    assert!(often.abs_diff(300_000) < 40_000, "{groups:?}");
    assert!(groups[0]["culprit"].as_str().unwrap().starts_with("Storm.often"), "{groups:?}");
    assert!(groups[0]["sampled"].as_u64().unwrap() < often / 2, "{groups:?}");
}

#[test]
fn a_site_may_have_254_slots() {
    for launch in jdks().into_iter().map(indified("Wide", 11)) {
        let profile = launch.same_behaviour("").profile();
        let site = profile.sites().named("indyWide").one();
        assert_eq!((site.calls(), site.argument_types(127)), (30_000, vec!["java.lang.Integer"]));
    }
}

#[test]
fn switches_and_records_show_what_varies() {
    for jdk in jdks_from(21) {
        let profile = Program::java("Modern.java").release(21).on(jdk).same_behaviour("").profile();
        let switch = profile.sites().marked("switch").kind("switch").one();
        assert_shares(switch, &[("java.lang.Integer", 0.75), ("java.lang.String", 0.25)]);
        assert_eq!(
            (&switch["mean_label"], &switch["labels"][2]),
            (&json!(0.75), &json!("java.util.List"))
        );

        let record = profile.sites().kind("record").named("hashCode").one();
        let value = json!([{"name": "value", "types": ["java.lang.String", "java.lang.Integer"]}]);
        assert_eq!((record.calls(), &record["components"]), (1000, &value));
    }
}

#[test]
fn options_choose_the_sites_the_receiver_and_the_detail() {
    let known = indified("Known", 11)(newest_jdk());
    let profile = |options| known.clone().agent(options).run().profile();

    let last = profile("receiver=last,arguments=on");
    let site = last.sites().marked("twelve").one();
    assert_eq!(site["bootstrap_arguments"], json!(["Known::indyEcho"]));
    assert_shares(last.sites().marked("phases").one(), &[("null", 1.0)]);
    assert!(last.sites().iter().all(|site| !site.text("class").starts_with("java.")));

    let off = profile("profile=off");
    assert_eq!(off.sites().marked("two").one()["state"], "uncalled");
    assert_eq!((off.sites().calls(), &off["invalidations"]), (0, &json!([])));

    assert!(profile("exclude=Known.java").sites().class("Known").is_empty());
    assert_eq!(profile("profile=sample,include=*").sites().marked("two").calls(), CALLS);
}
