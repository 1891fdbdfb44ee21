//! The wire types of fjcd's socket API, and a client that starts the daemon when none answers.

mod error;
mod launch;
pub mod lock;
mod paths;
mod round_trip;
mod socket;
mod version;
pub mod wire;

pub use error::Error;
pub use launch::Probe;
pub use paths::Paths;
pub use socket::{Client, Response};
pub use version::{VERSION, is_older};
