//! Reads, patches and writes class files. No JVM, no I/O, and no panic on bad bytes.
//!
//! Reading borrows from the input and decodes only what is asked for. Patching appends to the
//! constant pool, so every index in the class keeps its meaning.
//!
//! `classfile-parser` decodes instructions only. Its class reader copies every constant and
//! attribute, keeps no byte offsets for patching, and cannot read JVMTI's bare constant pool.

#![forbid(unsafe_code)]

pub mod access;
mod annotation;
mod assembler;
mod bytes;
pub mod call_rewriting;
mod class;
mod code;
mod descriptor;
mod error;
mod instruction;
pub mod opcode;
pub mod patch;
mod pool;
mod pool_builder;
mod writer;

pub use annotation::{Annotation, AnnotationValue};
pub use assembler::{FrameType, Label, MethodWriter};
pub use class::{Attribute, BootstrapMethod, Class, Member};
pub use code::{Code, Handler};
pub use descriptor::{MethodDescriptor, Type};
pub use error::{Error, Result};
pub use instruction::{Instruction, decode};
pub use pool::{Constant, ConstantPool, DynamicRef, MemberRef};
pub use writer::ClassWriter;
