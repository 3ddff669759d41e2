//! Explains a pattern that chose no call.

use super::rewrite_log::join_names;
use crate::options::MethodPattern;
use crate::options::method_pattern::{NamePattern, dotted};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Jvmti, Result};
use std::collections::BTreeSet;
use strsim::osa_distance;

const NEAREST_CLASSES: usize = 20;
const NAMES_SHOWN: usize = 3;

/// `named` are the classes that have a method of the pattern.
pub fn explain(
    env: &mut Env,
    jvmti: Jvmti,
    pattern: &MethodPattern,
    named: &BTreeSet<String>,
) -> String {
    let why = match pattern {
        _ if !named.is_empty() => format!(
            "It names a method of {}, but no class loaded under the agent calls that directly. \
             If it is called through an interface, name the interface's method.",
            join_names(named.iter().take(NAMES_SHOWN))
        ),
        MethodPattern::Annotated => {
            "No class that was loaded has a method marked @Specialize.".into()
        }
        MethodPattern::Named(pattern) => format!(
            "The nearest names are {}.",
            join_names(&find_nearest_names(env, jvmti, pattern).unwrap_or_default())
        ),
    };
    format!("{pattern} matched nothing. {why}")
}

/// The loaded methods, as `CLASS::METHOD`, that the user most likely meant.
fn find_nearest_names(env: &mut Env, jvmti: Jvmti, pattern: &NamePattern) -> Result<Vec<String>> {
    let mut classes = Vec::new();
    jvmti.for_each_class(env, |_, class| {
        let name = jvmti.class_name(class).unwrap_or_default();
        if !name.contains(['[', '/']) && !name.starts_with("java.lang.invoke.Indyscope") {
            classes.push((
                class_distance(pattern, &name),
                name,
                jvmti.class_methods(class).unwrap_or_default(),
            ));
        }
    })?;
    classes.sort();
    let matching = classes.iter().take_while(|(distance, ..)| *distance == 0).count();
    let mut ranked = BTreeSet::new();
    for (distance, class, methods) in classes.iter().take(matching.max(NEAREST_CLASSES)) {
        let names = methods.iter().filter_map(|&method| Some(jvmti.method_name(method).ok()?.name));
        for method in names.filter(|name| !name.starts_with('<') && !name.starts_with("lambda$")) {
            let expected = &pattern.method;
            let edit_count =
                if expected.is_match(&method) { 0 } else { osa_distance(&expected.text, &method) };
            ranked.insert((distance + edit_count, format!("{class}::{method}")));
        }
    }
    Ok(ranked.into_iter().take(NAMES_SHOWN).map(|(_, name)| name).collect())
}

/// A package that was left out, or is wrong, counts as one edit.
fn class_distance(pattern: &NamePattern, class: &str) -> usize {
    fn simple_name(class: &str) -> &str {
        class.rsplit('.').next().unwrap_or(class)
    }
    let (expected, class) = (pattern.class.text.as_str(), dotted(class));
    if pattern.class.is_match(&class) {
        return 0;
    }
    osa_distance(expected, &class).min(1 + osa_distance(simple_name(expected), simple_name(&class)))
}
