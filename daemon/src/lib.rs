//! The fjcd daemon: the socket's routes, the connection to Jev, session estimates and the archive.

mod archive;
mod clock;
mod commands;
pub mod compaction;
mod config;
mod daemon;
mod diff;
mod jev;
mod jobs;
mod listener;
mod logging;
mod misconfigured;
mod prices;
mod resources;
mod routes;
mod serve;
mod sessions;
mod status;
mod store;
mod trigger;
mod wording;

pub use config::{Config, ConfigError};
pub use jev::{Jev, JevError};
pub use prices::{PriceTable, Prices};
pub use serve::{AlreadyRunning, Mode, serve};
#[cfg(feature = "fuzzing")]
pub use store::fuzzing;
pub use tokio_util::sync::CancellationToken;
pub use trigger::{ANSWER_TOKENS, Due, Rule, SessionTrigger};
