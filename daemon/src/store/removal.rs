//! Removes packs: the oldest to stay within the caps, or those that a person wants gone.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::time::Duration;

use fjcd_client::wire::Purged;
use tracing::{info, warn};

use super::files::ignore_not_found;
use super::handle::Store;
use super::index::{Index, Listing};
use super::links::Link;
use super::pack::{self, Digest};
use super::recovery;
use crate::clock;

const DAY: u64 = 24 * 60 * 60;

impl Store {
    /// Removes what is too old, and the oldest while the archive is too large.
    pub fn expire(&self) -> io::Result<()> {
        self.expire_pins(Duration::from_secs(self.max_days * DAY))?;
        if self.with_index(|index| self.expired(index))?.is_empty() {
            return Ok(());
        }
        let removed = self.with_index_exclusive(|index| self.remove(index, &self.expired(index)?))?;
        info!(bytes = removed, "expired the oldest of the archive");
        Ok(())
    }

    fn expired(&self, index: &Index) -> io::Result<Vec<u64>> {
        let counters = index.counters();
        let oldest = clock::now().saturating_sub(self.max_days * DAY);
        // Going a little under the cap spares the next few compactions this work.
        let goal =
            if counters.archive_bytes > self.max_bytes { self.max_bytes - self.max_bytes / 200 } else { u64::MAX };
        let mut left = counters.archive_bytes;
        let mut expired = Vec::new();
        for listed in index.listings() {
            let (id, Listing { origin, bytes }) = listed?;
            // The newest stays whatever its size: its references have just been handed out.
            if origin.at >= oldest && (left <= goal || left <= bytes) {
                break;
            }
            left = left.saturating_sub(bytes);
            expired.push(id);
        }
        Ok(expired)
    }

    /// The ids of the stored sessions that start with `prefix`.
    pub fn sessions(&self, prefix: &str) -> io::Result<HashSet<String>> {
        self.with_index(|index| {
            let logged = index.compactions().map(|logged| Ok(logged?.session_id));
            let archived = index.listings().map(|listed| Ok(listed?.1.origin.session_id));
            let all: Vec<Option<String>> = logged.chain(archived).collect::<io::Result<_>>()?;
            Ok(all
                .into_iter()
                .flatten()
                .chain(self.sessions_with_pins()?)
                .filter(|id| id.starts_with(prefix))
                .collect())
        })
    }

    pub fn purge_session(&self, session_id: &str) -> io::Result<Purged> {
        self.remove_pins(session_id)?;
        self.with_index_exclusive(|index| {
            let packs = index.find(Link::Session(session_id));
            let mut compactions: HashSet<u64> = packs.iter().copied().collect();
            for logged in index.compactions() {
                let logged = logged?;
                if logged.session_id.as_deref() == Some(session_id) {
                    compactions.insert(logged.id);
                }
            }
            index.change(|change| {
                for id in &compactions {
                    change.unlog(*id);
                }
                Ok(())
            })?;
            let bytes = self.remove(index, &packs)?;
            if index.newer_packs > 0 {
                let problem = "the session is erased, except from packs that need a newer fjcd";
                return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
            }
            Ok(Purged { compactions: compactions.len(), bytes })
        })
    }

    /// Works on a store that does not open, too.
    pub fn purge_all(&self) -> io::Result<Purged> {
        let known = self.with_index(|index| Ok((index.counters(), index.last_hello()?)));
        let (counters, last_hello) = known.unwrap_or_default();
        self.while_closed(|| {
            ignore_not_found(std::fs::remove_dir_all(&self.files.folder))?;
            recovery::erase(&self.index_path)
        })?;
        if let Some(hello) = last_hello {
            self.save_hello(&hello)?;
        }
        Ok(Purged { compactions: counters.totals.compactions as usize, bytes: counters.archive_bytes })
    }

    /// Returns the bytes that went. A text that a remaining pack has borrowed moves into that pack first.
    fn remove(&self, index: &Index, ids: &[u64]) -> io::Result<u64> {
        let before = index.counters().archive_bytes;
        self.move_borrowed_texts(index, ids)?;
        index.change(|change| ids.iter().try_for_each(|id| change.unlist(*id)))?;
        // In the other order, a crash could leave an index that does not know where the moved texts went.
        index.flush()?;
        for id in ids {
            self.files.remove(*id)?;
        }
        Ok(before.saturating_sub(index.counters().archive_bytes))
    }

    /// Copies each borrowed text of these packs into the newest other pack that borrows it.
    fn move_borrowed_texts(&self, index: &Index, ids: &[u64]) -> io::Result<()> {
        let to_remove: HashSet<u64> = ids.iter().copied().collect();
        for id in ids {
            let Ok(mut pack) = self.files.open(*id) else { continue };
            let mut by_borrower: BTreeMap<u64, Vec<(Digest, String)>> = BTreeMap::new();
            for (digest, _) in pack.header.clone().held() {
                let borrower = index.find(Link::Borrows(digest)).into_iter().find(|id| !to_remove.contains(id));
                if let Some(borrower) = borrower
                    && let Ok(Some(text)) = pack.text(digest)
                {
                    by_borrower.entry(borrower).or_default().push((digest, text));
                }
            }
            for (borrower, texts) in by_borrower {
                self.add_texts(index, borrower, texts)?;
            }
        }
        Ok(())
    }

    /// Writes the pack `id` again with these texts added. A pack that cannot be read is left as it is.
    fn add_texts(&self, index: &Index, id: u64, mut texts: Vec<(Digest, String)>) -> io::Result<()> {
        let contents = self.files.open(id).and_then(|mut pack| {
            for (digest, _) in pack.header.clone().held() {
                if let Some(text) = pack.text(digest)? {
                    texts.push((digest, text));
                }
            }
            Ok((pack.report_record()?, pack.header))
        });
        let (report, mut header) = match contents {
            Ok(contents) => contents,
            Err(error) => {
                warn!(pack = id, "cannot be read: {error}");
                return Ok(());
            }
        };
        let texts: Vec<(Digest, &str)> = texts.iter().map(|(digest, text)| (*digest, text.as_str())).collect();
        let bytes = pack::encode(&mut header, &report, &texts)?;
        self.files.write(id, &bytes)?;
        index.change(|change| {
            change.unlist(id)?;
            change.list(id, &header, bytes.len() as u64)
        })
    }
}
