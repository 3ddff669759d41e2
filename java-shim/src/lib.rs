//! The agent's Java classes and the public API jar, compiled and embedded.

/// The package `indyscope`, which programs compile against.
pub static API_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/api.jar"));

/// The program that `indyscope demo` runs.
pub static DEMO_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/demo.jar"));

/// A class that the agent defines in `java.lang.invoke`.
pub struct ShimClass {
    /// Its source's folder. The classes of a folder are defined together, when first needed.
    pub group: &'static str,
    /// With slashes.
    pub name: &'static str,
    pub bytes: &'static [u8],
}

pub static SHIM_CLASSES: &[ShimClass] = &include!(concat!(env!("OUT_DIR"), "/shim_classes.rs"));
