use crate::{Workspace, assert_contains, known_profile};
use flate2::{Compression, write::GzEncoder};
use indyscope_integration_tests::test_size;
use serde_json::{Value, json};
use std::{fs, io::Write, os::unix::fs::symlink};

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn a_profile_reads_the_same_however_it_was_saved() {
    let workspace = Workspace::with(&known_profile());
    let pretty = format!("{:#}\n", known_profile());
    let utf16 = format!("\u{feff}{pretty}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        gzipped(pretty.as_bytes()),
        pretty.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{pretty}").into_bytes(),
        utf16,
    ] {
        workspace.put("saved.json", bytes);
        assert_eq!(workspace.json("report saved.json"), known_profile());
    }
}

#[test]
fn one_bad_file_of_many_is_named_with_the_cause() {
    let workspace = Workspace::with(&known_profile());
    let whole = known_profile().to_string();
    let changed = |from: &str, to: &str| whole.replace(from, to).into_bytes();
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (whole.as_bytes()[..whole.len() / 2].to_vec(), "cut off"),
        (gzipped(whole.as_bytes())[..200].to_vec(), "cut off"),
        (b"main;work 12\n".to_vec(), "not an indyscope profile"),
        (br#"{"name": "a package"}"#.to_vec(), "not an indyscope profile"),
        (changed("\"format\":1", "\"format\":2"), "format 2, newer"),
        (changed("\"calls\":40", "\"calls\":-40"), "damaged"),
        (changed("\"frame\":4", "\"frame\":40"), "missing frame"),
    ] {
        workspace.put("bad.json", bytes);
        let outcome = workspace.try_run("report a.json bad.json a.json -o out.json");
        assert_eq!(
            (outcome.status.code(), outcome.stderr.lines().count()),
            (Some(1), 1),
            "{outcome}"
        );
        assert_contains(&outcome.stderr, &["bad.json: ", cause]);
        assert!(!workspace.path("out.json").exists());
    }
}

fn make_extreme(value: &mut Value, name: &str, random: &mut fastrand::Rng) {
    let is_small =
        ["id", "bci", "line", "pid", "max_depth", "entries", "versions", "site"].contains(&name);
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, value)| make_extreme(value, name, random))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| make_extreme(item, name, random)),
        _ if ["format", "frame", "parent"].contains(&name)
            || !value.is_number()
            || random.bool() => {}
        _ => {
            *value =
                json!([0, 1, if is_small { u32::MAX.into() } else { u64::MAX }][random.usize(..3)])
        }
    }
}

#[test]
fn extreme_figures_break_no_view() {
    for seed in 0..test_size(12) {
        let mut profile = known_profile();
        profile["findings"] = json!([]);
        make_extreme(&mut profile, "", &mut fastrand::Rng::with_seed(seed));
        let workspace = Workspace::with(&profile);
        workspace.put("b.json", known_profile().to_string());
        for view in [
            "report a.json b.json a.json --all",
            "report a.json --site price",
            "report a.json --by kind",
            "report a.json --suggest",
            "report a.json -o a.html",
            "report a.json -o a.pb.gz",
            "diff a.json b.json",
            "diff b.json a.json",
        ] {
            workspace.stdout(view);
        }
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let workspace = Workspace::with(&known_profile());
    fs::File::create(workspace.path("huge.json")).unwrap().set_len(1 << 40).unwrap();
    assert_contains(
        &workspace.try_run("report huge.json").stderr,
        &["huge.json", "the limit is 512 MiB"],
    );
}

#[test]
fn a_report_never_replaces_its_input() {
    let workspace = Workspace::with(&known_profile());
    assert_contains(
        &workspace.try_run("report a.json --kind switch -o ./a.json").stderr,
        &["both an input"],
    );
    assert_eq!(workspace.json("report a.json"), known_profile());
}

#[test]
fn source_reads_nothing_outside_its_directory() {
    let workspace = Workspace::with(&known_profile());
    workspace.put("outside/Secret.groovy", "private text\n".repeat(9));
    workspace.put("sources/Open.groovy", "public text\n".repeat(9));
    symlink(workspace.path("outside/Secret.groovy"), workspace.path("sources/Link.groovy"))
        .unwrap();
    symlink(workspace.path("outside"), workspace.path("sources/linked")).unwrap();
    let page_for = |file: &str| {
        let mut profile = known_profile();
        profile["sites"][0]["file"] = json!(file);
        profile["findings"][0]["place"] = json!(format!("{file}:7"));
        workspace.put("a.json", profile.to_string());
        workspace.stdout("report a.json --source sources --format html")
    };
    assert!(page_for("Open.groovy").contains("public text"));
    let absolute = workspace.path("outside/Secret.groovy").display().to_string();
    for file in ["../outside/Secret.groovy", &absolute, "Link.groovy", "linked/Secret.groovy"] {
        assert!(!page_for(file).contains("private text"), "{file}");
    }
}
