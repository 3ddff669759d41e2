//! Makes loaded classes link their sites again: a retransformed class gets a new constant pool.

use crate::context::Context;
use crate::options::Globs;
use crate::shim::bindings::origins;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JClass;
use indyscope_jvm_glue::{Error, Jvmti, Result};

/// The JVM stops all threads for each batch, and the more classes, the longer.
const BATCH_SIZE: usize = 50;

/// Returns how many classes link again.
pub fn relink_matching(env: &mut Env, context: &Context, globs: &Globs) -> Result<usize> {
    let (jvmti, scope) = (context.jvm.jvmti, &context.options.scope);
    let mut chosen = Vec::new();
    jvmti.for_each_class(env, |env, class| {
        let (name, file) = (jvmti.class_name(class).unwrap_or_default(), jvmti.source_file(class));
        // Arrays and hidden classes cannot be retransformed.
        if !name.contains(['[', '/'])
            && globs.matches(&name, file.as_deref())
            && has_sites(jvmti, class)
            && scope.admits(&name, file.as_deref(), is_in_jdk(env, class))
        {
            chosen.extend(env.new_global_ref(class));
        }
    })?;
    let classes: Vec<&JClass> = chosen.iter().map(|class| &**class).collect();
    let mut relinked = 0;
    for batch in classes.chunks(BATCH_SIZE) {
        // One class that the JVM refuses fails its whole batch.
        relinked += match jvmti.retransform(batch) {
            Ok(()) => batch.len(),
            Err(_) => batch.chunks(1).filter(|class| jvmti.retransform(class).is_ok()).count(),
        };
    }
    if relinked > 0 {
        context.metadata.add_diagnostic(format!(
            "Classes that match {} have linked again, but for methods that were running then.",
            globs.patterns().join(" or ")
        ));
    }
    match classes.len() - relinked {
        0 => Ok(relinked),
        refused => Err(Error::Other(format!(
            "relinked {relinked} classes, but the JVM would not retransform {refused} more"
        ))),
    }
}

/// A class that is not yet prepared has linked none, and retransforming it would load others early.
fn has_sites(jvmti: Jvmti, class: &JClass) -> bool {
    jvmti.class_methods(class).is_ok()
}

fn is_in_jdk(env: &mut Env, class: &JClass) -> bool {
    origins::in_jdk(env, class).inspect_err(|_| env.exception_clear()).unwrap_or(true)
}
