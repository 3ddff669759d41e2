//! Checks the structure of `agent/src` that ARCHITECTURE.md describes.

use std::fs;
use std::path::{Path, PathBuf};

/// A module imports only from earlier layers.
const LAYERS: &[&[&str]] = &[
    &["support"],
    &["options", "shim"],
    &["sites"],
    &["context"],
    &["instrumentation", "profiler", "optimizer"],
    &["report", "control"],
    &["agent"],
    &["entry"],
];

const MAX_STATICS: usize = 10;

struct SourceFile {
    /// Relative to `agent/src`.
    path: PathBuf,
    text: String,
}

fn read_sources() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("lib.rs") {
            let text = fs::read_to_string(&path).unwrap();
            files.push(SourceFile { path: path.strip_prefix(&root).unwrap().into(), text });
        }
    }
    files
}

fn get_layer(module: &str) -> usize {
    let layer = LAYERS.iter().position(|modules| modules.contains(&module));
    layer.unwrap_or_else(|| panic!("module {module:?} is in no layer"))
}

fn get_leading_identifier(text: &str) -> &str {
    text.trim().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The top-level modules that the paths from `root` in `text` name, in braces too.
fn list_imported_modules<'a>(text: &'a str, root: &str) -> Vec<&'a str> {
    let mut modules = Vec::new();
    for path in text.split(root).skip(1) {
        modules.push(get_leading_identifier(path));
        let mut depth = 0;
        for (index, letter) in path.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => modules.push(get_leading_identifier(&path[index + 1..])),
                _ => {}
            }
        }
    }
    modules.retain(|module| !module.is_empty());
    modules
}

#[test]
fn imports_are_found_in_every_form() {
    let text = "use crate::{a::{x, y}, b}; fn f() { crate::c::g({ z }) }";
    assert_eq!(list_imported_modules(text, "crate::"), ["a", "b", "c"]);
}

#[test]
fn imports_point_to_lower_layers() {
    let mut violations = Vec::new();
    for SourceFile { path, text } in read_sources() {
        let module = get_leading_identifier(path.to_str().unwrap());
        let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
        // An inline test module is one level deeper, so there this many `super`s stay inside.
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut imported = list_imported_modules(&text, "crate::");
        imported.extend(list_imported_modules(product, &"super::".repeat(depth)));
        for other in imported {
            if other != module && get_layer(other) >= get_layer(module) {
                violations.push(format!("{} imports {other}", path.display()));
            }
        }
    }
    assert_eq!(violations, [""; 0]);
}

#[test]
fn statics_are_few_and_documented() {
    let mut statics = Vec::new();
    for SourceFile { path, text } in read_sources() {
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        for (index, line) in lines.iter().enumerate() {
            if line.split(' ').take(2).any(|word| word == "static") && !line.starts_with("//") {
                assert!(lines[index - 1].starts_with("///"), "{}: {line}", path.display());
                statics.push(format!("{}: {line}", path.display()));
            }
        }
    }
    assert!((1..=MAX_STATICS).contains(&statics.len()), "{statics:#?}");
}

#[test]
fn only_the_macro_and_the_load_functions_export_symbols() {
    let mut exports = Vec::new();
    for SourceFile { path, text } in read_sources() {
        let count = text.matches("export_name").count() + text.matches("no_mangle").count();
        exports.extend((count > 0).then(|| format!("{} {count}", path.display())));
    }
    exports.sort();
    assert_eq!(exports, ["entry/mod.rs 2", "entry/natives/mod.rs 1"]);
}
