//! What a frame does in a call through a site.

use super::{Method, owner};
use crate::shim::bindings::adapter;
use crate::support::interner::intern;
use indyscope_profile::Owner;

/// Stacks show only `Code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    Code,
    /// Finds or checks a call's target.
    Dispatch,
    /// Selects a target anew after the runtime's cache has missed.
    Fallback,
    /// Passes a call on.
    Hidden,
    /// Builds or changes method handles.
    Handles,
    /// Links a site, which is not yet a call of it.
    Linking,
    /// The agent's entry and exit filters.
    Filter,
    /// Enters a native stub, which does the work of the method that it replaces.
    Stub,
}

impl FrameKind {
    /// The kind that `method` of `class` has without any adapter.
    pub(super) fn of_jdk_method(class: &str, method: &str) -> FrameKind {
        let Some(name) = class.strip_prefix("java.lang.invoke.") else {
            let reflects = class.starts_with("jdk.internal.reflect.")
                && method.starts_with("invoke")
                || class == "java.lang.reflect.Method" && method == "invoke";
            return if reflects || class.contains("$$Lambda") || class.contains("$$Indyscope") {
                FrameKind::Hidden
            } else {
                FrameKind::Code
            };
        };
        match name {
            "IndyscopeFilter" | "IndyscopeSuspension" => FrameKind::Filter,
            _ if name.starts_with("IndyscopeLinker") && method == "begin" => FrameKind::Filter,
            "MethodHandleNatives" if method == "linkCallSite" => FrameKind::Linking,
            _ if name.split('/').next() == Some("IndyscopeStub") => FrameKind::Stub,
            "SwitchPoint" => FrameKind::Code,
            "MethodHandle" if method.starts_with("invoke") => FrameKind::Hidden,
            "MethodHandleImpl" => FrameKind::Hidden,
            _ if name.starts_with("LambdaForm$") && name.contains('/') => FrameKind::Hidden,
            _ if name.ends_with("$Holder") || name.starts_with("Indyscope") => FrameKind::Hidden,
            _ => FrameKind::Handles,
        }
    }
}

/// Classifies `method` by the `constant` that its adapter has answered.
pub(super) fn apply_adapter_constant(constant: i32, method: &mut Method) {
    method.kind = match constant {
        adapter::DISPATCH => FrameKind::Dispatch,
        adapter::FALLBACK => FrameKind::Fallback,
        adapter::HIDDEN => FrameKind::Hidden,
        _ => method.kind,
    };
    if constant != adapter::PROGRAM {
        (method.owner, method.library) = (Owner::Runtime, None);
    } else {
        // A runtime gives the classes that it compiles its own origin, so only the file tells.
        method.library = method.file.as_deref().and_then(owner::gem).map(intern);
        method.owner = if method.library.is_some() { Owner::Library } else { Owner::Application };
    }
}
