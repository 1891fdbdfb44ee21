//! The index of the archive, and the log of compactions. No other module names sled.
//!
//! sled never gives back what was written to it, so no text of a conversation goes in: a purge could not erase it.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::Path;

use fjcd_client::wire::{DOLLARS_PER_JEV_TOKEN, Heard, Outcome, Report, Summary, Totals};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sled::Batch;

use super::pack::{Digest, Header, Origin, digest};

const VERSION: u32 = 1;
/// The newest compactions that the log keeps.
const LOGGED: u64 = 500;
/// A smaller text is stored again rather than looked up.
pub(super) const SHARED_FROM_BYTES: usize = 512;

// Each key starts with one of these. The lower-case ones end in a compaction's id.
const FORMAT: &[u8] = b"V";
const LEDGER: &[u8] = b"L";
const GREETING: &[u8] = b"G";
const SUMMARY: u8 = b'c';
const REPORT: u8 = b'd';
const PACK: u8 = b'p';

/// A way to find packs.
#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    Reference(&'a str),
    Session(&'a str),
    Mark(Digest),
    Holds(Digest),
    Borrows(Digest),
}

impl Link<'_> {
    fn prefix(self) -> Vec<u8> {
        match self {
            Self::Reference(reference) => [b"r", reference.as_bytes()].concat(),
            Self::Session(id) => [&b"s"[..], &digest(id).to_be_bytes()].concat(),
            Self::Mark(mark) => [&b"m"[..], &mark.to_be_bytes()].concat(),
            Self::Holds(text) => [&b"h"[..], &text.to_be_bytes()].concat(),
            Self::Borrows(text) => [&b"b"[..], &text.to_be_bytes()].concat(),
        }
    }
}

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
}

/// Writes that take effect together or not at all.
pub(super) struct Change<'a> {
    index: &'a Index,
    batch: Batch,
    pub ledger: Ledger,
}

impl Index {
    /// An index that cannot be understood gives an error of kind `InvalidData`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let config = sled::Config::new().path(path).cache_capacity(1 << 20).flush_every_ms(Some(10_000));
        // sled panics on some kinds of damage.
        let opened = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| config.open()));
        let db = opened.map_err(|_| invalid("sled gave up on it"))?.map_err(plain)?;
        let mut index = Self { db, ledger: Mutex::default() };
        match index.get::<u32>(FORMAT)? {
            None => index.put(FORMAT, &VERSION)?,
            Some(VERSION) => {}
            Some(other) => return Err(invalid(format!("it has format {other}"))),
        }
        index.ledger = Mutex::new(index.get(LEDGER)?.unwrap_or_default());
        Ok(index)
    }

    pub fn change(&self, edit: impl FnOnce(&mut Change) -> io::Result<()>) -> io::Result<()> {
        let mut ledger = self.ledger.lock();
        let mut change = Change { index: self, batch: Batch::default(), ledger: ledger.clone() };
        edit(&mut change)?;
        change.batch.insert(LEDGER, serde_json::to_vec(&change.ledger)?);
        self.db.apply_batch(change.batch).map_err(plain)?;
        *ledger = change.ledger;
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
    pub fn find(&self, link: Link) -> io::Result<Vec<u64>> {
        self.db.scan_prefix(link.prefix()).keys().rev().map(|key| Ok(id_of(&key.map_err(plain)?))).collect()
    }

    pub fn listing(&self, id: u64) -> io::Result<Option<Listing>> {
        self.get(&key(&[PACK], id))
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
        let packed = self.db.get(key(&[REPORT], id)).map_err(plain)?;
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
        links(id, header).for_each(|key| self.batch.insert(key, &[][..]));
        let listing = Listing { origin: header.origin.clone(), bytes };
        self.batch.insert(key(&[PACK], id), serde_json::to_vec(&listing)?);
        self.ledger.archive_bytes += bytes;
        self.ledger.last_id = self.ledger.last_id.max(id);
        Ok(())
    }

    pub fn unlist(&mut self, id: u64, header: &Header) -> io::Result<()> {
        links(id, header).for_each(|key| self.batch.remove(key));
        self.batch.remove(key(&[PACK], id));
        let bytes = self.index.listing(id)?.map_or(0, |listing| listing.bytes);
        self.ledger.archive_bytes = self.ledger.archive_bytes.saturating_sub(bytes);
        Ok(())
    }

    /// For packs whose headers are lost, so that only a pass over all keys finds their links.
    pub fn unlist_lost(&mut self, ids: &HashSet<u64>) -> io::Result<()> {
        for key in self.index.db.range("a"..).keys().take_while(|_| !ids.is_empty()) {
            let key = key.map_err(plain)?;
            if ![SUMMARY, REPORT].contains(&key[0]) && ids.contains(&id_of(&key)) {
                self.batch.remove(key);
            }
        }
        ids.iter().try_for_each(|id| self.unlist(*id, &Header::default()))
    }

    pub fn log(&mut self, mut report: Report) -> io::Result<()> {
        report.decisions.iter_mut().for_each(|decision| decision.target = None);
        let Summary { id, outcome, stats, .. } = &report.summary;
        self.batch.insert(key(&[SUMMARY], *id), serde_json::to_vec(&report.summary)?);
        self.batch.insert(key(&[REPORT], *id), zstd::bulk::compress(&serde_json::to_vec(&report)?, 1)?);
        for old in self.index.db.range(key(&[SUMMARY], 0)..=key(&[SUMMARY], id.saturating_sub(LOGGED))).keys() {
            self.unlog(id_of(&old.map_err(plain)?));
        }

        let totals = &mut self.ledger.totals;
        totals.compactions += 1;
        totals.jev_tokens = totals.jev_tokens.saturating_add(stats.jev_tokens);
        totals.jev_dollars = totals.jev_tokens as f64 * DOLLARS_PER_JEV_TOKEN;
        if *outcome == Outcome::Pruned {
            let freed = stats.tokens_before.saturating_sub(stats.tokens_after);
            totals.summaries_avoided += 1;
            totals.tokens_freed = totals.tokens_freed.saturating_add(freed);
        }
        Ok(())
    }

    pub fn unlog(&mut self, id: u64) {
        self.batch.remove(key(&[SUMMARY], id));
        self.batch.remove(key(&[REPORT], id));
    }
}

fn links(id: u64, header: &Header) -> impl Iterator<Item = Vec<u8>> {
    let held: HashSet<Digest> = header.held().map(|(text, _)| text).collect();
    let shared = header.held().filter(|(_, bytes)| *bytes >= SHARED_FROM_BYTES).map(|(text, _)| Link::Holds(text));
    let borrowed = header.named().filter(move |text| !held.contains(text)).map(Link::Borrows);
    (header.entries.iter().map(|entry| Link::Reference(&entry.reference)))
        .chain(header.origin.session_id.as_deref().map(Link::Session))
        .chain(header.marks.iter().copied().map(Link::Mark))
        .chain(shared)
        .chain(borrowed)
        .map(move |link| key(&link.prefix(), id))
}

fn key(prefix: &[u8], id: u64) -> Vec<u8> {
    [prefix, &id.to_be_bytes()].concat()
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
