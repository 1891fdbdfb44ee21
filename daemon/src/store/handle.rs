//! The store's handle, which opens the index on first use and again after a fault.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use fjcd_client::Paths;
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use tracing::warn;

use super::files::PackFiles;
use super::index::Index;
use super::recovery;
use crate::config::Config;

pub(crate) struct Store {
    pub(super) files: PackFiles,
    pub(super) index_path: PathBuf,
    pub(super) max_bytes: u64,
    pub(super) max_days: u64,
    /// Held while a file of pins is changed.
    pub(super) pins_lock: Mutex<()>,
    /// Only removing packs and reopening the index take this for writing.
    state: RwLock<IndexState>,
}

#[derive(Default)]
struct IndexState {
    index: Option<Index>,
    /// The index must be rebuilt, even if it opens.
    damaged: bool,
}

impl Store {
    pub fn new(paths: &Paths, config: &Config) -> Self {
        Self {
            files: PackFiles { folder: paths.archive() },
            index_path: paths.index(),
            max_bytes: config.retention_bytes(),
            max_days: config.retention_days,
            pins_lock: Mutex::default(),
            state: RwLock::default(),
        }
    }

    /// Writes out what the index still has in memory.
    pub fn close(&self) {
        self.state.write().index = None;
    }

    /// Runs `work` beside other readers and writers. If it finds the index damaged, it runs again on a new one.
    pub(super) fn with_index<T>(&self, mut work: impl FnMut(&Index) -> io::Result<T>) -> io::Result<T> {
        match self.with_index_once(&mut work) {
            Err(error) if error.kind() == ErrorKind::InvalidData => self.with_index_once(&mut work),
            outcome => outcome,
        }
    }

    /// Runs `work` while nothing else uses the index.
    pub(super) fn with_index_exclusive<T>(&self, work: impl FnOnce(&Index) -> io::Result<T>) -> io::Result<T> {
        let outcome = work(self.open()?.index.as_ref().expect("it was just opened"));
        outcome.inspect_err(|error| self.after_fault(error))
    }

    /// Closes the index, and keeps it closed while `work` runs.
    pub(super) fn while_closed(&self, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let mut state = self.state.write();
        state.index = None;
        work()
    }

    fn with_index_once<T>(&self, work: impl FnOnce(&Index) -> io::Result<T>) -> io::Result<T> {
        let mut state = self.state.read();
        if state.index.is_none() {
            drop(state);
            state = RwLockWriteGuard::downgrade(self.open()?);
        }
        let outcome = work(state.index.as_ref().expect("it was just opened"));
        drop(state);
        outcome.inspect_err(|error| self.after_fault(error))
    }

    fn open(&self) -> io::Result<RwLockWriteGuard<'_, IndexState>> {
        let mut state = self.state.write();
        if state.index.is_none() {
            state.index = Some(recovery::open(&self.index_path, &self.files, state.damaged)?);
            state.damaged = false;
        }
        Ok(state)
    }

    /// Closes an index that is past use. After one failed write sled refuses all others, even once the disk has room.
    fn after_fault(&self, error: &io::Error) {
        warn!("the store failed: {error}");
        let mut state = self.state.write();
        state.damaged |= error.kind() == ErrorKind::InvalidData;
        if state.damaged || state.index.as_ref().is_some_and(|index| index.flush().is_err()) {
            state.index = None;
        }
    }
}
