//! Saves what a restart of the daemon must not forget: the balances, and what each session's trigger knows.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::balance::Balances;
use crate::trigger::SessionTrigger;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Saved {
    pub balances: Balances,
    /// By session, with the time at which it was last active, in seconds since 1970.
    pub triggers: BTreeMap<String, (u64, SessionTrigger)>,
}

impl Saved {
    /// A file that is missing or damaged costs only estimates.
    pub fn read(path: &Path) -> Self {
        fs::read(path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let file = NamedTempFile::new_in(path.with_file_name(""))?;
        fs::write(file.path(), serde_json::to_vec(self)?)?;
        Ok(file.persist(path).map(drop)?)
    }
}
