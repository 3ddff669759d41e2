//! Moves long runs of guards on constant objects into methods of their own, since the JVM compiles
//! no method above a size limit. The guards stay in their order.

use super::{EntryClass, EntryClassSpec, Writer};
use indyscope_class_file::{ClassWriter, Type, access, opcode::*};
use indyscope_jvm_glue::{Error, Result};
use indyscope_specializer::{AccessPath, Assumption};

/// With more guards than this, runs of up to this many become methods.
const MAX_INLINE_GUARDS: usize = 100;
const MIN_METHOD_GUARDS: usize = 8;
pub const DESCRIPTOR: &str = "()Z";

pub enum GuardStep<'a> {
    /// A guard in the entry method, and whether an unchecked policy covers it.
    Inline(&'a Assumption, bool),
    /// The name of a method that returns whether its guards pass.
    Call(String),
}

/// Whether testing `assumption` needs no argument, and proves nothing that later code relies on to read memory.
fn is_self_contained(assumption: &Assumption) -> bool {
    matches!(assumption, Assumption::Equals(AccessPath::Field(owner, _) | AccessPath::Element(owner, _), _)
        if matches!(**owner, AccessPath::Constant(_)))
}

/// Adds the guard methods to `class` and their constants to `entry`. Returns the entry method's steps.
pub fn generate_guard_methods<'a>(
    spec: &'a EntryClassSpec,
    class: &mut ClassWriter,
    entry: &mut EntryClass,
) -> Result<Vec<GuardStep<'a>>> {
    let (guards, assumptions) = (&spec.guards.assumptions, &spec.code.stub.assumptions);
    let is_movable = |&(index, is_unchecked): &(usize, bool)| {
        !is_unchecked && is_self_contained(&assumptions[index])
    };
    let mut steps: Vec<_> =
        spec.guards.class_guards.iter().map(|guard| GuardStep::Inline(guard, false)).collect();
    let runs = guards.chunk_by(|one, next| is_movable(one) && is_movable(next));
    for run in runs.flat_map(|run| run.chunks(MAX_INLINE_GUARDS)) {
        if guards.len() <= MAX_INLINE_GUARDS || run.len() < MIN_METHOD_GUARDS {
            steps.extend(run.iter().map(|&(index, is_unchecked)| {
                GuardStep::Inline(&assumptions[index], is_unchecked)
            }));
            continue;
        }
        let name = format!("testGuards{}", steps.len());
        let mut code = class.method(access::STATIC, &name, DESCRIPTOR);
        code.annotate(spec.hidden_annotation);
        let mut writer = Writer::new(spec, std::mem::take(entry), code);
        let miss = writer.miss;
        run.iter().try_for_each(|&(index, _)| writer.emit_guard(&assumptions[index], miss))?;
        writer.code.push_int(1).return_value(Type::Int);
        let max_locals = writer.next_slot();
        writer.locals.clear();
        writer.bind_label(miss).code.op(ICONST_0).return_value(Type::Int);
        *entry = writer.entry;
        writer.code.finish(8, max_locals).map_err(Error::other)?;
        steps.push(GuardStep::Call(name));
    }
    Ok(steps)
}
