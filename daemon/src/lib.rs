//! The fjcd daemon: the socket's routes, the connection to Jev, session estimates and the archive.

mod archive;
mod clock;
mod commands;
mod compaction;
mod config;
mod daemon;
mod jev;
mod jobs;
mod listener;
mod logging;
mod misconfigured;
mod released;
mod resources;
mod routes;
mod serve;
mod sessions;
mod status;
mod store;
mod trigger;

pub use compaction::{preview, preview_with_extras};
pub use config::{Config, ConfigError};
pub use jev::{Jev, JevError, Verdict};
pub use released::pack;
pub use serve::{AlreadyRunning, Mode, serve};
#[cfg(feature = "fuzzing")]
pub use store::fuzzing;
pub use trigger::SessionTrigger;
