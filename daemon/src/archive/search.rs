//! A search of the archive, and the lines that it shows of each hit.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;

use fjcd_client::wire::{Hit, MatchedLine};
use fjcd_engine::hosts::{CallKind, Change};
use fjcd_engine::text::one_line;
use tokio_util::sync::CancellationToken;

use super::lines::{self, Line, input_text};
use super::long_lines::around_matches;
use super::other_sessions::{Audience, masked};
use super::rank::Ranking;
use super::scan::scan;
use super::terms::{self, Fit, Term};
use crate::store::{Archived, Packs, Reader, Store};

const LINES_PER_HIT: usize = 4;

/// One page of a search.
pub(crate) struct Searched {
    /// Each with its label, if it is not from the conversation that a model asked for.
    pub hits: Vec<(Hit, Option<String>)>,
    pub total: usize,
}

/// The hits from rank `from` on, at most `count` of them. A person's search has no `audience`.
pub(crate) fn search(
    store: &Store,
    (packs, audience): (&Packs, Option<&Audience>),
    query: &str,
    (from, count): (usize, usize),
    cancel: &CancellationToken,
) -> Searched {
    let terms = terms::of_query(query);
    let mut ranking = Ranking::new(&terms);
    let has_a_term = |archived: &Archived| {
        let input = input_text(&archived.input);
        terms.iter().any(|term| term.pattern.is_match(&archived.result) || term.pattern.is_match(&input))
    };
    let needs_mask = |archived: &Archived| audience.is_some_and(|audience| audience.needs_mask(archived));
    let _ = scan(store, packs, |place, archived| {
        // Masked first, or a match alone would tell what a secret is. That is slow, so it is only for what may match.
        let archived = if needs_mask(&archived) && has_a_term(&archived) { masked(archived) } else { archived };
        ranking.add(place, &archived);
        if cancel.is_cancelled() { ControlFlow::Break(place) } else { ControlFlow::Continue(()) }
    });
    let (places, weights) = (ranking.places(), ranking.weights());
    let mut reader = Reader::new(store);
    let shown = places.iter().skip(from).take(count).take_while(|_| !cancel.is_cancelled());
    let hits = shown.filter_map(|place| place.load(&mut reader)).map(|archived| {
        let label = audience.and_then(|audience| audience.label(&archived));
        let archived = if needs_mask(&archived) { masked(archived) } else { archived };
        let hit = Hit {
            lines: shown_lines(&archived, &terms, &weights),
            target: one_line(archived.call().target, 100),
            reference: archived.entry.reference,
            tool: archived.entry.tool,
            session_id: archived.origin.session_id,
            project: archived.origin.project,
            at: archived.origin.at,
        };
        (hit, label)
    });
    Searched { hits: hits.collect(), total: places.len() }
}

struct ScoredLine<'a> {
    line: Line<'a>,
    in_input: bool,
    score: u32,
    /// The term that adds most to the score.
    term: &'a Term,
}

/// The best lines, in order. Room that is left goes to the further matches in a long line.
fn shown_lines(archived: &Archived, terms: &[Term], weights: &[f32]) -> Vec<MatchedLine> {
    let input = input_text(&archived.input);
    let present = terms.iter().zip(weights.iter().copied());
    let present: Vec<(&Term, f32)> =
        present.filter(|(term, _)| term.pattern.is_match(&input) || term.pattern.is_match(&archived.result)).collect();
    let all = lines::of_result(archived).map(|line| (line, false)).chain(lines::of_input(&input).map(|l| (l, true)));
    let mut best: Vec<ScoredLine> = Vec::new();
    for scored in all
        .filter(|(line, _)| !line.is_marker && !line.is_frame)
        .filter_map(|(line, in_input)| score(line, in_input, &present))
    {
        best.push(scored);
        best.sort_by_key(|scored| Reverse(scored.score));
        best.truncate(LINES_PER_HIT);
    }
    best.sort_by_key(|scored| (!scored.in_input, scored.line.number));

    let kind = archived.call().kind;
    let removed = removed_lines(&kind);
    let mut spare = LINES_PER_HIT - best.len();
    let mut shown = Vec::new();
    for ScoredLine { line, in_input, term, .. } in best {
        let mut parts: Vec<String> = around_matches(line.text, &term.pattern).take(2 + spare).collect();
        let is_split = parts.len() > 1;
        parts.truncate(1 + spare);
        spare -= parts.len().saturating_sub(1);
        let Some(last) = parts.last_mut() else { continue };
        if is_split {
            *last += &format!(" [{} matches in this line]", term.pattern.find_iter(line.text).count());
        }
        // `input_text` puts `key: ` before the first line of each string, so compare without that too.
        let after_key = line.text.split_once(": ").map_or("", |(_, text)| text);
        if in_input && archived.entry.is_error && matches!(kind, CallKind::ChangeFile(_)) {
            *last += " [this change failed]";
        } else if in_input && [line.text, after_key].iter().any(|text| removed.contains(text.trim())) {
            *last += " [old: this edit removed it]";
        }
        shown.extend(parts.into_iter().map(|text| MatchedLine { number: line.number, in_input, text }));
    }
    shown
}

fn score<'a>(line: Line<'a>, in_input: bool, terms: &[(&'a Term, f32)]) -> Option<ScoredLine<'a>> {
    let mut sum = 0;
    let mut best = None;
    for &(term, weight) in terms {
        let worth = match term.matches(line.text).map(|(_, fit)| fit).max() {
            Some(Fit::Whole) => 1000.0,
            Some(Fit::WordStart) => 900.0,
            Some(Fit::Inside) => 100.0,
            None => continue,
        };
        let points = (worth * weight) as u32;
        sum += points;
        if best.is_none_or(|(most, _)| points > most) {
            best = Some((points, term));
        }
    }
    best.map(|(_, term)| ScoredLine { line, in_input, score: sum, term })
}

/// The lines that a call took out of a file and did not put back, trimmed.
fn removed_lines<'a>(kind: &CallKind<'a>) -> HashSet<&'a str> {
    let CallKind::ChangeFile(Change::Parts(parts)) = kind else { return HashSet::new() };
    let mut removed = HashSet::new();
    for part in parts {
        removed.extend(part.old.lines().map(str::trim).filter(|line| !line.is_empty()));
        for line in part.new.lines() {
            removed.remove(line.trim());
        }
    }
    removed
}
