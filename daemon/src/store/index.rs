//! The index of the archive, and the log of compactions. No other module names sled.
//!
//! No text of a conversation goes in: sled leaves deleted values in its file, until a purge writes it anew.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fjcd_client::wire::DOLLARS_PER_JEV_TOKEN;
use fjcd_engine::hosts::Profile;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sled::Batch;

use super::catalog::{Catalog, Listing};
use super::records::{CompactionRecord, HelloRecord, OutcomeRecord, ReportRecord, TotalsRecord, UsageRecord};
use crate::clock::BelievedTime;

const VERSION: u32 = 1;
/// The newest compactions that the log keeps.
const MAX_LOGGED: u64 = 500;
const FREE_WITHIN: Duration = Duration::from_millis(500);

// Each key starts with one of these. The lower-case ones end in a compaction's id.
const FORMAT: &[u8] = b"V";
const COUNTERS: &[u8] = b"L";
const HELLO: &[u8] = b"G";
const PI_HELLO: &[u8] = b"H";
const TIME: &[u8] = b"T";
const COMPACTION: u8 = b'c';
const REPORT: u8 = b'd';
const LINKS: u8 = b'l';
const PACK: u8 = b'p';

/// A key and its value.
pub(super) type Record = (sled::IVec, sled::IVec);

/// The running sums. They change in the same batch as what they count.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Counters {
    last_id: u64,
    archive_bytes: u64,
    totals: TotalsRecord,
}

pub(super) struct Index {
    db: sled::Db,
    counters: Counters,
}

/// Writes that take effect together or not at all.
pub(super) struct Change<'a> {
    index: &'a Index,
    batch: Batch,
    counters: Counters,
}

impl Index {
    /// An index that cannot be understood gives an error of kind `InvalidData`, and a newer one `Unsupported`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let config = sled::Config::new().path(path).cache_capacity(1 << 20).flush_every_ms(Some(10_000));
        // sled panics on some kinds of damage.
        let opened = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| open_once_free(&config)));
        let db = opened.map_err(|_| invalid("sled gave up on it"))?.map_err(to_io_error)?;
        let mut index = Self { db, counters: Counters::default() };
        match index.get::<u32>(FORMAT)? {
            None => index.put(FORMAT, &VERSION)?,
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                let problem = format!("its index has format {newer}, which needs a newer fjcd");
                return Err(io::Error::new(ErrorKind::Unsupported, problem));
            }
            Some(other) => return Err(invalid(format!("it has format {other}"))),
        }
        index.counters = index.get(COUNTERS)?.unwrap_or_default();
        Ok(index)
    }

    /// Writes an index that has exactly these records, and closes it.
    pub fn create(path: &Path, records: &[Record]) -> io::Result<()> {
        let index = Self::open(path)?;
        for (key, value) in records {
            index.db.insert(key, value).map_err(to_io_error)?;
        }
        index.flush()
    }

    /// Every record but those of a session's compactions, and the ids of those.
    pub fn records_without(&self, session_id: &str) -> io::Result<(Vec<Record>, Vec<u64>)> {
        let logged = self.compactions().collect::<io::Result<Vec<_>>>()?;
        let ids: Vec<u64> =
            logged.iter().filter(|it| it.session_id.as_deref() == Some(session_id)).map(|it| it.id).collect();
        let mut records = self.db.iter().collect::<Result<Vec<Record>, _>>().map_err(to_io_error)?;
        records.retain(|(key, _)| !(matches!(key.first(), Some(&(COMPACTION | REPORT))) && ids.contains(&id_of(key))));
        Ok((records, ids))
    }

    pub fn change(&mut self, edit: impl FnOnce(&mut Change) -> io::Result<()>) -> io::Result<()> {
        let mut change = Change { index: self, batch: Batch::default(), counters: self.counters.clone() };
        edit(&mut change)?;
        let Change { mut batch, counters, .. } = change;
        batch.insert(COUNTERS, serde_json::to_vec(&counters)?);
        self.db.apply_batch(batch).map_err(to_io_error)?;
        self.counters = counters;
        Ok(())
    }

    pub fn flush(&self) -> io::Result<()> {
        self.db.flush().map(drop).map_err(to_io_error)
    }

    pub fn totals(&self) -> TotalsRecord {
        self.counters.totals.clone()
    }

    /// Adds every listed pack to the catalog.
    pub fn fill(&self, catalog: &mut Catalog) -> io::Result<()> {
        catalog.last_id = catalog.last_id.max(self.counters.last_id);
        for listed in self.listings() {
            let (id, listing) = listed?;
            let links = self.db.get(key(LINKS, id)).map_err(to_io_error)?;
            catalog.list(id, listing, &links.ok_or_else(|| invalid("a pack has no links"))?);
        }
        Ok(())
    }

    pub fn believed_time(&self) -> io::Result<Option<BelievedTime>> {
        self.get(TIME)
    }

    pub fn save_believed_time(&self, time: BelievedTime) -> io::Result<()> {
        self.put(TIME, &time)
    }

    /// Every pack, oldest first.
    pub fn listings(&self) -> impl Iterator<Item = io::Result<(u64, Listing)>> {
        self.records(PACK)
    }

    /// Every logged compaction, newest first.
    pub fn compactions(&self) -> impl Iterator<Item = io::Result<CompactionRecord>> {
        self.records(COMPACTION).rev().map(|record| record.map(|(_, compaction)| compaction))
    }

    pub fn report(&self, id: u64) -> io::Result<Option<ReportRecord>> {
        let packed = self.db.get(key(REPORT, id)).map_err(to_io_error)?;
        packed.map(|packed| serde_json::from_slice(&zstd::decode_all(&*packed)?).map_err(invalid)).transpose()
    }

    pub fn last_hello(&self) -> io::Result<Option<HelloRecord>> {
        self.get(HELLO)
    }

    pub fn last_pi_hello(&self) -> io::Result<Option<HelloRecord>> {
        self.get(PI_HELLO)
    }

    pub fn save_hello(&self, hello: &HelloRecord) -> io::Result<()> {
        let key = if Profile::of_version(&hello.host_version) == Profile::Pi { PI_HELLO } else { HELLO };
        self.put(key, hello)?;
        self.flush()
    }

    fn get<T: DeserializeOwned>(&self, key: &[u8]) -> io::Result<Option<T>> {
        self.db.get(key).map_err(to_io_error)?.map(|json| serde_json::from_slice(&json).map_err(invalid)).transpose()
    }

    fn put(&self, key: &[u8], value: &impl Serialize) -> io::Result<()> {
        self.db.insert(key, serde_json::to_vec(value)?).map(drop).map_err(to_io_error)
    }

    fn records<T: DeserializeOwned>(&self, kind: u8) -> impl DoubleEndedIterator<Item = io::Result<(u64, T)>> {
        self.db.scan_prefix([kind]).map(|record| {
            let (key, json) = record.map_err(to_io_error)?;
            Ok((id_of(&key), serde_json::from_slice(&json).map_err(invalid)?))
        })
    }
}

impl Change<'_> {
    /// Adds a pack to the index, or replaces its listing and the record of its links.
    pub fn list(&mut self, id: u64, listing: &Listing, links: &[u8]) -> io::Result<()> {
        self.unlist(id)?;
        self.batch.insert(key(LINKS, id), links);
        self.batch.insert(key(PACK, id), serde_json::to_vec(listing)?);
        self.counters.archive_bytes += listing.bytes;
        self.counters.last_id = self.counters.last_id.max(id);
        Ok(())
    }

    pub fn unlist(&mut self, id: u64) -> io::Result<()> {
        self.batch.remove(key(LINKS, id));
        self.batch.remove(key(PACK, id));
        let bytes = self.index.get::<Listing>(&key(PACK, id))?.map_or(0, |listing| listing.bytes);
        self.counters.archive_bytes = self.counters.archive_bytes.saturating_sub(bytes);
        Ok(())
    }

    pub fn is_logged(&self, id: u64) -> io::Result<bool> {
        self.index.db.contains_key(key(COMPACTION, id)).map_err(to_io_error)
    }

    /// Adds a compaction to the log and the totals, once.
    pub fn log(&mut self, report: &ReportRecord) -> io::Result<()> {
        let CompactionRecord { id, outcome, stats, .. } = &report.compaction;
        if self.is_logged(*id)? {
            return Ok(());
        }
        self.save(report)?;
        self.counters.last_id = self.counters.last_id.max(*id);
        for old in self.index.db.range(key(COMPACTION, 0)..=key(COMPACTION, id.saturating_sub(MAX_LOGGED))).keys() {
            self.unlog(id_of(&old.map_err(to_io_error)?));
        }

        let totals = &mut self.counters.totals;
        totals.jev_tokens = totals.jev_tokens.saturating_add(stats.jev_tokens);
        totals.jev_dollars = totals.jev_tokens as f64 * DOLLARS_PER_JEV_TOKEN;
        if report.compaction.is_taken_back() {
            return Ok(());
        }
        totals.compactions += 1;
        if *outcome == OutcomeRecord::Pruned {
            totals.summaries_avoided += 1;
            totals.tokens_freed = totals.tokens_freed.saturating_add(stats.tokens_freed());
        }
        Ok(())
    }

    pub fn count_question(&mut self, usage: UsageRecord) {
        let TotalsRecord { questions, question_tokens: sum, .. } = &mut self.counters.totals;
        *questions += 1;
        sum.input = sum.input.saturating_add(usage.input);
        sum.cache_read = sum.cache_read.saturating_add(usage.cache_read);
        sum.cache_write = sum.cache_write.saturating_add(usage.cache_write);
        sum.output = sum.output.saturating_add(usage.output);
    }

    /// Marks a logged prune as rejected or undone, and subtracts it from the totals. A second call does nothing.
    pub fn take_back(&mut self, report: &ReportRecord) -> io::Result<()> {
        let logged = self.index.get::<CompactionRecord>(&key(COMPACTION, report.compaction.id))?;
        let Some(logged) = logged.filter(|logged| !logged.is_taken_back()) else { return Ok(()) };
        let totals = &mut self.counters.totals;
        totals.compactions = totals.compactions.saturating_sub(1);
        if logged.outcome == OutcomeRecord::Pruned {
            totals.summaries_avoided = totals.summaries_avoided.saturating_sub(1);
            totals.tokens_freed = totals.tokens_freed.saturating_sub(logged.stats.tokens_freed());
        }
        self.save(report)
    }

    /// Saves a report without any text of the conversation.
    fn save(&mut self, report: &ReportRecord) -> io::Result<()> {
        let mut report = ReportRecord { picks: None, ..report.clone() };
        for decision in &mut report.decisions {
            decision.target = None;
        }
        let id = report.compaction.id;
        self.batch.insert(key(COMPACTION, id), serde_json::to_vec(&report.compaction)?);
        self.batch.insert(key(REPORT, id), zstd::bulk::compress(&serde_json::to_vec(&report)?, 1)?);
        Ok(())
    }

    fn unlog(&mut self, id: u64) {
        self.batch.remove(key(COMPACTION, id));
        self.batch.remove(key(REPORT, id));
    }
}

/// The threads of a database that was just closed hold its lock a moment longer. sled tells of that only in words.
fn open_once_free(config: &sled::Config) -> sled::Result<sled::Db> {
    let started = Instant::now();
    loop {
        match config.open() {
            Err(error) if error.to_string().contains("could not acquire lock") && started.elapsed() < FREE_WITHIN => {
                sleep(Duration::from_millis(2));
            }
            opened => return opened,
        }
    }
}

fn key(kind: u8, id: u64) -> Vec<u8> {
    [&[kind][..], &id.to_be_bytes()].concat()
}

fn id_of(key: &[u8]) -> u64 {
    key.last_chunk().copied().map_or(0, u64::from_be_bytes)
}

fn to_io_error(error: sled::Error) -> io::Error {
    match error {
        sled::Error::Io(error) if error.kind() != ErrorKind::UnexpectedEof => error,
        damage => invalid(damage),
    }
}

fn invalid(problem: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_index_is_not_taken_for_a_damaged_one() {
        let folder = tempfile::tempdir().unwrap();
        let index = Index::open(folder.path()).unwrap();
        index.put(FORMAT, &(VERSION + 1)).unwrap();
        index.flush().unwrap();
        drop(index);
        let error = Index::open(folder.path()).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    }
}
