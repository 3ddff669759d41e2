//! Field and method descriptors (JVMS 4.3).

use std::fmt;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Type<'a> {
    Void,
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// A class, by its internal name: `java/lang/String`.
    Object(&'a str),
    /// An array, by its whole descriptor: `[[I`.
    Array(&'a str),
}

impl<'a> Type<'a> {
    pub const OBJECT: Type<'static> = Type::Object("java/lang/Object");

    /// Reads a field descriptor, or `V`.
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        match Self::split(descriptor) {
            Some((parsed, "")) => Ok(parsed),
            _ => Err(Error::BadDescriptor(descriptor.to_owned())),
        }
    }

    /// The type that a Class constant names.
    pub fn of_class(name: &'a str) -> Self {
        if name.starts_with('[') { Type::Array(name) } else { Type::Object(name) }
    }

    /// As Java source has it: `int`, `java.lang.String[]`.
    pub fn java_name(self) -> String {
        match self {
            Type::Void => "void".into(),
            Type::Boolean => "boolean".into(),
            Type::Byte => "byte".into(),
            Type::Char => "char".into(),
            Type::Short => "short".into(),
            Type::Int => "int".into(),
            Type::Long => "long".into(),
            Type::Float => "float".into(),
            Type::Double => "double".into(),
            Type::Object(name) => name.replace('/', "."),
            Type::Array(descriptor) => {
                let element = descriptor.trim_start_matches('[');
                let name = Type::parse(element).map_or_else(|_| element.into(), Type::java_name);
                name + &"[]".repeat(descriptor.len() - element.len())
            }
        }
    }

    /// How many local variables or stack slots a value takes.
    pub fn slots(self) -> u16 {
        match self {
            Type::Void => 0,
            Type::Long | Type::Double => 2,
            _ => 1,
        }
    }

    pub fn is_reference(self) -> bool {
        self.class_name().is_some()
    }

    /// The name that a Class constant has for this type; none for a primitive.
    pub fn class_name(self) -> Option<&'a str> {
        match self {
            Type::Object(name) | Type::Array(name) => Some(name),
            _ => None,
        }
    }

    /// An array's element type.
    pub fn element(self) -> Option<Self> {
        let Type::Array(descriptor) = self else { return None };
        Self::parse(descriptor.strip_prefix('[')?).ok()
    }

    /// The distance of this type's load, store or return opcode from that of `int`.
    pub(crate) fn opcode_offset(self) -> u8 {
        match self {
            Type::Long => 1,
            Type::Float => 2,
            Type::Double => 3,
            Type::Object(_) | Type::Array(_) => 4,
            Type::Void => 5,
            _ => 0,
        }
    }

    /// The type that `text` starts with, and what follows it.
    fn split(text: &'a str) -> Option<(Self, &'a str)> {
        let element = text.trim_start_matches('[');
        let (letter, rest) = element.split_at_checked(1)?;
        let (parsed, rest) = match letter {
            "V" => (Type::Void, rest),
            "Z" => (Type::Boolean, rest),
            "B" => (Type::Byte, rest),
            "C" => (Type::Char, rest),
            "S" => (Type::Short, rest),
            "I" => (Type::Int, rest),
            "J" => (Type::Long, rest),
            "F" => (Type::Float, rest),
            "D" => (Type::Double, rest),
            "L" => rest.split_once(';').map(|(name, rest)| (Type::Object(name), rest))?,
            _ => return None,
        };
        match parsed {
            Type::Object("") => None,
            _ if element.len() == text.len() => Some((parsed, rest)),
            Type::Void => None,
            _ => Some((Type::Array(&text[..text.len() - rest.len()]), rest)),
        }
    }
}

/// Writes the descriptor.
impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Type::Void => "V",
            Type::Boolean => "Z",
            Type::Byte => "B",
            Type::Char => "C",
            Type::Short => "S",
            Type::Int => "I",
            Type::Long => "J",
            Type::Float => "F",
            Type::Double => "D",
            Type::Object(name) => return write!(out, "L{name};"),
            Type::Array(descriptor) => descriptor,
        })
    }
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct MethodDescriptor<'a> {
    pub parameters: Vec<Type<'a>>,
    pub result: Type<'a>,
}

impl<'a> MethodDescriptor<'a> {
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        let bad = || Error::BadDescriptor(descriptor.to_owned());
        let mut rest = descriptor.strip_prefix('(').ok_or_else(bad)?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let (parameter, after) = Type::split(rest).ok_or_else(bad)?;
            // The JVM allows 255 slots; refusing more parameters keeps every sum of slots small.
            if parameter == Type::Void || parameters.len() == 255 {
                return Err(bad());
            }
            parameters.push(parameter);
            rest = after;
        }
        Ok(Self { parameters, result: Type::parse(&rest[1..]).map_err(|_| bad())? })
    }

    /// The slots of the parameters, without a receiver.
    pub fn parameter_slots(&self) -> u16 {
        self.parameters.iter().map(|parameter| parameter.slots()).sum()
    }
}

/// Writes the descriptor.
impl fmt::Display for MethodDescriptor<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("(")?;
        self.parameters.iter().try_for_each(|parameter| parameter.fmt(out))?;
        write!(out, "){}", self.result)
    }
}
