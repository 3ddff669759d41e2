//! Questions about loaded classes.

use crate::jvmti::call;
use crate::{Jvmti, MethodId, Result};
use jni::Env;
use jni::objects::{JClass, JObject};
use std::ptr::null_mut;

impl Jvmti {
    /// The name as `Class.getName()` gives it.
    pub fn class_name(self, class: &JClass) -> Result<String> {
        let mut signature = null_mut();
        // SAFETY: the JVM checks the reference, and on success allocates the signature.
        let signature = unsafe {
            call!(self, GetClassSignature, class.as_raw(), &mut signature, null_mut())?;
            self.take_text(signature)
        };
        let name = signature
            .strip_prefix('L')
            .and_then(|name| name.strip_suffix(';'))
            .unwrap_or(&signature);
        // A hidden class's suffix follows a dot in its signature and a slash in its name.
        let swap = |letter| match letter {
            '/' => '.',
            '.' => '/',
            other => other,
        };
        let name: String = name.chars().map(swap).collect();
        // Before JDK 15 the suffix is a number after a slash.
        Ok(match name.rsplit_once('.') {
            Some((own, suffix)) if suffix.parse::<u32>().is_ok() => format!("{own}/{suffix}"),
            _ => name,
        })
    }

    pub fn source_file(self, class: &JClass) -> Option<String> {
        let mut name = null_mut();
        // SAFETY: the JVM checks the reference, and on success allocates the name.
        unsafe {
            call!(self, GetSourceFileName, class.as_raw(), &mut name).ok()?;
            Some(self.take_text(name))
        }
    }

    /// The declared methods of a prepared class. Asking makes the JVM give each an id.
    pub fn class_methods(self, class: &JClass) -> Result<Vec<MethodId>> {
        // SAFETY: the JVM checks the reference, and allocates the array.
        let methods = unsafe {
            self.take_array(|length, items| {
                call!(self, GetClassMethods, class.as_raw(), length, items)
            })
        }?;
        Ok(methods.into_iter().map(MethodId::from_raw).collect())
    }

    /// The loader that defined `class`, or null for the boot loader.
    pub fn get_class_loader<'local>(
        self,
        env: &mut Env<'local>,
        class: &JClass,
    ) -> Result<JObject<'local>> {
        let mut loader = null_mut();
        // SAFETY: the JVM checks the reference, and on success makes a local reference in the top frame.
        unsafe {
            call!(self, GetClassLoader, class.as_raw(), &mut loader)?;
            Ok(JObject::from_raw(env, loader))
        }
    }

    /// False for a hidden class, an array class and a primitive type.
    pub fn is_modifiable(self, class: &JClass) -> bool {
        let mut is_modifiable = 0;
        // SAFETY: the JVM checks the reference. A failure leaves the answer false.
        let _ = unsafe { call!(self, IsModifiableClass, class.as_raw(), &mut is_modifiable) };
        is_modifiable != 0
    }

    /// The identity hash code of `object`.
    pub fn get_identity_hash(self, object: &JObject) -> Result<u32> {
        let mut hash = 0;
        // SAFETY: the JVM checks the reference.
        unsafe { call!(self, GetObjectHashCode, object.as_raw(), &mut hash) }?;
        Ok(hash as u32)
    }

    /// Visits every loaded class.
    pub fn for_each_class(
        self,
        env: &mut Env,
        mut visit: impl FnMut(&mut Env, &JClass),
    ) -> Result<()> {
        // The frame frees the references, and its size keeps `-Xcheck:jni` from warning of their number.
        env.with_local_frame(crate::threads::MANY_REFERENCES, |env| {
            // SAFETY: the JVM allocates the array.
            let classes = unsafe {
                self.take_array(|length, items| call!(self, GetLoadedClasses, length, items))
            }?;
            for class in classes {
                // SAFETY: the element is a local reference to a class, in this frame.
                let class = unsafe { JClass::from_raw(env, class) };
                visit(env, &class);
            }
            Ok(())
        })
    }

    /// Passes the classes through the class file hook again.
    pub fn retransform(self, classes: &[&JClass]) -> Result<()> {
        let classes: Vec<_> = classes.iter().map(|class| class.as_raw()).collect();
        // SAFETY: the array holds as many references as the count says.
        unsafe { call!(self, RetransformClasses, classes.len() as i32, classes.as_ptr()) }
    }
}
