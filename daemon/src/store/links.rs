//! Which packs have a reference, a session or a text.
//!
//! The index stores a pack's links as one record, and they are looked up in memory. A key for each would cost sled
//! several times the memory, and a hundred scattered writes for every compaction.

use std::collections::{BTreeSet, HashSet};

use super::pack::{Digest, Header};

/// A smaller text is stored again rather than looked up.
pub(super) const SHARED_FROM_BYTES: usize = 512;

/// A way to find packs.
#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    Reference(&'a str),
    Session(&'a str),
    Mark(Digest),
    /// The pack contains this text.
    Holds(Digest),
    /// The pack names this text, and another pack contains it.
    Borrows(Digest),
}

type Hash = [u8; 8];

impl Link<'_> {
    fn hash(self) -> Hash {
        let (kind, bytes): (&[u8], &[u8]) = match self {
            Self::Reference(reference) => (b"r", reference.as_bytes()),
            Self::Session(id) => (b"s", id.as_bytes()),
            Self::Mark(mark) => (b"m", &mark.to_be_bytes()),
            Self::Holds(text) => (b"h", &text.to_be_bytes()),
            Self::Borrows(text) => (b"b", &text.to_be_bytes()),
        };
        let hash = blake3::Hasher::new().update(kind).update(bytes).finalize();
        std::array::from_fn(|at| hash.as_bytes()[at])
    }
}

/// The hashes of a pack's links, end to end.
pub(super) fn record(header: &Header) -> Vec<u8> {
    let held: HashSet<Digest> = header.held().map(|(text, _)| text).collect();
    let shared = header.held().filter(|(_, bytes)| *bytes >= SHARED_FROM_BYTES).map(|(text, _)| Link::Holds(text));
    let borrowed = header.named().filter(|text| !held.contains(text)).map(Link::Borrows);
    (header.entries.iter().map(|entry| Link::Reference(&entry.reference)))
        .chain(header.origin.session_id.as_deref().map(Link::Session))
        .chain(header.marks.iter().copied().map(Link::Mark))
        .chain(shared)
        .chain(borrowed)
        .flat_map(Link::hash)
        .collect()
}

/// Each link's hash with the id of a pack that has it.
#[derive(Default)]
pub(super) struct Links(BTreeSet<(u64, u64)>);

impl Links {
    /// From each pack's id and [`record`].
    pub fn new(records: &[(u64, impl AsRef<[u8]>)]) -> Self {
        Self(records.iter().flat_map(|(id, record)| pairs(*id, record.as_ref())).collect())
    }

    pub fn add(&mut self, id: u64, record: &[u8]) {
        self.0.extend(pairs(id, record));
    }

    pub fn remove(&mut self, id: u64, record: &[u8]) {
        for pair in pairs(id, record) {
            self.0.remove(&pair);
        }
    }

    /// The packs that have this link, newest first.
    pub fn find(&self, link: Link) -> Vec<u64> {
        let hash = u64::from_le_bytes(link.hash());
        self.0.range((hash, 0)..=(hash, u64::MAX)).rev().map(|(_, id)| *id).collect()
    }
}

fn pairs(id: u64, record: &[u8]) -> impl Iterator<Item = (u64, u64)> {
    record.as_chunks().0.iter().map(move |hash| (u64::from_le_bytes(*hash), id))
}
