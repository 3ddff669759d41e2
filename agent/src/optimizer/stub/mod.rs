//! Native stubs for the one method that a hot site reaches.
//!
//! [`policy`] decides and knows no JVM. [`callee_optimizer`] applies its actions to one callee, on
//! the [`compiler_thread`]. A *specialization* is a stub with the generated entry class that guards
//! and calls it. Its guards cover all that the stub assumes.

mod annotations;
mod assumption_diff;
mod callee_optimizer;
mod code_memory;
mod codegen;
mod compilation;
mod compiler_thread;
mod files;
mod guard_selection;
mod host;
mod java;
pub mod jni_trampoline;
mod policy;
mod reason;
mod screening;
mod specializations;
mod target;
mod task;

pub use compiler_thread::StubCompiler;
pub use screening::Screening;
pub use task::{StubStatus, StubTask};
