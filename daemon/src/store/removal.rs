//! Removes packs: the oldest to stay within the caps, or those that a person wants gone.

use std::collections::{BTreeMap, HashSet};
use std::io;

use fjcd_client::wire::Purged;
use tracing::{info, warn};

use super::index::{Index, Listing};
use super::links::Link;
use super::pack::{self, Digest};
use super::shelf::unless_gone;
use super::{Store, recovery};

const DAY: u64 = 24 * 60 * 60;

impl Store {
    /// Removes what is too old, and the oldest while the archive is too large.
    pub fn expire(&self) -> io::Result<()> {
        if self.shared(|index| self.overdue(index))?.is_empty() {
            return Ok(());
        }
        let removed = self.exclusive(|index| self.remove(index, &self.overdue(index)?))?;
        info!(bytes = removed, "expired the oldest of the archive");
        Ok(())
    }

    fn overdue(&self, index: &Index) -> io::Result<Vec<u64>> {
        let (ledger, oldest) = (index.ledger(), crate::now().saturating_sub(self.max_days * DAY));
        // Going a little under the cap spares the next few compactions this work.
        let goal = if ledger.archive_bytes > self.max_bytes { self.max_bytes - self.max_bytes / 200 } else { u64::MAX };
        let (mut left, mut overdue) = (ledger.archive_bytes, Vec::new());
        for listed in index.listings() {
            let (id, Listing { origin, bytes }) = listed?;
            // The newest stays whatever its size: its references have just been handed out.
            if origin.at >= oldest && (left <= goal || left <= bytes) {
                break;
            }
            left = left.saturating_sub(bytes);
            overdue.push(id);
        }
        Ok(overdue)
    }

    /// The ids of the stored sessions that start with `start`.
    pub fn sessions(&self, start: &str) -> io::Result<HashSet<String>> {
        self.shared(|index| {
            let logged = index.summaries().map(|summary| Ok(summary?.session_id));
            let archived = index.listings().map(|listed| Ok(listed?.1.origin.session_id));
            let all: Vec<Option<String>> = logged.chain(archived).collect::<io::Result<_>>()?;
            Ok(all.into_iter().flatten().filter(|id| id.starts_with(start)).collect())
        })
    }

    pub fn purge_session(&self, session_id: &str) -> io::Result<Purged> {
        self.exclusive(|index| {
            let packs = index.find(Link::Session(session_id));
            let mut compactions: HashSet<u64> = packs.iter().copied().collect();
            for summary in index.summaries() {
                let summary = summary?;
                compactions.extend((summary.session_id.as_deref() == Some(session_id)).then_some(summary.id));
            }
            index.change(|change| {
                compactions.iter().for_each(|id| change.unlog(*id));
                Ok(())
            })?;
            Ok(Purged { compactions: compactions.len(), bytes: self.remove(index, &packs)? })
        })
    }

    /// Works on a store that does not open, too.
    pub fn purge_all(&self) -> io::Result<Purged> {
        let known = self.shared(|index| Ok((index.ledger(), index.greeting()?)));
        let (ledger, greeting) = known.unwrap_or_default();
        let mut slot = self.slot.write();
        slot.index = None;
        unless_gone(std::fs::remove_dir_all(&self.shelf.0))?;
        recovery::erase(&self.index_path)?;
        drop(slot);
        greeting.map_or(Ok(()), |heard| self.greet(&heard))?;
        Ok(Purged { compactions: ledger.totals.compactions as usize, bytes: ledger.archive_bytes })
    }

    /// Returns the bytes that went. A text that a remaining pack has borrowed moves into that pack first.
    fn remove(&self, index: &Index, ids: &[u64]) -> io::Result<u64> {
        let doomed: HashSet<u64> = ids.iter().copied().collect();
        let before = index.ledger().archive_bytes;
        for mut pack in ids.iter().filter_map(|id| self.shelf.open(*id).ok()) {
            let mut bequests: BTreeMap<u64, Vec<(Digest, String)>> = BTreeMap::new();
            for (digest, _) in pack.header.clone().held() {
                let heir = index.find(Link::Borrows(digest)).into_iter().find(|heir| !doomed.contains(heir));
                if let Some((heir, text)) = heir.and_then(|heir| Some((heir, pack.text(digest).ok()??))) {
                    bequests.entry(heir).or_default().push((digest, text));
                }
            }
            bequests.into_iter().try_for_each(|(heir, texts)| self.bequeath(index, heir, texts))?;
        }
        index.change(|change| ids.iter().try_for_each(|id| change.unlist(*id)))?;
        // In the other order, a crash could leave an index that does not know where the moved texts went.
        index.flush()?;
        ids.iter().try_for_each(|id| self.shelf.remove(*id))?;
        Ok(before.saturating_sub(index.ledger().archive_bytes))
    }

    fn bequeath(&self, index: &Index, heir: u64, mut texts: Vec<(Digest, String)>) -> io::Result<()> {
        let contents = self.shelf.open(heir).and_then(|mut pack| {
            for (digest, _) in pack.header.clone().held() {
                texts.extend(pack.text(digest)?.map(|text| (digest, text)));
            }
            Ok((pack.report()?, pack.header))
        });
        let Ok((report, mut header)) = contents.inspect_err(|error| warn!(pack = heir, "cannot be read: {error}"))
        else {
            return Ok(());
        };
        let texts: Vec<(Digest, &str)> = texts.iter().map(|(digest, text)| (*digest, text.as_str())).collect();
        let bytes = pack::write(&mut header, &report, &texts)?;
        self.shelf.put(heir, &bytes)?;
        index.change(|change| change.unlist(heir).and_then(|()| change.list(heir, &header, bytes.len() as u64)))
    }
}
