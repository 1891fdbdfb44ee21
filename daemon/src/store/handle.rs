//! The store's handle, which opens the index on first use and again after a fault.
//!
//! Locks are taken in the order of the fields. Readers take only the last, and never for long.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::mem;
use std::path::PathBuf;

use fjcd_client::Paths;
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};
use tracing::warn;

use super::catalog::{Catalog, Listing};
use super::files::PackFiles;
use super::index::{Change, Index};
use super::links::{self, Link};
use super::pack::Header;
use super::recovery;
use crate::clock::BelievedTime;
use crate::config::Config;

pub(crate) struct Store {
    pub(super) files: PackFiles,
    pub(super) index_path: PathBuf,
    pub(super) max_bytes: u64,
    pub(super) max_days: u64,
    /// Held through an expiry or a purge.
    pub(super) removal_lock: Mutex<()>,
    /// Stops packs from being deleted while a new one, which may refer to them, is written. Writers share it.
    pub(super) writers: RwLock<()>,
    /// Held while an existing pack is replaced or deleted.
    pub(super) rewrite_lock: Mutex<()>,
    /// Held while a file of pins is changed.
    pub(super) pins_lock: Mutex<()>,
    /// The time that the last expiry went by.
    pub(super) time: Mutex<Option<BelievedTime>>,
    state: Mutex<IndexState>,
    /// Absent until the first use.
    catalog: RwLock<Option<Catalog>>,
}

#[derive(Default)]
struct IndexState {
    index: Option<Index>,
    /// The index must be rebuilt, even if it opens.
    damaged: bool,
    /// It was closed only to free its memory, so it still agrees with the packs and the catalog.
    is_closed_for_now: bool,
    /// Since the last [`Store::close_index_if_unused`].
    was_used: bool,
}

impl Store {
    pub fn new(paths: &Paths, config: &Config) -> Self {
        Self {
            files: PackFiles { folder: paths.archive() },
            index_path: paths.index(),
            max_bytes: config.retention_bytes(),
            max_days: config.retention_days,
            removal_lock: Mutex::default(),
            writers: RwLock::default(),
            rewrite_lock: Mutex::default(),
            pins_lock: Mutex::default(),
            time: Mutex::default(),
            state: Mutex::default(),
            catalog: RwLock::default(),
        }
    }

    /// Writes out what the index still has in memory.
    pub fn close(&self) {
        self.while_closed(|| ());
    }

    /// Closes the index if nothing has used it since the last call. sled holds far more than its cache's limit, and
    /// only gives it back this way.
    pub fn close_index_if_unused(&self) {
        let Some(mut state) = self.state.try_lock() else { return };
        if !mem::take(&mut state.was_used)
            && let Some(index) = state.index.take()
        {
            state.is_closed_for_now = index.flush().is_ok();
            self.change_catalog(Catalog::shrink);
        }
    }

    /// Locks the catalog for reading, and loads it on first use. Drop the guard before calling the store again.
    pub(super) fn catalog(&self) -> io::Result<MappedRwLockReadGuard<'_, Catalog>> {
        loop {
            if let Ok(catalog) = RwLockReadGuard::try_map(self.catalog.read(), Option::as_ref) {
                return Ok(catalog);
            }
            let mut state = self.state.lock();
            if self.catalog.read().is_some() {
                continue;
            }
            match self.open(&mut state) {
                Err(error) if error.kind() == ErrorKind::Unsupported => return Err(error),
                Err(error) => {
                    warn!("reading every pack, as the index cannot be opened: {error}");
                    *self.catalog.write() = Some(recovery::catalog_of_files(&self.files)?);
                }
                Ok(_) => {}
            }
        }
    }

    /// The packs that have this link, newest first.
    pub(super) fn find(&self, link: Link) -> io::Result<Vec<u64>> {
        Ok(self.catalog()?.find(link))
    }

    /// Runs `work` on the index. If the index turns out to be damaged, it is rebuilt and `work` runs again.
    pub(super) fn with_index<T>(&self, work: impl FnMut(&mut Index) -> io::Result<T>) -> io::Result<T> {
        self.run(&mut self.state.lock(), work)
    }

    /// The id for a new compaction.
    pub(super) fn next_id(&self) -> io::Result<u64> {
        self.with_index(|_| {
            Ok(self.change_catalog(|catalog| {
                catalog.last_id += 1;
                catalog.last_id
            }))
        })
    }

    /// Adds a written pack to the catalog and the index, with `more` changes. A failed index catches up later.
    pub(super) fn list(&self, id: u64, header: &Header, bytes: usize, more: impl Fn(&mut Change) -> io::Result<()>) {
        let listing = Listing { origin: header.origin.clone(), bytes: bytes as u64 };
        let links = links::record(header);
        let mut state = self.state.lock();
        self.change_catalog(|catalog| catalog.list(id, listing.clone(), &links));
        let _ = self.run(&mut state, |index| {
            index.change(|change| change.list(id, &listing, &links).and_then(|()| more(change)))
        });
    }

    /// Deletes packs. The files go first, which makes room for the index on a full disk.
    pub(super) fn delete(&self, ids: &HashSet<u64>) -> io::Result<()> {
        let _alone = self.rewrite_lock.lock();
        self.files.remove(ids)?;
        let mut state = self.state.lock();
        self.change_catalog(|catalog| catalog.unlist(ids));
        let _ = self.run(&mut state, |index| index.change(|change| ids.iter().try_for_each(|id| change.unlist(*id))));
        Ok(())
    }

    /// Writes the index anew without a session's compactions, since sled leaves what it deletes in its file. Returns
    /// their ids.
    pub(super) fn rewrite_index_without(&self, session_id: &str) -> io::Result<Vec<u64>> {
        let mut state = self.state.lock();
        // An index that cannot be opened, as on a full disk, is built again from the packs.
        let (records, unlogged) = match self.run(&mut state, |index| index.records_without(session_id)) {
            Err(error) if error.kind() == ErrorKind::Unsupported => return Err(error),
            read => read.unwrap_or_default(),
        };
        state.index = None;
        recovery::replace(&self.index_path, &records)?;
        Ok(unlogged)
    }

    /// Closes the index, and keeps it closed while `work` runs.
    pub(super) fn while_closed<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut state = self.state.lock();
        (state.index, state.is_closed_for_now) = (None, false);
        *self.catalog.write() = None;
        work()
    }

    pub(super) fn change_catalog<T: Default>(&self, change: impl FnOnce(&mut Catalog) -> T) -> T {
        self.catalog.write().as_mut().map(change).unwrap_or_default()
    }

    fn run<T>(&self, state: &mut IndexState, mut work: impl FnMut(&mut Index) -> io::Result<T>) -> io::Result<T> {
        let mut once = || work(self.open(state)?).inspect_err(|error| after_fault(state, error));
        match once() {
            Err(error) if error.kind() == ErrorKind::InvalidData => once(),
            outcome => outcome,
        }
    }

    fn open<'a>(&self, state: &'a mut IndexState) -> io::Result<&'a mut Index> {
        state.was_used = true;
        let may_reopen = mem::take(&mut state.is_closed_for_now) && self.index_path.exists();
        if let Some(index) = state.index.take().or_else(|| may_reopen.then(|| Index::open(&self.index_path).ok())?) {
            return Ok(state.index.insert(index));
        }
        // Clean up after a crash only on the first open. Later, an unfinished file may be a write in progress.
        if self.catalog.read().is_none() {
            self.files.remove_unfinished();
        }
        let (index, mut catalog) = recovery::open(&self.index_path, &self.files, state.damaged)?;
        state.damaged = false;
        let mut current = self.catalog.write();
        catalog.last_id = catalog.last_id.max(current.as_ref().map_or(0, |old| old.last_id));
        *current = Some(catalog);
        Ok(state.index.insert(index))
    }
}

/// Closes the index so that its next use reopens it. After one failed write, sled refuses all others until then.
fn after_fault(state: &mut IndexState, error: &io::Error) {
    warn!("the index failed: {error}");
    state.damaged |= error.kind() == ErrorKind::InvalidData;
    state.index = None;
}
