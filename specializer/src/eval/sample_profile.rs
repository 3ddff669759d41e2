//! Which methods the sampled call runs. Library code has large paths that real calls never take,
//! such as a fallback to `BigInteger`. If those break a budget, calls into them become side exits.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::time::Instant;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::binding_times::BindingTimes;
use super::{EvalInterrupt, Evaluator, Step};
use crate::ir::{Terminator, ValueId};
use crate::metadata::{MetadataCache, ResolvedMethod};
use crate::{Argument, ExitReason, Request};

/// The ids of the methods that the sampled call of `method` enters until it returns or takes a side
/// exit. `None` if that call branches on anything that is not known.
pub(super) fn profile_sampled_call(
    metadata: &mut MetadataCache,
    request: &Request,
    method: &Rc<ResolvedMethod>,
    deadline: Instant,
) -> Option<FxHashSet<u32>> {
    let make_constant = |&(Argument::Constant(value) | Argument::Dynamic(value)): &Argument| {
        Argument::Constant(value)
    };
    let arguments = request.arguments.iter().map(make_constant).collect();
    let request = Request { arguments, dynamic_paths: Vec::new(), ..request.clone() };
    let mut binding_times = BindingTimes::new(&request);
    let mut evaluator =
        Evaluator::new(metadata, &request, &mut binding_times, usize::MAX, deadline);
    evaluator.entered_methods = Some(FxHashSet::default());
    let outcome = evaluator.enter_root(method);
    let has_ended = matches!(
        evaluator.run_block(outcome),
        EvalInterrupt::Terminator(Terminator::Return(_)) | EvalInterrupt::Exit(_)
    );
    evaluator.entered_methods.filter(|_| has_ended)
}

/// Names a call of `method`, in the same way in every compilation.
fn cold_call_exit_key(method: &ResolvedMethod) -> u64 {
    FxBuildHasher.hash_one((&method.class_name, &method.name, &method.descriptor))
}

impl Evaluator<'_, '_> {
    /// Whether this pass only runs the sampled call, so that it never merges.
    pub(super) fn is_profiling(&self) -> bool {
        self.entered_methods.is_some()
    }

    /// Takes a side exit if `method` is cold, unless calls have been seen to need it or its caller.
    pub(super) fn prune_cold_call(&mut self, method: &ResolvedMethod) -> Step {
        if let Some(entered) = &mut self.entered_methods {
            entered.insert(method.id);
        }
        let Some(hot) = &self.binding_times.hot_methods else { return Ok(()) };
        let exit_key = cold_call_exit_key(method);
        if hot.contains(&method.id)
            || self.state.frames.last().is_none_or(|caller| !hot.contains(&caller.point.method))
            || self.taken_exit_values(exit_key).next().is_some()
        {
            return Ok(());
        }
        let exit = self.exit_here(ExitReason::ColdCall(method.display()), Some(exit_key));
        Err(EvalInterrupt::Terminator(Terminator::Exit { exit, payload: ValueId::NONE }))
    }
}
