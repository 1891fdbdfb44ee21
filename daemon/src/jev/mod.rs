//! The connection to Jev. The engine writes the requests and reads the answers.

mod client;
mod error;
mod http;
mod round;
mod verdict;
mod warm;

pub use client::Jev;
pub use error::JevError;
pub use verdict::Verdict;
