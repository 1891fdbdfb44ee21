//! The archive's file format. One pack holds all that one compaction cut, and is enough to index it again.
//!
//! | Bytes | What |
//! |---|---|
//! | 8 | `fjcdpack` |
//! | 4 | The format's version, little-endian like the two sizes that follow |
//! | 4, 4 | The sizes of the next two parts |
//! | | The [`Header`] as JSON, in one zstd frame |
//! | | The compaction's `ReportRecord` as JSON, in one zstd frame |
//! | | The blocks that the header lists: texts end to end, in one zstd frame each |

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use zstd::bulk::Compressor;

use super::records::ReportRecord;
use super::steps::Step;

const MAGIC: &[u8; 8] = b"fjcdpack";
const VERSION: u32 = 1;
const PREAMBLE: usize = 20;
/// Large enough to compress well, and small enough for a recall to unpack in well under a millisecond.
const BLOCK_BYTES: usize = 256 << 10;
/// How many blocks an open pack keeps unpacked. Entries in order may share a text that lies blocks back.
const UNPACKED_BLOCKS: usize = 4;
/// Stops a damaged frame from unpacking without end. No request is larger than this, so no valid frame is.
const MAX_FRAME_BYTES: u64 = 512 << 20;

/// A text's name: the first 16 bytes of its BLAKE3 hash.
pub type Digest = u128;

pub fn digest(text: &str) -> Digest {
    let hash = blake3::hash(text.as_bytes());
    Digest::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}

/// When a pack was written, and for which conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    /// Seconds since 1970.
    pub at: u64,
    pub session_id: Option<String>,
    pub project: Option<String>,
    /// The sessions that this one was forked from, as releases up to 0.2.0 guessed them.
    pub ancestors: Vec<String>,
}

/// An archived call or piece of prose. Its texts are in this pack, or in another that had them first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub reference: String,
    pub tool: String,
    pub is_error: bool,
    /// Of the input as JSON. Prose has none.
    pub input: Option<Digest>,
    pub result: Digest,
    /// The number of the turn that it is from. See `steps.rs`.
    #[serde(default)]
    pub turn: u32,
}

impl Entry {
    pub(crate) fn texts(&self) -> impl Iterator<Item = Digest> + use<> {
        self.input.into_iter().chain([self.result])
    }
}

/// In place of a pack's last visible turn.
pub(crate) const ALL_TURNS: u32 = u32::MAX;

/// Packs by their ids, each with the last turn whose entries count.
pub(crate) type Packs = BTreeMap<u64, u32>;

/// A pack's place in its conversation. Releases up to 0.2.0 did not store it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lineage {
    /// Of the history that the compaction left, or after a summary of the part of it that stayed.
    pub(super) steps: Vec<Step>,
    /// How many turns the conversation had before those steps, through all of its summaries.
    pub(super) earlier_turns: u32,
    pub(super) past: Packs,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub origin: Origin,
    /// The hashes by which forks of this conversation are recognised. See `lineage.rs`.
    pub marks: Vec<Digest>,
    pub entries: Vec<Entry>,
    /// Entries of older packs that the conversation still refers to. They are copied here when those packs expire.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) keeps: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lineage: Option<Lineage>,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Block {
    packed_bytes: u32,
    /// Each text's name and size in bytes.
    texts: Vec<(Digest, u32)>,
}

impl Header {
    pub fn new(origin: Origin, marks: Vec<Digest>, entries: Vec<Entry>) -> Self {
        Self { origin, marks, entries, keeps: Vec::new(), lineage: None, blocks: Vec::new() }
    }

    /// The texts in this pack, with their sizes.
    pub fn held(&self) -> impl Iterator<Item = (Digest, usize)> {
        self.blocks.iter().flat_map(|block| &block.texts).map(|(digest, bytes)| (*digest, *bytes as usize))
    }

    /// The texts that its entries name.
    pub fn named(&self) -> impl Iterator<Item = Digest> {
        self.entries.iter().flat_map(Entry::texts)
    }

    /// Whether the pack belongs to no session: it is damaged, or a purge on a full disk left only shared texts in it.
    pub(crate) fn is_ownerless(&self) -> bool {
        self.origin.session_id.is_none() && self.entries.is_empty() && self.keeps.is_empty()
    }
}

/// A pack's bytes. The header is updated to list the texts.
pub(crate) fn encode(header: &mut Header, report: &impl Serialize, texts: &[(Digest, &str)]) -> io::Result<Vec<u8>> {
    header.blocks.clear();
    let mut compressor = compressor()?;
    let report = compressor.compress(&serde_json::to_vec(report)?)?;
    assemble(&mut compressor, header, &report, Vec::new(), texts)
}

fn compressor() -> io::Result<Compressor<'static>> {
    let mut compressor = Compressor::new(1)?;
    compressor.include_checksum(true)?;
    Ok(compressor)
}

/// Adds `texts` to the `blocks` that the header lists already, and puts the parts together.
fn assemble(
    compressor: &mut Compressor,
    header: &mut Header,
    report: &[u8],
    mut blocks: Vec<u8>,
    texts: &[(Digest, &str)],
) -> io::Result<Vec<u8>> {
    let size = |bytes: usize| u32::try_from(bytes).map_err(io::Error::other);
    let mut plain = Vec::with_capacity(BLOCK_BYTES);
    let mut listed = Vec::new();
    for (at, (digest, text)) in texts.iter().enumerate() {
        plain.extend_from_slice(text.as_bytes());
        listed.push((*digest, size(text.len())?));
        // A large text starts a block, so that reading its neighbours does not unpack it.
        let ends_here = texts.get(at + 1).is_none_or(|(_, next)| next.len() >= BLOCK_BYTES);
        if plain.len() >= BLOCK_BYTES || ends_here {
            let packed = compressor.compress(&plain)?;
            header.blocks.push(Block { packed_bytes: size(packed.len())?, texts: std::mem::take(&mut listed) });
            blocks.extend_from_slice(&packed);
            plain.clear();
        }
    }
    let header = compressor.compress(&serde_json::to_vec(header)?)?;
    let numbers = [VERSION, size(header.len())?, size(report.len())?].map(u32::to_le_bytes).concat();
    Ok([MAGIC, &numbers[..], &header, report, &blocks].concat())
}

/// Whether a file starts like a pack of a format that came after this build.
pub(crate) fn is_newer(mut source: impl Read) -> bool {
    let mut magic = [0; MAGIC.len()];
    let mut version = [0; 4];
    let is_read = source.read_exact(&mut magic).and_then(|()| source.read_exact(&mut version)).is_ok();
    is_read && magic == *MAGIC && u32::from_le_bytes(version) > VERSION
}

/// An open pack. Anything wrong with its bytes is an error of kind `InvalidData` or `UnexpectedEof`.
pub struct Pack<R> {
    pub header: Header,
    source: R,
    report: Range<u64>,
    /// For each text, its block's range in the file and its own range in the block.
    ranges: HashMap<Digest, (Range<u64>, Range<usize>)>,
    /// The blocks that were used last, by where they start, the latest first.
    unpacked: VecDeque<(u64, Vec<u8>)>,
}

impl<R: Read + Seek> Pack<R> {
    pub fn read(mut source: R) -> io::Result<Self> {
        let mut preamble = [0; PREAMBLE];
        source.read_exact(&mut preamble)?;
        let number = |at: usize| u64::from(u32::from_le_bytes(std::array::from_fn(|byte| preamble[at + byte])));
        if !preamble.starts_with(MAGIC) {
            return Err(damaged("it is no fjcd pack"));
        }
        if number(8) != u64::from(VERSION) {
            return Err(damaged(&format!("it has format {}, which needs a newer fjcd", number(8))));
        }
        let header_end = PREAMBLE as u64 + number(12);
        let report = header_end..header_end + number(16);
        let header: Header = parse(&unpack(&mut source, PREAMBLE as u64..header_end)?)?;

        let mut ranges = HashMap::new();
        let mut block_start = report.end;
        for block in &header.blocks {
            let range = block_start..block_start + u64::from(block.packed_bytes);
            let mut start = 0;
            for (digest, bytes) in &block.texts {
                ranges.insert(*digest, (range.clone(), start..start + *bytes as usize));
                start += *bytes as usize;
            }
            block_start = range.end;
        }
        Ok(Self { header, source, report, ranges, unpacked: VecDeque::new() })
    }

    pub(crate) fn report_record(&mut self) -> io::Result<ReportRecord> {
        parse(&unpack(&mut self.source, self.report.clone())?)
    }

    /// `None` if another pack holds it.
    pub fn text(&mut self, digest: Digest) -> io::Result<Option<String>> {
        let Some((block, range)) = self.ranges.get(&digest).cloned() else { return Ok(None) };
        let known = self.unpacked.iter().position(|(start, _)| *start == block.start);
        let unpacked = match known.and_then(|at| self.unpacked.remove(at)) {
            Some(unpacked) => unpacked,
            None => (block.start, unpack(&mut self.source, block)?),
        };
        self.unpacked.truncate(UNPACKED_BLOCKS - 1);
        self.unpacked.push_front(unpacked);
        let text = self.unpacked[0].1.get(range).and_then(|bytes| str::from_utf8(bytes).ok());
        text.map(|text| Some(text.to_owned())).ok_or_else(|| damaged("a text does not fit its block"))
    }

    /// Encodes the pack again with its current header, more texts and perhaps a new report. Old blocks are only copied.
    pub(crate) fn rewritten(&mut self, report: Option<&ReportRecord>, texts: &[(Digest, &str)]) -> io::Result<Vec<u8>> {
        let mut compressor = compressor()?;
        let mut old_report = Vec::new();
        self.source.seek(SeekFrom::Start(self.report.start))?;
        self.source.read_to_end(&mut old_report)?;
        let mut blocks = old_report.split_off(old_report.len().min((self.report.end - self.report.start) as usize));
        // Of a file that was cut short, only the whole blocks stay.
        let mut whole = 0;
        let mut end = 0;
        self.header.blocks.retain(|block| {
            end += block.packed_bytes as usize;
            if end <= blocks.len() {
                whole = end;
            }
            end <= blocks.len()
        });
        blocks.truncate(whole);
        let report = match report {
            Some(report) => compressor.compress(&serde_json::to_vec(report)?)?,
            None => old_report,
        };
        assemble(&mut compressor, &mut self.header, &report, blocks, texts)
    }
}

fn unpack(source: &mut (impl Read + Seek), range: Range<u64>) -> io::Result<Vec<u8>> {
    source.seek(SeekFrom::Start(range.start))?;
    let mut bytes = Vec::new();
    let mut frame = zstd::Decoder::new(source.take(range.end - range.start))?.take(MAX_FRAME_BYTES);
    frame.read_to_end(&mut bytes).map_err(|error| damaged(&error.to_string()))?;
    Ok(bytes)
}

/// Parses JSON and drops serde's error message, which could quote archived text into the log.
fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> io::Result<T> {
    serde_json::from_slice(json).map_err(|_| damaged("its table of contents cannot be read"))
}

fn damaged(problem: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem)
}
