//! What fjcd keeps on disk: cut text in compressed packs, and an index that can be rebuilt from them.

mod index;
mod lineage;
mod links;
pub mod pack;
mod reader;
mod recovery;
mod removal;
mod shelf;

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use fjcd_client::Paths;
use fjcd_client::wire::{Heard, Report, Scope, StoreStatus, Summary, Totals};
use fjcd_engine::Reference;
use parking_lot::{RwLock, RwLockWriteGuard};
use tracing::warn;

use crate::Config;
use index::Index;
use links::{Link, SHARED_FROM_BYTES};
use pack::{Digest, Entry, Header, Origin, digest};
pub(crate) use reader::{Archived, Reader};
use shelf::Shelf;

/// A call or a piece of prose on its way into the archive.
pub(crate) struct Item<'a> {
    pub reference: Reference,
    pub tool: &'a str,
    pub is_error: bool,
    /// As JSON.
    pub input: Option<String>,
    pub result: Cow<'a, str>,
}

/// All that one compaction archives.
#[derive(Default)]
pub(crate) struct Deposit<'a> {
    pub items: Vec<Item<'a>>,
    /// What the conversation will be known by afterwards.
    pub marks: Vec<String>,
}

#[derive(Default)]
struct Slot {
    /// Opened on first use, and again after a fault.
    index: Option<Index>,
    damaged: bool,
}

pub(crate) struct Store {
    shelf: Shelf,
    index_path: PathBuf,
    max_bytes: u64,
    max_days: u64,
    /// Only removing packs and reopening the index take this for writing.
    slot: RwLock<Slot>,
}

/// What the store has to say for `fjcd status`.
#[derive(Default)]
pub(crate) struct Overview {
    pub status: StoreStatus,
    pub totals: Totals,
    pub greeting: Option<Heard>,
    pub compactions: Vec<Summary>,
}

impl Store {
    pub fn new(paths: &Paths, config: &Config) -> Self {
        let (max_bytes, max_days) = (config.retention_bytes(), config.retention_days);
        Self { shelf: Shelf(paths.archive()), index_path: paths.index(), max_bytes, max_days, slot: RwLock::default() }
    }

    /// Durably stores a compaction and what it cut, and returns its id. `scope` is the conversation as it came.
    pub fn record(&self, mut report: Report, scope: &Scope, deposit: &Deposit) -> io::Result<u64> {
        let mut packed = None;
        let logged = self.shared(|index| {
            let id = packed.unwrap_or_else(|| index.next_id());
            report.summary.id = id;
            if packed.is_some() {
                // This is the second try, and opening the index again has listed the pack.
                return Ok(id);
            }
            if deposit.items.is_empty() {
                index.change(|change| change.log(report.clone()))?;
                return index.flush().map(|()| id);
            }
            let (header, bytes) = self.pack(index, &report, scope, deposit)?;
            self.shelf.put(id, &bytes)?;
            packed = Some(id);
            let size = bytes.len() as u64;
            index.change(|change| change.list(id, &header, size).and_then(|()| change.log(report.clone()))).map(|()| id)
        });
        // With the pack on disk nothing is lost, whatever became of the index.
        let id = logged.or_else(|error| packed.ok_or(error))?;
        self.expire().unwrap_or_else(|error| warn!("cannot expire the oldest of the archive: {error}"));
        Ok(id)
    }

    fn pack(&self, index: &Index, report: &Report, scope: &Scope, deposit: &Deposit) -> io::Result<(Header, Vec<u8>)> {
        let (mut reader, mut seen) = (Reader::new(self), HashSet::new());
        let (mut texts, mut entries): (Vec<(Digest, &str)>, _) = (Vec::new(), Vec::new());
        for item in &deposit.items {
            let input = item.input.as_deref().map(|json| (digest(json), json));
            let result = (digest(&item.result), &*item.result);
            for (name, text) in input.into_iter().chain([result]).filter(|(name, _)| seen.insert(*name)) {
                if text.len() < SHARED_FROM_BYTES || reader.shared_text(index, name).as_deref() != Some(text) {
                    texts.push((name, text));
                }
            }
            let (reference, tool, is_error) = (item.reference.to_string(), item.tool.to_owned(), item.is_error);
            entries.push(Entry { reference, tool, is_error, input: input.map(|(name, _)| name), result: result.0 });
        }
        let Scope { session_id, project, .. } = scope.clone();
        let marks = deposit.marks.iter().map(|text| lineage::mark(project.as_deref(), text)).collect();
        let origin =
            Origin { at: report.summary.at, session_id, project, ancestors: lineage::ancestors(index, scope)? };
        let mut header = Header::new(origin, marks, entries);
        pack::write(&mut header, report, &texts).map(|bytes| (header, bytes))
    }

    /// Takes a session's prune out of the log and the totals. Its pack stays, as later ones may rely on it.
    pub fn retract(&self, id: u64, session_id: Option<&str>) -> io::Result<()> {
        self.shared(|index| index.change(|change| change.retract(id, session_id)))
    }

    /// Whether a pack is known to have this reference.
    pub fn has(&self, reference: Reference) -> bool {
        self.shared(|index| Ok(index.find(Link::Reference(&reference.to_string())))).is_ok_and(|ids| !ids.is_empty())
    }

    /// A compaction with its decisions; the newest if there is no `id`.
    pub fn report(&self, id: Option<u64>) -> io::Result<Option<Report>> {
        self.shared(|index| {
            let Some(id) = id.or(index.summaries().next().transpose()?.map(|newest| newest.id)) else {
                return Ok(None);
            };
            // Only the pack's copy says which file or command each decision was about.
            self.shelf.open(id).and_then(|mut pack| pack.report()).map(Some).or_else(|_| index.report(id))
        })
    }

    /// With the newest `count` compactions that `wanted` accepts. A fault is reported in it.
    pub fn overview(&self, count: usize, wanted: impl Fn(&Summary) -> bool) -> Overview {
        let read = self.shared(|index| {
            let ledger = index.ledger();
            let newest = index.summaries().filter(|summary| summary.as_ref().map_or(true, &wanted)).take(count);
            let status = StoreStatus { archive_bytes: ledger.archive_bytes, ..StoreStatus::default() };
            let compactions = newest.collect::<io::Result<_>>()?;
            Ok(Overview { status, totals: ledger.totals, greeting: index.greeting()?, compactions })
        });
        let problem = read.as_ref().err().map(|error| format!("{}: {error}", self.index_path.display()));
        let mut overview = read.unwrap_or_default();
        overview.status =
            StoreStatus { max_bytes: self.max_bytes, max_days: self.max_days, problem, ..overview.status };
        overview
    }

    pub fn greet(&self, heard: &Heard) -> io::Result<()> {
        self.shared(|index| index.greet(heard))
    }

    /// Writes out what the index still has in memory.
    pub fn close(&self) {
        self.slot.write().index = None;
    }

    /// Runs `work` beside other readers and writers. If it finds the index damaged, it runs again on a new one.
    fn shared<T>(&self, mut work: impl FnMut(&Index) -> io::Result<T>) -> io::Result<T> {
        let mut attempt = || {
            let mut slot = self.slot.read();
            if slot.index.is_none() {
                drop(slot);
                slot = RwLockWriteGuard::downgrade(self.opened()?);
            }
            let outcome = work(slot.index.as_ref().expect("it was just opened"));
            drop(slot);
            outcome.inspect_err(|error| self.after_fault(error))
        };
        attempt().or_else(|error| if error.kind() == ErrorKind::InvalidData { attempt() } else { Err(error) })
    }

    fn exclusive<T>(&self, work: impl FnOnce(&Index) -> io::Result<T>) -> io::Result<T> {
        let outcome = work(self.opened()?.index.as_ref().expect("it was just opened"));
        outcome.inspect_err(|error| self.after_fault(error))
    }

    fn opened(&self) -> io::Result<RwLockWriteGuard<'_, Slot>> {
        let mut slot = self.slot.write();
        if slot.index.is_none() {
            *slot = Slot { index: Some(recovery::open(&self.index_path, &self.shelf, slot.damaged)?), damaged: false };
        }
        Ok(slot)
    }

    /// After one failed write sled refuses all others, even once the disk has room again.
    fn after_fault(&self, error: &io::Error) {
        warn!("the store failed: {error}");
        let mut slot = self.slot.write();
        slot.damaged |= error.kind() == ErrorKind::InvalidData;
        if slot.damaged || slot.index.as_ref().is_some_and(|index| index.flush().is_err()) {
            slot.index = None;
        }
    }
}
