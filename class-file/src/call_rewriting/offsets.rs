//! The attributes of Code that hold bytecode indexes, apart from the stack map.

use super::relocation::Relocation;
use crate::bytes::{Put, Reader};
use crate::{Attribute, ConstantPool, Error, Result, annotation};

/// The attribute's body for the moved code. None for an attribute that the JVM does not know: it
/// ignores those, and their indexes would be stale.
pub(super) fn relocate(
    attribute: &Attribute,
    relocation: &Relocation,
    pool: &ConstantPool,
) -> Result<Option<Vec<u8>>> {
    let mut copier = Copier { input: Reader::new(attribute.body), out: Vec::new(), relocation };
    match attribute.name {
        b"LineNumberTable" => copier.table(|entry| entry.index()?.bytes(2))?,
        b"LocalVariableTable" | b"LocalVariableTypeTable" => {
            copier.table(|entry| entry.range()?.bytes(6))?
        }
        b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => {
            copier.table(|entry| entry.type_annotation(pool))?
        }
        _ => return Ok(None),
    };
    Ok(Some(copier.out))
}

struct Copier<'a> {
    input: Reader<'a>,
    out: Vec<u8>,
    relocation: &'a Relocation,
}

impl Copier<'_> {
    fn table(&mut self, entry: impl Fn(&mut Self) -> Result<&mut Self>) -> Result<&mut Self> {
        let count = self.input.u16()?;
        self.out.put_u16(count);
        for _ in 0..count {
            entry(self)?;
        }
        Ok(self)
    }

    fn bytes(&mut self, length: usize) -> Result<&mut Self> {
        self.out.extend_from_slice(self.input.take(length)?);
        Ok(self)
    }

    fn byte(&mut self) -> Result<u8> {
        self.input.u8().inspect(|&byte| self.out.push(byte))
    }

    fn index(&mut self) -> Result<&mut Self> {
        self.out.put_u16(self.relocation.moved(self.input.u16()?.into())?);
        Ok(self)
    }

    /// A start and a length.
    fn range(&mut self) -> Result<&mut Self> {
        let start = usize::from(self.input.u16()?);
        let end = self.relocation.moved(start + usize::from(self.input.u16()?))?;
        let start = self.relocation.moved(start)?;
        self.out.put_u16(start);
        self.out.put_u16(end - start);
        Ok(self)
    }

    /// JVMS 4.7.20.
    fn type_annotation(&mut self, pool: &ConstantPool) -> Result<&mut Self> {
        match self.byte()? {
            0x40 | 0x41 => self.table(|variable| variable.range()?.bytes(2))?,
            0x42 => self.bytes(2)?,
            0x43..=0x46 => self.index()?,
            0x47..=0x4b => self.index()?.bytes(1)?,
            _ => return Err(Error::Malformed("a type annotation has an unknown target")),
        };
        let path_length = self.byte()?;
        self.bytes(2 * usize::from(path_length))?;
        let start = self.input.position();
        annotation::read(&mut self.input, pool)?;
        self.out.extend_from_slice(self.input.since(start));
        Ok(self)
    }
}
