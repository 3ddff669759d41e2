//! Says why a language's runtime is loaded, and yet some or all of its code shows no sites.

use crate::context::Context;
use crate::shim::bindings::runtime;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::Site;
use std::collections::BTreeSet;

/// Every Groovy class without invokedynamic needs this class, but other code loads it too.
const CLASSIC_GROOVY_RUNTIME: &str = "org.codehaus.groovy.runtime.callsite.CallSiteArray";

/// Returns the notes of the loaded runtimes. The adapters also record its flags, so read those afterwards.
pub fn notes(env: &mut Env, context: &Context, sites: &[Site]) -> Vec<String> {
    collect_notes(env, context, sites).unwrap_or_else(|error| {
        env.exception_clear();
        tracing::debug!("cannot look for runtimes: {error}");
        Vec::new()
    })
}

fn collect_notes(env: &mut Env, context: &Context, sites: &[Site]) -> Result<Vec<String>> {
    context.shim.define(env, "runtimes")?;
    let markers = runtime::list_markers(env)?;
    let mut kinds_with_sites = BTreeSet::new();
    for bootstrap in BTreeSet::from_iter(sites.iter().map(|site| &site.bootstrap)) {
        kinds_with_sites.insert(runtime::find_kind(env, bootstrap)?);
    }
    let (mut found, mut has_classic_runtime) = (Vec::new(), false);
    context.jvm.jvmti.for_each_class(env, |env, class| {
        let name = context.jvm.jvmti.class_name(class).unwrap_or_default();
        has_classic_runtime |= name == CLASSIC_GROOVY_RUNTIME;
        let Some(rank) = markers.iter().position(|marker| *marker == name) else { return };
        let diagnosed = runtime::find_kind(env, &name).and_then(|kind| {
            let note = runtime::diagnose(env, class, kinds_with_sites.contains(&kind))?;
            Ok(note.map(|note| (rank, kind, note)))
        });
        match diagnosed {
            Ok(note) => found.extend(note),
            Err(error) => {
                env.exception_clear();
                tracing::debug!("cannot tell how {name} is set up: {error}");
            }
        }
    })?;
    found.sort();
    found.dedup_by(|a, b| a.1 == b.1);
    let classic = if has_classic_runtime { describe_classic_groovy(env, context)? } else { None };
    Ok(classic.into_iter().chain(found.into_iter().map(|(_, _, note)| note)).collect())
}

/// Names the loaded classes, other than Groovy's own, that were compiled without invokedynamic.
fn describe_classic_groovy(env: &mut Env, context: &Context) -> Result<Option<String>> {
    const SKIPPED_PREFIXES: [&str; 6] =
        ["java.", "jdk.", "sun.", "groovy", "org.codehaus.groovy.", "org.apache.groovy."];
    let (jvmti, mut names) = (context.jvm.jvmti, BTreeSet::new());
    jvmti.for_each_class(env, |_, class| {
        let name = jvmti.class_name(class).unwrap_or_default();
        let is_classic = || {
            let fields = jvmti.class_fields(class).unwrap_or_default();
            fields.iter().any(|field| field.name == "$callSiteArray")
        };
        if !SKIPPED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && is_classic() {
            names.insert(name);
        }
    })?;
    let others = match names.len() {
        0 | 1 => " was".into(),
        count => format!(" and {} more of the loaded classes were", count - 1),
    };
    Ok(names.first().map(|name| {
        format!(
            "{name}{others} compiled without invokedynamic, so Groovy's calls there have no sites. \
             Compile with Groovy 4 or later, and leave the compiler's indy option on."
        )
    }))
}
