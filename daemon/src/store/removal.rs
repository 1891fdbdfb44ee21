//! Deletes packs, after copying what other packs need from them. Other work goes on, and no pack is rewritten twice.
//!
//! A pack needs another in two ways. It *borrows* a text that the other stored first. It *keeps* an entry that an
//! earlier compaction archived, if the conversation still refers to that entry.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, ErrorKind};
use std::ops::Bound::{Excluded, Unbounded};

use tracing::warn;

use super::handle::Store;
use super::links::{Link, SHARED_FROM_BYTES};
use super::media;
use super::pack::{self, Digest, Entry, Header, Origin};
use super::reader::Reader;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// Other packs get a copy of the texts that they borrow and the entries that they keep.
    Expiry,
    /// Other packs get a copy only of the texts that they borrow, since their own sessions cut those too.
    Purge,
}

impl Store {
    /// Deletes these packs, and returns the bytes freed. The caller holds `removal_lock`.
    pub(super) fn remove(&self, ids: &HashSet<u64>, cause: Cause) -> io::Result<u64> {
        let (last_id, before) = {
            let _no_pack_half_known = self.writers.write();
            let catalog = self.catalog()?;
            (catalog.last_id, catalog.bytes())
        };
        let mut removal = Removal { store: self, reader: Reader::new(self), ids, cause };
        let mut dependents = BTreeSet::new();
        for id in ids {
            dependents.extend(removal.dependents(*id)?);
        }
        // Oldest first, so that a moved entry stays before those that came after it.
        let moved = dependents.into_iter().try_for_each(|id| removal.make_independent(id));

        let _alone = self.writers.write();
        let since: Vec<(u64, u64)> =
            self.catalog()?.listings().range((Excluded(last_id), Unbounded)).map(|(id, it)| (*id, it.bytes)).collect();
        match moved.and_then(|()| since.iter().try_for_each(|(id, _)| removal.make_independent(*id))) {
            Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
                removal.without_room(error)?;
            }
            moved => moved.and_then(|()| self.delete(ids))?,
        }
        let added: u64 = since.iter().map(|(_, bytes)| bytes).sum();
        Ok((before + added).saturating_sub(self.catalog()?.bytes()))
    }
}

struct Removal<'a> {
    store: &'a Store,
    reader: Reader<'a>,
    /// The packs that go.
    ids: &'a HashSet<u64>,
    cause: Cause,
}

impl Removal<'_> {
    /// The packs with this link: those that go, and those that stay.
    fn find(&self, link: Link) -> io::Result<(Vec<u64>, Vec<u64>)> {
        Ok(self.store.find(link)?.into_iter().partition(|id| self.ids.contains(id)))
    }

    /// The packs that stay and may rely on this one.
    fn dependents(&self, id: u64) -> io::Result<BTreeSet<u64>> {
        let Ok(pack) = self.store.files.open(id) else { return Ok(BTreeSet::new()) };
        let borrows =
            pack.header.held().filter(|(_, bytes)| *bytes >= SHARED_FROM_BYTES).map(|(it, _)| Link::Borrows(it));
        let entries = pack.header.entries.iter().filter(|_| self.cause == Cause::Expiry);
        let keeps = entries.map(|entry| Link::Keeps(media::owner(&entry.reference)));
        let mut dependents = BTreeSet::new();
        for link in borrows.chain(keeps) {
            dependents.extend(self.find(link)?.1);
        }
        Ok(dependents)
    }

    /// Copies into the pack `id` everything that it needs from the packs being deleted. An unreadable pack is skipped.
    fn make_independent(&mut self, id: u64) -> io::Result<()> {
        let header = self.store.files.open(id).inspect_err(|error| warn!(pack = id, "cannot be read: {error}"));
        let Ok(mut header) = header.map(|pack| pack.header) else { return Ok(()) };
        let moved = if self.cause == Cause::Expiry { self.entries_to_move(&mut header)? } else { Vec::new() };

        // Collect the texts to copy. They are sorted by source pack below, so that each pack is opened once.
        let mut wanted = Vec::new();
        let mut seen: HashSet<Digest> = header.held().map(|(digest, _)| digest).collect();
        let own = header.named().map(|digest| (None, digest));
        for (source, digest) in
            moved.iter().flat_map(|(source, entry)| entry.texts().map(|it| (Some(*source), it))).chain(own)
        {
            if seen.insert(digest) {
                let (mut going, staying) = self.find(Link::Holds(digest))?;
                going.extend(source);
                if !going.is_empty() && self.reader.text_in(&staying, digest).is_none() {
                    wanted.push((going, digest));
                }
            }
        }
        wanted.sort_by_key(|(sources, _)| sources[0]);
        let read = |(sources, digest): (Vec<u64>, Digest)| Some((digest, self.reader.text_in(&sources, digest)?));
        let texts: Vec<(Digest, String)> = wanted.into_iter().filter_map(read).collect();
        if moved.is_empty() && texts.is_empty() {
            return Ok(());
        }

        let _alone = self.store.rewrite_lock.lock();
        let mut pack = self.store.files.open(id)?;
        pack.header.entries.splice(0..0, moved.into_iter().map(|(_, entry)| entry));
        pack.header.keeps = header.keeps;
        let bytes = pack.rewritten(None, &borrowed(&texts))?;
        self.store.files.replace(id, &bytes)?;
        self.store.list(id, &pack.header, bytes.len(), |_| Ok(()));
        self.reader.forget(id);
        Ok(())
    }

    /// The entries that a pack keeps and its session is about to lose, oldest first, each with its source pack.
    fn entries_to_move(&mut self, header: &mut Header) -> io::Result<Vec<(u64, Entry)>> {
        let mut known: HashSet<String> = header.keeps.iter().cloned().collect();
        let mut moved = Vec::new();
        let mut next = 0;
        while let Some(reference) = header.keeps.get(next).cloned() {
            next += 1;
            for name in media::names_from(&reference) {
                let (going, mut staying) = self.find(Link::Reference(&name))?;
                if going.is_empty() && staying.is_empty() {
                    break;
                }
                let catalog = self.store.catalog()?;
                staying.retain(|id| {
                    catalog.listings().get(id).is_some_and(|it| it.origin.session_id == header.origin.session_id)
                });
                drop(catalog);
                if going.is_empty() || self.reader.best_of(&staying, &name).is_ok_and(|found| found.is_some()) {
                    continue;
                }
                let Ok(Some((source, archived))) = self.reader.best_of(&going, &name) else { continue };
                // An outline is of no use without what it lists.
                header.keeps.extend(archived.listed().map(str::to_owned).filter(|it| known.insert(it.clone())));
                moved.push((source, self.reader.position(source, &name)?, archived.entry));
            }
        }
        moved.sort_by_key(|(source, position, _)| (*source, *position));
        Ok(moved.into_iter().map(|(source, _, entry)| (source, entry)).collect())
    }

    /// The fallback for a full disk. Deletes the packs that no other needs; a purge then shrinks the rest in place.
    fn without_room(&mut self, error: io::Error) -> io::Result<()> {
        let mut unneeded = HashSet::new();
        for id in self.ids {
            if self.dependents(*id)?.is_empty() {
                unneeded.insert(*id);
            }
        }
        self.reader = Reader::new(self.store);
        self.store.delete(&unneeded)?;
        match self.cause {
            Cause::Expiry => Err(error),
            Cause::Purge => self.ids.difference(&unneeded).try_for_each(|id| self.shrink(*id)),
        }
    }

    /// Overwrites a pack with only the texts that others borrow, and no session. A later purge with room deletes it.
    fn shrink(&self, id: u64) -> io::Result<()> {
        let _alone = self.store.rewrite_lock.lock();
        let mut pack = self.store.files.open(id)?;
        let mut texts = Vec::new();
        for (digest, _) in pack.header.clone().held() {
            if !self.find(Link::Borrows(digest))?.1.is_empty() {
                texts.extend(pack.text(digest).ok().flatten().map(|text| (digest, text)));
            }
        }
        let mut header = Header::new(Origin { at: pack.header.origin.at, ..Origin::default() }, Vec::new(), Vec::new());
        let bytes = pack::encode(&mut header, &(), &borrowed(&texts))?;
        self.store.files.overwrite(id, &bytes)?;
        self.store.change_catalog(|catalog| catalog.unlist(&HashSet::from([id])));
        self.store.list(id, &header, bytes.len(), |_| Ok(()));
        Ok(())
    }
}

fn borrowed(texts: &[(Digest, String)]) -> Vec<(Digest, &str)> {
    texts.iter().map(|(digest, text)| (*digest, text.as_str())).collect()
}
