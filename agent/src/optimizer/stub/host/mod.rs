//! The running JVM, as the specializer sees it. Classes and objects go by the ids of `IndyscopeHandleTable`.

mod bootstraps;
mod fields;
mod members;

pub use fields::Fields;
pub use members::Members;

use super::java::JavaObject;
use crate::shim::bindings::handle_table as table;
use indyscope_class_file::ConstantPool;
use indyscope_jvm_glue::jni::objects::JString;
use indyscope_jvm_glue::jni::{jni_sig, jni_str};
use indyscope_jvm_glue::{Error, Result, hotspot};
use indyscope_specializer::{
    AccessPath, Assumption, Bootstrap, Class, ClassId, Field, FieldId, Host, MathRoutine, Method,
    ObjectId, Primitive, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

const CLASS_NOT_PREPARED: u32 = 22;

pub struct JvmHost<'a> {
    handles: JavaObject<'a>,
    release: u32,
    pub fields: &'a mut Fields,
    members: FxHashMap<ClassId, Rc<Members>>,
    /// The objects that were reached from a `@Static` parameter or field.
    pub static_objects: FxHashSet<ObjectId>,
    /// The first failure after which "absent" would be false, since it lets an inherited member through.
    pub failure: Option<Error>,
}

/// `primitive` is `None` for a reference, whose `bits` are an id.
pub fn to_value(primitive: Option<Primitive>, bits: i64) -> Value {
    match primitive {
        None if bits == 0 => Value::Null,
        None => Value::Object(ObjectId(bits as u32)),
        Some(Primitive::Long) => Value::Long(bits),
        Some(Primitive::Float) => Value::Float(bits as u32),
        Some(Primitive::Double) => Value::Double(bits as u64),
        Some(_) => Value::Int(bits as i32),
    }
}

fn to_class_id(id: i32) -> Option<ClassId> {
    (id != 0).then_some(ClassId(id as u32))
}

impl<'a> JvmHost<'a> {
    /// `release` is the JDK's feature release.
    pub fn new(handles: JavaObject<'a>, release: u32, fields: &'a mut Fields) -> Self {
        let (members, static_objects) = Default::default();
        JvmHost { handles, release, fields, members, static_objects, failure: None }
    }

    /// Whether `assumption` only says that `@Static` data is unchanged.
    pub fn is_on_static_data(&self, assumption: &Assumption) -> bool {
        let is_static = |owner: &AccessPath| matches!(owner, AccessPath::Constant(it) if self.static_objects.contains(it));
        assumption.is_unchecked()
            && match assumption.invalidation_source() {
                Some(AccessPath::Static(field)) => self.fields[*field].has_static_annotation,
                Some(AccessPath::Field(owner, field)) => {
                    self.fields[*field].has_static_annotation || is_static(owner)
                }
                Some(AccessPath::Element(owner, _)) => is_static(owner),
                other => other.is_some_and(is_static),
            }
    }

    /// Reflection and `Unsafe` both refuse the fields of a record.
    pub fn is_record(&self, class: ClassId) -> Result<bool> {
        self.handles.query(table::is_record, class.0)
    }

    /// Returns `Class.reflectionData`, which the `Class` object of `class` has.
    pub fn find_reflection_data_field(&mut self, class: ClassId) -> Result<FieldId> {
        let class_class = ClassId(self.handles.query(table::get_class_of, class.0)? as u32);
        let field =
            self.declared_field(class_class, "reflectionData", "Ljava/lang/ref/SoftReference;");
        Ok(field.ok_or_else(|| Error::other("java.lang.Class has no field reflectionData"))?.id)
    }

    /// Whether nothing has been able to assign a final field of `class` twice, up to now.
    pub fn has_unreflected_finals(
        &mut self,
        class: ClassId,
        reflection_data: FieldId,
    ) -> Result<bool> {
        Ok(self.read_field(Some(ObjectId(class.0)), reflection_data) == Some(Value::Null)
            && self.get_members(class)?.assigns_finals_once(self.handles)?)
    }

    fn get_members(&mut self, class: ClassId) -> Result<Rc<Members>> {
        if let Some(known) = self.members.get(&class) {
            return Ok(known.clone());
        }
        let members = Rc::new(Members::read(self.handles, class)?);
        self.members.insert(class, members.clone());
        Ok(members)
    }

    /// Returns `None` for a class that is not linked yet, since no code has used its members.
    fn find_member<T>(
        &mut self,
        class: ClassId,
        find: impl FnOnce(&mut Self, &Members) -> Result<Option<T>>,
    ) -> Option<T> {
        let found = self.get_members(class).and_then(|members| find(self, &members));
        found.unwrap_or_else(|error| {
            if !matches!(error, Error::Jvmti { code: CLASS_NOT_PREPARED, .. }) {
                self.failure.get_or_insert(error);
            }
            None
        })
    }

    fn propagate_static(&mut self, value: Value, is_owner_static: bool) -> Value {
        if let (Value::Object(object), true) = (value, is_owner_static) {
            self.static_objects.insert(object);
        }
        value
    }

    /// Returns a class that `loader` has resolved before, or 0. Runs none of the loader's code.
    fn find_loaded_class(&self, loader: i32, name: &str) -> Result<i32> {
        self.handles.with_object(loader as u32, |env, loader| {
            let name = JString::new(env, name)?;
            let signature = jni_sig!("(Ljava/lang/String;)Ljava/lang/Class;");
            let arguments = [(&name).into()];
            let class =
                env.call_method(&loader, jni_str!("findLoadedClass"), signature, &arguments)?;
            table::get_id(env, self.handles.object, &class.l()?)
        })
    }

    fn get_class_name(&self, class: ClassId) -> Option<String> {
        members::with_class(self.handles, class, |_, java| self.handles.jvmti.class_name(java)).ok()
    }
}

impl Host for JvmHost<'_> {
    fn class(&mut self, class: ClassId) -> Option<Class> {
        let words = self.handles.query(table::describe_class, class.0).ok()?;
        let name = self.get_class_name(class)?;
        // A hidden class calls itself by the name before the slash.
        let own_name = name.split('/').next().filter(|_| !name.starts_with('[')).unwrap_or(&name);
        let interfaces = &words[table::INTERFACES_INDEX as usize..];
        Some(Class {
            name: own_name.replace('.', "/"),
            flags: words[table::FLAGS_INDEX as usize] as u16,
            superclass: to_class_id(words[table::SUPERCLASS_INDEX as usize]),
            interfaces: interfaces.iter().copied().filter_map(to_class_id).collect(),
            component: to_class_id(words[table::COMPONENT_INDEX as usize]),
            initialized: words[table::INITIALIZED_INDEX as usize] != 0,
        })
    }

    fn constant_pool(&mut self, class: ClassId) -> Option<(u16, Vec<u8>)> {
        self.get_members(class).ok()?.get_raw_pool(self.handles).ok().cloned()
    }

    fn find_class(&mut self, from: ClassId, name: &str) -> Option<ClassId> {
        let dotted = name.replace('/', ".");
        let id = if let Some(element) = name.strip_prefix('[').filter(|element| element.len() > 1) {
            let element =
                element.strip_prefix('L').and_then(|it| it.strip_suffix(';')).unwrap_or(element);
            let element = self.find_class(from, element)?;
            self.handles.query(table::get_array_class, element.0)
        } else {
            match self.handles.query(table::get_loader, from.0).ok()? {
                loader if loader == 0 || name.starts_with("java/") || name.starts_with('[') => {
                    self.handles.call(|env, handles| table::find_boot_class(env, handles, &dotted))
                }
                loader => self.find_loaded_class(loader, &dotted),
            }
        };
        to_class_id(id.ok()?)
    }

    fn declared_method(&mut self, class: ClassId, name: &str, descriptor: &str) -> Option<Method> {
        self.find_member(class, |host, members| {
            let method = members.find_method(name, descriptor);
            method.map(|method| members.read_code(host.handles, method)).transpose()
        })
    }

    fn declared_field(&mut self, class: ClassId, name: &str, descriptor: &str) -> Option<Field> {
        self.find_member(class, |host, members| {
            host.fields.find_field(host.handles, host.release, members, name, descriptor)
        })
    }

    fn bootstrap(&mut self, class: ClassId, index: u16) -> Option<Bootstrap> {
        let (count, bytes) = self.constant_pool(class)?;
        let read_arguments = || {
            let arguments = self.handles.call(|env, handles| {
                table::get_bootstrap_arguments(env, handles, class.0 as i32, index.into())
            });
            arguments.ok()
        };
        let pool = ConstantPool::parse(count, &bytes).ok()?;
        bootstraps::recognize_bootstrap(&pool, index, read_arguments)
    }

    fn binary_name(&mut self, class: ClassId) -> Option<String> {
        self.get_class_name(class)
    }

    fn identity_hash(&mut self, object: ObjectId) -> Option<i32> {
        self.handles.query(table::get_identity_hash, object.0).ok()
    }

    fn as_class(&mut self, object: ObjectId) -> Option<ClassId> {
        Some(ClassId(object.0))
    }

    fn class_of(&mut self, object: ObjectId) -> Option<ClassId> {
        to_class_id(self.handles.query(table::get_class_of, object.0).ok()?)
    }

    fn read_field(&mut self, object: Option<ObjectId>, field: FieldId) -> Option<Value> {
        let field = &self.fields[field];
        let letter = field.primitive.map_or('L', Primitive::letter) as u16;
        let owner = object.map_or(0, |object| object.0 as i32);
        let bits = self.handles.call(|env, handles| {
            table::read_field(env, handles, owner, field.class.0 as i32, field.offset, letter)
        });
        let value = to_value(field.primitive, bits.ok()?);
        let is_owner_static = field.has_static_annotation
            || object.is_some_and(|object| self.static_objects.contains(&object));
        Some(self.propagate_static(value, is_owner_static))
    }

    fn array_length(&mut self, array: ObjectId) -> Option<u32> {
        self.handles.query(table::get_length, array.0).ok().map(i32::cast_unsigned)
    }

    fn array_bytes(&mut self, array: ObjectId) -> Option<Vec<u8>> {
        self.handles.query(table::copy_bytes, array.0).ok()
    }

    fn array_element(&mut self, array: ObjectId, index: u32) -> Option<Value> {
        let id = self
            .handles
            .call(|env, handles| table::get_element(env, handles, array.0 as i32, index as i32));
        let value = to_value(None, id.ok()?.into());
        Some(self.propagate_static(value, self.static_objects.contains(&array)))
    }

    fn math_routine(&mut self, name: &str) -> Option<MathRoutine> {
        hotspot::math_routine(self.handles.jvmti, name)
    }

    fn intern_string(&mut self, text: &[u16]) -> Option<ObjectId> {
        let units: Vec<i32> = text.iter().map(|&unit| unit.into()).collect();
        let id = self.handles.call(|env, handles| table::intern_string(env, handles, &units));
        Some(ObjectId(id.ok()? as u32))
    }
}
