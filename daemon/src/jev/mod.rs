//! The connection to Jev. The engine writes the requests and reads the answers.

mod client;
mod error;
mod http;
mod round;
mod warm;

pub use client::Jev;
pub use error::JevError;
pub(crate) use round::Verdict;
