//! A class file's structure (JVMS 4.1). Attributes stay bytes until they are asked for.

use std::borrow::Cow;

use crate::bytes::{Put, Reader};
use crate::pool::HEADER_LENGTH;
use crate::{Annotation, Code, ConstantPool, Error, Result, annotation};

/// A parsed class. Names are internal: `java/lang/Object`.
#[derive(Clone, Debug)]
pub struct Class<'a> {
    pub major_version: u16,
    pub pool: ConstantPool<'a>,
    pub access: u16,
    pub name: Cow<'a, str>,
    pub super_name: Option<Cow<'a, str>>,
    pub interfaces: Vec<Cow<'a, str>>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Vec<Attribute<'a>>,
}

/// A field or a method.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub access: u16,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
    pub attributes: Vec<Attribute<'a>>,
}

/// An attribute whose `body` is not decoded.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: &'a [u8],
    pub name_index: u16,
    pub body: &'a [u8],
}

/// Constant pool indexes of a bootstrap method's handle and static arguments.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct BootstrapMethod {
    pub handle: u16,
    pub arguments: Vec<u16>,
}

impl BootstrapMethod {
    /// The body of a BootstrapMethods attribute.
    pub(crate) fn table(methods: &[Self]) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        body.put_count(methods.len())?;
        for method in methods {
            body.put_u16(method.handle);
            body.put_count(method.arguments.len())?;
            method.arguments.iter().for_each(|&argument| body.put_u16(argument));
        }
        Ok(body)
    }
}

impl<'a> Class<'a> {
    /// Reads the class file `bytes`, which the result borrows.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let pool = ConstantPool::of_class(bytes)?;
        let mut reader = Reader::new(&bytes[pool.end_in_class()..]);
        let class = Self {
            major_version: Reader::new(&bytes[HEADER_LENGTH - 2..]).u16()?,
            access: reader.u16()?,
            name: pool.class_name(reader.u16()?)?,
            super_name: match reader.u16()? {
                0 => None,
                index => Some(pool.class_name(index)?),
            },
            interfaces: reader.list(|reader| pool.class_name(reader.u16()?))?,
            fields: reader.list(|reader| Member::read(reader, &pool))?,
            methods: reader.list(|reader| Member::read(reader, &pool))?,
            attributes: Attribute::read_all(&mut reader, &pool)?,
            pool,
        };
        match reader.rest() {
            [] => Ok(class),
            _ => Err(Error::Malformed("bytes follow its end")),
        }
    }

    /// The declared method with `name` and `descriptor`.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Member<'a>> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// The value of the SourceFile attribute.
    pub fn source_file(&self) -> Option<Cow<'a, str>> {
        let body = Attribute::find(&self.attributes, "SourceFile")?;
        self.pool.utf8(Reader::new(body).u16().ok()?).ok()
    }

    /// The entries of the BootstrapMethods attribute.
    pub fn bootstrap_methods(&self) -> Result<Vec<BootstrapMethod>> {
        Attribute::table(&self.attributes, "BootstrapMethods", |reader| {
            Ok(BootstrapMethod { handle: reader.u16()?, arguments: reader.list(Reader::u16)? })
        })
    }
}

impl<'a> Member<'a> {
    fn read(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Self> {
        Ok(Self {
            access: reader.u16()?,
            name: pool.utf8(reader.u16()?)?,
            descriptor: pool.utf8(reader.u16()?)?,
            attributes: Attribute::read_all(reader, pool)?,
        })
    }

    /// A method's code; none if it is abstract or native.
    pub fn code(&self, pool: &ConstantPool<'a>) -> Result<Option<Code<'a>>> {
        Attribute::find(&self.attributes, "Code").map(|body| Code::parse(body, pool)).transpose()
    }

    /// Annotations of run-time retention, then those of class retention.
    pub fn annotations(&self, pool: &ConstantPool<'a>) -> Result<Vec<Annotation<'a>>> {
        let mut all = Vec::new();
        for name in ["RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"] {
            all.extend(Attribute::table(&self.attributes, name, |r| annotation::read(r, pool))?);
        }
        Ok(all)
    }

    /// The annotations of each parameter. Empty if no parameter has any.
    pub fn parameter_annotations(
        &self,
        pool: &ConstantPool<'a>,
    ) -> Result<Vec<Vec<Annotation<'a>>>> {
        let mut all: Vec<Vec<Annotation>> = Vec::new();
        for name in ["RuntimeVisibleParameterAnnotations", "RuntimeInvisibleParameterAnnotations"] {
            let Some(body) = Attribute::find(&self.attributes, name) else { continue };
            let mut reader = Reader::new(body);
            let count = usize::from(reader.u8()?);
            all.resize(count.max(all.len()), Vec::new());
            for parameter in &mut all[..count] {
                parameter.extend(reader.list(|reader| annotation::read(reader, pool))?);
            }
        }
        Ok(all)
    }
}

impl<'a> Attribute<'a> {
    pub(crate) fn read_all(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Vec<Self>> {
        reader.list(|reader| {
            let name_index = reader.u16()?;
            Ok(Self { name: pool.utf8_bytes(name_index)?, name_index, body: reader.block()? })
        })
    }

    /// The body of the first attribute of that name.
    pub fn find(attributes: &[Self], name: &str) -> Option<&'a [u8]> {
        attributes.iter().find(|found| found.name == name.as_bytes()).map(|found| found.body)
    }

    /// The items of an attribute that is a counted list; none if it is absent.
    fn table<T>(
        attributes: &[Self],
        name: &str,
        item: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        Self::find(attributes, name).map_or(Ok(Vec::new()), |body| Reader::new(body).list(item))
    }
}
