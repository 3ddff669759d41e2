//! The constants and bootstrap methods that rewritten calls add to a class.

use std::collections::HashMap;

use crate::pool::tag;
use crate::pool_builder::PoolBuilder;
use crate::{BootstrapMethod, Class, Result};

pub(super) struct Bootstraps<'a> {
    pub pool: PoolBuilder,
    bootstrap_class: &'a str,
    methods: Vec<BootstrapMethod>,
    /// The index in `methods` of each added one, by its name and static arguments.
    added: HashMap<(&'static str, Vec<u16>), u16>,
}

impl<'a> Bootstraps<'a> {
    pub fn new(class: &Class, bootstrap_class: &'a str) -> Result<Self> {
        let (pool, methods) = (PoolBuilder::extending(&class.pool), class.bootstrap_methods()?);
        Ok(Self { pool, bootstrap_class, methods, added: HashMap::new() })
    }

    /// Returns an InvokeDynamic constant with `name` and `descriptor`. Its bootstrap method takes
    /// the constants `arguments`, whose descriptors are `parameters`.
    pub fn add_site(
        &mut self,
        bootstrap: &'static str,
        parameters: &str,
        arguments: &[u16],
        name: &str,
        descriptor: &str,
    ) -> u16 {
        let index = *self.added.entry((bootstrap, arguments.to_vec())).or_insert_with(|| {
            let handle = self.pool.bootstrap(self.bootstrap_class, bootstrap, parameters);
            self.methods.push(BootstrapMethod { handle, arguments: arguments.to_vec() });
            (self.methods.len() - 1) as u16
        });
        let name_and_type = self.pool.name_and_type(name, descriptor);
        self.pool.pair(tag::INVOKE_DYNAMIC, index, name_and_type)
    }

    /// The name and the body of the new BootstrapMethods attribute.
    pub fn encode_attribute(&mut self) -> Result<(u16, Vec<u8>)> {
        let body = BootstrapMethod::table(&self.methods)?;
        Ok((self.pool.utf8("BootstrapMethods"), body))
    }
}
