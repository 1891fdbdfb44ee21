//! The client's one error type.

use std::io;
use std::path::PathBuf;

use crate::wire::MAX_REQUEST_BYTES;

/// Why the daemon gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("neither HOME nor FJCD_HOME is set")]
    NoHome,
    #[error("the socket's path is too long; set FJCD_HOME to a shorter folder: {}", .0.display())]
    PathTooLong(PathBuf),
    #[error("the request is larger than the limit of {} MiB", MAX_REQUEST_BYTES >> 20)]
    TooLarge,
    #[error("the daemon is not running")]
    NotRunning,
    #[error("the daemon did not answer in time")]
    Hung,
    #[error("the daemon went away before it answered")]
    Dropped,
    #[error("the daemon did not start: {0}")]
    Start(String),
    #[error("{0}")]
    Refused(String),
    #[error("the daemon's answer cannot be read: {0}")]
    Garbled(serde_json::Error),
    #[error("cannot reach the daemon: {0}")]
    Io(#[from] io::Error),
}
