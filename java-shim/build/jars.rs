//! Builds the two jars that the command carries: the public API and the demo.

use crate::{bindings, javac};
use std::{fs, path::Path};

pub fn build(out: &Path) {
    // Indy concatenation would add sites of the API's own to the user's profile.
    jar("api", &["-XDstringConcat=inline"], "Automatic-Module-Name: indyscope\n", out);
    bindings::write_reply_fields(&out.join("api/indyscope"), &out.join("reply_fields.rs"));
    let api_classes = out.join("api").display().to_string();
    let manifest = "Main-Class: demo.Shop\nClass-Path: api.jar\n";
    jar("demo", &["-cp", &api_classes, "-XDstringConcat=inline"], manifest, out);
}

/// Makes `NAME.jar` of every source file in the directory `NAME`.
fn jar(name: &str, flags: &[&str], manifest: &str, out: &Path) {
    let (classes, manifest_file) = (out.join(name), out.join(name).with_extension("mf"));
    javac::compile(Path::new(name), &classes, &[&["--release", "11", "-g"], flags].concat());
    fs::write(&manifest_file, manifest).expect("a file for the manifest");
    let mut jar = javac::tool("jar");
    jar.arg("cfm").arg(classes.with_extension("jar")).arg(manifest_file);
    javac::run(jar.arg("-C").arg(classes).arg("."));
}
