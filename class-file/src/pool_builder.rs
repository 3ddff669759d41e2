//! Appends constants to a pool, new or existing.

use std::collections::HashMap;

use crate::bytes::Put;
use crate::pool::{reference_kind, tag};
use crate::{ConstantPool, Error, Result};

/// Adding never fails, so that generators read straight; `write` reports a pool that overflowed.
pub(crate) struct PoolBuilder {
    bytes: Vec<u8>,
    count: usize,
    added: HashMap<Vec<u8>, u16>,
    text_too_long: bool,
}

impl PoolBuilder {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), count: 1, added: HashMap::new(), text_too_long: false }
    }

    pub fn extending(pool: &ConstantPool) -> Self {
        Self { bytes: pool.bytes().to_vec(), count: pool.count().into(), ..Self::new() }
    }

    /// Writes the count and the entries.
    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        if self.text_too_long {
            return Err(Error::TooLarge("a name or a string has over 65,535 bytes"));
        }
        out.put_count(self.count).map_err(|_| Error::TooLarge("over 65,534 constants"))?;
        out.extend_from_slice(&self.bytes);
        Ok(())
    }

    pub fn add(&mut self, tag: u8, body: &[u8]) -> u16 {
        *self.added.entry([&[tag], body].concat()).or_insert_with_key(|entry| {
            let index = self.count as u16;
            self.bytes.extend_from_slice(entry);
            self.count += if matches!(tag, tag::LONG | tag::DOUBLE) { 2 } else { 1 };
            index
        })
    }

    pub fn pair(&mut self, tag: u8, first: u16, second: u16) -> u16 {
        self.add(tag, [first.to_be_bytes(), second.to_be_bytes()].as_flattened())
    }

    pub fn utf8(&mut self, text: &str) -> u16 {
        let body = utf8_body(text);
        self.text_too_long |= body.is_err();
        self.add(tag::UTF8, &body.unwrap_or_default())
    }

    /// An entry that only points at text: a class, a string or a method type.
    pub fn named(&mut self, tag: u8, text: &str) -> u16 {
        let text = self.utf8(text);
        self.add(tag, &text.to_be_bytes())
    }

    pub fn class(&mut self, name: &str) -> u16 {
        self.named(tag::CLASS, name)
    }

    pub fn name_and_type(&mut self, name: &str, descriptor: &str) -> u16 {
        let (name, descriptor) = (self.utf8(name), self.utf8(descriptor));
        self.pair(tag::NAME_AND_TYPE, name, descriptor)
    }

    pub fn member(&mut self, tag: u8, owner: &str, name: &str, descriptor: &str) -> u16 {
        let (owner, name_and_type) = (self.class(owner), self.name_and_type(name, descriptor));
        self.pair(tag, owner, name_and_type)
    }

    /// The handle of a bootstrap method. `more` are the descriptors of its static arguments.
    pub fn bootstrap(&mut self, owner: &str, name: &str, more: &str) -> u16 {
        let descriptor = format!(
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;\
             Ljava/lang/invoke/MethodType;{more})Ljava/lang/invoke/CallSite;"
        );
        let mut handle = vec![reference_kind::INVOKE_STATIC];
        handle.put_u16(self.member(tag::METHOD, owner, name, &descriptor));
        self.add(tag::METHOD_HANDLE, &handle)
    }
}

/// What follows the tag of a Utf8 entry.
pub(crate) fn utf8_body(text: &str) -> Result<Vec<u8>> {
    let encoded = cesu8::to_java_cesu8(text);
    let mut body = Vec::with_capacity(encoded.len() + 2);
    body.put_count(encoded.len())?;
    body.extend_from_slice(&encoded);
    Ok(body)
}
