//! Erases a session, or everything.

use std::collections::HashSet;
use std::io;

use fjcd_client::wire::Purged;

use super::catalog::Listing;
use super::files::ignore_not_found;
use super::handle::Store;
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
        self.remove_from_ancestors(session_id)?;
        let mut compactions: HashSet<u64> = self.find(Link::Session(session_id))?.into_iter().collect();
        // A pack that names no owner may hold this session's text.
        let packs = compactions.iter().copied().chain(self.find(Link::Ownerless)?).collect();
        let bytes = self.remove(&packs, Cause::Purge)?;
        compactions.extend(self.rewrite_index_without(session_id)?);
        if self.newer_packs()? > 0 {
            let problem = "the session is erased, except from packs that need a newer fjcd";
            return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
        }
        Ok(Purged { compactions: compactions.len(), bytes })
    }

    /// A fork's pack of an earlier release names the sessions that it came from.
    fn remove_from_ancestors(&self, session_id: &str) -> io::Result<()> {
        let names_it = |listing: &Listing| listing.origin.ancestors.iter().any(|ancestor| ancestor == session_id);
        let ids: Vec<u64> =
            self.catalog()?.listings().iter().filter(|(_, it)| names_it(it)).map(|(id, _)| *id).collect();
        let _alone = self.rewrite_lock.lock();
        for id in ids {
            // A damaged pack expires in its time, and names nothing that can be read.
            let Ok(mut pack) = self.files.open(id) else { continue };
            pack.header.origin.ancestors.retain(|ancestor| ancestor != session_id);
            let bytes = pack.rewritten(None, &[])?;
            self.files.replace(id, &bytes)?;
            self.list(id, &pack.header, bytes.len(), |_| Ok(()));
        }
        Ok(())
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
