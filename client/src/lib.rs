//! The wire types of fjcd's socket API, and a client that starts the daemon when none answers.

mod launch;
pub mod lock;
mod paths;
mod socket;
pub mod wire;

pub use launch::Probe;
pub use paths::Paths;
pub use socket::{Client, Error, Response};

/// The version of the binaries and of the plugin, which are released together.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whether `version` is a release before `other`.
pub fn is_older(version: &str, other: &str) -> bool {
    let numbers =
        |text: &str| -> Vec<u64> { text.split(['.', '-', '+']).take(3).map_while(|n| n.parse().ok()).collect() };
    numbers(version) < numbers(other)
}
