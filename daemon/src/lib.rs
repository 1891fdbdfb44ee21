//! The fjcd daemon: the socket's routes, the connection to Jev, session estimates and the archive.

mod archive;
mod config;
mod jev;
mod jobs;
mod listener;
mod logging;
mod pipeline;
mod resources;
mod routes;
mod serve;
mod sessions;
mod store;

pub use config::{Config, ConfigError};
pub use jev::{Jev, JevError, Verdict};
pub use pipeline::preview;
pub use serve::{AlreadyRunning, Mode, serve};
pub use store::pack;

/// Seconds since 1970.
fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}
