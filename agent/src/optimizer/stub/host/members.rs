//! What one loaded class declares.

use crate::optimizer::stub::annotations::{self, SpecializeAnnotations};
use crate::optimizer::stub::java::JavaObject;
use indyscope_class_file::{ConstantPool, access, call_rewriting, decode, opcode};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JClass;
use indyscope_jvm_glue::{DeclaredField, Error, MethodId, MethodName, Result};
use indyscope_specializer::{ClassId, Method};
use std::cell::OnceCell;

const WITHOUT_CODE: u16 = access::ABSTRACT | access::NATIVE;

pub struct Members {
    pub class: ClassId,
    /// As `Class.getName()` gives it.
    pub name: String,
    pub fields: Vec<DeclaredField>,
    methods: Vec<(MethodName, MethodId)>,
    pool: OnceCell<(u16, Vec<u8>)>,
}

pub fn with_class<T>(
    handles: JavaObject,
    class: ClassId,
    work: impl FnOnce(&mut Env, &JClass) -> Result<T>,
) -> Result<T> {
    handles.with_object(class.0, |env, object| {
        let class = JClass::cast_local(env, object)?;
        work(env, &class)
    })
}

impl Members {
    pub fn read(handles: JavaObject, class: ClassId) -> Result<Members> {
        let jvmti = handles.jvmti;
        with_class(handles, class, |_, java| {
            let named = |method| Ok((jvmti.method_name(method)?, method));
            let methods =
                jvmti.class_methods(java)?.into_iter().map(named).collect::<Result<_>>()?;
            let (name, fields) = (jvmti.class_name(java)?, jvmti.class_fields(java)?);
            Ok(Members { class, name, fields, methods, pool: OnceCell::new() })
        })
    }

    pub fn find_method(&self, name: &str, descriptor: &str) -> Option<MethodId> {
        let mut methods = self.methods.iter();
        methods.find(|(it, _)| it.name == name && it.descriptor == descriptor).map(|(_, id)| *id)
    }

    pub fn get_raw_pool(&self, handles: JavaObject) -> Result<&(u16, Vec<u8>)> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = with_class(handles, self.class, |_, java| handles.jvmti.constant_pool(java))?;
        Ok(self.pool.get_or_init(|| pool))
    }

    fn parse_pool(&self, handles: JavaObject) -> Result<ConstantPool<'_>> {
        let (count, bytes) = self.get_raw_pool(handles)?;
        ConstantPool::parse(*count, bytes).map_err(Error::other)
    }

    /// The code as it was before any of its calls were rewritten.
    pub fn read_code(&self, handles: JavaObject, method: MethodId) -> Result<Method> {
        let flags = handles.jvmti.method_flags(method)?;
        if flags & WITHOUT_CODE != 0 {
            return Ok(Method { flags, ..Method::default() });
        }
        let (max_locals, mut code) = handles.jvmti.method_code(method)?;
        if code.contains(&opcode::INVOKEDYNAMIC) {
            call_rewriting::restore_calls(&mut code, &self.parse_pool(handles)?)
                .map_err(Error::other)?;
        }
        Ok(Method { flags, max_locals, code })
    }

    /// Whether the class's own code assigns each final instance field at most once. The JVM does not
    /// enforce that; the Java and Kotlin compilers do, and later tools may add methods.
    pub fn assigns_finals_once(&self, handles: JavaObject) -> Result<bool> {
        let source =
            with_class(handles, self.class, |_, java| Ok(handles.jvmti.source_file(java)))?;
        if !source.is_some_and(|file| file.ends_with(".java") || file.ends_with(".kt")) {
            return Ok(false);
        }
        let pool = self.parse_pool(handles)?;
        let names_final = |index: u16| {
            let name = pool.member(index).map(|member| member.name).unwrap_or_default();
            self.fields.iter().any(|field| field.flags & access::FINAL != 0 && field.name == name)
        };
        for (_, method) in self.methods.iter().filter(|(method, _)| method.name != "<init>") {
            let code = self.read_code(handles, *method)?.code;
            let assigns_final = |&(bci, _): &(usize, _)| {
                code[bci] == opcode::PUTFIELD
                    && names_final(u16::from_be_bytes([code[bci + 1], code[bci + 2]]))
            };
            if !code.is_empty() && decode(&code).map_err(Error::other)?.iter().any(assigns_final) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn read_method_annotations(
        &self,
        handles: JavaObject,
        method: MethodId,
    ) -> Result<SpecializeAnnotations> {
        self.read_annotations(handles, |env, _, pool| {
            let reflected = handles.jvmti.reflected_method(env, method)?;
            SpecializeAnnotations::of_method(env, &reflected, pool)
        })
    }

    pub fn read_field_annotations(
        &self,
        handles: JavaObject,
        index: usize,
    ) -> Result<SpecializeAnnotations> {
        self.read_annotations(handles, |env, class, pool| {
            let reflected = handles.jvmti.reflected_field(env, class, index)?;
            SpecializeAnnotations::of_field(env, &reflected, pool)
        })
    }

    /// Reflection loads the types in a signature, so it is kept to classes that use the annotations.
    fn read_annotations(
        &self,
        handles: JavaObject,
        read: impl FnOnce(&mut Env, &JClass, &ConstantPool) -> Result<SpecializeAnnotations>,
    ) -> Result<SpecializeAnnotations> {
        if self.name.starts_with("java.") {
            return Ok(SpecializeAnnotations::default());
        }
        let pool = self.parse_pool(handles)?;
        if !annotations::are_mentioned(&pool) {
            return Ok(SpecializeAnnotations::default());
        }
        with_class(handles, self.class, |env, class| read(env, class, &pool))
    }
}
