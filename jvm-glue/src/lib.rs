//! Safe wrappers over JNI and JVMTI, and over the few HotSpot internals that they do not reach.
//!
//! Knows nothing of call sites. Every way from the JVM into Rust goes through [`with_env`] or
//! [`catch_panic`], so that no panic and no exception of the agent's crosses back.

mod array_regions;
mod binding;
mod capabilities;
mod classes;
mod entry;
mod error;
mod events;
mod final_field_lookups;
mod handle;
pub mod hotspot;
mod initialization;
mod jvmti;
mod members;
mod methods;
mod threads;

pub use binding::{Binding, FromJava, ToJava};
pub use capabilities::Capability;
pub use entry::{RawEnv, RawOptions, catch_panic, to_rust_string, with_env};
pub use error::{Error, Result};
pub use events::{ClassFile, Event, Listener};
pub use handle::Handle;
pub use initialization::initialize_class;
pub use jni;
pub use jvmti::{Jvmti, RawVm};
pub use members::DeclaredField;
pub use methods::{MethodId, MethodName};

pub use threads::{StackFrame, ThreadState};
