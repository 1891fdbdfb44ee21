//! Which packs have a reference, a session or a text.
//!
//! The index stores a pack's links as one record, and they are looked up in memory. A key for each would cost sled
//! several times the memory, and a hundred scattered writes for every compaction.

use std::collections::{BTreeSet, HashSet};
use std::mem;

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

/// Six bytes of a link's hash, then five of the id of a pack that has it, big-endian.
type Pair = [u8; 11];
const HASH_BYTES: usize = 6;
const ID_BYTES: usize = 5;
const LEAST_TO_MERGE: usize = 10_000;

/// Ten thousand packs have a million links. One sorted list holds nearly all of them, because many small allocations
/// that live long keep the allocator from giving memory back.
#[derive(Default)]
pub(super) struct Links {
    sorted: Vec<Pair>,
    recent: BTreeSet<Pair>,
}

impl Links {
    /// Adds the links of a pack's [`record`].
    pub fn add(&mut self, id: u64, record: &[u8]) {
        self.recent.extend(record.as_chunks().0.iter().map(|hash| pair(hash, id)));
        if self.recent.len() > LEAST_TO_MERGE.max(self.sorted.len() / 32) {
            self.merge();
        }
    }

    /// Moves the recent links into the list.
    pub fn merge(&mut self) {
        if self.recent.is_empty() {
            return;
        }
        let mut merged = Vec::with_capacity(self.sorted.len() + self.recent.len());
        let mut rest = &self.sorted[..];
        for pair in mem::take(&mut self.recent) {
            let (before, after) = rest.split_at(rest.partition_point(|it| *it < pair));
            merged.extend_from_slice(before);
            merged.push(pair);
            rest = after.strip_prefix(&[pair]).unwrap_or(after);
        }
        merged.extend_from_slice(rest);
        self.sorted = merged;
    }

    pub fn remove(&mut self, ids: &HashSet<u64>) {
        let (Some(lowest), Some(highest)) = (ids.iter().min(), ids.iter().max()) else { return };
        let is_removed = |id: u64| (*lowest..=*highest).contains(&id) && ids.contains(&id);
        self.sorted.retain(|pair| !is_removed(id_of(pair)));
        self.sorted.shrink_to_fit();
        self.recent.retain(|pair| !is_removed(id_of(pair)));
    }

    /// The packs that have this link, newest first.
    pub fn find(&self, link: Link) -> Vec<u64> {
        let hash = link.hash();
        let (first, last) = (pair(&hash, 0), pair(&hash, u64::MAX));
        let from_first = &self.sorted[self.sorted.partition_point(|it| *it < first)..];
        let pairs = from_first.iter().take_while(|it| **it <= last).chain(self.recent.range(first..=last));
        pairs.map(id_of).collect::<BTreeSet<u64>>().into_iter().rev().collect()
    }
}

fn pair(hash: &Hash, id: u64) -> Pair {
    let mut pair = Pair::default();
    pair[..HASH_BYTES].copy_from_slice(&hash[..HASH_BYTES]);
    pair[HASH_BYTES..].copy_from_slice(&id.to_be_bytes()[8 - ID_BYTES..]);
    pair
}

fn id_of(pair: &Pair) -> u64 {
    pair[HASH_BYTES..].iter().fold(0, |id, byte| id << 8 | u64::from(*byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_found_once_and_newest_first_across_merges() {
        let [one, other] = [Link::Session("one"), Link::Session("other")];
        let mut links = Links::default();
        for id in [5, 1, 3] {
            links.add(id, &[one.hash(), other.hash()].concat());
        }
        links.merge();
        for id in [2, 3, 7] {
            links.add(id, &one.hash());
        }
        assert_eq!(links.find(one), [7, 5, 3, 2, 1]);
        links.remove(&HashSet::from([5, 7]));
        links.merge();
        assert_eq!((links.find(one), links.find(other)), (vec![3, 2, 1], vec![3, 1]));
        assert_eq!(links.sorted.len(), 5);
    }
}
