//! Turns ordinary calls into sites as their class loads: those of the methods that `specialize=`
//! names, and under `optimize` those through which Groovy code dispatches.
//!
//! The JDK's classes and those out of scope are never rewritten. A class that cannot be rewritten
//! loads unchanged.

mod class_summary;
pub mod dispatcher;
mod groovy;
mod null_messages;
mod resources;
mod rewrite_log;
mod selection;
mod unmatched;

pub use rewrite_log::CallBailout;

use crate::context::{Context, Subsystem};
use crate::shim::bindings;
use groovy::GroovyRewriter;
use indyscope_class_file::Class;
use indyscope_class_file::call_rewriting::{find_candidates, guard_calls};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::{JClass, JObject};
use indyscope_jvm_glue::{ClassFile, Result};
use indyscope_profile::Profile;
use null_messages::NullMessages;
use parking_lot::Mutex;
use rewrite_log::RewriteLog;
use selection::{ClassIndex, Selection, is_jdk};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

/// Names and descriptors of called methods.
pub type CallSet = BTreeSet<(String, String)>;

pub struct CallRewriter {
    context: &'static Context,
    /// Set once the calls that `specialize=` names can link.
    is_specializing: AtomicBool,
    /// What `specialize=auto` has chosen, by the internal name of the calling class.
    automatic_calls: Mutex<BTreeMap<String, CallSet>>,
    class_index: Mutex<ClassIndex>,
    log: Mutex<RewriteLog>,
    null_messages: NullMessages,
    groovy: GroovyRewriter,
}

impl CallRewriter {
    pub fn new(context: &'static Context) -> CallRewriter {
        let (is_specializing, automatic_calls, class_index, log, null_messages) =
            Default::default();
        let groovy = GroovyRewriter::new(context);
        CallRewriter {
            context,
            is_specializing,
            automatic_calls,
            class_index,
            log,
            null_messages,
            groovy,
        }
    }

    /// Follows `indyscope optimize on|off`. Groovy classes that are already loaded stay as they are.
    pub fn set_optimizer_enabled(&self, env: &mut Env, is_enabled: bool) -> Result<()> {
        let level = self.context.options.optimize;
        self.groovy.set_enabled(env, is_enabled && (level.pic || !level.native))
    }

    /// Retransforms `class`, whose name is `name`, so that `calls` are its automatically chosen sites.
    pub fn set_automatic_calls(
        &self,
        env: &mut Env,
        class: &JClass,
        name: &str,
        calls: CallSet,
    ) -> Result<()> {
        if self.automatic_calls.lock().is_empty() && !self.is_specializing.load(Ordering::Acquire) {
            self.context.shim.define(env, "call_rewriting")?;
            self.null_messages.install(env, &self.context.jvm)?;
        }
        self.automatic_calls.lock().insert(name.replace('.', "/"), calls);
        self.context.jvm.jvmti.retransform(&[class])
    }

    /// Records that the call at `location` stays an ordinary call.
    pub fn record_bailout(&self, location: String, bailout: CallBailout) {
        self.log.lock().record_bailout(location, bailout);
    }

    /// The bytes to load instead of those of `file`.
    pub fn rewrite_class(&self, env: &mut Env, file: &ClassFile) -> Result<Option<Vec<u8>>> {
        if file.name == null_messages::EXCEPTION {
            return self.null_messages.patch_exception(file.bytes);
        }
        let is_specializing = self.is_specializing.load(Ordering::Acquire)
            || self.automatic_calls.lock().contains_key(file.name);
        let is_groovy = !is_jdk(file.name) && self.groovy.may_rewrite(file);
        if !(is_specializing || is_groovy)
            || is_jdk(file.name)
            || resources::is_jdk_loader(env, self.context.jvm.jvmti, file.loader)?
        {
            return Ok(None);
        }
        // The JVM has its own error for a malformed class.
        let Ok(class) = Class::parse(file.bytes) else { return Ok(None) };
        let (name, source_file) = (class.name.replace('/', "."), class.source_file());
        let is_in_scope = self.context.options.scope.admits(&name, source_file.as_deref(), false);
        if is_jdk(&class.name) || !is_in_scope {
            return Ok(None);
        }
        // The user's own choice comes first, and its original instructions may then be substituted.
        let guarded = is_specializing
            .then(|| self.rewrite_named_calls(env, file.loader, file.bytes, &class, name))
            .flatten();
        let substituted = match &guarded {
            _ if !is_groovy => None,
            None => self.groovy.rewrite_class(env, file.bytes, &class),
            Some(bytes) => Class::parse(bytes)
                .ok()
                .and_then(|class| self.groovy.rewrite_class(env, bytes, &class)),
        };
        Ok(substituted.or(guarded))
    }

    fn rewrite_named_calls(
        &self,
        env: &mut Env,
        loader: &JObject,
        bytes: &[u8],
        class: &Class,
        name: String,
    ) -> Option<Vec<u8>> {
        let read = |name: &str| resources::read_class_file(env, loader, name);
        let selection = Selection::new(&self.context.options.specialize, &self.class_index, read);
        let candidates = find_candidates(&class.pool);
        let mut chosen = selection.choose(class, &candidates);
        if let Some(calls) = self.automatic_calls.lock().get(&*class.name) {
            for (index, call) in &candidates {
                if calls.contains(&(call.name.to_string(), call.descriptor.to_string())) {
                    chosen.entry(*index).or_default();
                }
            }
        }
        if chosen.is_empty() {
            return None;
        }
        let indexes = chosen.keys().copied().collect();
        let (bytes, bailouts) = match guard_calls(bytes, &indexes, bindings::call_rewriting::CLASS)
        {
            Ok(result) => {
                // The pool also holds methods that are only referred to, or called with `super`.
                chosen.retain(|index, _| {
                    result.rewritten.contains(index) || !result.bailouts.is_empty()
                });
                let qualify = |(method, bailout)| (format!("{name}::{method}"), bailout);
                (result.bytes, result.bailouts.into_iter().map(qualify).collect())
            }
            Err(bailout) => (None, vec![(name, bailout)]),
        };
        let mut log = self.log.lock();
        log.matched.extend(chosen.into_values().flatten());
        for (location, bailout) in bailouts {
            log.record_bailout(location, bailout.into());
        }
        bytes
    }
}

impl Subsystem for CallRewriter {
    fn start(&'static self, env: &mut Env) -> Result<()> {
        self.groovy.set_enabled(env, self.context.options.optimize.pic)?;
        if !self.context.options.specialize.is_empty() {
            self.context.shim.define(env, "call_rewriting")?;
            self.is_specializing.store(true, Ordering::Release);
            self.null_messages.install(env, &self.context.jvm)?;
        }
        Ok(())
    }

    /// Adds the calls that were not rewritten, with the reasons.
    fn snapshot(&self, _: &mut Env, profile: &mut Profile) {
        profile.notes.extend(self.log.lock().format_notes());
    }

    /// Explains each pattern that selected no call.
    fn stop(&self, env: &mut Env) {
        let context = self.context;
        for (index, pattern) in context.options.specialize.iter().enumerate() {
            if !self.log.lock().matched.contains(&index) {
                let named = self.class_index.lock().classes_named_by(index);
                let note = unmatched::explain(env, context.jvm.jvmti, pattern, &named);
                // Without a file, the summary on stderr carries the note.
                if !context.options.files.is_empty() {
                    tracing::warn!("{note}");
                }
                self.log.lock().unmatched.push(note);
            }
        }
    }
}
