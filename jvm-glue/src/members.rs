//! What a loaded class is made of: its constant pool, its fields and its methods' code.
//!
//! Unlike reflection, these questions load no class.

use crate::jvmti::call;
use crate::{Error, Jvmti, MethodId, Result};
use jni::Env;
use jni::objects::{JClass, JObject};
use jni::sys::jfieldID;
use std::ptr::null_mut;

const STATIC: u16 = 0x0008;

#[derive(Clone, Debug)]
pub struct DeclaredField {
    pub name: String,
    pub descriptor: String,
    pub flags: u16,
}

impl Jvmti {
    /// The entry count and the entries' bytes.
    pub fn constant_pool(self, class: &JClass) -> Result<(u16, Vec<u8>)> {
        let mut count = 0;
        // SAFETY: the JVM checks the reference, and allocates the bytes.
        let bytes = unsafe {
            self.take_array(|length, bytes| {
                call!(self, GetConstantPool, class.as_raw(), &mut count, length, bytes)
            })
        }?;
        Ok((count as u16, bytes))
    }

    pub fn method_flags(self, method: MethodId) -> Result<u16> {
        let mut flags = 0;
        // SAFETY: the JVM checks the id.
        unsafe { call!(self, GetMethodModifiers, method.raw(), &mut flags) }?;
        Ok(flags as u16)
    }

    /// The number of local variable slots, and the bytecode. Fails for a native method.
    pub fn method_code(self, method: MethodId) -> Result<(u16, Vec<u8>)> {
        let mut locals = 0;
        // SAFETY: the JVM checks the id, and allocates the bytes.
        let code = unsafe {
            call!(self, GetMaxLocals, method.raw(), &mut locals)?;
            self.take_array(|length, bytes| call!(self, GetBytecodes, method.raw(), length, bytes))
        }?;
        Ok((locals as u16, code))
    }

    /// The fields that a prepared class declares.
    pub fn class_fields(self, class: &JClass) -> Result<Vec<DeclaredField>> {
        let describe = |field| {
            let (mut name, mut descriptor, mut flags) = (null_mut(), null_mut(), 0);
            let class = class.as_raw();
            // SAFETY: the field is this class's, and on success the JVM allocates both strings.
            unsafe {
                call!(self, GetFieldModifiers, class, field, &mut flags)?;
                call!(self, GetFieldName, class, field, &mut name, &mut descriptor, null_mut())?;
                let (name, descriptor) = (self.take_text(name), self.take_text(descriptor));
                Ok(DeclaredField { name, descriptor, flags: flags as u16 })
            }
        };
        self.field_ids(class)?.into_iter().map(describe).collect()
    }

    /// The `java.lang.reflect.Field` for an index into [`Self::class_fields`]. Loads its type.
    pub fn reflected_field<'local>(
        self,
        env: &mut Env<'local>,
        class: &JClass,
        index: usize,
    ) -> Result<JObject<'local>> {
        let field = *self.field_ids(class)?.get(index).ok_or(Error::other("no such field"))?;
        let (raw, mut flags) = (env.get_raw(), 0);
        // SAFETY: the field is this class's, and the JVM returns a local reference or null.
        let reflected = unsafe {
            call!(self, GetFieldModifiers, class.as_raw(), field, &mut flags)?;
            let is_static = flags as u16 & STATIC != 0;
            let reflected = ((**raw).v1_2.ToReflectedField)(raw, class.as_raw(), field, is_static);
            JObject::from_raw(env, reflected)
        };
        unless_thrown(env, reflected)
    }

    /// The `java.lang.reflect.Method`. Loads the types in its signature.
    pub fn reflected_method<'local>(
        self,
        env: &mut Env<'local>,
        method: MethodId,
    ) -> Result<JObject<'local>> {
        let class = self.declaring_class(env, method)?;
        let is_static = self.method_flags(method)? & STATIC != 0;
        let raw = env.get_raw();
        // SAFETY: the reference keeps the method's class loaded; the JVM returns a local one or null.
        let reflected = unsafe {
            let reflect = (**raw).v1_2.ToReflectedMethod;
            JObject::from_raw(env, reflect(raw, class.as_raw(), method.raw(), is_static))
        };
        unless_thrown(env, reflected)
    }

    fn field_ids(self, class: &JClass) -> Result<Vec<jfieldID>> {
        // SAFETY: the JVM checks the reference, and allocates the array.
        unsafe {
            self.take_array(|length, items| {
                call!(self, GetClassFields, class.as_raw(), length, items)
            })
        }
    }
}

fn unless_thrown<T>(env: &Env, value: T) -> Result<T> {
    if env.exception_check() { Err(jni::errors::Error::JavaException.into()) } else { Ok(value) }
}
