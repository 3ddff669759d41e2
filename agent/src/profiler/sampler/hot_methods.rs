//! The compilation state of the hottest methods, as rows of the profile.

use indyscope_jvm_glue::MethodId;
use indyscope_jvm_glue::hotspot::MethodStateReader;
use indyscope_profile::{Frame, HotMethod};

/// Returns a row for each of `methods` that is still loaded and has bytecode.
pub fn describe_methods(methods: Vec<(MethodId, Frame)>) -> Vec<HotMethod> {
    let reader = (!methods.is_empty()).then(MethodStateReader::open).flatten();
    let describe = |(id, Frame { class, method, file, line, .. })| {
        let state = reader.as_ref()?.read_state(id).filter(|state| state.bytecode_bytes > 0)?;
        Some(HotMethod {
            class,
            method,
            file,
            line,
            bytecode_bytes: state.bytecode_bytes,
            tier: state.tier,
            deoptimizations: state.deoptimizations,
            too_large: state.is_too_large,
        })
    };
    methods.into_iter().filter_map(describe).collect()
}
