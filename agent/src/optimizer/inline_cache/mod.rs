//! Inline caches: [`policy`] decides and knows no JVM, and [`codegen`] writes the guard chains.

pub mod codegen;
pub mod observation;
pub mod policy;
