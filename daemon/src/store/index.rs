//! The index of the archive, and the log of compactions. No other module names sled.
//!
//! sled never gives back what was written to it, so no text of a conversation goes in: a purge could not erase it.

use std::io::{self, ErrorKind};
use std::path::Path;

use fjcd_client::wire::{DOLLARS_PER_JEV_TOKEN, Heard, Outcome, Report, Stats, Summary, Totals};
use parking_lot::{Mutex, RwLock};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sled::{Batch, IVec};

use super::links::{self, Link, Links};
use super::pack::{Header, Origin};

const VERSION: u32 = 1;
/// The newest compactions that the log keeps.
const LOGGED: u64 = 500;

// Each key starts with one of these. The lower-case ones end in a compaction's id.
const FORMAT: &[u8] = b"V";
const LEDGER: &[u8] = b"L";
const GREETING: &[u8] = b"G";
const SUMMARY: u8 = b'c';
const REPORT: u8 = b'd';
const LINKS: u8 = b'l';
const PACK: u8 = b'p';

/// What is known of a pack without opening it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Listing {
    pub origin: Origin,
    pub bytes: u64,
}

/// The running sums. They change in the same batch as what they count.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub last_id: u64,
    pub archive_bytes: u64,
    pub totals: Totals,
}

pub(super) struct Index {
    db: sled::Db,
    ledger: Mutex<Ledger>,
    links: RwLock<Links>,
}

/// Writes that take effect together or not at all.
pub(super) struct Change<'a> {
    index: &'a Index,
    batch: Batch,
    /// Packs by id, with the records of their links.
    linked: Vec<(u64, IVec)>,
    unlinked: Vec<(u64, IVec)>,
    pub ledger: Ledger,
}

impl Index {
    /// An index that cannot be understood gives an error of kind `InvalidData`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let config = sled::Config::new().path(path).cache_capacity(1 << 20).flush_every_ms(Some(10_000));
        // sled panics on some kinds of damage.
        let opened = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| config.open()));
        let db = opened.map_err(|_| invalid("sled gave up on it"))?.map_err(plain)?;
        let mut index = Self { db, ledger: Mutex::default(), links: RwLock::default() };
        match index.get::<u32>(FORMAT)? {
            None => index.put(FORMAT, &VERSION)?,
            Some(VERSION) => {}
            Some(other) => return Err(invalid(format!("it has format {other}"))),
        }
        index.ledger = Mutex::new(index.get(LEDGER)?.unwrap_or_default());
        let records = index.db.scan_prefix([LINKS]).map(|found| found.map(|(key, record)| (id_of(&key), record)));
        index.links = RwLock::new(Links::new(&records.collect::<Result<Vec<_>, _>>().map_err(plain)?));
        Ok(index)
    }

    pub fn change(&self, edit: impl FnOnce(&mut Change) -> io::Result<()>) -> io::Result<()> {
        let mut ledger = self.ledger.lock();
        let mut change = Change {
            index: self,
            batch: Batch::default(),
            linked: Vec::new(),
            unlinked: Vec::new(),
            ledger: ledger.clone(),
        };
        edit(&mut change)?;
        change.batch.insert(LEDGER, serde_json::to_vec(&change.ledger)?);
        self.db.apply_batch(change.batch).map_err(plain)?;
        *ledger = change.ledger;
        let mut links = self.links.write();
        change.unlinked.iter().for_each(|(id, record)| links.remove(*id, record));
        change.linked.iter().for_each(|(id, record)| links.add(*id, record));
        Ok(())
    }

    pub fn flush(&self) -> io::Result<()> {
        self.db.flush().map(drop).map_err(plain)
    }

    pub fn ledger(&self) -> Ledger {
        self.ledger.lock().clone()
    }

    pub fn next_id(&self) -> u64 {
        let mut ledger = self.ledger.lock();
        ledger.last_id += 1;
        ledger.last_id
    }

    /// The packs that have this link, newest first.
    pub fn find(&self, link: Link) -> Vec<u64> {
        self.links.read().find(link)
    }

    pub fn listing(&self, id: u64) -> io::Result<Option<Listing>> {
        self.get(&key(PACK, id))
    }

    /// Every pack, oldest first.
    pub fn listings(&self) -> impl Iterator<Item = io::Result<(u64, Listing)>> {
        self.records(PACK)
    }

    /// Every logged compaction, newest first.
    pub fn summaries(&self) -> impl Iterator<Item = io::Result<Summary>> {
        self.records(SUMMARY).rev().map(|record| record.map(|(_, summary)| summary))
    }

    pub fn report(&self, id: u64) -> io::Result<Option<Report>> {
        let packed = self.db.get(key(REPORT, id)).map_err(plain)?;
        packed.map(|packed| serde_json::from_slice(&zstd::decode_all(&*packed)?).map_err(invalid)).transpose()
    }

    pub fn greeting(&self) -> io::Result<Option<Heard>> {
        self.get(GREETING)
    }

    pub fn greet(&self, heard: &Heard) -> io::Result<()> {
        self.put(GREETING, heard).and_then(|()| self.flush())
    }

    fn get<T: DeserializeOwned>(&self, key: &[u8]) -> io::Result<Option<T>> {
        self.db.get(key).map_err(plain)?.map(|json| serde_json::from_slice(&json).map_err(invalid)).transpose()
    }

    fn put(&self, key: &[u8], value: &impl Serialize) -> io::Result<()> {
        self.db.insert(key, serde_json::to_vec(value)?).map(drop).map_err(plain)
    }

    fn records<T: DeserializeOwned>(&self, kind: u8) -> impl DoubleEndedIterator<Item = io::Result<(u64, T)>> {
        self.db.scan_prefix([kind]).map(|record| {
            let (key, json) = record.map_err(plain)?;
            Ok((id_of(&key), serde_json::from_slice(&json).map_err(invalid)?))
        })
    }
}

impl Change<'_> {
    pub fn list(&mut self, id: u64, header: &Header, bytes: u64) -> io::Result<()> {
        let record = IVec::from(links::record(header));
        self.batch.insert(key(LINKS, id), record.clone());
        self.linked.push((id, record));
        let listing = Listing { origin: header.origin.clone(), bytes };
        self.batch.insert(key(PACK, id), serde_json::to_vec(&listing)?);
        self.ledger.archive_bytes += bytes;
        self.ledger.last_id = self.ledger.last_id.max(id);
        Ok(())
    }

    pub fn unlist(&mut self, id: u64) -> io::Result<()> {
        self.unlinked.extend(self.index.db.get(key(LINKS, id)).map_err(plain)?.map(|record| (id, record)));
        self.batch.remove(key(LINKS, id));
        self.batch.remove(key(PACK, id));
        let bytes = self.index.listing(id)?.map_or(0, |listing| listing.bytes);
        self.ledger.archive_bytes = self.ledger.archive_bytes.saturating_sub(bytes);
        Ok(())
    }

    pub fn log(&mut self, mut report: Report) -> io::Result<()> {
        report.decisions.iter_mut().for_each(|decision| decision.target = None);
        let Summary { id, outcome, stats, .. } = &report.summary;
        self.batch.insert(key(SUMMARY, *id), serde_json::to_vec(&report.summary)?);
        self.batch.insert(key(REPORT, *id), zstd::bulk::compress(&serde_json::to_vec(&report)?, 1)?);
        for old in self.index.db.range(key(SUMMARY, 0)..=key(SUMMARY, id.saturating_sub(LOGGED))).keys() {
            self.unlog(id_of(&old.map_err(plain)?));
        }

        let totals = &mut self.ledger.totals;
        totals.compactions += 1;
        totals.jev_tokens = totals.jev_tokens.saturating_add(stats.jev_tokens);
        totals.jev_dollars = totals.jev_tokens as f64 * DOLLARS_PER_JEV_TOKEN;
        if *outcome == Outcome::Pruned {
            totals.summaries_avoided += 1;
            totals.tokens_freed = totals.tokens_freed.saturating_add(tokens_freed(stats));
        }
        Ok(())
    }

    pub fn retract(&mut self, id: u64, session_id: Option<&str>) -> io::Result<()> {
        let logged = self.index.get::<Summary>(&key(SUMMARY, id))?;
        let pruned = logged.filter(|it| it.outcome == Outcome::Pruned && it.session_id.as_deref() == session_id);
        let Some(Summary { stats, .. }) = pruned else { return Ok(()) };
        self.unlog(id);
        let totals = &mut self.ledger.totals;
        totals.compactions -= 1;
        totals.summaries_avoided -= 1;
        totals.tokens_freed = totals.tokens_freed.saturating_sub(tokens_freed(&stats));
        Ok(())
    }

    pub fn unlog(&mut self, id: u64) {
        self.batch.remove(key(SUMMARY, id));
        self.batch.remove(key(REPORT, id));
    }
}

fn tokens_freed(stats: &Stats) -> u64 {
    stats.tokens_before.saturating_sub(stats.tokens_after)
}

fn key(kind: u8, id: u64) -> Vec<u8> {
    [&[kind][..], &id.to_be_bytes()].concat()
}

fn id_of(key: &[u8]) -> u64 {
    key.last_chunk().copied().map_or(0, u64::from_be_bytes)
}

fn plain(error: sled::Error) -> io::Error {
    match error {
        sled::Error::Io(error) if error.kind() != ErrorKind::UnexpectedEof => error,
        damage => invalid(damage),
    }
}

fn invalid(problem: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem)
}
