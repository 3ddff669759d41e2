//! Defines the shim's classes in `java.lang.invoke`. [`bindings`] gives typed access to them.

pub use indyscope_java_shim::bindings;

use crate::support::Jvm;
use indyscope_class_file::{Class, patch};
use indyscope_java_shim::{SHIM_CLASSES, ShimClass};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::{JClass, JClassLoader};
use indyscope_jvm_glue::jni::strings::JNIString;
use indyscope_jvm_glue::{ClassFile, Error, Result, hotspot};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const PREFIX: &str = "java/lang/invoke/Indyscope";

/// A class that is defined as a lambda's is needs no other: later JDKs hide all of its frames.
pub const HIDDEN_BEFORE_13: &str = "Ljava/lang/invoke/LambdaForm$Hidden;";

/// The descriptor of the annotation that keeps a method out of this JDK's stack traces.
pub fn hidden_annotation(jvm: &Jvm) -> &'static str {
    if jvm.release >= 13 { "Ljdk/internal/vm/annotation/Hidden;" } else { HIDDEN_BEFORE_13 }
}

pub struct Shim {
    jvm: Jvm,
    defined_classes: Mutex<FxHashSet<&'static str>>,
    is_prepared_for_verifier: AtomicBool,
}

impl Shim {
    /// Defines the group `core`.
    pub fn define_core(env: &mut Env, jvm: Jvm) -> Result<Shim> {
        let (defined_classes, is_prepared_for_verifier) = Default::default();
        let shim = Shim { jvm, defined_classes, is_prepared_for_verifier };
        // Under `-Xverify:all` the verifier loads what a class mentions, and remembers a failure.
        let is_verified = hotspot::flag_is_on(c"BytecodeVerificationLocal");
        shim.define_matching(env, |class| is_verified || class.group == "core")?;
        Ok(shim)
    }

    /// Defines the classes of the source directory `group`, and of the groups that it requires.
    pub fn define(&self, env: &mut Env, group: &str) -> Result<()> {
        let (mut groups, mut index) = (vec![group], 0);
        while let Some(&name) = groups.get(index) {
            let member = SHIM_CLASSES.iter().find(|class| class.group == name);
            let member = member.ok_or_else(|| Error::Other(format!("no shim group {name:?}")))?;
            for required in member.required_groups {
                if !groups.contains(required) {
                    groups.push(required);
                }
            }
            index += 1;
        }
        self.define_matching(env, |class| groups.contains(&class.group))
    }

    /// Another agent may retransform the shim's classes, and the JVM then verifies them.
    pub fn prepare_for_verifier(&self, env: &mut Env, class: &ClassFile) -> Result<()> {
        let is_retransformed = class.redefined.is_some() && class.name.starts_with(PREFIX);
        if is_retransformed && !self.is_prepared_for_verifier.swap(true, Relaxed) {
            self.define_matching(env, |_| true)?;
        }
        Ok(())
    }

    fn define_matching(&self, env: &mut Env, predicate: impl Fn(&ShimClass) -> bool) -> Result<()> {
        let mut defined = self.defined_classes.lock();
        let mut classes = SHIM_CLASSES.iter().filter(|class| predicate(class));
        classes.try_for_each(|class| self.define_after_supertypes(env, class, &mut defined))
    }

    fn define_after_supertypes(
        &self,
        env: &mut Env,
        class: &ShimClass,
        defined: &mut FxHashSet<&'static str>,
    ) -> Result<()> {
        if defined.contains(class.name) {
            return Ok(());
        }
        let parsed = Class::parse(class.bytes).map_err(Error::other)?;
        for supertype in parsed.super_name.iter().chain(&parsed.interfaces) {
            if let Some(supertype) = SHIM_CLASSES.iter().find(|class| class.name == supertype) {
                self.define_after_supertypes(env, supertype, defined)?;
            }
        }
        let placeholder = "Ljava/lang/invoke/IndyscopeHidden;";
        let bytes = patch::rename_utf8(class.bytes, placeholder, hidden_annotation(&self.jvm));
        let loaded = define_class(env, class.name, &bytes.map_err(Error::other)?)?;
        env.delete_local_ref(loaded);
        defined.insert(class.name);
        Ok(())
    }
}

/// Defines a class in the boot loader.
pub fn define_class<'local>(
    env: &mut Env<'local>,
    name: &str,
    bytes: &[u8],
) -> Result<JClass<'local>> {
    Ok(env.define_class(Some(JNIString::new(name)), JClassLoader::null(), bytes)?)
}
