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
use crate::hosts::TextKind;
use crate::judgement::PICKED;
use crate::prune::draft::{Draft, Drafts, MOST_SHORT_STRINGS};
use crate::prune::dropped_runs::DroppedRuns;

/// A cost in characters added to a passage with a gap on both sides, since fragments are harder to read.
const ISOLATED_CHARS: f32 = 15.0;
/// A cost in characters added to a passage that puts a marker in an input.
const SHORTENED_INPUT_CHARS: f32 = 50.0;
/// A line may be kept by itself if it is expected to give later calls this many names.
const LONE_LINE_NAMES: f32 = 0.01;
/// The first passage of a call is charged only this share of the stub's cost, since later ones use the stub too.
const STUB_SHARE: f32 = 0.6;
/// Lowers the edit worth of a passage with a gap on both sides, since an edit usually needs the lines around it.
const EDIT_MARGIN_LINES: f32 = 0.5;
/// How far Jev's scores change the ranking: worth grows with this power of a score.
const JEV_POWER: f32 = 0.7;
/// The multiplier for a call that came after the model was asked for its picks.
const UNJUDGED: f32 = 4.0;
/// The multiplier for the rest of a call from which it picked something.
const BESIDE_A_PICK: f32 = 3.0;
/// A passage is queued again if its rating has fallen under this share of what it was. Smaller falls are ignored.
const RATING_TOLERANCE: f32 = 0.95;
const ROUNDS: usize = 3;
/// With fewer characters left than this, the queue is cleared of the many passages that no longer fit.
const NEARLY_SPENT_CHARS: usize = 150;

/// A passage in the queue. Of two with one rating, the newer is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a positive float, which are ordered as the float is.
    rating: u32,
    text: ScoredId,
    start: u32,
    end: u32,
    /// The candidate is the call's whole input, and `start` and `end` are unused.
    is_whole_input: bool,
}

/// What keeping a passage would add, by reason.
#[derive(Default)]
struct Gain {
    need: f32,
    names: f32,
    /// The names in the call's stub, such as its path.
    stub_names: f32,
    edit: f32,
    error: f32,
    requested: f32,
    recency: f32,
    boilerplate_lines: usize,
}

struct Selection<'s, 'd, 'a> {
    scoring: &'s Scoring,
    budget: &'s mut Budget<'d, 'a>,
    /// Each call's texts in the scoring.
    texts_of: TiVec<CuttableId, Vec<ScoredId>>,
    judge_factors: TiVec<CuttableId, f32>,
    /// As in the scoring, but zero for the names that are visible by now.
    name_chances: TiVec<WordId, f32>,
    visible_lines: TiVec<LineId, bool>,
    /// The number of the last rating that counted each name, so that none counts it twice.
    counted_in: TiVec<WordId, u32>,
    ratings_made: u32,
    queue: BinaryHeap<Candidate>,
    /// Those that had to wait because too many inputs were shortened.
    waiting: Vec<Candidate>,
    /// Calls of which nothing stays yet may still be kept.
    adds_calls: bool,
    need_factor: f32,
}

/// It leaves as much of the budget as the lines for the dropped calls take. `need_factor` weighs what a reader would
/// miss against names and edits.
pub(super) fn best_passages(scoring: &Scoring, runs: &DroppedRuns, budget: &mut Budget, need_factor: f32) {
    let mut texts_of: TiVec<CuttableId, Vec<ScoredId>> = ti_vec![Vec::new(); budget.drafts.len()];
    for (id, text) in scoring.texts.iter_enumerated() {
        texts_of[text.draft].push(id);
    }
    let drafts = budget.drafts.keys();
    let mut selection = Selection {
        judge_factors: judge_factors(budget.drafts),
        name_chances: scoring.name_chances.clone(),
        visible_lines: scoring.visible_lines.clone(),
        counted_in: ti_vec![0; scoring.name_chances.len()],
        ratings_made: 0,
        queue: BinaryHeap::new(),
        waiting: Vec::new(),
        adds_calls: true,
        need_factor,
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
    // Each further call that stays changes those lines, so what they take is worked out again as the budget runs low.
    for _ in 0..ROUNDS {
        let lines = runs.chars(selection.budget.drafts);
        selection.spend_down_to(lines + selection.budget.left.saturating_sub(lines) / 4);
    }
    selection.budget.keep_reserved_stubs();
    selection.adds_calls = false;
    let lines = runs.chars(selection.budget.drafts).min(selection.budget.left);
    selection.budget.left -= lines;
    selection.spend_until(NEARLY_SPENT_CHARS);
    // One pass over the queue is far quicker than taking each candidate out to find that it does not fit.
    for candidate in std::mem::take(&mut selection.queue) {
        selection.queue_rated(candidate);
    }
    selection.spend_until(0);
    selection.budget.left += lines;
}

/// A multiplier for each call, from the picks and from its Jev scores. Real scores are all low, so only their ratio
/// to the mean helps.
fn judge_factors(drafts: &Drafts) -> TiVec<CuttableId, f32> {
    let level = |draft: &Draft| draft.score.map(|score| (0.05 + score.keep_result + score.keep_call / 2.0).ln() as f32);
    let levels = || drafts.iter().filter_map(level);
    let mean = levels().sum::<f32>() / levels().count().max(1) as f32;
    let by_jev = |draft: &Draft| level(draft).map_or(1.0, |level| (JEV_POWER * (level - mean)).exp());
    let by_model = |draft: &Draft| match draft.why {
        _ if draft.is_unjudged => UNJUDGED,
        PICKED => BESIDE_A_PICK,
        _ => 1.0,
    };
    drafts.iter().map(|draft| by_jev(draft) * by_model(draft)).collect()
}

impl Candidate {
    fn lines(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Gain {
    fn total(&self) -> f32 {
        self.need + self.names + self.stub_names + self.edit + self.error + self.requested + self.recency
    }

    fn main_reason(&self, kind: TextKind) -> &'static str {
        let is_file_text = matches!(kind, TextKind::Read | TextKind::Written);
        let is_target = matches!(kind, TextKind::Path | TextKind::Command);
        let reasons = [
            (self.recency, "recent"),
            (self.need, if is_target { "its path or command is likely to be needed" } else { "likely to be needed" }),
            (
                self.names,
                if is_target { "its path or command is likely to be needed" } else { "names likely to be used" },
            ),
            (self.stub_names, "its path or command is likely to be needed"),
            (if is_file_text { self.edit } else { 0.0 }, "likely to be edited"),
            (self.error, "it shows an error"),
            (self.requested, "named in the instructions"),
        ];
        reasons.into_iter().max_by(|one, other| one.0.total_cmp(&other.0)).map_or("", |(_, why)| why)
    }
}

impl Selection<'_, '_, '_> {
    /// Stops before the first passage that would leave less than this.
    fn spend_down_to(&mut self, least_left: usize) {
        while let Some(candidate) = self.queue.pop() {
            let ScoredText { draft, text, .. } = self.scoring.texts[candidate.text];
            let cost = match candidate.is_whole_input {
                true => self.budget.whole_input_cost(draft),
                false => self.budget.cost(&Passage { draft, text, lines: candidate.lines() }),
            };
            if cost <= self.budget.left && self.budget.left - cost < least_left {
                return self.queue.push(candidate);
            }
            self.consider(candidate);
        }
    }

    fn spend_until(&mut self, least_left: usize) {
        while self.budget.left >= least_left
            && let Some(candidate) = self.queue.pop()
        {
            self.consider(candidate);
        }
    }

    /// Keeps the best of the queue, unless it has lost worth since it was queued.
    fn consider(&mut self, candidate: Candidate) {
        let text = &self.scoring.texts[candidate.text];
        let Some((rating, gain)) = self.rate(candidate) else { return };
        if rating < f32::from_bits(candidate.rating) * RATING_TOLERANCE {
            self.queue.push(Candidate { rating: rating.to_bits(), ..candidate });
            return;
        }
        if self.shortens_an_input(candidate) && self.budget.shortened_inputs_allowed() <= 0 {
            self.waiting.push(candidate);
            return;
        }
        let draft = &self.budget.drafts[text.draft];
        let was_present = draft.is_present();
        let why = gain.main_reason(draft.texts[text.text].kind);
        let lines = candidate.lines();
        if candidate.is_whole_input {
            self.budget.keep_whole_input(text.draft, why);
        } else {
            self.budget.keep(&Passage { draft: text.draft, text: text.text, lines: lines.clone() }, why);
        }
        if self.budget.shortened_inputs_allowed() > 0 {
            self.queue.extend(self.waiting.drain(..));
        }
        if !was_present || candidate.is_whole_input {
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

    /// Whether keeping this would add a call with a marker in its input.
    fn shortens_an_input(&self, candidate: Candidate) -> bool {
        let draft = &self.budget.drafts[self.scoring.texts[candidate.text].draft];
        !candidate.is_whole_input && !draft.is_present() && draft.has_shortened_input()
    }

    fn queue_call(&mut self, draft: CuttableId) {
        if self.budget.drafts[draft].has_shortened_input() {
            let longest = self.inputs_of(draft).iter().max_by_key(|text| self.scoring.texts[**text].lines.len());
            if let Some(&text) = longest {
                self.queue_rated(Candidate { rating: 0, text, start: 0, end: 0, is_whole_input: true });
            }
        }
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
            for (at, worth) in lines.iter().enumerate() {
                let names = self.scoring.names_in(worth.line).iter();
                if names.map(|word| self.name_chances[*word]).sum::<f32>() >= LONE_LINE_NAMES {
                    self.queue_passage(text, at..at + 1);
                }
            }
        }
    }

    fn inputs_of(&self, draft: CuttableId) -> &[ScoredId] {
        self.texts_of[draft].split_last().map_or(&[], |(_result, inputs)| inputs)
    }

    fn queue_passage(&mut self, text: ScoredId, lines: Range<usize>) {
        let start = lines.start as u32;
        self.queue_rated(Candidate { rating: 0, text, start, end: lines.end as u32, is_whole_input: false });
    }

    fn queue_rated(&mut self, candidate: Candidate) {
        if let Some((rating, _)) = self.rate(candidate) {
            self.queue.push(Candidate { rating: rating.to_bits(), ..candidate });
        }
    }

    /// The candidate's worth for its cost; `None` if it adds nothing or does not fit.
    fn rate(&mut self, candidate: Candidate) -> Option<(f32, Gain)> {
        let text = &self.scoring.texts[candidate.text];
        let is_present = self.budget.drafts[text.draft].is_present();
        let can_hold = is_present || (self.adds_calls && self.budget.is_truthful(text.draft));
        if !can_hold {
            return None;
        }
        self.ratings_made += 1;
        if candidate.is_whole_input {
            return self.rate_whole_input(text);
        }
        let extra_cost = if self.shortens_an_input(candidate) { SHORTENED_INPUT_CHARS } else { 0.0 };
        self.rate_lines(text, candidate.lines(), extra_cost)
    }

    fn rate_whole_input(&mut self, longest: &ScoredText) -> Option<(f32, Gain)> {
        let id = longest.draft;
        let cost = self.budget.whole_input_cost(id);
        if cost > self.budget.left || !self.budget.drafts[id].has_input_left_out() {
            return None;
        }
        let is_present = self.budget.drafts[id].is_present();
        let mut gain = Gain::default();
        for at in 0..self.inputs_of(id).len() {
            let text = &self.scoring.texts[self.texts_of[id][at]];
            for worth in &text.lines {
                self.add_line(&mut gain, worth);
            }
        }
        // Making a shortened input whole takes its marker away.
        let relief = if is_present { SHORTENED_INPUT_CHARS } else { 0.0 };
        let worth = gain.total() * longest.discount * self.judge_factors[id];
        Some((worth / (cost as f32 - relief).max(1.0), gain))
    }

    fn rate_lines(&mut self, text: &ScoredText, lines: Range<usize>, extra_cost: f32) -> Option<(f32, Gain)> {
        let draft = &self.budget.drafts[text.draft];
        let draft_lines = &draft.texts[text.text].lines;
        let is_present = draft.is_present();
        if is_present && draft_lines[lines.clone()].iter().all(|line| line.kept || line.is_marker) {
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
        let adjusted_cost = cost as f32 + extra_cost - (1.0 - STUB_SHARE) * stub_cost as f32
            + if is_isolated { ISOLATED_CHARS } else { 0.0 };

        let mut gain = Gain::default();
        for worth in &text.lines[lines.clone()] {
            self.add_line(&mut gain, worth);
        }
        if gain.boilerplate_lines * 2 > lines.len() && cost > 0 {
            return None;
        }
        if is_isolated {
            gain.edit *= lines.len() as f32 / (lines.len() as f32 + EDIT_MARGIN_LINES);
        }
        if !is_present {
            self.add_stub(&mut gain, text.draft);
        }
        let worth = gain.total() * text.discount * self.judge_factors[text.draft];
        // If the lines cost no more than the marker that they replace, always keep them.
        let rating = if cost == 0 && is_present { f32::MAX } else { worth / adjusted_cost.max(1.0) };
        (rating > 0.0).then_some((rating, gain))
    }

    fn add_line(&mut self, gain: &mut Gain, worth: &LineWorth) {
        if worth.is_boilerplate {
            gain.boilerplate_lines += 1;
        } else if self.visible_lines[worth.line] {
            // The line is kept elsewhere already. It still has a little worth, for making this passage complete.
            gain.recency += worth.recency / 8.0;
        } else {
            gain.need += worth.need * self.need_factor;
            gain.edit += worth.edit;
            gain.error += worth.error;
            gain.requested += worth.requested;
            gain.recency += worth.recency;
            self.add_names(gain, worth.line);
        }
    }

    /// Adds the names that come with a call's stub, such as its path.
    fn add_stub(&mut self, gain: &mut Gain, draft: CuttableId) {
        let mut stub = Gain::default();
        for at in 0..self.texts_of[draft].len().min(MOST_SHORT_STRINGS) {
            let text = &self.scoring.texts[self.texts_of[draft][at]];
            if self.budget.drafts[draft].texts[text.text].lines.first().is_some_and(|line| line.kept) {
                self.add_names(&mut stub, text.lines[0].line);
            }
        }
        gain.stub_names = stub.names;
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
