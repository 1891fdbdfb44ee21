//! What the packs contain, in memory. Recall and purge need nothing else, so they work while the index cannot be opened.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::links::{Link, Links};
use super::pack::{Lineage, Origin};

/// What is known of a pack without opening it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Listing {
    pub origin: Origin,
    pub bytes: u64,
}

/// The part of a pack's header that places it in a conversation.
pub(super) struct Ancestry {
    pub origin: Origin,
    pub lineage: Option<Lineage>,
    /// The references of its outlines.
    pub outlines: Vec<String>,
    /// The earliest turn that it has text of.
    pub first_turn: u32,
}

#[derive(Default)]
pub(super) struct Catalog {
    listings: BTreeMap<u64, Listing>,
    links: Links,
    /// Those that were read lately. A compaction may look at every pack of its session.
    pub ancestries: Mutex<HashMap<u64, Arc<Ancestry>>>,
    bytes: u64,
    /// The highest id that a compaction has had.
    pub last_id: u64,
    /// How many packs are not listed because they need a newer fjcd.
    pub newer_packs: usize,
}

impl Catalog {
    /// Adds a pack, with its links as `links::record` encodes them. A pack that is listed again keeps its old links.
    pub fn list(&mut self, id: u64, listing: Listing, links: &[u8]) {
        self.bytes += listing.bytes;
        self.bytes -= self.listings.insert(id, listing).map_or(0, |old| old.bytes);
        self.links.add(id, links);
        self.ancestries.get_mut().remove(&id);
        self.last_id = self.last_id.max(id);
    }

    pub fn unlist(&mut self, ids: &HashSet<u64>) {
        for id in ids {
            self.bytes -= self.listings.remove(id).map_or(0, |old| old.bytes);
        }
        self.links.remove(ids);
        self.ancestries.get_mut().retain(|id, _| !ids.contains(id));
    }

    /// Takes as little memory as it can. What many threads have added to lies scattered, and a copy does not.
    pub fn shrink(&mut self) {
        self.ancestries = Mutex::default();
        self.links.merge();
        self.listings = self.listings.iter().map(|(id, listing)| (*id, listing.clone())).collect();
    }

    /// The packs that have this link, newest first.
    pub fn find(&self, link: Link) -> Vec<u64> {
        self.links.find(link)
    }

    pub fn listings(&self) -> &BTreeMap<u64, Listing> {
        &self.listings
    }

    /// The size of all listed packs.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}
