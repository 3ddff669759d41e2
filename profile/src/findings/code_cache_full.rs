//! The JVM has run out of room for compiled code.

use super::{Diagnosis, Evidence};
use crate::units::bytes;

pub(super) const NAME: &str = "code-cache-full";

pub(super) fn find(evidence: &Evidence) -> Vec<Diagnosis> {
    let process = &evidence.profile.process;
    let Some(jit) = process.jit.as_ref().filter(|jit| jit.code_cache_filled) else {
        return Vec::new();
    };
    let message = format!(
        "The code cache has filled up: it grew to {} of {}. While it is full the JIT stops, so \
         sites may be slow only because they are interpreted.",
        bytes(jit.code_cache_used_bytes),
        bytes(jit.code_cache_bytes)
    );
    // The JVM takes at most 2 GiB, and 240 MiB by default.
    let megabytes = (jit.code_cache_bytes >> 19).clamp(240, 2047);
    let advice = format!(
        "Start the JVM with -XX:ReservedCodeCacheSize={megabytes}m (now {}).",
        bytes(jit.code_cache_bytes)
    );
    // Samples do not tell interpreted frames apart, so the cost is a guess that ranks it high.
    vec![Diagnosis::new("the code cache".into(), evidence.running_ns / 2, message, advice)]
}
