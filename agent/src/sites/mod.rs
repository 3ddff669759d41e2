//! The Rust half of a linked site, and the registry of them.

pub mod counters;
pub mod line_map;
pub mod registry;

use crate::support::interner::Name;
use counters::Counters;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::jni::refs::Weak;
use indyscope_jvm_glue::{Result, StackFrame};
use indyscope_profile::Kind;

pub struct Site {
    /// Threads may race to link an instruction, and a retransformed class links it again. Such duplicates share an id.
    pub id: u32,
    /// Unique, and rising in the order of linking.
    pub serial: u64,
    pub location: SourceLocation,
    pub descriptor: CallSiteDescriptor,
    pub link_ns: u64,
    /// The profiled clock when it linked, or zero if that stood still.
    pub linked_at: u64,
    pub counters: Counters,
    /// The `IndyscopeSite`, or for an unwrapped site its class. The site is dropped once this is collected.
    pub(crate) java_peer: Weak<JObject<'static>>,
}

/// Copied at link time, since a method's id dies with its class.
#[derive(Clone)]
pub struct SourceLocation {
    pub instruction: StackFrame,
    /// This and the rest are the instruction's, except that a lambda's body has those of its creation.
    pub bci: u32,
    pub class: Name,
    pub method: Name,
    pub descriptor: Name,
    pub file: Option<Name>,
    pub line: Option<u32>,
    /// The path of the class's jar or directory.
    pub origin: Option<Name>,
}

/// What the site's adapter made of it.
pub struct CallSiteDescriptor {
    pub kind: Kind,
    pub name: Name,
    pub bootstrap: Name,
    /// The instruction's descriptor.
    pub call_type: Name,
    pub receiver: Option<u8>,
    pub first_argument: u8,
    pub is_runtime_internal: bool,
    /// False if the generic adapter took the site.
    pub has_adapter: bool,
    pub cache_entries: u32,
    pub cache_setting: Option<Name>,
    pub cache_by_arguments: bool,
    pub attributes: Option<Box<OptionalAttributes>>,
}

/// What few sites have.
#[derive(Clone, Default, PartialEq)]
pub struct OptionalAttributes {
    pub unwrapped: Option<String>,
    pub bootstrap_arguments: Vec<String>,
    pub labels: Vec<String>,
    pub components: Vec<String>,
    pub spreads_arguments: bool,
}

impl Site {
    pub fn is_wrapped(&self) -> bool {
        self.descriptor.attributes.as_ref().is_none_or(|attributes| attributes.unwrapped.is_none())
    }

    /// Runs `work` on the `IndyscopeSite`. Returns the default value if there is none.
    pub fn with_java<'local, T: Default>(
        &self,
        env: &mut Env<'local>,
        work: impl FnOnce(&mut Env<'local>, &JObject) -> Result<T>,
    ) -> Result<T> {
        let Some(java) = self.java(env)? else { return Ok(T::default()) };
        let result = work(env, &java);
        env.delete_local_ref(java);
        result
    }

    /// The `IndyscopeSite`, unless it has been collected or there never was one.
    pub fn java<'local>(&self, env: &mut Env<'local>) -> Result<Option<JObject<'local>>> {
        Ok(if self.is_wrapped() { self.java_peer.upgrade_local(env)? } else { None })
    }
}

pub fn parse_kind(name: &str) -> Kind {
    Kind::ALL.into_iter().find(|kind| kind.name() == name).unwrap_or_default()
}
