//! The fjcd daemon: the socket's routes, the connection to Jev, session estimates and the archive.

mod config;
mod jev;
mod pipeline;

pub use config::{Config, ConfigError};
pub use jev::{Jev, JevError, Verdict};
pub use pipeline::preview;
