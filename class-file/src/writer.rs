//! Writes a new class.

use crate::bytes::Put;
use crate::pool::MAGIC;
use crate::pool_builder::PoolBuilder;
use crate::{BootstrapMethod, MethodWriter, Result};

/// Java 11, the oldest JVM that the agent runs in.
const MAJOR_VERSION: u16 = 55;

/// A class under construction. Class names are internal: `java/lang/Object`.
pub struct ClassWriter {
    pub(crate) pool: PoolBuilder,
    header: [u16; 3],
    interfaces: Vec<Vec<u8>>,
    fields: Vec<Vec<u8>>,
    pub(crate) methods: Vec<Vec<u8>>,
    pub(crate) bootstraps: Vec<BootstrapMethod>,
}

impl ClassWriter {
    /// Starts the class `name`, with the flags `access` and the superclass `super_name`.
    pub fn new(access: u16, name: &str, super_name: &str) -> Self {
        let mut pool = PoolBuilder::new();
        let header = [access, pool.class(name), pool.class(super_name)];
        Self {
            pool,
            header,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            bootstraps: Vec::new(),
        }
    }

    /// Adds the interface `name`.
    pub fn interface(&mut self, name: &str) {
        self.interfaces.push(self.pool.class(name).to_be_bytes().to_vec());
    }

    /// Adds a field with the flags `access`, `name` and `descriptor`.
    pub fn field(&mut self, access: u16, name: &str, descriptor: &str) {
        let mut field = self.member_header(access, name, descriptor);
        field.put_u16(0);
        self.fields.push(field);
    }

    /// Starts a method. It joins the class at [`MethodWriter::finish`].
    pub fn method(&mut self, access: u16, name: &str, descriptor: &str) -> MethodWriter<'_> {
        let header = self.member_header(access, name, descriptor);
        MethodWriter::new(self, header)
    }

    /// Returns the class file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let bootstraps_name = self.pool.utf8("BootstrapMethods");
        let mut out = MAGIC.to_be_bytes().to_vec();
        out.put_u16(0);
        out.put_u16(MAJOR_VERSION);
        self.pool.write(&mut out)?;
        out.extend(self.header.map(u16::to_be_bytes).as_flattened());
        for table in [self.interfaces, self.fields, self.methods] {
            out.put_count(table.len())?;
            out.extend(table.concat());
        }
        out.put_u16((!self.bootstraps.is_empty()).into());
        if !self.bootstraps.is_empty() {
            out.put_attribute(bootstraps_name, &BootstrapMethod::table(&self.bootstraps)?);
        }
        Ok(out)
    }

    fn member_header(&mut self, access: u16, name: &str, descriptor: &str) -> Vec<u8> {
        [access, self.pool.utf8(name), self.pool.utf8(descriptor)].map(u16::to_be_bytes).concat()
    }
}
