use crate::{Workspace, assert_contains, known_profile};
use serde_json::{Value, json};

/// The stored run in another JVM, which gave its sites other ids and a class another suffix.
fn run(ids_from: u64, suffix: &str) -> Value {
    let mut profile = known_profile();
    let renumber = |id: &mut Value| *id = json!(id.as_u64().map(|id| ids_from - id));
    profile["sites"].as_array_mut().unwrap().iter_mut().for_each(|site| renumber(&mut site["id"]));
    let frames = profile["samples"]["frames"].as_array_mut().unwrap();
    frames.iter_mut().for_each(|frame| renumber(&mut frame["site"]));
    renumber(&mut profile["findings"][0]["site"]);
    profile["sites"][0]["class"] = json!(format!("com.acme.Cart$$SpringCGLIB$${suffix}"));
    profile["sites"][0]["receivers"][0]["type"] = json!(format!("Shop$$Lambda/0x0000{suffix}"));
    profile
}

#[test]
fn profiles_merge_by_place_whatever_their_ids_and_suffixes() {
    let workspace = Workspace::with(&run(100, "1a2b"));
    workspace.put("b.json", run(101, "ffe0").to_string());
    let merged = workspace.json("report a.json b.json");
    let price = &merged["sites"][0];
    assert_eq!(merged["sites"].as_array().unwrap().len(), 5);
    assert_eq!([&price["calls"], &price["max_depth"]], [2_000_000, 1]);
    assert_eq!(price["receivers"][0], json!({"type": "Shop$$Lambda/0x*", "count": 800_000}));
    assert_eq!(price["split"]["dispatch_ns"], 6_000_000_000u64);
    assert_eq!(merged["findings"].as_array().unwrap().len(), 1);
    assert_eq!(merged["findings"][0]["site"], price["id"]);
    assert_eq!(merged["samples"]["frames"][1]["site"], price["id"]);
    assert_eq!(merged["invalidations"][0]["count"], 1000);
    assert_eq!(merged["timeline"]["invalidations"], json!([1000, 0, 0, 0]));
    assert_eq!(merged["timeline"]["relinks_by_site"][0]["relinks"], json!([4]));
    assert_contains(
        &workspace.stdout("report a.json b.json"),
        &["(6.00 s of 16.0 s)", "in 2 of 2 profiles"],
    );
}

#[test]
fn merging_in_steps_equals_merging_at_once() {
    let workspace = Workspace::with(&run(100, "1a2b"));
    workspace.put("b.json", run(101, "ffe0").to_string());
    workspace.put("c.json", run(102, "0c0c").to_string());
    workspace.stdout("report a.json b.json -o ab.json");
    assert_eq!(
        workspace.json("report ab.json c.json"),
        workspace.json("report a.json b.json c.json")
    );
}
