//! Partially evaluates JVM bytecode into machine code. No JVM, no I/O.
//!
//! [`specialize`] reads a method and the objects it is given through a [`Host`], and returns a
//! [`Stub`]. To call it: check its [`Assumption`]s, pass its [`Input`]s, and act on the [`status`].

mod backend;
mod bailout;
mod bytecode;
mod copying;
mod eval;
mod host;
mod interface;
mod ir;
mod metadata;
mod passes;
mod request;
pub mod status;
mod stub;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use bailout::ExitReason;
pub use bailout::{Bailout, Budget};
pub use copying::{CopyingCaller, HeapArrays};
pub use host::{
    Bootstrap, Class, ClassId, Field, FieldId, Handle, Host, MathRoutine, Method, ObjectId,
    Primitive, Value,
};
pub use interface::{AccessPath, Assumption, Input, Output, Returned, Returns};
pub use request::{Argument, Convention, Options, Request, TakenExit};
pub use stub::{MAX_STACK_BYTES, SideExit, Stub};

/// Makes a stub for the requested method and values, or says why there is none.
pub fn specialize(host: &mut dyn Host, request: &Request) -> Result<Stub, Bailout> {
    let started = Instant::now();
    // A bug in here, or in Cranelift, must cost no more than this stub.
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut metadata = metadata::MetadataCache::new(host);
        let method = metadata.declared_method(request.class, &request.name, &request.descriptor);
        let method = method.ok_or(Bailout::BadRequest("the class has no such method"))?;
        let residual = eval::evaluate(&mut metadata, request, &method)?;
        backend::compile(residual, &metadata, &request.options)
    }));
    let stub = outcome.unwrap_or_else(|_| Err(Bailout::Backend("an internal error".into())))?;
    Ok(Stub { compile_time: started.elapsed(), ..stub })
}
