//! What the specializer asks of the JVM that it works for.
//!
//! Every answer is a plain look-up. The specializer itself resolves inherited members, selects
//! virtual methods and tests subtypes, and it asks each question once per [`specialize`] call.
//!
//! [`specialize`]: crate::specialize

/// A loaded class or array class. The host gives one class one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u32);

/// A field. The host gives one field one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldId(pub u32);

/// A heap object. Two ids are equal exactly when Java's `==` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

/// A Java value. `boolean`, `byte`, `char` and `short` are widened to `Int` as bytecode does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Int(i32),
    Long(i64),
    /// The raw bits, so that equality tells NaNs and zeros apart.
    Float(u32),
    /// The raw bits.
    Double(u64),
    Null,
    Object(ObjectId),
}

impl Value {
    /// Whether a field holds it before it is first assigned.
    pub fn is_default(self) -> bool {
        use Value::*;
        matches!(self, Int(0) | Long(0) | Float(0) | Double(0) | Null)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    /// The type that a descriptor's letter stands for.
    pub fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'Z' => Self::Boolean,
            b'B' => Self::Byte,
            b'C' => Self::Char,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            _ => return None,
        })
    }

    pub fn letter(self) -> char {
        b"ZBCSIJFD"[self as usize] as char
    }

    /// The bytes that one array element takes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 8, 4, 8][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    /// As in a class file: `java/lang/String`, `[I`, `[Ljava/lang/String;`.
    pub name: String,
    /// The JVM's access flags.
    pub flags: u16,
    pub superclass: Option<ClassId>,
    /// The direct superinterfaces.
    pub interfaces: Vec<ClassId>,
    /// The element class of an array of references.
    pub component: Option<ClassId>,
    /// Whether its static initializer has completed. Code that would start it is left to the JVM.
    pub initialized: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Method {
    /// The JVM's access flags.
    pub flags: u16,
    pub max_locals: u16,
    /// As JVMTI's `GetBytecodes` gives it; empty for an abstract or native method.
    pub code: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub id: FieldId,
    /// The JVM's access flags. A final field is trusted: clear the flag to have it guarded.
    pub flags: u16,
    /// Whether it is annotated `@Static`: a constant even in an object that is not one.
    pub marked_static: bool,
}

/// What an `invokedynamic` instruction was linked with. Classes go by their names in a class file.
#[derive(Clone, Debug)]
pub enum Bootstrap {
    /// `SwitchBootstraps.typeSwitch`, with classes as its only labels.
    TypeSwitch(Vec<String>),
    /// `LambdaMetafactory.metafactory`, with the interface method's two descriptors.
    Lambda { erased: String, instantiated: String, target: Handle },
}

/// A direct method handle.
#[derive(Clone, Debug)]
pub struct Handle {
    /// The reference kind (JVMS 5.4.3.5).
    pub kind: u8,
    pub owner: String,
    pub name: String,
    pub descriptor: String,
}

/// A pure function that any thread may call. One of a single argument ignores the second.
pub type MathRoutine = extern "C" fn(f64, f64) -> f64;

/// A read-only view of a JVM. No method may load or initialize a class, or run application code.
///
/// `None` means "absent or not available", and turns the path that asked into an exit.
pub trait Host {
    fn class(&mut self, class: ClassId) -> Option<Class>;

    /// The entry count and the entries' bytes, as JVMTI's `GetConstantPool` gives them.
    fn constant_pool(&mut self, class: ClassId) -> Option<(u16, Vec<u8>)>;

    /// The already loaded class that `name` means to code in `from`. `name` may be an array's.
    fn find_class(&mut self, from: ClassId, name: &str) -> Option<ClassId>;

    /// The method that `class` itself declares; inherited ones do not count.
    fn declared_method(&mut self, class: ClassId, name: &str, descriptor: &str) -> Option<Method>;

    /// The field that `class` itself declares; inherited ones do not count.
    fn declared_field(&mut self, class: ClassId, name: &str, descriptor: &str) -> Option<Field>;

    /// For the `invokedynamic` constant at this index of the class's pool.
    fn bootstrap(&mut self, class: ClassId, index: u16) -> Option<Bootstrap>;

    fn class_of(&mut self, object: ObjectId) -> Option<ClassId>;

    /// The class that an instance of `java.lang.Class` stands for.
    fn as_class(&mut self, object: ObjectId) -> Option<ClassId>;

    /// What `Class.getName` returns for `class`.
    fn binary_name(&mut self, _class: ClassId) -> Option<String> {
        None
    }

    /// What `System.identityHashCode` returns for `object`.
    fn identity_hash(&mut self, _object: ObjectId) -> Option<i32> {
        None
    }

    /// A field of `object`, or a static field. An instance field is always one that `object` has.
    fn read_field(&mut self, object: Option<ObjectId>, field: FieldId) -> Option<Value>;

    fn array_length(&mut self, array: ObjectId) -> Option<u32>;

    /// All elements of a primitive array, in the machine's byte order.
    fn array_bytes(&mut self, array: ObjectId) -> Option<Vec<u8>>;

    /// One element of an array of references. `index` is within bounds.
    fn array_element(&mut self, array: ObjectId, index: u32) -> Option<Value>;

    /// The JVM's own code for the method of `java.lang.Math` with this name, such as `sin`.
    fn math_routine(&mut self, name: &str) -> Option<MathRoutine>;

    /// The interned `String` with these UTF-16 units, as `ldc` would push it.
    fn intern_string(&mut self, text: &[u16]) -> Option<ObjectId>;
}
