//! Which packs have a reference, a session or a text.
//!
//! The index stores a pack's links as one record, and they are looked up in memory. A key for each would cost sled
//! several times the memory, and a hundred scattered writes for every compaction.

use std::collections::HashSet;

use super::pack::{Digest, Header};

/// Packs share texts of at least this size. A smaller text is stored again, which saves looking it up.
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
    /// The pack's compaction referred to this entry of another pack.
    Keeps(&'a str),
    /// See [`Header::is_ownerless`].
    Ownerless,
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
            Self::Keeps(reference) => (b"k", reference.as_bytes()),
            Self::Ownerless => (b"o", b""),
        };
        let hash = blake3::Hasher::new().update(kind).update(bytes).finalize();
        std::array::from_fn(|at| hash.as_bytes()[at])
    }
}

/// The hashes of a pack's links, end to end.
pub(super) fn record(header: &Header) -> Vec<u8> {
    let mut seen: HashSet<Digest> = header.held().map(|(text, _)| text).collect();
    let shared = header.held().filter(|(_, bytes)| *bytes >= SHARED_FROM_BYTES).map(|(text, _)| Link::Holds(text));
    let borrowed = header.named().filter(|text| seen.insert(*text)).map(Link::Borrows);
    (header.entries.iter().map(|entry| Link::Reference(&entry.reference)))
        .chain(header.origin.session_id.as_deref().map(Link::Session))
        .chain(header.marks.iter().copied().map(Link::Mark))
        .chain(shared)
        .chain(borrowed)
        .chain(header.keeps.iter().map(|reference| Link::Keeps(reference)))
        .chain(header.is_ownerless().then_some(Link::Ownerless))
        .flat_map(Link::hash)
        .collect()
}

/// Five bytes of a link's hash, then five of the id of a pack that has it, big-endian.
type Pair = [u8; 10];
const HALF: usize = 5;
/// A full list grows by this many pairs. Doubling would leave a third of the memory unused.
const GROWTH: usize = 256;

/// A sorted list for each first byte of a hash. Ten thousand packs have a million links, so every byte counts.
pub(super) struct Links([Vec<Pair>; 256]);

impl Default for Links {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Vec::new()))
    }
}

impl Links {
    /// Adds the links of a pack's [`record`].
    pub fn add(&mut self, id: u64, record: &[u8]) {
        for hash in record.as_chunks().0 {
            let pair = pair(hash, id);
            let list = &mut self.0[usize::from(hash[0])];
            if let Err(at) = list.binary_search(&pair) {
                if list.len() == list.capacity() {
                    list.reserve_exact(GROWTH);
                }
                list.insert(at, pair);
            }
        }
    }

    pub fn remove(&mut self, ids: &HashSet<u64>) {
        let (Some(lowest), Some(highest)) = (ids.iter().min(), ids.iter().max()) else { return };
        let is_removed = |id: u64| (*lowest..=*highest).contains(&id) && ids.contains(&id);
        for list in &mut self.0 {
            list.retain(|pair| !is_removed(id_of(pair)));
            list.shrink_to(list.len() + GROWTH);
        }
    }

    /// The packs that have this link, newest first.
    pub fn find(&self, link: Link) -> Vec<u64> {
        let hash = link.hash();
        let list = &self.0[usize::from(hash[0])];
        let (first, last) = (pair(&hash, 0), pair(&hash, u64::MAX));
        let range = list.partition_point(|it| *it < first)..list.partition_point(|it| *it <= last);
        list[range].iter().rev().map(id_of).collect()
    }
}

fn pair(hash: &Hash, id: u64) -> Pair {
    let mut pair = Pair::default();
    pair[..HALF].copy_from_slice(&hash[1..=HALF]);
    pair[HALF..].copy_from_slice(&id.to_be_bytes()[8 - HALF..]);
    pair
}

fn id_of(pair: &Pair) -> u64 {
    pair[HALF..].iter().fold(0, |id, byte| id << 8 | u64::from(*byte))
}
