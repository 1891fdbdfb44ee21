//! One module for each command.

pub mod compact;
pub mod stop;
