//! Tells the command where Cargo leaves the agent library, so that it can embed it.
//!
//! The agent is an ordinary dependency, so Cargo has built it by the time the command is compiled.

use std::{env, fs::File, path::PathBuf};

fn main() {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    // Cargo keeps a path right when the checkout is moved or copied only if it starts with
    // `OUT_DIR`, which is `PROFILE/build/PACKAGE/out`.
    let profile_dir = out_dir.join("../../..");
    let extension =
        if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos") { "dylib" } else { "so" };
    let library = profile_dir.join("deps").join("libindyscope").with_extension(extension);
    // `cargo check` links nothing, yet the file must exist. A real build replaces it.
    let _ = File::create_new(&library);
    println!("cargo::rustc-env=INDYSCOPE_AGENT_LIBRARY={}", library.display());
    println!("cargo::rerun-if-changed=build.rs");
}
