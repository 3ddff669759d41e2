//! The options of native stubs.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct StubOptions {
    /// The most that all stubs' code and tables may take.
    pub memory_bytes: usize,
    /// Whether a stub must prove faster than the original to stay.
    pub benchmarks_stubs: bool,
    pub check_promises: bool,
    pub perf_map: bool,
    pub ir_file: Option<PathBuf>,
}

impl Default for StubOptions {
    fn default() -> StubOptions {
        StubOptions {
            memory_bytes: 32 << 20,
            benchmarks_stubs: true,
            check_promises: false,
            perf_map: false,
            ir_file: None,
        }
    }
}
