//! Finds the dispatch at the top of a sampled stack, and its mechanism.
//!
//! Unlike a site's own split, this also covers dispatch that has no site: a closure that a library
//! method calls, a property write, a refined call.

use super::attribution::{Activity, Stack};
use crate::profiler::symbols::FrameKind;
use indyscope_profile::{Kind, Mechanism, Owner};

/// The dispatch in which a stack ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dispatch {
    /// The index of its first frame.
    pub start: usize,
    pub mechanism: Mechanism,
}

/// Returns None if the stack is waiting, linking, or running a call's target.
pub fn find_dispatch(stack: &Stack) -> Option<Dispatch> {
    let caller = stack.steps.iter().rposition(|step| {
        let is_program = matches!(step.method.owner, Owner::Application | Owner::Library);
        step.site.is_some() || (is_program && step.method.kind == FrameKind::Code)
    });
    let start = caller.map_or(0, |index| index + 1);
    let initial = match stack.activity {
        Activity::Waiting => return None,
        Activity::Running if stack.ends_in_unknown_method => return None,
        Activity::Running => None,
        Activity::Dispatch | Activity::Fallback => {
            if stack.sites().next_back()?.descriptor.kind == Kind::Switch {
                return Some(Dispatch { start, mechanism: Mechanism::TypeTests });
            }
            Some(Mechanism::MethodHandles)
        }
    };
    let frames = stack.steps[start..].iter().map(|step| &step.method);
    let frames = frames.map(|method| (method.kind, &*method.class, &*method.name));
    classify_frames(initial, frames).map(|found| Dispatch { start: start + found.start, ..found })
}

/// `frames` are the kind, class and method of each frame above the program's, outermost first.
/// `initial` is the mechanism of a site that is known to be dispatching.
fn classify_frames<'a>(
    initial: Option<Mechanism>,
    frames: impl Iterator<Item = (FrameKind, &'a str, &'a str)>,
) -> Option<Dispatch> {
    let mut dispatch = initial.map(|mechanism| Dispatch { start: 0, mechanism });
    // Whether the previous frame forwards a call, so that this one is its target.
    let (mut is_forwarded, mut is_reflecting) = (true, false);
    for (index, (kind, class, method)) in frames.enumerate() {
        let mechanism = Mechanism::from_frame(class, method).or(match kind {
            FrameKind::Linking | FrameKind::Stub => return None,
            FrameKind::Fallback => Some(Mechanism::Reselection),
            FrameKind::Dispatch if class.contains(".vmplugin.") => Some(Mechanism::CacheLookup),
            FrameKind::Dispatch if class.contains("Site") => Some(Mechanism::CacheLookup),
            FrameKind::Dispatch => Some(Mechanism::MethodLookup),
            _ => None,
        });
        if let Some(mechanism) = mechanism {
            let current = dispatch.get_or_insert(Dispatch { start: index, mechanism });
            // A runtime invokes the target that it has selected without leaving its fallback.
            let has_selected = is_forwarded && current.mechanism == Mechanism::Reselection;
            let outer = if has_selected { mechanism } else { current.mechanism };
            (current.mechanism, is_reflecting) = (outer.max(mechanism), false);
        } else if (kind == FrameKind::Code && is_forwarded) || runs_target(class, method) {
            (dispatch, is_reflecting) = (None, false);
        } else if kind == FrameKind::Hidden {
            is_reflecting |= class.contains(".reflect.");
        }
        is_forwarded = kind == FrameKind::Hidden;
    }
    dispatch.map(|found| match is_reflecting {
        true => Dispatch { mechanism: Mechanism::Reflection, ..found },
        false => found,
    })
}

/// Whether a frame of the runtime is a call's target although a lookup calls it directly: JRuby's
/// interpreter, or the hook of one of Groovy's builders.
pub(super) fn runs_target(class: &str, method: &str) -> bool {
    class.ends_with("InterpreterEngine")
        || (class.starts_with("groovy.") && matches!(method, "invokeMethod" | "methodMissing"))
}

#[test]
fn the_innermost_lookup_decides_the_mechanism() {
    use Mechanism::*;
    let handle = (FrameKind::Hidden, "java.lang.invoke.LambdaForm$MH/0x1", "invoke");
    let select =
        (FrameKind::Fallback, "org.codehaus.groovy.vmplugin.v8.IndyInterface", "selectMethod");
    let lookup = (FrameKind::Dispatch, "groovy.lang.MetaClassImpl", "invokeMethod");
    let closure =
        (FrameKind::Dispatch, "org.codehaus.groovy.runtime.metaclass.ClosureMetaClass", "x");
    let reflect = (FrameKind::Hidden, "java.lang.reflect.Method", "invoke");
    let missing = (FrameKind::Code, "groovy.lang.MissingPropertyException", "<init>");
    let builder = (FrameKind::Code, "groovy.util.BuilderSupport", "invokeMethod");
    let map = (FrameKind::Code, "java.util.HashMap", "get");
    let link = (FrameKind::Linking, "java.lang.invoke.MethodHandleNatives", "linkCallSite");
    for (initial, frames, expected) in [
        (Some(MethodHandles), &[handle][..], Some((0, MethodHandles))),
        (Some(MethodHandles), &[handle, select, lookup, map], Some((0, Reselection))),
        (Some(MethodHandles), &[select, handle, lookup], Some((0, MethodLookup))),
        (Some(MethodHandles), &[handle, closure, lookup, missing, map], Some((0, Exceptions))),
        (Some(MethodHandles), &[closure, builder, map], None),
        (None, &[handle, map, closure, lookup], Some((2, ClosureResolution))),
        (None, &[closure, reflect, handle], Some((0, Reflection))),
        (None, &[closure, reflect, map], None),
        (None, &[link, select], None),
        (None, &[reflect, handle], None),
    ] {
        let found = classify_frames(initial, frames.iter().copied());
        assert_eq!(found.map(|found| (found.start, found.mechanism)), expected, "{frames:?}");
    }
}
