//! Which packs are a conversation's past, and how much of each.
//!
//! Each pack has the steps of the history that its compaction left, and the packs that came before it. A conversation
//! that starts with those steps has that past, up to the turn at which a fork or a rewind left them.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use fjcd_engine::Reference;

use super::catalog::Ancestry;
use super::handle::Store;
use super::links::Link;
use super::media;
use super::pack::{ALL_TURNS, Digest, Header, Origin, Packs, digest};
use super::reader::OUTLINE;
use super::steps::Trail;

/// The conversation that asks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Asker<'a> {
    pub session_id: Option<&'a str>,
    pub project: Option<&'a str>,
    /// Without it, all that the session has archived counts as its past.
    pub trail: Option<&'a Trail>,
    /// They stand in for the trail's own.
    pub marks: &'a [String],
}

#[derive(Default)]
pub(crate) struct Past {
    pub own: Packs,
    /// Those of a relative, which may be from before the two parted or from after.
    pub uncertain: Packs,
    /// How many turns the conversation had before its first row.
    pub(super) earlier_turns: u32,
}

impl Store {
    /// Every pack, or those of one project.
    pub fn packs(&self, project: Option<&str>) -> io::Result<Packs> {
        let catalog = self.catalog()?;
        let wanted =
            catalog.listings().iter().filter(|(_, it)| project.is_none() || it.origin.project.as_deref() == project);
        Ok(wanted.map(|(id, _)| (*id, ALL_TURNS)).collect())
    }

    /// The bytes of each of these packs that is still there.
    pub fn sizes_of(&self, packs: &Packs) -> io::Result<Vec<Option<u64>>> {
        let catalog = self.catalog()?;
        Ok(packs.keys().map(|id| catalog.listings().get(id).map(|listing| listing.bytes)).collect())
    }

    /// All that could be the conversation's past, whichever way it has gone.
    pub fn related_packs(&self, asker: Asker) -> io::Result<Packs> {
        let mut past = Past::default();
        let found = self.own_packs(asker)?.into_iter().chain(self.marked_packs(asker)?.into_iter().flatten());
        self.add_whole(found.collect(), &mut past)?;
        Ok(past.own.into_keys().chain(past.uncertain.into_keys()).map(|id| (id, ALL_TURNS)).collect())
    }

    pub fn past(&self, asker: Asker) -> io::Result<Past> {
        let mut past = Past::default();
        let own = self.own_packs(asker)?;
        let marked = self.marked_packs(asker)?;
        // Sibling forks have the same marks, and the oldest pack with each is the likeliest to be an ancestor's.
        let mut relatives: BTreeSet<u64> = marked.iter().filter_map(|packs| packs.last().copied()).collect();
        if let Some(trail) = asker.trail {
            // A session's own packs have recorded its past. Strangers that made the same call have the same note.
            if !self.add_followed(own, asker, trail, &mut past)? {
                self.add_followed(marked.into_iter().flatten().collect(), asker, trail, &mut past)?;
            }
            relatives
                .retain(|id| !past.own.contains_key(id) && self.ancestry(*id).is_some_and(|it| it.lineage.is_none()));
        } else {
            self.add_whole(own, &mut past)?;
        }
        let mut of_relatives = Past::default();
        self.add_whole(relatives, &mut of_relatives)?;
        past.uncertain.extend(of_relatives.own.into_iter().chain(of_relatives.uncertain));
        past.uncertain.retain(|id, _| !past.own.contains_key(id));
        Ok(past)
    }

    /// Adds as much of each pack, and of those before it, as the conversation has followed. It says whether any has been.
    fn add_followed(&self, mut ids: BTreeSet<u64>, asker: Asker, trail: &Trail, past: &mut Past) -> io::Result<bool> {
        let mut furthest = None;
        while let Some(id) = ids.pop_last() {
            let Some(pack) = (past.own.get(&id) != Some(&ALL_TURNS)).then(|| self.ancestry(id)).flatten() else {
                continue;
            };
            let Some(lineage) = &pack.lineage else {
                if pack.origin.session_id.as_deref() == asker.session_id {
                    self.add_without_lineage(id, &pack.origin, past)?;
                }
                continue;
            };
            let follows_summary = pack.outlines.iter().any(|outline| trail.outlines.contains(outline));
            let (turns, shift) = match trail.overlap(&lineage.steps) {
                Some(overlap) => (overlap.turns, overlap.shift),
                None if follows_summary => ((!lineage.steps.is_empty()).then_some(0), 0),
                None => continue,
            };
            let last_turn = turns.map_or(ALL_TURNS, |turns| lineage.earlier_turns.saturating_add(turns));
            for (pack, limit) in lineage.past.iter().chain([(&id, &ALL_TURNS)]) {
                let limit = last_turn.min(*limit);
                // Many runs of one script start alike. Their packs have nothing to show, and would all be searched.
                if limit == ALL_TURNS || self.ancestry(*pack).is_some_and(|it| it.first_turn <= limit) {
                    let known = past.own.entry(*pack).or_default();
                    *known = limit.max(*known);
                }
            }
            // After an undo, the conversation follows an older history further than this one.
            ids.extend(lineage.past.keys().filter(|older| **older < id));
            if furthest < Some(last_turn) {
                furthest = Some(last_turn);
                past.earlier_turns = lineage.earlier_turns.saturating_add_signed(shift);
            }
        }
        Ok(furthest.is_some())
    }

    /// Adds all of each pack, and all that came before it.
    fn add_whole(&self, mut ids: BTreeSet<u64>, past: &mut Past) -> io::Result<()> {
        while let Some(id) = ids.pop_last() {
            if past.own.insert(id, ALL_TURNS).is_some() {
                continue;
            }
            match self.ancestry(id).as_deref() {
                Some(Ancestry { lineage: Some(lineage), .. }) => {
                    for (&pack, &limit) in &lineage.past {
                        let known = past.own.entry(pack).or_default();
                        *known = limit.max(*known);
                    }
                }
                Some(pack) => self.add_without_lineage(id, &pack.origin, past)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Such a pack only names its session, and those that it was guessed to be a fork of.
    fn add_without_lineage(&self, id: u64, origin: &Origin, past: &mut Past) -> io::Result<()> {
        let older = |session: &String| -> io::Result<Vec<(u64, u32)>> {
            Ok(self
                .find(Link::Session(session))?
                .into_iter()
                .filter(|it| *it <= id)
                .map(|it| (it, ALL_TURNS))
                .collect())
        };
        past.own.extend(origin.session_id.as_ref().map(older).transpose()?.unwrap_or_default());
        for session in &origin.ancestors {
            past.uncertain.extend(older(session)?);
        }
        Ok(())
    }

    /// A session can move to another folder, so its project does not count here.
    fn own_packs(&self, asker: Asker) -> io::Result<BTreeSet<u64>> {
        Ok(asker.session_id.map(|id| self.find(Link::Session(id))).transpose()?.into_iter().flatten().collect())
    }

    /// For each of the conversation's marks, the packs that have it, newest first.
    fn marked_packs(&self, asker: Asker) -> io::Result<Vec<Vec<u64>>> {
        let catalog = self.catalog()?;
        let texts = asker.trail.into_iter().flat_map(Trail::marks).chain(asker.marks);
        let packs = |text: &String| {
            let marks = [Some(mark(asker.project, text)), released_mark(asker.project, text)];
            marks.into_iter().flatten().flat_map(|mark| catalog.find(Link::Mark(mark))).collect()
        };
        Ok(texts.map(packs).collect())
    }

    /// One damaged or just expired pack must not hide the others.
    fn ancestry(&self, id: u64) -> Option<Arc<Ancestry>> {
        // Held while the pack is read, so that what is remembered is never older than its listing.
        let catalog = self.catalog().ok()?;
        if let Some(known) = catalog.ancestries.lock().get(&id) {
            return Some(known.clone());
        }
        let Header { origin, lineage, entries, .. } = self.files.open(id).ok()?.header;
        let outlines = entries.iter().filter(|it| it.tool == OUTLINE).map(|it| it.reference.clone()).collect();
        let first_turn = entries.iter().filter(|it| it.tool != media::TOOL).map(|it| it.turn).min().unwrap_or(0);
        let read = Arc::new(Ancestry { origin, lineage, outlines, first_turn });
        catalog.ancestries.lock().insert(id, read.clone());
        Some(read)
    }
}

/// Hashes a mark together with its project, so that sessions in different projects are never taken for forks.
pub(super) fn mark(project: Option<&str>, text: &str) -> Digest {
    digest(&format!("\0{}\0{text}", project.unwrap_or_default()))
}

/// The hash that release 0.1.0 stored, for a call's id or a reference. Its other marks, opening words, prove no fork.
fn released_mark(project: Option<&str>, text: &str) -> Option<Digest> {
    let is_word = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    let is_proof = is_word && (text.contains("toolu_") || Reference::parse(text).is_some());
    is_proof.then(|| digest(&format!("{}\0{text}", project.unwrap_or_default())))
}
