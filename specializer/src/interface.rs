//! What the caller of a stub has to check, pass and store.

use crate::{ClassId, FieldId, ObjectId, Primitive, Value};

/// Where Java finds a value at the start of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AccessPath {
    /// An index into [`Request::arguments`](crate::Request::arguments).
    Argument(usize),
    /// This very object.
    Constant(ObjectId),
    Static(FieldId),
    Field(Box<AccessPath>, FieldId),
    /// An element of an array.
    Element(Box<AccessPath>, u32),
}

impl AccessPath {
    fn is_in_constant(&self) -> bool {
        match self {
            Self::Argument(_) | Self::Constant(_) => false,
            Self::Static(_) => true,
            Self::Field(owner, _) | Self::Element(owner, _) => matches!(**owner, Self::Constant(_)),
        }
    }
}

/// A condition for calling the stub. Check them in order: the earlier ones prove that the paths
/// of the later ones, and of all inputs and outputs, can be read with no null, cast or bounds check.
/// A volatile field must be read as one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// The same bits, or the same object.
    Equals(AccessPath, Value),
    /// Not null, and `equals` this `String`.
    SameText(AccessPath, ObjectId),
    NotNull(AccessPath),
    /// Not null, and an instance of the class.
    InstanceOf(AccessPath, ClassId),
    /// Not null, and of exactly this class.
    ExactClass(AccessPath, ClassId),
    /// The array, known not to be null, has this length.
    Length(AccessPath, u32),
    /// The array, known not to be null, has an element at this index.
    LongerThan(AccessPath, u32),
    /// The primitive array, known to be long enough, holds these bytes from element `start` on.
    Contents {
        array: AccessPath,
        element: Primitive,
        start: u32,
        bytes: Vec<u8>,
    },
    /// Not the same object.
    Distinct(AccessPath, AccessPath),
}

impl Assumption {
    /// Whether it only says that constant data is unchanged, which an unchecked policy promises.
    /// Under that policy an array argument is guarded by identity, and that is no promise.
    pub fn is_unchecked(&self) -> bool {
        match self {
            Self::Contents { array, .. } => matches!(array, AccessPath::Constant(_)),
            Self::Equals(path, _) => path.is_in_constant(),
            _ => false,
        }
    }

    /// The path to list as [varying](crate::Request::dynamic_paths) when this keeps failing.
    pub fn invalidation_source(&self) -> Option<&AccessPath> {
        match self {
            Self::Equals(path, _)
            | Self::SameText(path, _)
            | Self::Contents { array: path, .. } => Some(path),
            _ => None,
        }
    }
}

/// A value that Java passes to the stub.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Scalar(AccessPath, Primitive),
    /// An `int`: the length of an array that is known not to be null.
    Length(AccessPath),
    /// An `int`: 1 if both paths hold the same object, else 0. Either may hold null.
    Same(AccessPath, AccessPath),
    /// An `int`: 1 if the path holds null, else 0.
    IsNull(AccessPath),
    /// A primitive array, known not to be null. The stub stores only to a `written` one.
    Array {
        path: AccessPath,
        element: Primitive,
        written: bool,
    },
    /// An array that the caller allocates for this call, and the stub writes. With no `length`, pass
    /// address 0 and length -1 until the stub [asks for it](crate::status::NEEDS_ARRAY).
    NewArray {
        element: Primitive,
        length: Option<u32>,
    },
    /// A new `long[2 * outputs.len()]`: see [`Stub::outputs`](crate::Stub::outputs).
    Outputs,
}

impl Input {
    /// Whether it is passed as an address and a length.
    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::NewArray { .. } | Self::Outputs)
    }
}

/// A primitive field that the method may assign.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub field: AccessPath,
    pub kind: Primitive,
}

/// What a stub's result means. A 32-bit result is the low half, and floating point is raw bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returns {
    Void,
    Primitive(Primitive),
    /// A primitive for the caller to box with `valueOf`.
    Boxed(Primitive),
    /// An index into this list.
    OneOf(Vec<Returned>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returned {
    Null,
    AccessPath(AccessPath),
    /// The array that was passed as this [`Input::NewArray`], by its index among the inputs.
    NewArray(usize),
}
