//! Annotations (JVMS 4.7.16).

use std::borrow::Cow;

use crate::bytes::Reader;
use crate::{Constant, ConstantPool, Error, Result};

/// Deeper nesting is rejected, so that a bad class cannot overflow the stack.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation<'a> {
    /// The annotation's type, as a descriptor: `Ljava/lang/Deprecated;`.
    pub descriptor: Cow<'a, str>,
    /// The elements that were written out. Defaults are in the annotation's own class.
    pub elements: Vec<(Cow<'a, str>, AnnotationValue<'a>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AnnotationValue<'a> {
    /// A number; a boolean or a character is an `Integer`.
    Number(Constant<'a>),
    String(Cow<'a, str>),
    Enum {
        descriptor: Cow<'a, str>,
        name: Cow<'a, str>,
    },
    Class(Cow<'a, str>),
    Annotation(Annotation<'a>),
    Array(Vec<AnnotationValue<'a>>),
}

impl<'a> Annotation<'a> {
    pub fn element(&self, name: &str) -> Option<&AnnotationValue<'a>> {
        self.elements.iter().find(|(found, _)| found == name).map(|(_, value)| value)
    }
}

pub(crate) fn read<'a>(reader: &mut Reader, pool: &ConstantPool<'a>) -> Result<Annotation<'a>> {
    read_nested(reader, pool, 0)
}

fn read_nested<'a>(
    reader: &mut Reader,
    pool: &ConstantPool<'a>,
    depth: usize,
) -> Result<Annotation<'a>> {
    let descriptor = pool.utf8(reader.u16()?)?;
    let elements =
        reader.list(|reader| Ok((pool.utf8(reader.u16()?)?, read_value(reader, pool, depth)?)))?;
    Ok(Annotation { descriptor, elements })
}

fn read_value<'a>(
    reader: &mut Reader,
    pool: &ConstantPool<'a>,
    depth: usize,
) -> Result<AnnotationValue<'a>> {
    if depth == MAX_DEPTH {
        return Err(Error::TooLarge("annotations nest over 64 deep"));
    }
    Ok(match reader.u8()? {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => {
            AnnotationValue::Number(pool.get(reader.u16()?))
        }
        b's' => AnnotationValue::String(pool.utf8(reader.u16()?)?),
        b'e' => AnnotationValue::Enum {
            descriptor: pool.utf8(reader.u16()?)?,
            name: pool.utf8(reader.u16()?)?,
        },
        b'c' => AnnotationValue::Class(pool.utf8(reader.u16()?)?),
        b'@' => AnnotationValue::Annotation(read_nested(reader, pool, depth + 1)?),
        b'[' => AnnotationValue::Array(reader.list(|reader| read_value(reader, pool, depth + 1))?),
        _ => return Err(Error::Malformed("an annotation's value has an unknown tag")),
    })
}
