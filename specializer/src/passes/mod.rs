//! Optimizes the residual program.
//!
//! Cranelift's own optimizer is off. It knows no ranges, moves arithmetic away from its loads until
//! unrolled code spills, and takes longer than all of these passes.

mod bounds;
mod cfg;
mod conditions;
mod gvn;
mod if_conversion;
mod induction;
mod licm;
mod predication;
mod simplify_cfg;
mod verify;

pub(crate) use cfg::{Cfg, reverse_postorder};
pub(crate) use induction::find_loops;
#[cfg(test)]
pub(crate) use verify::{Violation, verify};

use crate::ir::{ExitId, Function, Terminator};

/// A name, and the function that runs the pass.
pub(crate) type Pass = (&'static str, Box<dyn Fn(&mut Function)>);

/// The passes in order. They leave the blocks in reverse postorder, and no
/// [`Op::Bounds`](crate::ir::Op::Bounds).
///
/// With `optimistic_exit`, a bounds check may also cover accesses that only some paths after it make.
/// With `predication_exit`, one ahead of a loop may cover all its iterations.
pub(crate) fn build_pipeline(
    optimistic_exit: Option<ExitId>,
    predication_exit: Option<ExitId>,
) -> Vec<Pass> {
    fn pass(name: &'static str, run: impl Fn(&mut Function) + 'static) -> Pass {
        (name, Box::new(run))
    }
    let simplify = || pass("simplify_cfg", simplify_cfg::run);
    let mut passes = vec![pass("unify_returns", if_conversion::unify_returns), simplify()];
    for _ in 0..2 {
        let gvn = pass("gvn", move |function| {
            gvn::run(function, bounds::Mode::Merge { optimistic_exit })
        });
        passes.extend([gvn, simplify(), pass("if_conversion", if_conversion::run), simplify()]);
    }
    passes.extend(
        predication_exit
            .map(|exit| pass("predication", move |function| predication::run(function, exit))),
    );
    passes.extend([
        pass("expand_bounds", |function| gvn::run(function, bounds::Mode::Expand)),
        simplify(),
        pass("licm", licm::run),
        pass("choose_fall_throughs", choose_fall_throughs),
        simplify(),
    ]);
    passes
}

/// Runs `pipeline` on `function`. A debug build panics if a pass breaks an invariant.
pub(crate) fn optimize(function: &mut Function, pipeline: &[Pass]) {
    let verify_after = |name: &str, function: &Function| {
        if cfg!(debug_assertions)
            && let Err(violation) = verify::verify(function)
        {
            panic!("after {name}, {violation}:\n{function}");
        }
    };
    verify_after("evaluation", function);
    for (name, run) in pipeline {
        run(function);
        verify_after(name, function);
    }
}

/// Cranelift lays a branch's second target out next. That should be the one that stays in the loop,
/// or else the one that comes first in the source.
fn choose_fall_throughs(function: &mut Function) {
    let depths = Cfg::new(&function.blocks).loop_depths();
    let Function { graph, blocks } = function;
    for block in blocks.iter_mut() {
        if let Terminator::Branch(condition, [first, second]) = block.end
            && depths[first] >= depths[second]
        {
            block.end = Terminator::Branch(graph.not(condition), [second, first]);
            block.body.append(&mut graph.body);
        }
    }
}
