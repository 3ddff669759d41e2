//! What to specialize, and for which values.

use std::time::Duration;

use crate::{AccessPath, ClassId, Value};

#[derive(Clone, Debug)]
pub struct Request {
    /// The class that declares the method. The caller sees to it that calls do reach this method.
    pub class: ClassId,
    pub name: String,
    pub descriptor: String,
    /// One per parameter, after the receiver if there is one.
    pub arguments: Vec<Argument>,
    /// Places that were assumed constant and then changed. They become inputs.
    ///
    /// A non-final field or an array that is reached from a constant counts as constant, behind a
    /// guard. When that guard keeps failing, ask again with [`Assumption::invalidation_source`] added here.
    ///
    /// [`Assumption::invalidation_source`]: crate::Assumption::invalidation_source
    pub dynamic_paths: Vec<AccessPath>,
    /// What earlier stubs for these values met at their exits: see [`Stub::taken_exit`].
    ///
    /// [`Stub::taken_exit`]: crate::Stub::taken_exit
    pub taken_exits: Vec<TakenExit>,
    pub options: Options,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Expected to stay the same. The stub's assumptions say what must hold of it.
    Constant(Value),
    /// Changes from call to call. For a reference, this is a sample from a live call: the stub is
    /// made for objects of the same classes. A primitive's sample may be `Null`.
    Dynamic(Value),
}

/// A path that a stub left out and a call then took. It may hold a value of the program's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TakenExit {
    pub(crate) exit_key: u64,
    pub(crate) value: i32,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub convention: Convention,
    /// Leave out the paths behind dynamic branches until they are in [`Request::taken_exits`].
    pub lazy: bool,
    /// The caller will not check the assumptions that are [unchecked assumptions], so large tables fold too.
    ///
    /// [unchecked assumptions]: crate::Assumption::is_unchecked
    pub unchecked: bool,
    /// An array that is only read, at no more than this many fixed indices, is passed as those
    /// elements. That pays where passing an array is slow.
    pub scalar_elements: usize,
    /// A call that may be waiting for another thread takes a side exit after this many slices.
    pub max_slices: u64,
    /// Fill [`Stub::ir`](crate::Stub::ir).
    pub keep_ir: bool,
    /// Evaluation gives up after this long.
    pub time_limit: Duration,
    /// Loops are unrolled less, and at last the method bails out, beyond this many operations.
    pub max_operations: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            convention: Convention::Words,
            lazy: false,
            unchecked: false,
            scalar_elements: 0,
            max_slices: 5000,
            keep_ir: false,
            time_limit: Duration::from_secs(2),
            max_operations: 12_000,
        }
    }
}

/// How a stub takes its inputs. [`crate::status`] tells what it returns.
///
/// A scalar input is one argument. An array input is two: the address of element 0, and the
/// length as an `int`. The array must not move during the call; it may between calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// `int64_t stub(int64_t token, inputs...)` in the platform's C convention, for a downcall.
    /// Types narrower than `int` are passed as `int`.
    Registers,
    /// `int64_t stub(int64_t token, const uint64_t *arguments)`, for a JNI method to call. Each
    /// argument takes one word; a 32-bit one is its low half, and floating point is raw bits.
    /// Arrays are passed as copies, by [`Stub::copying_caller`](crate::Stub::copying_caller).
    Words,
    /// As [`Words`](Self::Words), but with the arrays themselves, as in [`Registers`](Self::Registers).
    PinnedWords,
}
