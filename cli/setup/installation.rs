//! Where this user's fjcd and its binaries are.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fjcd_client::{Client, Paths};

use crate::output::hinted;

/// One user's fjcd, and the binaries that serve it.
pub struct Installation {
    pub client: Client,
    pub home: PathBuf,
    pub daemon: PathBuf,
    pub hook: PathBuf,
}

impl Installation {
    pub fn find() -> Result<Self> {
        let client = Client::from_env()?;
        let home = client.paths.home.clone().ok_or_else(|| hinted("HOME is not set", "set it to your home folder"))?;
        let daemon = env::current_exe().and_then(|own| own.canonicalize()).context("cannot find this program")?;
        Ok(Self { client, home, hook: daemon.with_file_name("fjc-hook"), daemon })
    }

    pub fn paths(&self) -> &Paths {
        &self.client.paths
    }

    /// A path for display, with `~` for the home folder.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.home)
            .map_or_else(|_| path.display().to_string(), |rest| format!("~/{}", rest.display()))
    }
}

/// The path as text, or an error if it cannot be written to a unit, a plist or JSON.
pub(super) fn as_text(path: &Path) -> Result<&str> {
    path.to_str().filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        hinted(format!("{path:?} has a control code or is not UTF-8"), "install fjcd, or set FJCD_HOME, elsewhere")
    })
}
