//! A request to the daemon, for the commands that use the archive.

use anyhow::Result;
use fjcd_client::{Client, Error};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Asks the daemon, starting one if need be: only it can open the store. A refusal comes with `hint`.
pub fn ask<T: DeserializeOwned>(route: &str, request: &impl Serialize, hint: &str) -> Result<T> {
    Client::from_env()?.with_daemon(|client| client.post(route, request)).map_err(|error| match error {
        Error::Refused(reason) => crate::output::hinted(reason, hint),
        other => other.into(),
    })
}
