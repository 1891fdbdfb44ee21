//! Reads archived texts, from whichever pack holds them.

use std::collections::{HashMap, hash_map};
use std::fs::File;
use std::io::{self, ErrorKind};

use fjcd_engine::Reference;
use serde_json::Value;

use super::handle::Store;
use super::index::Index;
use super::links::Link;
use super::pack::{Digest, Entry, Header, Origin, Pack};

const OPEN_PACKS: usize = 8;

/// An entry with its texts.
pub(crate) struct Archived {
    pub entry: Entry,
    pub origin: Origin,
    /// Null for prose.
    pub input: Value,
    pub result: String,
}

impl Store {
    /// Whether a pack is known to have this reference.
    pub fn has(&self, reference: Reference) -> bool {
        self.with_index(|index| Ok(index.find(Link::Reference(&reference.to_string()))))
            .is_ok_and(|ids| !ids.is_empty())
    }

    /// How many packs only a newer fjcd can read.
    pub fn newer_packs(&self) -> io::Result<usize> {
        self.with_index(|index| Ok(index.newer_packs))
    }
}

/// Keeps a few packs open. It holds no lock between calls, so a long search keeps no compaction waiting.
pub(crate) struct Reader<'a> {
    store: &'a Store,
    open: HashMap<u64, Pack<File>>,
}

impl<'a> Reader<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, open: HashMap::new() }
    }

    pub fn header(&mut self, id: u64) -> io::Result<&Header> {
        self.pack(id).map(|pack| &pack.header)
    }

    /// The texts of an entry of the pack `id`.
    pub fn load(&mut self, id: u64, entry: Entry) -> io::Result<Archived> {
        let origin = self.header(id)?.origin.clone();
        let input = entry.input.map(|digest| self.text(id, digest)).transpose()?;
        let input = input.map_or(Ok(Value::Null), |json| serde_json::from_str(&json))?;
        Ok(Archived { result: self.text(id, entry.result)?, entry, origin, input })
    }

    /// What a reference leads to, unless it has expired. If the newest copy is damaged, an older one serves.
    pub fn recall(&mut self, reference: &str) -> io::Result<Option<Archived>> {
        let mut found = Ok(None);
        for id in self.store.with_index(|index| Ok(index.find(Link::Reference(reference))))? {
            let entry = self.header(id).map(|header| header.entries.iter().find(|e| e.reference == reference).cloned());
            match entry.and_then(|entry| entry.map(|entry| self.load(id, entry)).transpose()) {
                Ok(Some(archived)) => return Ok(Some(archived)),
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    found =
                        Err(io::Error::other(format!("{} is damaged: {error}", self.store.files.path(id).display())));
                }
                _ => {}
            }
        }
        found
    }

    /// The text, if some pack holds it and can still be read.
    pub(super) fn shared_text(&mut self, index: &Index, digest: Digest) -> Option<String> {
        index.find(Link::Holds(digest)).into_iter().find_map(|id| self.pack(id).ok()?.text(digest).ok()?)
    }

    /// One text that an entry of the pack `id` names.
    pub fn text(&mut self, id: u64, digest: Digest) -> io::Result<String> {
        if let Some(text) = self.pack(id)?.text(digest)? {
            return Ok(text);
        }
        let store = self.store;
        store
            .with_index(|index| Ok(self.shared_text(index, digest)))?
            .ok_or_else(|| io::Error::other("a shared text is gone"))
    }

    fn pack(&mut self, id: u64) -> io::Result<&mut Pack<File>> {
        if self.open.len() >= OPEN_PACKS && !self.open.contains_key(&id) {
            self.open.clear();
        }
        Ok(match self.open.entry(id) {
            hash_map::Entry::Occupied(open) => open.into_mut(),
            hash_map::Entry::Vacant(vacant) => vacant.insert(self.store.files.open(id)?),
        })
    }
}
