//! Reads every entry of a scope. A conversation's archive is small enough to need no index of words.

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::ControlFlow;

use fjcd_engine::note::RECALL_TOOL;
use serde_json::Value;
use tracing::debug;

use crate::store::pack::{Digest, Entry};
use crate::store::{Archived, Packs, Reader, Store};

/// Where an entry is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub pack: u64,
    pub entry: usize,
}

impl Place {
    pub fn load(self, reader: &mut Reader) -> Option<Archived> {
        let entry = reader.header(self.pack).ok()?.entries.get(self.entry)?.clone();
        reader.load(self.pack, entry).ok()
    }
}

/// Visits each entry of these packs once, the newest first, until `visit` says to stop.
pub(super) fn scan(
    store: &Store,
    packs: &Packs,
    mut visit: impl FnMut(Place, Archived) -> ControlFlow<Place>,
) -> ControlFlow<Place> {
    let mut reader = Reader::new(store);
    let mut seen = HashSet::new();
    for (&pack, &last_turn) in packs.iter().rev() {
        // One damaged or just expired pack must not hide all the others.
        let header = reader.header(pack).inspect_err(|error| debug!(pack, "left out of a search: {error}"));
        let Ok((origin, entries)) = header.map(|header| (header.origin.clone(), header.entries.clone())) else {
            continue;
        };
        // Skip recalls and outlines, which only repeat archived text. Images are stored as recalls, and go too.
        let is_wanted = |entry: &Entry| {
            entry.turn <= last_turn
                && entry.tool != RECALL_TOOL
                && entry.tool != "outline"
                && !seen.contains(&entry.reference)
        };
        let entries: Vec<(usize, Entry)> = entries.into_iter().enumerate().filter(|(_, e)| is_wanted(e)).collect();
        let repeated = repeated_texts(&mut reader, pack, entries.iter().map(|(_, entry)| entry));
        let mut text = |digest| repeated.get(&digest).cloned().map_or_else(|| reader.text(pack, digest), Ok);
        for (at, entry) in entries.into_iter().rev() {
            let Ok((input, result)) = texts_of(&entry, &mut text) else { continue };
            if seen.insert(entry.reference.clone()) {
                visit(Place { pack, entry: at }, Archived { pack, entry, origin: origin.clone(), input, result })?;
            }
        }
    }
    ControlFlow::Continue(())
}

fn texts_of(entry: &Entry, mut text: impl FnMut(Digest) -> io::Result<String>) -> io::Result<(Value, String)> {
    let result = text(entry.result)?;
    let input = entry.input.map(text).transpose()?;
    Ok((input.map_or(Ok(Value::Null), |json| serde_json::from_str(&json))?, result))
}

/// Loads the texts that several entries share. Otherwise each of those entries would unpack the same block again.
fn repeated_texts<'a>(
    reader: &mut Reader,
    pack: u64,
    entries: impl Iterator<Item = &'a Entry>,
) -> HashMap<Digest, String> {
    let named: Vec<Digest> = entries.flat_map(|entry| entry.input.into_iter().chain([entry.result])).collect();
    let mut uses: HashMap<Digest, usize> = HashMap::new();
    for digest in &named {
        *uses.entry(*digest).or_default() += 1;
    }
    let repeated = named.into_iter().filter(|digest| uses.remove(digest).is_some_and(|count| count > 1));
    repeated.filter_map(|digest| Some((digest, reader.text(pack, digest).ok()?))).collect()
}
