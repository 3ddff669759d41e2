//! Reads a sampled stack: which sites it is inside of, and what the innermost one is doing.

use super::Sample;
use super::mechanisms::runs_target;
use crate::context::Context;
use crate::profiler::symbols::{FrameKind, Method, Symbols};
use crate::sites::Site;
use indyscope_jvm_glue::StackFrame;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Kind, Owner};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Running,
    Dispatch,
    Fallback,
    Waiting,
}

pub struct Step {
    pub frame: StackFrame,
    pub method: Arc<Method>,
    /// The profiled site that the frame is calling through.
    pub site: Option<Arc<Site>>,
}

pub struct Stack {
    /// Outermost first.
    pub steps: Vec<Step>,
    pub activity: Activity,
    /// Whether the innermost frame has no method id, and so is missing from `steps`.
    pub ends_in_unknown_method: bool,
}

impl Stack {
    pub fn resolve(
        env: &mut Env,
        context: &Context,
        symbols: &mut Symbols,
        sample: &Sample,
    ) -> Stack {
        let mut steps: Vec<Step> = Vec::with_capacity(sample.frames.len());
        let (mut in_filter, mut ends_in_unknown_method) = (false, false);
        for &frame in sample.frames.iter().rev() {
            ends_in_unknown_method = frame.method.is_null();
            let method =
                (!ends_in_unknown_method).then(|| symbols.method(env, context, frame.method));
            let Some(method) = method.flatten() else { continue };
            in_filter = method.kind == FrameKind::Filter;
            if in_filter || method.kind == FrameKind::Linking {
                // The call has not begun, or is over.
                let caller = steps
                    .iter_mut()
                    .rfind(|step| step.site.is_some() || step.method.kind != FrameKind::Hidden);
                caller.into_iter().for_each(|caller| caller.site = None);
            }
            if in_filter {
                break;
            }
            let may_hold_sites = method.kind != FrameKind::Hidden || method.owner != Owner::Jdk;
            let site =
                may_hold_sites.then(|| context.registry.find_by_instruction(frame)).flatten();
            steps.push(Step {
                frame,
                method,
                site: site.filter(|site| site.counters.is_enabled()),
            });
        }
        let innermost =
            steps.iter().enumerate().rev().find_map(|(at, step)| Some((at, step.site.as_ref()?)));
        let activity = match innermost {
            _ if sample.is_waiting => Activity::Waiting,
            Some((at, site)) if !in_filter && site.descriptor.has_adapter => {
                let inside = steps[at + 1..].iter().map(|Step { method, .. }| {
                    match runs_target(&method.class, &method.name) {
                        true => (FrameKind::Code, Owner::Application),
                        false => (method.kind, method.owner),
                    }
                });
                // A method without an id is most likely one of a script.
                let unknown = ends_in_unknown_method.then_some((FrameKind::Code, Owner::Runtime));
                classify_activity(site.descriptor.kind, inside.chain(unknown))
            }
            _ => Activity::Running,
        };
        Stack { steps, activity, ends_in_unknown_method }
    }

    /// Outermost first, and a recursive site as often as it is open.
    pub fn sites(&self) -> impl DoubleEndedIterator<Item = &Site> {
        self.steps.iter().filter_map(|step| step.site.as_deref())
    }
}

/// A call is still being dispatched until a hidden frame has passed it to some code. Code that a lookup
/// calls directly, such as a map's, is part of the lookup, unless it is the program's own.
fn classify_activity(kind: Kind, frames: impl Iterator<Item = (FrameKind, Owner)>) -> Activity {
    // These sites have no lookup: their handles are their work.
    if matches!(
        kind,
        Kind::Lambda | Kind::LambdaBody | Kind::Concat | Kind::Record | Kind::Promoted
    ) {
        return Activity::Running;
    }
    // Matching the labels is all that this site does, whichever JDK methods it calls for that.
    if kind == Kind::Switch {
        return Activity::Dispatch;
    }
    let (mut activity, mut passed_on) = (Activity::Dispatch, true);
    for (frame_kind, owner) in frames {
        match frame_kind {
            FrameKind::Hidden => passed_on = true,
            FrameKind::Stub => return Activity::Running,
            FrameKind::Fallback => (activity, passed_on) = (Activity::Fallback, false),
            FrameKind::Dispatch if passed_on => (activity, passed_on) = (Activity::Dispatch, false),
            FrameKind::Code
                if passed_on || matches!(owner, Owner::Application | Owner::Library) =>
            {
                return Activity::Running;
            }
            _ => passed_on = false,
        }
    }
    activity
}

#[test]
fn dispatch_ends_where_a_hidden_frame_reaches_code() {
    let [hidden, lookup, fallback, jdk, own] = [
        (FrameKind::Hidden, Owner::Jdk),
        (FrameKind::Dispatch, Owner::Runtime),
        (FrameKind::Fallback, Owner::Runtime),
        (FrameKind::Code, Owner::Jdk),
        (FrameKind::Code, Owner::Application),
    ];
    let of =
        |frames: &[(FrameKind, Owner)]| classify_activity(Kind::Groovy, frames.iter().copied());
    assert_eq!(of(&[hidden]), Activity::Dispatch);
    assert_eq!(of(&[hidden, lookup, jdk]), Activity::Dispatch);
    assert_eq!(of(&[hidden, lookup, fallback, lookup, jdk]), Activity::Fallback);
    assert_eq!(of(&[hidden, lookup, hidden, jdk]), Activity::Running);
    assert_eq!(of(&[hidden, fallback, own, lookup]), Activity::Running);
    assert_eq!(of(&[hidden, (FrameKind::Stub, Owner::Jdk), hidden]), Activity::Running);
    assert_eq!(classify_activity(Kind::Switch, [hidden, jdk].into_iter()), Activity::Dispatch);
    assert_eq!(classify_activity(Kind::Concat, [hidden].into_iter()), Activity::Running);
}
