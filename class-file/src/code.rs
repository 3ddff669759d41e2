//! The Code attribute (JVMS 4.7.3).

use crate::bytes::{Put, Reader};
use crate::{Attribute, ConstantPool, Error, Result};

/// A method's bytecode, with its limits and exception table.
#[derive(Clone, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    pub handlers: Vec<Handler>,
    pub attributes: Vec<Attribute<'a>>,
}

/// An exception handler for the code in `start..end`. A `catch_type` of 0 catches everything.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub handler: u16,
    pub catch_type: u16,
}

pub(crate) const CODE_TOO_LONG: Error = Error::TooLarge("a method has over 65,535 bytes of code");

impl<'a> Code<'a> {
    pub(crate) fn parse(body: &'a [u8], pool: &ConstantPool<'a>) -> Result<Self> {
        let mut reader = Reader::new(body);
        Ok(Self {
            max_stack: reader.u16()?,
            max_locals: reader.u16()?,
            bytecode: reader.block()?,
            handlers: reader.list(|reader| {
                let (start, end) = (reader.u16()?, reader.u16()?);
                Ok(Handler { start, end, handler: reader.u16()?, catch_type: reader.u16()? })
            })?,
            attributes: Attribute::read_all(&mut reader, pool)?,
        })
    }

    /// The attribute's body.
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let length = u16::try_from(self.bytecode.len()).map_err(|_| CODE_TOO_LONG)?;
        let mut out = Vec::new();
        for value in [self.max_stack, self.max_locals, 0, length] {
            out.put_u16(value);
        }
        out.extend_from_slice(self.bytecode);
        out.put_count(self.handlers.len())?;
        for Handler { start, end, handler, catch_type } in &self.handlers {
            out.extend([start, end, handler, catch_type].map(|v| v.to_be_bytes()).as_flattened());
        }
        out.put_count(self.attributes.len())?;
        for attribute in &self.attributes {
            out.put_attribute(attribute.name_index, attribute.body);
        }
        Ok(out)
    }
}
