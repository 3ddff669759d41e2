//! The product: machine code, and the contract for calling it.

use std::time::Duration;

use crate::backend::Code;
use crate::copying::CopyLayout;
use crate::{Assumption, ClassId, CopyingCaller, Input, Output, Returns, TakenExit, status};

/// Dropping a stub frees its code, so no thread may be in it or hold one of its tokens.
///
/// The code uses at most [`MAX_STACK_BYTES`] of stack, and never calls into the JVM.
pub struct Stub {
    pub assumptions: Vec<Assumption>,
    pub inputs: Vec<Input>,
    /// After a result, word `2 * i` of [`Input::Outputs`] is nonzero if output `i` was assigned,
    /// and word `2 * i + 1` is then the value for the caller to store.
    pub outputs: Vec<Output>,
    pub returns: Returns,
    pub exits: Vec<SideExit>,
    /// The classes whose bytecode went into the stub. Redefining one makes it stale.
    pub classes: Vec<ClassId>,
    /// Whether it can return [`status::SUSPENDED`].
    pub suspends: bool,
    /// Cranelift IR and then, as a comment, the specializer's own, if asked for. It holds the program's values.
    pub ir: Option<String>,
    pub compile_time: Duration,
    pub(crate) code: Code,
    /// Empty but for [`Convention::Words`](crate::Convention::Words).
    pub(crate) caller_copies: CopyLayout,
}

/// Well within the shadow zone that HotSpot keeps free below every Java frame.
pub const MAX_STACK_BYTES: usize = 32 * 1024;

/// A point at which the stub hands the call back to the original method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SideExit {
    /// Such as "throws an exception in com.acme.Vm.run at bytecode 42". It holds no value.
    pub reason: String,
    /// A stable kebab-case identifier of the reason, such as `throws`.
    pub code: &'static str,
    pub(crate) exit_key: Option<u64>,
}

impl Stub {
    /// The address to call, in the requested [`Convention`](crate::Convention).
    pub fn entry(&self) -> usize {
        self.code.entry
    }

    /// The way to call a stub of [`Convention::Words`](crate::Convention::Words).
    pub fn copying_caller(&self) -> CopyingCaller {
        CopyingCaller { entry: self.entry(), layout: self.caller_copies.clone() }
    }

    /// The length of the machine code at [`entry`](Self::entry).
    pub fn code_bytes(&self) -> usize {
        self.code.code_bytes
    }

    /// All the memory that the stub holds: whole pages of code, and its tables.
    pub fn memory_bytes(&self) -> usize {
        self.code.memory_bytes
    }

    /// For an [`EXIT`](status::EXIT) word: what to add to [`Request::taken_exits`](crate::Request::taken_exits)
    /// so that the next stub covers this call. `None` if no stub could. Eager stubs have such exits too.
    pub fn taken_exit(&self, word: u64) -> Option<TakenExit> {
        let exit_key = self.exits.get(status::index(word))?.exit_key?;
        Some(TakenExit { exit_key, value: status::payload(word) })
    }
}
