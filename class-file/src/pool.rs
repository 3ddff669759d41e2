//! The constant pool (JVMS 4.4).

use std::borrow::Cow;

use crate::bytes::Reader;
use crate::{Error, Result, Type};

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// The kinds of a MethodHandle constant (JVMS 5.4.3.5).
pub(crate) mod reference_kind {
    pub const INVOKE_STATIC: u8 = 6;
    pub const INVOKE_INTERFACE: u8 = 9;
}

/// One entry as it is stored. A `u16` is the index of another entry, except for `bootstrap`,
/// which indexes the class's bootstrap methods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// Index 0, and the slot after a long or a double.
    Unusable,
    Utf8(&'a [u8]),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(u16),
    String(u16),
    Field {
        class: u16,
        name_and_type: u16,
    },
    Method {
        class: u16,
        name_and_type: u16,
    },
    InterfaceMethod {
        class: u16,
        name_and_type: u16,
    },
    NameAndType {
        name: u16,
        descriptor: u16,
    },
    MethodHandle {
        kind: u8,
        member: u16,
    },
    MethodType(u16),
    Dynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    InvokeDynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    Module(u16),
    Package(u16),
}

/// A reference to a field or a method. `owner` is an internal name, such as `java/lang/String`.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct MemberRef<'a> {
    pub owner: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
    pub on_interface: bool,
}

impl MemberRef<'_> {
    /// A method's descriptor, with the receiver as its first parameter unless it `is_static`.
    pub(crate) fn site_descriptor(&self, is_static: bool) -> Cow<'_, str> {
        if is_static {
            return Cow::Borrowed(&self.descriptor);
        }
        self.descriptor.replacen('(', &format!("({}", Type::of_class(&self.owner)), 1).into()
    }
}

/// An invokedynamic site or a dynamic constant.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct DynamicRef<'a> {
    pub bootstrap: u16,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    /// Each constant, with where its tag stands in `bytes`.
    entries: Vec<(Constant<'a>, usize)>,
    bytes: &'a [u8],
}

impl<'a> ConstantPool<'a> {
    /// Reads a bare pool, as JVMTI's `GetConstantPool` gives it: `count` is the highest index
    /// plus one. Bytes after the last entry are left alone.
    pub fn parse(count: u16, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let mut entries = Vec::with_capacity(usize::from(count).min(bytes.len()) + 1);
        entries.push((Constant::Unusable, 0));
        while entries.len() < usize::from(count) {
            let offset = reader.position();
            let constant = read_constant(&mut reader)?;
            entries.push((constant, offset));
            if matches!(constant, Constant::Long(_) | Constant::Double(_)) {
                entries.push((Constant::Unusable, offset));
            }
        }
        if entries.len() != usize::from(count) {
            return Err(Error::Malformed("the constant pool's count is wrong"));
        }
        Ok(Self { entries, bytes: reader.since(0) })
    }

    /// Reads the pool of a whole class file, and nothing after it.
    pub fn of_class(class: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(class);
        if reader.u32()? != MAGIC {
            return Err(Error::Malformed("it does not start with CAFEBABE"));
        }
        let _version = reader.u32()?;
        Self::parse(reader.u16()?, reader.rest())
    }

    /// The highest index plus one.
    pub fn count(&self) -> u16 {
        self.entries.len() as u16
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, Constant<'a>)> + '_ {
        self.entries.iter().enumerate().map(|(index, entry)| (index as u16, entry.0))
    }

    /// The entry at `index`; `Unusable` if there is none.
    pub fn get(&self, index: u16) -> Constant<'a> {
        self.entries.get(usize::from(index)).map_or(Constant::Unusable, |entry| entry.0)
    }

    /// The text of a Utf8 entry. An unpaired surrogate, which Rust text cannot hold, is replaced.
    pub fn utf8(&self, index: u16) -> Result<Cow<'a, str>> {
        let bytes = self.utf8_bytes(index)?;
        Ok(cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)))
    }

    /// The UTF-16 code units of a String entry, exactly as Java sees them.
    pub fn string(&self, index: u16) -> Result<Vec<u16>> {
        let Constant::String(text) = self.get(index) else { return wrong(index, "a string") };
        let mut reader = Reader::new(self.utf8_bytes(text)?);
        let mut units = Vec::new();
        while let Ok(first) = reader.u8() {
            let (mask, more) = match first {
                0x00..=0x7f => (0x7f, 0),
                0xc0..=0xdf => (0x1f, 1),
                0xe0..=0xef => (0x0f, 2),
                _ => return Err(Error::Malformed("a string is not modified UTF-8")),
            };
            let append = |unit: u16, byte: &u8| unit << 6 | u16::from(byte & 0x3f);
            units.push(reader.take(more)?.iter().fold(u16::from(first & mask), append));
        }
        Ok(units)
    }

    /// The internal name of a Class entry, or the descriptor if it is an array class.
    pub fn class_name(&self, index: u16) -> Result<Cow<'a, str>> {
        let Constant::Class(name) = self.get(index) else { return wrong(index, "a class") };
        self.utf8(name)
    }

    pub fn name_and_type(&self, index: u16) -> Result<(Cow<'a, str>, Cow<'a, str>)> {
        let Constant::NameAndType { name, descriptor } = self.get(index) else {
            return wrong(index, "a name and type");
        };
        Ok((self.utf8(name)?, self.utf8(descriptor)?))
    }

    /// A field, method or interface method reference.
    pub fn member(&self, index: u16) -> Result<MemberRef<'a>> {
        let (class, name_and_type, on_interface) = match self.get(index) {
            Constant::Field { class, name_and_type }
            | Constant::Method { class, name_and_type } => (class, name_and_type, false),
            Constant::InterfaceMethod { class, name_and_type } => (class, name_and_type, true),
            _ => return wrong(index, "a field or a method"),
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(MemberRef { owner: self.class_name(class)?, name, descriptor, on_interface })
    }

    /// A method handle's reference kind (JVMS 5.4.3.5) and member.
    pub fn method_handle(&self, index: u16) -> Result<(u8, MemberRef<'a>)> {
        let Constant::MethodHandle { kind, member } = self.get(index) else {
            return wrong(index, "a method handle");
        };
        Ok((kind, self.member(member)?))
    }

    /// An InvokeDynamic or Dynamic entry.
    pub fn dynamic(&self, index: u16) -> Result<DynamicRef<'a>> {
        let (Constant::InvokeDynamic { bootstrap, name_and_type }
        | Constant::Dynamic { bootstrap, name_and_type }) = self.get(index)
        else {
            return wrong(index, "dynamic");
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(DynamicRef { bootstrap, name, descriptor })
    }

    pub(crate) fn utf8_bytes(&self, index: u16) -> Result<&'a [u8]> {
        let Constant::Utf8(bytes) = self.get(index) else { return wrong(index, "text") };
        Ok(bytes)
    }

    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Where the tag of an entry that `iter` gave stands in the class file.
    pub(crate) fn offset_in_class(&self, index: u16) -> usize {
        POOL_START + self.entries[usize::from(index)].1
    }

    pub(crate) fn end_in_class(&self) -> usize {
        POOL_START + self.bytes.len()
    }
}

pub(crate) const MAGIC: u32 = 0xCAFE_BABE;
/// The magic number and the version; the pool's count follows.
pub(crate) const HEADER_LENGTH: usize = 8;
const POOL_START: usize = HEADER_LENGTH + 2;

fn wrong<T>(index: u16, expected: &'static str) -> Result<T> {
    Err(Error::WrongConstant { index, expected })
}

fn read_constant<'a>(input: &mut Reader<'a>) -> Result<Constant<'a>> {
    Ok(match input.u8()? {
        tag::UTF8 => {
            let length = input.u16()?;
            Constant::Utf8(input.take(length.into())?)
        }
        tag::INTEGER => Constant::Integer(i32::from_be_bytes(input.array()?)),
        tag::FLOAT => Constant::Float(f32::from_be_bytes(input.array()?)),
        tag::LONG => Constant::Long(i64::from_be_bytes(input.array()?)),
        tag::DOUBLE => Constant::Double(f64::from_be_bytes(input.array()?)),
        tag::CLASS => Constant::Class(input.u16()?),
        tag::STRING => Constant::String(input.u16()?),
        tag::FIELD => Constant::Field { class: input.u16()?, name_and_type: input.u16()? },
        tag::METHOD => Constant::Method { class: input.u16()?, name_and_type: input.u16()? },
        tag::INTERFACE_METHOD => {
            Constant::InterfaceMethod { class: input.u16()?, name_and_type: input.u16()? }
        }
        tag::NAME_AND_TYPE => {
            Constant::NameAndType { name: input.u16()?, descriptor: input.u16()? }
        }
        tag::METHOD_HANDLE => Constant::MethodHandle { kind: input.u8()?, member: input.u16()? },
        tag::METHOD_TYPE => Constant::MethodType(input.u16()?),
        tag::DYNAMIC => Constant::Dynamic { bootstrap: input.u16()?, name_and_type: input.u16()? },
        tag::INVOKE_DYNAMIC => {
            Constant::InvokeDynamic { bootstrap: input.u16()?, name_and_type: input.u16()? }
        }
        tag::MODULE => Constant::Module(input.u16()?),
        tag::PACKAGE => Constant::Package(input.u16()?),
        _ => return Err(Error::Malformed("a constant has an unknown tag")),
    })
}
