//! Compiles the Java sources, for `src/lib.rs` to embed.

#[path = "build/bindings.rs"]
mod bindings;
#[path = "build/jars.rs"]
mod jars;
#[path = "build/javac.rs"]
mod javac;
#[path = "build/shim.rs"]
mod shim;

use std::{env, path::PathBuf};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    jars::build(&out);
    shim::build(&out);
}
