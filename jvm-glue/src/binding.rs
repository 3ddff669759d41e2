//! Access to members of classes that never unload, with each JNI id looked up once.
//!
//! The shim's generated bindings are built on these types.

use crate::{Error, Result, to_rust_string};
use jni::ids::{JFieldID, JMethodID, JStaticMethodID};
use jni::objects::{JByteArray, JClass, JIntArray, JLongArray, JObject, JObjectArray, JString};
use jni::refs::Global;
use jni::signature::{JavaType, Primitive};
use jni::signature::{RuntimeFieldSignature, RuntimeMethodSignature};
use jni::strings::JNIString;
use jni::{Env, JValue, JValueOwned};
use std::sync::OnceLock;

enum MemberId {
    Method(JMethodID),
    StaticMethod(JStaticMethodID),
    Field(JFieldID),
}

struct Resolved {
    class: Global<JClass<'static>>,
    id: MemberId,
    parameters: Vec<JavaType>,
    result: JavaType,
}

/// A method, a constructor or an instance field, resolved at its first use.
pub struct Binding {
    class: &'static str,
    name: &'static str,
    descriptor: &'static str,
    is_static: bool,
    resolved: OnceLock<Resolved>,
}

impl Binding {
    /// `class` is an internal name, with slashes.
    pub const fn new(
        class: &'static str,
        name: &'static str,
        descriptor: &'static str,
        is_static: bool,
    ) -> Self {
        Self { class, name, descriptor, is_static, resolved: OnceLock::new() }
    }

    /// Takes no lock, since resolving runs class initializers.
    fn resolve(&self, env: &mut Env) -> Result<&Resolved> {
        if let Some(resolved) = self.resolved.get() {
            return Ok(resolved);
        }
        let (class, name) =
            (env.find_class(JNIString::new(self.class))?, JNIString::new(self.name));
        let (id, parameters, result) = if self.descriptor.starts_with('(') {
            let signature = RuntimeMethodSignature::from_str(self.descriptor)?;
            let signature = signature.method_signature();
            let id = match self.is_static {
                true => MemberId::StaticMethod(env.get_static_method_id(&class, name, &signature)?),
                false => MemberId::Method(env.get_method_id(&class, name, &signature)?),
            };
            (id, signature.args().to_vec(), signature.ret())
        } else {
            let signature = RuntimeFieldSignature::from_str(self.descriptor)?;
            let signature = signature.field_signature();
            let id = env.get_field_id(&class, name, &signature)?;
            (MemberId::Field(id), vec![signature.ty()], signature.ty())
        };
        let resolved = Resolved { class: env.new_global_ref(&class)?, id, parameters, result };
        env.delete_local_ref(class);
        Ok(self.resolved.get_or_init(|| resolved))
    }

    /// Calls the method or constructor. Of a field, reads it, or writes the one of `arguments` to it.
    /// `receiver` is null for a static method and a constructor.
    pub fn invoke<'local, T: FromJava<'local>>(
        &self,
        env: &mut Env<'local>,
        receiver: &JObject,
        arguments: &[&dyn ToJava],
    ) -> Result<T> {
        let Resolved { class, id, parameters, result } = self.resolve(env)?;
        let owned = arguments.iter().map(|argument| argument.to_java(env));
        let owned = owned.collect::<Result<Vec<_>>>()?;
        let values: Vec<JValue> = owned.iter().map(JValueOwned::borrow).collect();
        let is_read = matches!(id, MemberId::Field(_)) && values.is_empty();
        let primitive = |declared: &JavaType| match declared {
            JavaType::Primitive(primitive) => Some(*primitive),
            _ => None::<Primitive>,
        };
        let has_receiver = !self.is_static && self.name != "<init>";
        if !is_read
            && !values.iter().map(JValue::primitive_type).eq(parameters.iter().map(primitive))
            || has_receiver && (receiver.is_null() || !env.is_instance_of(receiver, class)?)
        {
            return Err(Error::Other(format!("wrong operands for {}.{}", self.class, self.name)));
        }
        let raw: Vec<_> = values.iter().map(JValue::as_jni).collect();
        // SAFETY: the id and `result` come from the member's descriptor. The receiver's class and the
        // arguments' kinds were checked above, which is all that the `jni` crate's checked calls do.
        let value = unsafe {
            match *id {
                MemberId::StaticMethod(id) => {
                    env.call_static_method_unchecked(class, id, *result, &raw)
                }
                MemberId::Method(id) if has_receiver => {
                    env.call_method_unchecked(receiver, id, *result, &raw)
                }
                MemberId::Method(id) => env.new_object_unchecked(class, id, &raw).map(Into::into),
                MemberId::Field(id) if is_read => env.get_field_unchecked(receiver, id, *result),
                MemberId::Field(id) => {
                    env.set_field_unchecked(receiver, id, values[0]).map(Into::into)
                }
            }
        };
        for argument in owned {
            if let JValueOwned::Object(reference) = argument {
                env.delete_local_ref(reference);
            }
        }
        T::from_java(env, value?)
    }
}

/// An argument of a [`Binding`].
pub trait ToJava {
    /// Returns a primitive or a new local reference.
    fn to_java<'local>(&self, env: &mut Env<'local>) -> Result<JValueOwned<'local>>;
}

/// A result of a [`Binding`]. A null array reads as empty.
pub trait FromJava<'local>: Sized {
    /// Converts `value`, and deletes its local reference if the result is a copy.
    fn from_java(env: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self>;
}

macro_rules! convert_primitives {
    ($($primitive:ty),*) => {$(
        impl ToJava for $primitive {
            fn to_java<'local>(&self, _: &mut Env<'local>) -> Result<JValueOwned<'local>> {
                Ok((*self).into())
            }
        }

        impl<'local> FromJava<'local> for $primitive {
            fn from_java(_: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self> {
                Ok(value.try_into()?)
            }
        }
    )*};
}

convert_primitives!((), bool, i8, u16, i16, i32, i64, f32, f64);

macro_rules! convert_arrays {
    ($($element:ty => $array:ident),*) => {$(
        impl ToJava for &[$element] {
            fn to_java<'local>(&self, env: &mut Env<'local>) -> Result<JValueOwned<'local>> {
                let array = $array::new(env, self.len())?;
                array.set_region(env, 0, &self.iter().map(|&element| element as _).collect::<Vec<_>>())?;
                Ok(array.into())
            }
        }

        impl<'local> FromJava<'local> for Vec<$element> {
            fn from_java(env: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self> {
                let array = $array::cast_local(env, value.l()?)?;
                if array.is_null() {
                    return Ok(Vec::new());
                }
                let mut elements = vec![0; array.len(env)?];
                array.get_region(env, 0, &mut elements)?;
                env.delete_local_ref(array);
                Ok(elements.into_iter().map(|element| element as _).collect())
            }
        }
    )*};
}

convert_arrays!(u8 => JByteArray, i32 => JIntArray, i64 => JLongArray);

impl ToJava for &str {
    fn to_java<'local>(&self, env: &mut Env<'local>) -> Result<JValueOwned<'local>> {
        Ok(JString::new(env, self)?.into())
    }
}

impl ToJava for &JObject<'_> {
    fn to_java<'local>(&self, env: &mut Env<'local>) -> Result<JValueOwned<'local>> {
        Ok(env.new_local_ref(*self)?.into())
    }
}

impl<'local> FromJava<'local> for JObject<'local> {
    fn from_java(_: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self> {
        Ok(value.l()?)
    }
}

impl<'local> FromJava<'local> for JClass<'local> {
    fn from_java(env: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self> {
        Ok(JClass::cast_local(env, value.l()?)?)
    }
}

impl<'local> FromJava<'local> for Option<String> {
    fn from_java(env: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self> {
        let string = JString::cast_local(env, value.l()?)?;
        let text = to_rust_string(env, &string);
        env.delete_local_ref(string);
        Ok(text)
    }
}

impl<'local> FromJava<'local> for Vec<String> {
    fn from_java(env: &mut Env<'local>, value: JValueOwned<'local>) -> Result<Self> {
        let array = value.l()?;
        if array.is_null() {
            return Ok(Vec::new());
        }
        let array = JObjectArray::<JObject>::cast_local(env, array)?;
        let mut texts = Vec::new();
        for index in 0..array.len(env)? {
            let element = array.get_element(env, index)?;
            texts.push(Option::<String>::from_java(env, element.into())?.unwrap_or_default());
        }
        env.delete_local_ref(array);
        Ok(texts)
    }
}
