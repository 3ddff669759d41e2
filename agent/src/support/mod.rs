//! What every layer may use, and what knows nothing of call sites.

pub mod baseline;
pub mod call_graph;
pub mod clock;
pub mod interner;
pub mod log;
pub mod metadata;
pub mod threads;

use indyscope_jvm_glue::Jvmti;

#[derive(Clone, Copy)]
pub struct Jvm {
    pub jvmti: Jvmti,
    /// The feature release, such as 21.
    pub release: u32,
}

pub fn get_host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
