//! Erases a session, or everything.

use std::collections::HashSet;
use std::io;

use fjcd_client::wire::Purged;

use super::files::ignore_not_found;
use super::handle::Store;
use super::index::Index;
use super::links::Link;
use super::recovery;
use super::removal::Cause;

impl Store {
    /// The ids of the stored sessions that start with `prefix`.
    pub fn sessions(&self, prefix: &str) -> io::Result<HashSet<String>> {
        let is_wanted = |id: &&String| id.starts_with(prefix);
        let mut sessions: HashSet<String> = self.sessions_with_pins()?.iter().filter(is_wanted).cloned().collect();
        // The log holds no text, so a session can be found and erased without it.
        let logged = self.with_index(|index| index.compactions().collect::<io::Result<Vec<_>>>()).unwrap_or_default();
        let catalog = self.catalog()?;
        let archived = catalog.listings().values().map(|listing| &listing.origin.session_id);
        sessions.extend(archived.chain(logged.iter().map(|it| &it.session_id)).flatten().filter(is_wanted).cloned());
        Ok(sessions)
    }

    pub fn purge_session(&self, session_id: &str) -> io::Result<Purged> {
        let _alone = self.removal_lock.lock();
        self.remove_pins(session_id)?;
        let mut compactions: HashSet<u64> = self.find(Link::Session(session_id))?.into_iter().collect();
        // A pack that names no owner may hold this session's text.
        let packs = compactions.iter().copied().chain(self.find(Link::Ownerless)?).collect();
        let bytes = self.remove(&packs, Cause::Purge)?;
        // Ignore a failure to update the log on a full disk. The text is gone, which is what matters.
        compactions.extend(self.with_index(|index| unlog_session(index, session_id)).unwrap_or_default());
        if self.newer_packs()? > 0 {
            let problem = "the session is erased, except from packs that need a newer fjcd";
            return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
        }
        Ok(Purged { compactions: compactions.len(), bytes })
    }

    /// Erases the archive and the index, even if the store cannot be opened.
    pub fn purge_all(&self) -> io::Result<Purged> {
        let _alone = (self.removal_lock.lock(), self.writers.write(), self.rewrite_lock.lock());
        let known =
            self.with_index(|index| Ok((index.totals().compactions, [index.last_hello()?, index.last_pi_hello()?])));
        let (compactions, hellos) = known.unwrap_or_default();
        let bytes = self.catalog().map_or(0, |catalog| catalog.bytes());
        self.while_closed(|| {
            ignore_not_found(std::fs::remove_dir_all(&self.files.folder))?;
            recovery::erase(&self.index_path)
        })?;
        for hello in hellos.into_iter().flatten() {
            self.save_hello(&hello)?;
        }
        Ok(Purged { compactions: compactions as usize, bytes })
    }
}

/// Returns the ids of the compactions that left the log.
fn unlog_session(index: &mut Index, session_id: &str) -> io::Result<Vec<u64>> {
    let mut logged = index.compactions().collect::<io::Result<Vec<_>>>()?;
    logged.retain(|compaction| compaction.session_id.as_deref() == Some(session_id));
    index.change(|change| {
        for compaction in &logged {
            change.unlog(compaction.id);
        }
        Ok(())
    })?;
    index.flush()?;
    Ok(logged.iter().map(|compaction| compaction.id).collect())
}
