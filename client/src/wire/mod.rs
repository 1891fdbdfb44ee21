//! The JSON of the socket API. Under `/v1` it only grows: a new field has a default, and unknown ones are ignored.
//!
//! [`openapi`] says which route takes and gives which type. Any status but 200 comes with a [`Refusal`].

mod archive;
mod commands;
mod common;
mod compact;
mod diff;
mod media;
mod openapi;
mod question;
mod status;
mod turn;

pub use archive::*;
pub use commands::*;
pub use common::*;
pub use compact::*;
pub use diff::*;
pub use media::*;
pub use openapi::openapi;
pub use question::*;
pub use status::*;
pub use turn::*;
