//! Spends the rest of the budget, always on the passage that adds the most for its cost.
//!
//! A passage loses worth as its names are kept elsewhere, so it is rated again when it reaches the top of the queue.
//! Its cost falls when its call or a neighbour is kept, so it is then queued again.

use std::collections::BinaryHeap;
use std::ops::Range;

use typed_index_collections::{TiVec, ti_vec};

use super::budget::Budget;
use super::passages::Passage;
use super::scoring::{LineWorth, ScoredId, ScoredText, Scoring};
use super::word_index::{LineId, WordId};
use crate::conversation::CuttableId;
use crate::prune::draft::{Draft, Drafts};

/// What a passage with a gap on both sides costs the reader, in characters.
const ISOLATED_CHARS: f32 = 30.0;
/// The share of a stub's cost that the first passage of a call has to earn. Later ones share the stub.
const STUB_SHARE: f32 = 0.6;
/// An edit takes several lines, so a passage with a gap on both sides serves it as if it were this much shorter.
const EDIT_MARGIN_LINES: f32 = 0.5;
/// How far Jev's scores change the ranking: worth grows with this power of a score.
const JEV_POWER: f32 = 0.7;
/// A passage that still has this share of the rating that it was queued with is kept without queueing again.
const RATING_TOLERANCE: f32 = 0.95;

/// A passage in the queue. Of two with one rating, the newer is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a positive float, which are ordered as the float is.
    rating: u32,
    text: ScoredId,
    start: u32,
    end: u32,
}

/// What keeping a passage would add, by reason.
#[derive(Default)]
struct Gain {
    names: f32,
    edit: f32,
    error: f32,
    requested: f32,
    recency: f32,
}

struct Selection<'s, 'd, 'a> {
    scoring: &'s Scoring,
    budget: &'s mut Budget<'d, 'a>,
    /// Each call's texts in the scoring.
    texts_of: TiVec<CuttableId, Vec<ScoredId>>,
    jev_factors: TiVec<CuttableId, f32>,
    /// As in the scoring, but zero for the names that are visible by now.
    name_chances: TiVec<WordId, f32>,
    visible_lines: TiVec<LineId, bool>,
    /// The number of the last rating that counted each name, so that none counts it twice.
    counted_in: TiVec<WordId, u32>,
    ratings_made: u32,
    queue: BinaryHeap<Candidate>,
}

pub(super) fn best_passages(scoring: &Scoring, budget: &mut Budget) {
    let mut texts_of: TiVec<CuttableId, Vec<ScoredId>> = ti_vec![Vec::new(); budget.drafts.len()];
    for (id, text) in scoring.texts.iter_enumerated() {
        texts_of[text.draft].push(id);
    }
    let drafts = budget.drafts.keys();
    let mut selection = Selection {
        jev_factors: jev_factors(budget.drafts),
        name_chances: scoring.name_chances.clone(),
        visible_lines: scoring.visible_lines.clone(),
        counted_in: ti_vec![0; scoring.name_chances.len()],
        ratings_made: 0,
        queue: BinaryHeap::new(),
        texts_of,
        scoring,
        budget,
    };
    for draft in drafts.clone() {
        selection.mark_call_visible(draft);
    }
    for draft in drafts {
        selection.queue_call(draft);
    }
    while let Some(candidate) = selection.queue.pop() {
        selection.consider(candidate);
    }
}

/// Each call's scores against those of the others. Real scores are all low, so only their ratios can count.
fn jev_factors(drafts: &Drafts) -> TiVec<CuttableId, f32> {
    let level = |draft: &Draft| draft.score.map(|score| (0.05 + score.keep_result + score.keep_call / 2.0).ln() as f32);
    let levels = || drafts.iter().filter_map(level);
    let mean = levels().sum::<f32>() / levels().count().max(1) as f32;
    drafts.iter().map(|draft| level(draft).map_or(1.0, |level| (JEV_POWER * (level - mean)).exp())).collect()
}

impl Gain {
    fn total(&self) -> f32 {
        self.names + self.edit + self.error + self.requested + self.recency
    }

    fn main_reason(&self) -> &'static str {
        let reasons = [
            (self.recency, "recent"),
            (self.names, "names likely to be used"),
            (self.edit, "likely to be edited"),
            (self.error, "it shows an error"),
            (self.requested, "named in the instructions"),
        ];
        reasons.into_iter().max_by(|one, other| one.0.total_cmp(&other.0)).map_or("", |(_, why)| why)
    }
}

impl Selection<'_, '_, '_> {
    /// Keeps the best of the queue, unless it has lost worth since it was queued.
    fn consider(&mut self, candidate: Candidate) {
        let text = &self.scoring.texts[candidate.text];
        let lines = candidate.start as usize..candidate.end as usize;
        let Some((rating, gain)) = self.rate(text, lines.clone()) else { return };
        if rating < f32::from_bits(candidate.rating) * RATING_TOLERANCE {
            self.queue.push(Candidate { rating: rating.to_bits(), ..candidate });
            return;
        }
        let was_present = self.budget.drafts[text.draft].is_present();
        self.budget.keep(&Passage { draft: text.draft, text: text.text, lines: lines.clone() }, gain.main_reason());
        if !was_present {
            self.mark_call_visible(text.draft);
            self.queue_call(text.draft);
            return;
        }
        for worth in &text.lines[lines.clone()] {
            self.mark_visible(worth.line);
        }
        for passages in [&text.splits.long, &text.splits.short] {
            let from_first_neighbour = &passages[passages.partition_point(|passage| passage.end < lines.start)..];
            for passage in from_first_neighbour.iter().take_while(|passage| passage.start <= lines.end) {
                self.queue_passage(candidate.text, passage.clone());
            }
        }
    }

    fn queue_call(&mut self, draft: CuttableId) {
        for at in 0..self.texts_of[draft].len() {
            let text = self.texts_of[draft][at];
            let ScoredText { splits, lines, .. } = &self.scoring.texts[text];
            for passage in &splits.long {
                self.queue_passage(text, passage.clone());
            }
            if splits.short.len() > splits.long.len() {
                for passage in &splits.short {
                    self.queue_passage(text, passage.clone());
                }
            }
            if splits.long.len() > 1 {
                self.queue_passage(text, 0..lines.len());
            }
        }
    }

    fn queue_passage(&mut self, text: ScoredId, lines: Range<usize>) {
        if let Some((rating, _)) = self.rate(&self.scoring.texts[text], lines.clone()) {
            self.queue.push(Candidate {
                rating: rating.to_bits(),
                text,
                start: lines.start as u32,
                end: lines.end as u32,
            });
        }
    }

    /// The worth of these lines for their cost; `None` if they add nothing or do not fit.
    fn rate(&mut self, text: &ScoredText, lines: Range<usize>) -> Option<(f32, Gain)> {
        let draft = &self.budget.drafts[text.draft];
        let draft_lines = &draft.texts[text.text].lines;
        let is_present = draft.is_present();
        if is_present && draft_lines[lines.clone()].iter().all(|line| line.kept || line.earlier_gap.is_some()) {
            return None;
        }
        let cost = self.budget.cost(&Passage { draft: text.draft, text: text.text, lines: lines.clone() });
        if cost > self.budget.left {
            return None;
        }
        let is_gap = |line: usize| draft_lines.get(line).is_some_and(|line| !line.kept);
        let is_isolated = lines.start > 0 && is_gap(lines.start - 1) && is_gap(lines.end);
        let needs_stub = !is_present && lines.len() < draft_lines.len();
        let stub_cost = if needs_stub { self.budget.stub_cost(text.draft).min(cost) } else { 0 };
        let adjusted_cost =
            cost as f32 - (1.0 - STUB_SHARE) * stub_cost as f32 + if is_isolated { ISOLATED_CHARS } else { 0.0 };

        let mut gain = Gain::default();
        self.ratings_made += 1;
        for worth in &text.lines[lines.clone()] {
            self.add_line(&mut gain, worth);
        }
        if is_isolated {
            gain.edit *= lines.len() as f32 / (lines.len() as f32 + EDIT_MARGIN_LINES);
        }
        if !is_present {
            self.add_stub(&mut gain, text.draft);
        }
        let worth = gain.total() * text.discount * self.jev_factors[text.draft];
        // A gap that is no longer than its marker closes for nothing.
        let rating = if cost == 0 && is_present { f32::MAX } else { worth / adjusted_cost.max(1.0) };
        (rating > 0.0).then_some((rating, gain))
    }

    fn add_line(&mut self, gain: &mut Gain, worth: &LineWorth) {
        if self.visible_lines[worth.line] {
            // A line that stands elsewhere too still makes this passage whole.
            gain.recency += worth.recency / 8.0;
        } else {
            gain.edit += worth.edit;
            gain.error += worth.error;
            gain.requested += worth.requested;
            gain.recency += worth.recency;
            self.add_names(gain, worth.line);
        }
    }

    /// Adds the names that come with a call's stub, such as its path.
    fn add_stub(&mut self, gain: &mut Gain, draft: CuttableId) {
        for at in 0..self.texts_of[draft].len() {
            let text = &self.scoring.texts[self.texts_of[draft][at]];
            if self.budget.drafts[draft].texts[text.text].lines.first().is_some_and(|line| line.kept) {
                self.add_names(gain, text.lines[0].line);
            }
        }
    }

    fn add_names(&mut self, gain: &mut Gain, line: LineId) {
        for word in self.scoring.names_in(line) {
            if self.counted_in[*word] != self.ratings_made {
                self.counted_in[*word] = self.ratings_made;
                gain.names += self.name_chances[*word];
            }
        }
    }

    fn mark_call_visible(&mut self, draft: CuttableId) {
        if !self.budget.drafts[draft].is_present() {
            return;
        }
        for at in 0..self.texts_of[draft].len() {
            let text = &self.scoring.texts[self.texts_of[draft][at]];
            for (number, worth) in text.lines.iter().enumerate() {
                if self.budget.drafts[draft].texts[text.text].lines[number].kept {
                    self.mark_visible(worth.line);
                }
            }
        }
    }

    fn mark_visible(&mut self, line: LineId) {
        self.visible_lines[line] = true;
        for word in self.scoring.names_in(line) {
            self.name_chances[*word] = 0.0;
        }
    }
}
