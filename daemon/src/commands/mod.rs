//! What `/fjcd` does to a running conversation, and what it says about that.

pub(crate) mod pins;
pub(crate) mod undo;
