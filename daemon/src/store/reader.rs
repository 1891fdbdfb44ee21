//! Reads archived texts, from whichever pack holds them.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, ErrorKind};

use fjcd_engine::hosts::{CallInfo, classify};
use fjcd_engine::note::{SEAL, has_note};
use fjcd_engine::text::strings;
use serde_json::Value;

use super::handle::Store;
use super::links::Link;
use super::pack::{Digest, Entry, Header, Origin, Pack};

const OPEN_PACKS: usize = 8;
/// The tool of the entry that lists a summarised conversation: a line for each entry, which starts with its reference.
pub(crate) const OUTLINE: &str = "outline";

/// An entry with its texts.
pub(crate) struct Archived {
    pub pack: u64,
    pub entry: Entry,
    pub origin: Origin,
    /// Null for prose.
    pub input: Value,
    pub result: String,
}

impl Archived {
    /// What the call did. No request's `tools` is stored, so a tool that only those describe is unknown here.
    pub fn call(&self) -> CallInfo<'_> {
        classify(&self.entry.tool, &self.input)
    }

    /// Whether this is a pruned copy of a call, archived after the original was lost. Such a copy contains its own
    /// note. An original cannot, because the reference in the note is a hash of the original.
    pub fn is_remainder(&self) -> bool {
        let seal = self.entry.reference.get(..SEAL).unwrap_or_default();
        has_note(&self.result, seal) || strings(&self.input).iter().any(|(_, text)| has_note(text, seal))
    }

    /// The references that it lists, if it is an outline.
    pub(super) fn listed(&self) -> impl Iterator<Item = &str> {
        let lines = (self.entry.tool == OUTLINE).then(|| self.result.lines());
        lines.into_iter().flatten().filter_map(|line| line.split(' ').next())
    }
}

impl Store {
    /// How many packs only a newer fjcd can read.
    pub fn newer_packs(&self) -> io::Result<usize> {
        Ok(self.catalog()?.newer_packs)
    }
}

/// Keeps a few packs open. It holds no lock between calls, so a long search keeps no compaction waiting.
pub(crate) struct Reader<'a> {
    store: &'a Store,
    /// The latest used first.
    open: VecDeque<OpenPack>,
}

struct OpenPack {
    id: u64,
    pack: Pack<File>,
    /// Where each reference first stands among the entries. Filled when it is first needed.
    positions: HashMap<String, usize>,
}

impl<'a> Reader<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, open: VecDeque::new() }
    }

    pub fn header(&mut self, id: u64) -> io::Result<&Header> {
        self.open(id).map(|open| &open.pack.header)
    }

    /// The texts of an entry of the pack `id`.
    pub fn load(&mut self, id: u64, entry: Entry) -> io::Result<Archived> {
        let origin = self.header(id)?.origin.clone();
        let input = entry.input.map(|digest| self.text(id, digest)).transpose()?;
        let input = input.map_or(Ok(Value::Null), |json| serde_json::from_str(&json))?;
        Ok(Archived { pack: id, result: self.text(id, entry.result)?, entry, origin, input })
    }

    /// What a reference leads to, unless it has expired. If the newest copy is damaged, an older one serves.
    pub fn recall(&mut self, reference: &str) -> io::Result<Option<Archived>> {
        let mut packs = self.store.find(Link::Reference(reference))?;
        loop {
            let found = self.best_of(&packs, reference).map(|found| found.map(|(_, archived)| archived));
            // An expiry may have moved it meanwhile.
            let now = self.store.find(Link::Reference(reference))?;
            if matches!(found, Ok(Some(_))) || now == packs {
                return found;
            }
            self.open.clear();
            packs = now;
        }
    }

    /// Like [`Reader::recall`], among the packs that `is_wanted`.
    pub fn recall_among(&mut self, reference: &str, is_wanted: impl Fn(&u64) -> bool) -> io::Result<Option<Archived>> {
        let packs: Vec<u64> = self.store.find(Link::Reference(reference))?.into_iter().filter(is_wanted).collect();
        Ok(self.best_of(&packs, reference)?.map(|(_, archived)| archived))
    }

    /// Picks the most complete copy of an entry in these packs: the newest original, or else the oldest pruned copy.
    pub(super) fn best_of(&mut self, packs: &[u64], reference: &str) -> io::Result<Option<(u64, Archived)>> {
        let mut found = Ok(None);
        for &id in packs {
            match self.entry(id, reference) {
                Ok(Some(archived)) if archived.is_remainder() => found = Ok(Some((id, archived))),
                Ok(Some(archived)) => return Ok(Some((id, archived))),
                Err(error) if error.kind() != ErrorKind::NotFound && !matches!(found, Ok(Some(_))) => {
                    found =
                        Err(io::Error::other(format!("{} is damaged: {error}", self.store.files.path(id).display())));
                }
                _ => {}
            }
        }
        found
    }

    /// Where a reference stands among a pack's entries.
    pub(super) fn position(&mut self, id: u64, reference: &str) -> io::Result<Option<usize>> {
        let OpenPack { pack, positions, .. } = self.open(id)?;
        if positions.is_empty() {
            positions.extend(pack.header.entries.iter().enumerate().rev().map(|(at, it)| (it.reference.clone(), at)));
        }
        Ok(positions.get(reference).copied())
    }

    /// The text, if some pack holds it and can still be read.
    pub(super) fn shared_text(&mut self, digest: Digest) -> io::Result<Option<String>> {
        Ok(self.text_in(&self.store.find(Link::Holds(digest))?, digest))
    }

    pub(super) fn text_in(&mut self, packs: &[u64], digest: Digest) -> Option<String> {
        packs.iter().find_map(|id| self.open(*id).ok()?.pack.text(digest).ok()?)
    }

    /// Closes a pack, so that its next use sees the file as it is then.
    pub(super) fn forget(&mut self, id: u64) {
        self.open.retain(|open| open.id != id);
    }

    fn entry(&mut self, id: u64, reference: &str) -> io::Result<Option<Archived>> {
        let Some(at) = self.position(id, reference)? else { return Ok(None) };
        let entry = self.header(id)?.entries[at].clone();
        self.load(id, entry).map(Some)
    }

    /// One text that an entry of the pack `id` names.
    pub fn text(&mut self, id: u64, digest: Digest) -> io::Result<String> {
        if let Some(text) = self.open(id)?.pack.text(digest)? {
            return Ok(text);
        }
        if let Some(text) = self.shared_text(digest)? {
            return Ok(text);
        }
        // It may have moved into a pack since that was opened.
        Reader::new(self.store).shared_text(digest)?.ok_or_else(|| io::Error::other("a shared text is gone"))
    }

    fn open(&mut self, id: u64) -> io::Result<&mut OpenPack> {
        let open = match self.open.iter().position(|open| open.id == id).and_then(|at| self.open.remove(at)) {
            Some(open) => open,
            None => OpenPack { id, pack: self.store.files.open(id)?, positions: HashMap::new() },
        };
        self.open.truncate(OPEN_PACKS - 1);
        self.open.push_front(open);
        Ok(&mut self.open[0])
    }
}
