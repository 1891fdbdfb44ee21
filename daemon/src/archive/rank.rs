//! Ranks the entries that match a query: BM25, with more for words that stand close together or in the call's target.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use fjcd_engine::text::head;

use super::lines::input_text;
use super::scan::Place;
use super::terms::{Fit, Term, TermSet, members};
use crate::store::Archived;

// bench/search.mjs measures what a change to one of these is worth.
/// BM25's k1 and b.
const SATURATION: f32 = 2.0;
const LENGTH_PENALTY: f32 = 0.35;
/// What a match in the middle of a word counts for.
const INSIDE_WEIGHT: f32 = 0.1;
const CLOSENESS_WEIGHT: f32 = 0.5;
const TARGET_WEIGHT: f32 = 2.0;
/// Prompts and replies count for less. They describe calls in a query's own words, and would outrank them.
const PROSE_WEIGHT: f32 = 0.5;
/// The share of its score that the oldest match loses. It is small, so that age only breaks near ties.
const AGE_PENALTY: f32 = 0.05;
/// Terms stand close together if they are in the same stretch of this size, or in two that touch.
const STRETCH_BYTES: usize = 128;
const TARGET_CHARS: usize = 200;

/// Collects BM25's statistics while the archive is scanned, and then ranks the entries that matched.
pub(super) struct Ranking<'a> {
    terms: &'a [Term],
    matches: Vec<Match>,
    entries: usize,
    bytes: usize,
    /// For each term, how many entries have it at the start of a word.
    entries_with: Vec<usize>,
}

struct Match {
    place: Place,
    /// The best fit of the first term, which is the whole query.
    whole_query: Option<Fit>,
    /// How often it has each term.
    counts: Vec<f32>,
    close_together: Vec<TermSet>,
    in_target: TermSet,
    bytes: usize,
    is_prose: bool,
}

impl<'a> Ranking<'a> {
    pub fn new(terms: &'a [Term]) -> Self {
        Self { terms, matches: Vec::new(), entries: 0, bytes: 0, entries_with: vec![0; terms.len()] }
    }

    pub fn add(&mut self, place: Place, archived: &Archived) {
        let text = input_text(&archived.input) + &archived.result;
        self.entries += 1;
        self.bytes += text.len();
        let mut counts = vec![0.0; self.terms.len()];
        let mut best_fits = vec![None; self.terms.len()];
        let mut stretches: Vec<TermSet> = vec![0; text.len() / STRETCH_BYTES + 2];
        for (number, term) in self.terms.iter().enumerate() {
            for (at, fit) in term.matches(&text) {
                best_fits[number] = best_fits[number].max(Some(fit));
                if fit == Fit::Inside {
                    counts[number] += INSIDE_WEIGHT;
                } else {
                    counts[number] += 1.0;
                    stretches[at / STRETCH_BYTES] |= 1 << number;
                }
            }
            self.entries_with[number] += usize::from(best_fits[number] > Some(Fit::Inside));
        }
        if best_fits.iter().all(Option::is_none) {
            return;
        }
        let target = format!("{} {}", archived.entry.tool, head(archived.call().target, TARGET_CHARS));
        let in_target = self.terms.iter().enumerate().filter(|(_, term)| term.pattern.is_match(&target));
        let close_together: BTreeSet<TermSet> = stretches.windows(2).map(|pair| pair[0] | pair[1]).collect();
        self.matches.push(Match {
            place,
            whole_query: best_fits[0],
            counts,
            close_together: close_together.into_iter().collect(),
            in_target: in_target.map(|(number, _)| 1 << number).sum(),
            bytes: text.len(),
            is_prose: archived.input.is_null(),
        });
    }

    /// For each term, how rare it is.
    pub fn weights(&self) -> Vec<f32> {
        let weight = |with: &usize| (1.0 + ((self.entries - with) as f32 + 0.5) / (*with as f32 + 0.5)).ln();
        self.entries_with.iter().map(weight).collect()
    }

    /// The matches, best first. Those with the whole query lead. Entries must have been added newest first.
    pub fn places(&self) -> Vec<Place> {
        let weights = self.weights();
        let mut ranked: Vec<(usize, &Match)> = self.matches.iter().enumerate().collect();
        ranked.sort_by_cached_key(|(age, found)| {
            let freshness = 1.0 - AGE_PENALTY * *age as f32 / self.matches.len() as f32;
            Reverse((found.whole_query, (1e6 * freshness * self.score(found, &weights)) as u64))
        });
        ranked.into_iter().map(|(_, found)| found.place).collect()
    }

    fn score(&self, found: &Match, weights: &[f32]) -> f32 {
        let length = found.bytes as f32 * self.entries as f32 / self.bytes as f32;
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let counts = found.counts.iter().zip(weights);
        let bm25: f32 = counts.map(|(count, weight)| weight * count * (SATURATION + 1.0) / (count + damping)).sum();
        let weight_of = |terms: &TermSet| members(*terms).map(|term| weights[term]).sum::<f32>();
        let closest = found.close_together.iter().map(weight_of).fold(0.0, f32::max);
        let score = bm25 + CLOSENESS_WEIGHT * closest + TARGET_WEIGHT * weight_of(&found.in_target);
        if found.is_prose { PROSE_WEIGHT * score } else { score }
    }
}
