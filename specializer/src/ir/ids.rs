//! One index type for each kind of entity. Each indexes slices and vectors directly.

use std::fmt;
use std::ops::{Index, IndexMut};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(u32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                write!(formatter, "{}{}", $prefix, self.0)
            }
        }

        ids!(@index $name, [T]);
        ids!(@index $name, Vec<T>);
    )*};
    (@index $name:ident, $container:ty) => {
        impl<T> Index<$name> for $container {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $container {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

ids! {
    /// A node, and the value that it computes.
    ValueId "v"
    BlockId "block"
    /// One of [`Graph::memories`](super::Graph::memories).
    MemoryId "memory"
    /// An input as the evaluator numbers it, before unused ones are dropped.
    InputId "input"
    /// One of [`Stub::exits`](crate::Stub::exits).
    ExitId "exit"
}

impl ValueId {
    /// Fills unused operands. It is the `int` constant 0.
    pub const NONE: Self = Self(0);
}

impl BlockId {
    /// Nothing jumps to it.
    pub const ENTRY: Self = Self(0);
    /// Marks the absence of a block in a table.
    pub const INVALID: Self = Self(u32::MAX);

    /// The ids of `count` blocks, in order.
    pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (0..count).map(Self::new)
    }
}
