//! Stores a compaction: first its pack, then its entries in the index.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;

use fjcd_engine::undo::PruneRecord;
use fjcd_engine::{Reference, Shortened};
use tracing::warn;

use super::handle::Store;
use super::lineage::{self, Asker};
use super::links::SHARED_FROM_BYTES;
use super::media::{self, MediaItem};
use super::pack::{self, Digest, Entry, Header, Lineage, Origin, digest};
use super::prune_records::{SHORTENED, UNDO};
use super::reader::{Archived, Reader};
use super::records::ReportRecord;
use super::steps::Trail;

/// A call or a piece of prose on its way into the archive.
pub(crate) struct Item<'a> {
    pub reference: Reference,
    pub tool: &'a str,
    pub is_error: bool,
    /// As JSON.
    pub input: Option<String>,
    pub result: Cow<'a, str>,
    /// An earlier prune already shortened it, so it is stored only if the archive no longer has the original.
    pub is_remainder: bool,
    /// How many turns the compacted history had started by then.
    pub turn: u32,
}

/// All that one compaction archives.
#[derive(Default)]
pub(crate) struct PackContents<'a> {
    pub items: Vec<Item<'a>>,
    pub media: Vec<MediaItem<'a>>,
    /// Of the history that the compaction leaves.
    pub trail: Trail,
    /// How many of the compacted history's turns a summary replaces.
    pub summarised_turns: u32,
    pub undo: Option<PruneRecord>,
    pub shortened: Option<Shortened>,
    /// References that stay in the conversation. What they lead to is kept for as long as this pack.
    pub in_use: Vec<Reference>,
}

impl Store {
    /// Durably stores a compaction and what it cut, and returns its id. `asker` is the conversation as it came.
    pub fn record(&self, mut report: ReportRecord, asker: Asker, contents: &PackContents) -> io::Result<u64> {
        let writing = self.writers.read();
        let id = self.next_id()?;
        report.compaction.id = id;
        match self.encode_pack(&report, asker, contents)? {
            Some((header, bytes)) => {
                self.files.create(id, &bytes)?;
                self.list(id, &header, bytes.len(), |change| change.log(&report));
            }
            None => self.with_index(|index| index.change(|change| change.log(&report)).and_then(|()| index.flush()))?,
        }
        drop(writing);
        if let Err(error) = self.keep_within_cap() {
            warn!("cannot expire the oldest of the archive: {error}");
        }
        Ok(id)
    }

    /// `None` if there is nothing to store or keep. A large text that another pack holds is borrowed from there.
    fn encode_pack(
        &self,
        report: &ReportRecord,
        asker: Asker,
        contents: &PackContents,
    ) -> io::Result<Option<(Header, Vec<u8>)>> {
        let mut reader = Reader::new(self);
        let mut keeps: Vec<String> = contents.in_use.iter().map(ToString::to_string).collect();
        let mut items = Vec::new();
        for item in &contents.items {
            // Another session's pruned copy is no substitute: it may lack lines that this one has.
            let covers =
                |found: Archived| !found.is_remainder() || found.origin.session_id.as_deref() == asker.session_id;
            if item.is_remainder && reader.recall(&item.reference.to_string()).ok().flatten().is_some_and(covers) {
                keeps.push(item.reference.to_string());
            } else {
                items.push(item);
            }
        }
        let mut files = Vec::new();
        for item in &contents.media {
            // If a file did not arrive but an older pack has it, keep that copy. A new, empty entry would hide it.
            if item.file.data.is_none() && matches!(reader.recall(&item.name()), Ok(Some(_))) {
                keeps.push(item.owner.to_string());
            } else {
                files.push(item);
            }
        }
        keeps.sort_unstable();
        keeps.dedup();
        if items.is_empty() && keeps.is_empty() && contents.undo.is_none() {
            return Ok(None);
        }

        let past = self.past(asker)?;
        let descriptions = files.iter().map(|item| item.description()).collect::<io::Result<Vec<_>>>()?;
        let prune_record = contents.undo.as_ref().map(serde_json::to_string).transpose()?;
        let shortened = contents.shortened.as_ref().map(serde_json::to_string).transpose()?;
        let mut seen = HashSet::new();
        let mut texts: Vec<(Digest, &str)> = Vec::new();
        let mut add = |text| {
            let name = digest(text);
            let mut is_shared = || reader.shared_text(name).is_ok_and(|shared| shared.as_deref() == Some(text));
            if seen.insert(name) && (text.len() < SHARED_FROM_BYTES || !is_shared()) {
                texts.push((name, text));
            }
            name
        };
        let mut entries = Vec::new();
        for item in items {
            entries.push(Entry {
                reference: item.reference.to_string(),
                tool: item.tool.to_owned(),
                is_error: item.is_error,
                input: item.input.as_deref().map(&mut add),
                result: add(&item.result),
                turn: past.earlier_turns.saturating_add(item.turn),
            });
        }
        for (name, json) in [(UNDO, &prune_record), (SHORTENED, &shortened)] {
            let Some(json) = json else { continue };
            let result = add(json);
            entries.push(Entry {
                reference: name.into(),
                tool: media::TOOL.into(),
                is_error: false,
                input: None,
                result,
                turn: 0,
            });
        }
        // The files' data comes after all other text, so that a search does not have to unpack it.
        let inputs: Vec<Digest> = descriptions.iter().map(|json| add(json)).collect();
        for (item, input) in files.into_iter().zip(inputs) {
            entries.push(Entry {
                reference: item.name(),
                tool: media::TOOL.into(),
                is_error: false,
                input: Some(input),
                result: add(item.data()),
                turn: 0,
            });
        }
        let marks = contents.trail.marks().map(|text| lineage::mark(asker.project, text)).collect();
        // Never date a pack before the last expiry. If the clock has jumped back, the pack would expire early.
        let at = report.compaction.at.max(self.time.lock().map_or(0, |time| time.seconds));
        let [session_id, project] = [asker.session_id, asker.project].map(|text| text.map(str::to_owned));
        let origin = Origin { at, session_id, project, ancestors: Vec::new() };
        let mut header = Header::new(origin, marks, entries);
        header.keeps = keeps;
        let earlier_turns = past.earlier_turns.saturating_add(contents.summarised_turns);
        header.lineage = Some(Lineage { steps: contents.trail.steps.clone(), earlier_turns, past: past.own });
        let bytes = pack::encode(&mut header, report, &texts)?;
        Ok(Some((header, bytes)))
    }
}
