//! Ranked search by reading the packs. A conversation's archive is small enough to need no index of words.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;

use fjcd_client::wire::{Hit, MatchedLine, Scope, SearchAnswer};
use fjcd_engine::hosts::target_of;
use fjcd_engine::note::RECALL_TOOL;
use fjcd_engine::text::{head, one_line};
use regex::{Regex, RegexBuilder};
use tokio_util::sync::CancellationToken;
use tracing::debug;

use super::long_lines::around_matches;
use super::quote::input_text;
use crate::store::{Archived, Reader, Store};

/// One for each bit of [`Match::terms`].
pub(super) const MAX_TERMS: usize = 32;
const TERM_CHARS: usize = 200;
const LINES_PER_HIT: usize = 4;

/// What is looked for.
pub(super) struct Terms(Vec<Regex>);

/// An entry that has some of the terms.
pub(super) struct Match {
    pack: u64,
    entry: usize,
    /// One bit for each term that it has.
    pub terms: u32,
}

impl Terms {
    pub fn new<'a>(terms: impl Iterator<Item = &'a str>, ignore_case: bool) -> Self {
        let compile = |term| RegexBuilder::new(&regex::escape(term)).case_insensitive(ignore_case).build().ok();
        Self(terms.take(MAX_TERMS).filter_map(|term| compile(head(term, TERM_CHARS))).collect())
    }

    fn found_in(&self, text: &str) -> u32 {
        self.0.iter().enumerate().filter(|(_, term)| term.is_match(text)).map(|(bit, _)| 1 << bit).sum()
    }

    /// The lines that have the most of the `wanted` terms, in order. Room that is left goes to the further matches in a
    /// long line.
    fn best_lines(&self, archived: &Archived, wanted: u32) -> Vec<MatchedLine> {
        let input = input_text(&archived.input);
        let lines = [(false, archived.first_line(), &archived.result), (true, 1, &input)].into_iter().flat_map(
            |(in_input, first, text)| (first..).zip(text.lines()).map(move |(number, line)| (in_input, number, line)),
        );
        let mut found: Vec<_> = lines.map(|line| (self.found_in(line.2) & wanted, line)).filter(|l| l.0 != 0).collect();
        found.sort_by_key(|(terms, _)| Reverse(terms.count_ones()));
        found.truncate(LINES_PER_HIT);
        found.sort_by_key(|(_, (in_input, number, _))| (!in_input, *number));
        let mut spare = LINES_PER_HIT - found.len();
        let mut shown = Vec::new();
        for (terms, (in_input, number, line)) in found {
            let term = &self.0[terms.trailing_zeros() as usize];
            let mut parts = around_matches(line, term);
            let is_split = parts.len() > 1;
            parts.truncate(1 + spare);
            spare -= parts.len().saturating_sub(1);
            if let Some(last) = parts.last_mut().filter(|_| is_split) {
                *last += &format!(" [{} matches in this line]", term.find_iter(line).count());
            }
            shown.extend(parts.into_iter().map(|text| MatchedLine { number, in_input, text }));
        }
        shown
    }
}

/// Reads the entries of a scope that `admit` accepts, newest first, until it says to stop.
/// Returns those that have a term, and how many were read.
pub(super) fn scan(
    store: &Store,
    scope: &Scope,
    terms: &Terms,
    admit: impl Fn(&Archived) -> ControlFlow<(), bool>,
) -> io::Result<(Vec<Match>, usize)> {
    let mut reader = Reader::new(store);
    let mut matches = Vec::new();
    let mut read = 0;
    let mut matched = HashSet::new();
    for pack in store.packs(scope)? {
        // One damaged or just expired pack must not hide all the others.
        let entries = reader.header(pack).map(|header| header.entries.clone());
        let entries = entries.inspect_err(|error| debug!(pack, "left out of a search: {error}")).unwrap_or_default();
        let mut found = Vec::new();
        for (at, entry) in entries.into_iter().enumerate() {
            // These two only repeat what is in the archive anyway. Images are filed under the first, too.
            let is_copy = entry.tool == RECALL_TOOL || entry.tool == "outline" || matched.contains(&entry.reference);
            if is_copy {
                continue;
            }
            let Ok(archived) = reader.load(pack, entry) else { continue };
            match admit(&archived) {
                ControlFlow::Continue(true) => read += 1,
                ControlFlow::Continue(false) => continue,
                ControlFlow::Break(()) => {
                    matches.extend(found.into_iter().rev());
                    return Ok((matches, read));
                }
            }
            let found_terms = terms.found_in(&archived.result) | terms.found_in(&input_text(&archived.input));
            if found_terms != 0 {
                found.push(Match { pack, entry: at, terms: found_terms });
                matched.insert(archived.entry.reference);
            }
        }
        matches.extend(found.into_iter().rev());
    }
    Ok((matches, read))
}

/// Sorts matches by the rarity of the terms that they have. Of equals, the newest stays first.
pub(super) fn rank(matches: &mut [Match], read: usize) {
    let weights: [f64; MAX_TERMS] =
        std::array::from_fn(|bit| (1.0 + read as f64 / matches_with_term(matches, bit).max(1) as f64).ln());
    let score =
        |found: &Match| (0..MAX_TERMS).filter(|bit| found.terms >> bit & 1 == 1).map(|bit| weights[bit]).sum::<f64>();
    matches.sort_by_cached_key(|found| Reverse((score(found) * 1e3) as u64));
}

/// How many matches have a term.
pub(super) fn matches_with_term(matches: &[Match], term: usize) -> usize {
    matches.iter().filter(|found| found.terms >> term & 1 == 1).count()
}

/// A match with its best lines, and the entry that they are from.
pub(super) fn hit(reader: &mut Reader, terms: &Terms, found: &Match) -> Option<(Hit, Archived)> {
    let entry = reader.header(found.pack).ok()?.entries.get(found.entry)?.clone();
    let archived = reader.load(found.pack, entry).ok()?;
    let hit = Hit {
        reference: archived.entry.reference.clone(),
        tool: archived.entry.tool.clone(),
        target: one_line(target_of(&archived.input), 100),
        session_id: archived.origin.session_id.clone(),
        project: archived.origin.project.clone(),
        at: archived.origin.at,
        lines: terms.best_lines(&archived, found.terms),
    };
    Some((hit, archived))
}

/// The hits from rank `from` on, at most `count` of them.
pub(crate) fn search(
    store: &Store,
    scope: &Scope,
    query: &str,
    (from, count): (usize, usize),
    cancel: &CancellationToken,
) -> io::Result<SearchAnswer> {
    let terms = Terms::new(terms_of(query).into_iter(), true);
    let go_on = |_: &Archived| if cancel.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(true) };
    let (mut matches, read) = scan(store, scope, &terms, go_on)?;
    rank(&mut matches, read);
    let mut reader = Reader::new(store);
    let hits = matches.iter().skip(from).take(count).filter_map(|found| hit(&mut reader, &terms, found));
    Ok(SearchAnswer { hits: hits.map(|(hit, _)| hit).collect(), total: matches.len() })
}

/// The whole query, then its words. Scripts that are written without spaces are also taken two characters at a time.
fn terms_of(query: &str) -> Vec<&str> {
    let words = query.split_whitespace().map(|word| word.trim_matches(|letter: char| "\"'`,.;:?!()".contains(letter)));
    let words: Vec<&str> = words.filter(|word| word.len() > 1).collect();
    let is_unspaced =
        |letter: char| matches!(letter, '\u{e00}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    let pairs = words.iter().flat_map(|word| word.char_indices().map(|(at, _)| head(&word[at..], 2)));
    let pairs = pairs.filter(|pair| pair.chars().filter(|letter| is_unspaced(*letter)).count() == 2);
    let mut seen = HashSet::new();
    [query.trim()].into_iter().chain(words.iter().copied()).chain(pairs).filter(|term| seen.insert(*term)).collect()
}
