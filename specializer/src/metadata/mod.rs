//! The host's answers, remembered.

mod linkage;
mod resolution;

use std::cell::OnceCell;
use std::rc::Rc;

use indyscope_class_file::ConstantPool;
pub(crate) use linkage::Linked;
use rustc_hash::FxHashMap;

use crate::bytecode::Body;
use crate::{
    Bailout, Class, ClassId, ExitReason, Field, FieldId, Host, MathRoutine, Method, ObjectId, Value,
};

pub(crate) const CLASS: &str = "java/lang/Class";
pub(crate) const OBJECT: &str = "java/lang/Object";
pub(crate) const STRING: &str = "java/lang/String";

pub(crate) struct ResolvedMethod {
    /// Dense, in order of discovery.
    pub id: u32,
    pub class: ClassId,
    pub class_name: String,
    pub name: String,
    pub descriptor: String,
    pub info: Method,
    body: OnceCell<Result<Rc<Body>, Bailout>>,
}

impl ResolvedMethod {
    pub fn is(&self, flags: u16) -> bool {
        self.info.flags & flags != 0
    }

    /// As a user would write it.
    pub fn display(&self) -> String {
        format!("{}.{}", self.class_name.replace('/', "."), self.name)
    }
}

pub(crate) struct ResolvedField {
    pub class: ClassId,
    pub descriptor: String,
    pub info: Field,
    /// Whether it has the name of a table that a compiler makes for enums.
    pub is_enum_table: bool,
}

type Cache<K, ValueId> = FxHashMap<K, Option<ValueId>>;

/// A value is read once, so all passes see one snapshot of it.
pub(crate) struct MetadataCache<'a> {
    host: &'a mut dyn Host,
    pub methods: Vec<Rc<ResolvedMethod>>,
    pub lambdas: Vec<linkage::Lambda>,
    classes: Cache<ClassId, Rc<Class>>,
    pools: Cache<ClassId, (u16, Vec<u8>)>,
    found: Cache<(ClassId, String), ClassId>,
    supertypes: FxHashMap<ClassId, Rc<[ClassId]>>,
    declared: Cache<(ClassId, String, String), Rc<ResolvedMethod>>,
    selected: Cache<(ClassId, u32), Rc<ResolvedMethod>>,
    named_fields: Cache<(ClassId, &'static str, &'static str), Rc<ResolvedField>>,
    object_classes: Cache<ObjectId, ClassId>,
    fields: Cache<(Option<ObjectId>, FieldId), Value>,
    lengths: Cache<ObjectId, u32>,
    bytes: Cache<ObjectId, Rc<[u8]>>,
    elements: Cache<(ObjectId, u32), Value>,
    strings: Cache<Vec<u16>, ObjectId>,
}

impl<'a> MetadataCache<'a> {
    pub fn new(host: &'a mut dyn Host) -> Self {
        Self {
            host,
            methods: Vec::new(),
            lambdas: Vec::new(),
            classes: Cache::default(),
            pools: Cache::default(),
            found: Cache::default(),
            supertypes: FxHashMap::default(),
            declared: Cache::default(),
            selected: Cache::default(),
            named_fields: Cache::default(),
            object_classes: Cache::default(),
            fields: Cache::default(),
            lengths: Cache::default(),
            bytes: Cache::default(),
            elements: Cache::default(),
            strings: Cache::default(),
        }
    }

    pub fn class(&mut self, class: ClassId) -> Option<Rc<Class>> {
        self.classes.entry(class).or_insert_with(|| self.host.class(class).map(Rc::new)).clone()
    }

    pub fn find_class(&mut self, from: ClassId, name: &str) -> Option<ClassId> {
        // A hidden class is known by name only to itself, and HotSpot appends an address to that name.
        if name
            .strip_prefix(&self.class(from)?.name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("+0x"))
        {
            return Some(from);
        }
        *self.found.entry((from, name.into())).or_insert_with(|| self.host.find_class(from, name))
    }

    pub fn class_of(&mut self, object: ObjectId) -> Option<ClassId> {
        *self.object_classes.entry(object).or_insert_with(|| self.host.class_of(object))
    }

    pub fn as_class(&mut self, object: ObjectId) -> Option<ClassId> {
        let class = self.class_of(object).and_then(|class| self.class(class))?;
        (class.name == CLASS).then(|| self.host.as_class(object))?
    }

    pub fn math_routine(&mut self, name: &str) -> Option<MathRoutine> {
        self.host.math_routine(name)
    }

    pub fn binary_name(&mut self, class: ClassId) -> Option<String> {
        self.host.binary_name(class)
    }

    pub fn identity_hash(&mut self, object: ObjectId) -> Option<i32> {
        self.host.identity_hash(object)
    }

    pub fn read_field(&mut self, object: Option<ObjectId>, field: FieldId) -> Option<Value> {
        *self.fields.entry((object, field)).or_insert_with(|| self.host.read_field(object, field))
    }

    pub fn array_length(&mut self, array: ObjectId) -> Option<u32> {
        *self.lengths.entry(array).or_insert_with(|| self.host.array_length(array))
    }

    pub fn array_bytes(&mut self, array: ObjectId) -> Option<Rc<[u8]>> {
        self.bytes
            .entry(array)
            .or_insert_with(|| self.host.array_bytes(array).map(Rc::from))
            .clone()
    }

    pub fn array_element(&mut self, array: ObjectId, index: u32) -> Option<Value> {
        self.array_length(array).filter(|&length| index < length)?;
        *self
            .elements
            .entry((array, index))
            .or_insert_with(|| self.host.array_element(array, index))
    }

    pub fn intern_string(&mut self, text: &[u16]) -> Option<ObjectId> {
        *self.strings.entry(text.to_vec()).or_insert_with(|| self.host.intern_string(text))
    }

    pub fn body(&mut self, method: &ResolvedMethod) -> Result<Rc<Body>, Bailout> {
        let parse = || {
            let pool = self
                .pools
                .entry(method.class)
                .or_insert_with(|| self.host.constant_pool(method.class));
            let (count, bytes) = pool
                .as_ref()
                .ok_or_else(|| Bailout::from(ExitReason::UnreadableMethod(method.display())))?;
            Ok(Rc::new(Body::parse(method, &ConstantPool::parse(*count, bytes)?)?))
        };
        method.body.get_or_init(parse).clone()
    }

    /// The classes of all methods that were looked at, which includes those that only decided a call.
    pub fn classes_with_code(&self) -> Vec<ClassId> {
        let mut classes: Vec<ClassId> = self.methods.iter().map(|method| method.class).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    }
}
