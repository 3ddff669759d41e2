use crate::{HOSTILE, Workspace, assert_contains, known_profile, profile_with_markup};
use indyscope_integration_tests::{Run, beside, is_installed};
use serde_json::Value;
use std::{fs, process::Command};

/// Every value of `old` is in `new`, which may have more fields.
#[track_caller]
fn assert_kept(old: &Value, new: &Value, path: &str) {
    match old {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, old)| assert_kept(old, &new[name], &format!("{path}/{name}")));
        }
        Value::Array(items) => {
            assert_eq!(Some(items.len()), new.as_array().map(Vec::len), "{path}");
            for (at, old) in items.iter().enumerate() {
                assert_kept(old, &new[at], &format!("{path}/{at}"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

/// The agent wrote this file in format 1. Never change it.
#[test]
fn a_stored_format_1_profile_keeps_opening_whole() {
    let bytes = fs::read(beside("format-1.json")).unwrap();
    let workspace = Workspace::with(&known_profile());
    workspace.put("old.json", &bytes);
    assert_kept(&serde_json::from_slice(&bytes).unwrap(), &workspace.json("report old.json"), "");
    assert_contains(
        &workspace.stdout("report old.json"),
        &["invalidation-storm at Shop.groovy:", "cache-overflow at Shop.groovy:"],
    );
    for name in ["old.html", "old.pb.gz", "old.collapsed"] {
        workspace.stdout(&format!("report old.json -o {name}"));
    }
}

#[test]
fn every_field_survives_reading_and_writing() {
    assert_eq!(Workspace::with(&known_profile()).json("report a.json"), known_profile());
}

#[test]
fn a_profile_with_only_the_first_fields_opens() {
    let site = serde_json::json!({"id": 1, "class": "A", "method": "m", "name": "f", "calls": 7});
    let workspace =
        Workspace::with(&serde_json::json!({"format": 1, "process": {}, "sites": [site]}));
    assert_contains(&workspace.stdout("report a.json"), &["7 calls at 1 site"]);
    for name in ["a.html", "a.pb.gz", "a.collapsed", "a.txt"] {
        workspace.stdout(&format!("report a.json -o {name}"));
    }
}

#[test]
fn collapsed_stacks_hold_all_running_time() {
    assert_eq!(
        Workspace::with(&known_profile()).stdout("report a.json --format collapsed"),
        "com.acme.Shop.serve(Shop.groovy:21);com.acme.Cart.total(Cart.groovy:7);[dispatch] 3000000000\n\
         com.acme.Shop.serve(Shop.groovy:21);com.acme.Cart.total(Cart.groovy:7);\
         java.math.BigDecimal.multiply(BigDecimal.java:1590) 2000000000\n\
         com.acme.Shop.serve(Shop.groovy:21);com.acme.Rules$Machine.run(Rules.java:30) 3000000000\n"
    );
}

#[test]
fn go_tool_pprof_finds_the_right_totals() {
    if !is_installed(Command::new("go").arg("version")) {
        return;
    }
    let workspace = Workspace::with(&profile_with_markup());
    workspace.stdout("report a.json -o a.pb.gz");
    let top = |index: &str| {
        let mut pprof = Command::new("go");
        pprof.args(["tool", "pprof", "-top", "-symbolize=none", "-sample_index", index]);
        pprof.arg(workspace.path("a.pb.gz")).run().stdout
    };
    let running = top("running");
    assert_contains(
        &running,
        &["of 8s total", "3s 37.50% 37.50% 5s 62.50% com.acme.Cart.total", "😀"],
    );
    assert!(!running.contains('\u{1b}'));
    assert_contains(&top("dispatch"), &["of 3s total"]);
    assert_contains(&top("waiting"), &["of 9s total"]);
    assert_contains(&top("calls"), &["of 3000540 total"]);
}

#[test]
fn names_stay_text_in_every_format() {
    let workspace = Workspace::with(&profile_with_markup());
    assert_eq!(workspace.json("report a.json")["sites"][0]["name"], HOSTILE);
    workspace.put("b.json", known_profile().to_string());
    for view in [
        "report a.json",
        "report a.json --site 17",
        "report a.json --by class",
        "diff b.json a.json",
    ] {
        let text = workspace.stdout(view);
        assert!(text.contains(r"\u{1b}[31m\n😀") && !text.contains('\u{1b}'), "{text}");
    }
    let stacks = workspace.stdout("report a.json --format collapsed");
    let depths: Vec<usize> = stacks.lines().map(|line| line.split(';').count()).collect();
    assert_eq!(depths, [3, 3, 2], "{stacks}");
}

#[test]
fn a_lone_surrogate_stays_visible() {
    let workspace = Workspace::with(&known_profile());
    workspace.put(
        "a.json",
        known_profile().to_string().replace("\"price\"", r#""half\ud83d whole\ud83d\ude00""#),
    );
    assert_contains(&workspace.stdout("report a.json"), &[r"half\ud83d whole😀"]);
}
