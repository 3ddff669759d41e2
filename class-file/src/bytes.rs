//! Big-endian reading and writing, with every length checked.

use crate::{Error, Result};

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// What was read since the reader stood at `start`.
    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.bytes[start..self.position]
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.rest().get(..length).ok_or(Error::Truncated)?;
        self.position += length;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| Error::Truncated)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// Bytes preceded by their 32-bit length.
    pub fn block(&mut self) -> Result<&'a [u8]> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    /// Items preceded by their 16-bit count.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }
}

pub(crate) trait Put {
    fn put_u16(&mut self, value: u16);

    /// Writes the 16-bit count of a table.
    fn put_count(&mut self, count: usize) -> Result<()>;

    fn put_attribute(&mut self, name_index: u16, body: &[u8]);
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, value: u16) {
        self.extend(value.to_be_bytes());
    }

    fn put_count(&mut self, count: usize) -> Result<()> {
        let count = count.try_into().map_err(|_| Error::TooLarge("over 65,535 table entries"))?;
        self.put_u16(count);
        Ok(())
    }

    fn put_attribute(&mut self, name_index: u16, body: &[u8]) {
        self.put_u16(name_index);
        self.extend((body.len() as u32).to_be_bytes());
        self.extend_from_slice(body);
    }
}
