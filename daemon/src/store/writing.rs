//! Stores a compaction: first its pack, then its entries in the index.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;

use fjcd_client::wire::Scope;
use fjcd_engine::Reference;
use fjcd_engine::undo::PruneRecord;
use tracing::warn;

use super::handle::Store;
use super::index::Index;
use super::lineage;
use super::links::{Link, SHARED_FROM_BYTES};
use super::media::{self, MediaItem};
use super::pack::{self, Digest, Entry, Header, Origin, digest};
use super::reader::Reader;
use super::records::ReportRecord;
use super::undo;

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
pub(crate) struct PackContents<'a> {
    pub items: Vec<Item<'a>>,
    pub media: Vec<MediaItem<'a>>,
    /// Texts by which a fork of the compacted conversation can be recognised.
    pub marks: Vec<String>,
    pub undo: Option<PruneRecord>,
}

impl Store {
    /// Durably stores a compaction and what it cut, and returns its id. `scope` is the conversation as it came.
    pub fn record(&self, mut report: ReportRecord, scope: &Scope, contents: &PackContents) -> io::Result<u64> {
        let mut written_pack = None;
        let indexed = self.with_index(|index| {
            if let Some(id) = written_pack {
                // This is the second try, and rebuilding the index has listed the pack.
                return Ok(id);
            }
            let id = index.next_id();
            report.compaction.id = id;
            if contents.items.is_empty() && contents.undo.is_none() {
                index.change(|change| change.log(report.clone()))?;
                index.flush()?;
                return Ok(id);
            }
            let (header, bytes) = self.encode_pack(index, &report, scope, contents)?;
            self.files.write(id, &bytes)?;
            written_pack = Some(id);
            index.change(|change| {
                change.list(id, &header, bytes.len() as u64)?;
                change.log(report.clone())
            })?;
            Ok(id)
        });
        // With the pack on disk nothing is lost, whatever became of the index.
        let id = indexed.or_else(|error| written_pack.ok_or(error))?;
        if let Err(error) = self.expire() {
            warn!("cannot expire the oldest of the archive: {error}");
        }
        Ok(id)
    }

    /// A large text that another pack already holds is left out, and borrowed from there.
    fn encode_pack(
        &self,
        index: &Index,
        report: &ReportRecord,
        scope: &Scope,
        contents: &PackContents,
    ) -> io::Result<(Header, Vec<u8>)> {
        let descriptions = contents.media.iter().map(MediaItem::description).collect::<io::Result<Vec<_>>>()?;
        let prune_record = contents.undo.as_ref().map(serde_json::to_string).transpose()?;
        let mut reader = Reader::new(self);
        let mut seen = HashSet::new();
        let mut texts: Vec<(Digest, &str)> = Vec::new();
        let mut add = |text| {
            let name = digest(text);
            if seen.insert(name)
                && (text.len() < SHARED_FROM_BYTES || reader.shared_text(index, name).as_deref() != Some(text))
            {
                texts.push((name, text));
            }
            name
        };
        let mut entries = Vec::new();
        for item in &contents.items {
            entries.push(Entry {
                reference: item.reference.to_string(),
                tool: item.tool.to_owned(),
                is_error: item.is_error,
                input: item.input.as_deref().map(&mut add),
                result: add(&item.result),
            });
        }
        if let Some(json) = &prune_record {
            let result = add(json);
            entries.push(Entry {
                reference: undo::NAME.into(),
                tool: media::TOOL.into(),
                is_error: false,
                input: None,
                result,
            });
        }
        // The files' data comes after all other text, so that a search does not have to unpack it.
        let inputs: Vec<Digest> = descriptions.iter().map(|json| add(json)).collect();
        for (item, input) in contents.media.iter().zip(inputs) {
            let reference = item.name();
            // An older pack may have the file, and must not be hidden by word that it was left out.
            if item.fits || index.find(Link::Reference(&reference)).is_empty() {
                let result = add(item.data());
                entries.push(Entry {
                    reference,
                    tool: media::TOOL.into(),
                    is_error: false,
                    input: Some(input),
                    result,
                });
            }
        }
        let marks = contents.marks.iter().map(|text| lineage::mark(scope.project.as_deref(), text)).collect();
        let origin = Origin {
            at: report.compaction.at,
            session_id: scope.session_id.clone(),
            project: scope.project.clone(),
            ancestors: lineage::ancestors(index, scope)?,
        };
        let mut header = Header::new(origin, marks, entries);
        let bytes = pack::encode(&mut header, report, &texts)?;
        Ok((header, bytes))
    }
}
