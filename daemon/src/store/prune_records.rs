//! What a pack says about its prune. Each record is an ordinary entry, so it is moved and erased like any other.

use std::io::{self, ErrorKind};

use fjcd_engine::Shortened;
use fjcd_engine::undo::PruneRecord;
use serde::de::DeserializeOwned;

use super::reader::Reader;

// The entries' names, which no reference can be.
pub(super) const UNDO: &str = "undo";
pub(super) const SHORTENED: &str = "shortened";

impl Reader<'_> {
    /// What it takes to undo the compaction `id`, if that can be undone.
    pub fn prune_record(&mut self, id: u64) -> io::Result<Option<PruneRecord>> {
        self.record(id, UNDO)
    }

    /// What the compaction `id` left of the calls that it shortened, if its pack is there and says so.
    pub fn shortened(&mut self, id: u64) -> io::Result<Option<Shortened>> {
        match self.record(id, SHORTENED) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read,
        }
    }

    fn record<T: DeserializeOwned>(&mut self, id: u64, name: &str) -> io::Result<Option<T>> {
        let entry = self.header(id)?.entries.iter().find(|entry| entry.reference == name).cloned();
        let Some(entry) = entry else { return Ok(None) };
        // serde's own message could quote archived text.
        let record = serde_json::from_str(&self.load(id, entry)?.result);
        record.map(Some).map_err(|_| io::Error::other(format!("the record of prune {id} is not understood")))
    }
}
