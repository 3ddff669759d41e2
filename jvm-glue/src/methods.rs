//! Questions about methods.

use crate::jvmti::call;
use crate::{Jvmti, Result};
use jni::Env;
use jni::objects::JClass;
use jni::sys::jmethodID;
use std::ptr::null_mut;

/// A method's id. HotSpot never reuses one, and refuses it once the class has unloaded.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId(usize);

impl MethodId {
    pub(crate) fn from_raw(raw: jmethodID) -> MethodId {
        MethodId(raw as usize)
    }

    /// Whether this stands for a method that had no id when a signal handler walked its frame.
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn raw(self) -> jmethodID {
        self.0 as jmethodID
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodName {
    pub name: String,
    pub descriptor: String,
}

impl Jvmti {
    pub fn method_name(self, method: MethodId) -> Result<MethodName> {
        let (mut name, mut descriptor) = (null_mut(), null_mut());
        // SAFETY: the JVM checks the id, and on success allocates both strings.
        unsafe {
            call!(self, GetMethodName, method.raw(), &mut name, &mut descriptor, null_mut())?;
            Ok(MethodName { name: self.take_text(name), descriptor: self.take_text(descriptor) })
        }
    }

    pub fn declaring_class<'local>(
        self,
        env: &mut Env<'local>,
        method: MethodId,
    ) -> Result<JClass<'local>> {
        let mut class = null_mut();
        // SAFETY: the JVM checks the id, and on success makes a local reference in the top frame.
        unsafe {
            call!(self, GetMethodDeclaringClass, method.raw(), &mut class)?;
            Ok(JClass::from_raw(env, class))
        }
    }

    /// The source line of an instruction, if the class has line numbers.
    pub fn line_at(self, method: MethodId, bci: i32) -> Option<u32> {
        // SAFETY: the JVM checks the id, and allocates the array.
        let table = unsafe {
            self.take_array(|length, items| {
                call!(self, GetLineNumberTable, method.raw(), length, items)
            })
        };
        let starts = table.ok()?.into_iter().filter(|entry| entry.start_location <= i64::from(bci));
        starts.max_by_key(|entry| entry.start_location).map(|entry| entry.line_number as u32)
    }
}
