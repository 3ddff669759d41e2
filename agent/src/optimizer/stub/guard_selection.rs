//! Chooses which of a stub's assumptions its entry class tests.
//!
//! After construction, only reflection and JNI can assign a final instance field: `Field.set`, a setter
//! handle and `Unsafe` all start from a `Field`. The JDK fills `Class.reflectionData` before it
//! returns the first `Field` of a class, and never sets it back to null. The intercepted
//! `GetFieldID` fills it too. So one test of that field replaces the tests of all the class's final
//! fields, however many objects there are.

use super::callee_optimizer::PollContext;
use super::host::JvmHost;
use indyscope_jvm_glue::Result;
use indyscope_specializer::{AccessPath, Assumption, ClassId, ObjectId, Value};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct GuardSet {
    /// For each class whose final fields are not tested: that it has not been reflected on.
    pub class_guards: Vec<Assumption>,
    /// The index of each assumption to test, and whether an unchecked policy covers it.
    pub assumptions: Vec<(usize, bool)>,
}

/// Under `is_unchecked`, assumptions on `@Static` data are tested only with `check-promises`.
pub fn select_guards(
    host: &mut JvmHost,
    assumptions: &[Assumption],
    is_unchecked: bool,
    poll: &PollContext,
) -> Result<GuardSet> {
    let checks_unchecked = poll.context.options.stubs.check_promises;
    let mut guards = GuardSet::default();
    let mut finals_by_class: BTreeMap<ClassId, Vec<usize>> = BTreeMap::new();
    for (index, assumption) in assumptions.iter().enumerate() {
        match assumption {
            _ if is_unchecked && host.is_on_static_data(assumption) => {
                guards.assumptions.extend(checks_unchecked.then_some((index, true)));
            }
            // A constructor may still be running, and have yet to assign a field that is zero.
            Assumption::Equals(AccessPath::Field(owner, field), value)
                if matches!(**owner, AccessPath::Constant(_))
                    && host.fields[*field].is_untrusted_final
                    && !value.is_default() =>
            {
                finals_by_class.entry(host.fields[*field].class).or_default().push(index);
            }
            _ => guards.assumptions.push((index, false)),
        }
    }
    for (class, indices) in finals_by_class {
        if host.is_record(class)? {
            continue;
        }
        let reflection_data = host.find_reflection_data_field(class)?;
        if indices.len() > 1
            && poll.is_jni_intercepted
            && host.has_unreflected_finals(class, reflection_data)?
        {
            let class_object = Box::new(AccessPath::Constant(ObjectId(class.0)));
            let path = AccessPath::Field(class_object, reflection_data);
            guards.class_guards.push(Assumption::Equals(path, Value::Null));
        } else {
            guards.assumptions.extend(indices.into_iter().map(|index| (index, false)));
        }
    }
    // Earlier assumptions prove that the paths of later ones can be read.
    guards.assumptions.sort_unstable();
    Ok(guards)
}
