//! Collects the stub's contract while a pass runs.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::ir::{ExitId, InputId};
use crate::{Assumption, ExitReason, Input, Output, Returns, SideExit};

/// Distinct items, in order of first mention.
pub(crate) struct Interned<T> {
    pub items: Vec<T>,
    indices: FxHashMap<T, usize>,
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interned<T> {
    pub fn intern(&mut self, item: T) -> usize {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }

    pub fn contains(&self, item: &T) -> bool {
        self.indices.contains_key(item)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ExitSite {
    pub method: u32,
    pub bci: usize,
    pub reason: ExitReason,
    pub exit_key: Option<u64>,
}

#[derive(Default)]
pub(crate) struct StubInterfaceBuilder {
    pub assumptions: Interned<Assumption>,
    /// How many of `assumptions` are about the arguments themselves. They come first.
    pub argument_guard_count: usize,
    /// They are checked after those, before any other field or element is read.
    pub volatile_guards: Interned<Assumption>,
    /// Those that the code turns out not to use are dropped at the end.
    pub inputs: Vec<Input>,
    pub outputs: Interned<Output>,
    pub returns: Option<Returns>,
    pub exits: Interned<ExitSite>,
}

impl StubInterfaceBuilder {
    pub fn assume(&mut self, assumption: Assumption) {
        self.assumptions.intern(assumption);
    }

    /// All assumptions, in the order in which the caller checks them.
    pub fn list_assumptions(&self) -> Vec<Assumption> {
        let (arguments, plain) = self.assumptions.items.split_at(self.argument_guard_count);
        [arguments, &self.volatile_guards.items, plain].concat()
    }

    pub fn input(&mut self, input: Input) -> InputId {
        self.inputs.push(input);
        InputId::new(self.inputs.len() - 1)
    }

    pub fn add_exit(
        &mut self,
        method: u32,
        bci: usize,
        reason: ExitReason,
        exit_key: Option<u64>,
    ) -> ExitId {
        ExitId::new(self.exits.intern(ExitSite { method, bci, reason, exit_key }))
    }
}

impl ExitSite {
    pub fn describe(&self, metadata: &crate::metadata::MetadataCache) -> SideExit {
        let method = metadata.methods[self.method as usize].display();
        let reason = format!("{} in {method} at bytecode {}", self.reason, self.bci);
        SideExit { reason, code: self.reason.code(), exit_key: self.exit_key }
    }
}
