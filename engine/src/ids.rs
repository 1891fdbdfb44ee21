//! Typed indices, so that the number of one kind of thing cannot be used to look up another.

/// Declares an index for a `TiVec`.
macro_rules! define_id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                // The limits on a request and on a file keep every count far under this.
                Self(index as u32)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.0 as usize
            }
        }
    };
}

pub(crate) use define_id;
