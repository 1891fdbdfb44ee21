//! Reads what is needed to undo a prune. It is stored as an ordinary entry, so release 0.1.0 expires and purges it too.

use std::io;

use fjcd_engine::undo::PruneRecord;

use super::reader::Reader;

/// The entry's name, which no reference can be.
pub(super) const NAME: &str = "undo";

impl Reader<'_> {
    /// What it takes to undo the compaction `id`, if that can be undone.
    pub fn prune_record(&mut self, id: u64) -> io::Result<Option<PruneRecord>> {
        let entry = self.header(id)?.entries.iter().find(|entry| entry.reference == NAME).cloned();
        let Some(entry) = entry else { return Ok(None) };
        // serde's own message could quote archived text.
        let record = serde_json::from_str(&self.load(id, entry)?.result);
        record.map(Some).map_err(|_| io::Error::other(format!("the record of prune {id} is not understood")))
    }
}
