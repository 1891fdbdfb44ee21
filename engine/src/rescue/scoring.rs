//! What each line is worth, as far as that can be said without Jev.
//!
//! The unit of worth is one name, such as a path or an identifier, that a later call will use.

use std::ops::Range;

use typed_index_collections::{TiVec, ti_vec};

use super::line_features::LineFeatureFinder;
use super::mentions::recency;
use super::name_features::NameFeatureFinder;
use super::passage_features::PassageFeatureFinder;
use super::passages::{self, Splits};
use super::text_index::{IndexedText, TextIndex};
use super::weights::{CallFeatures, LineFeatures, NameFeatures, PassageFeatures, TextFeatures, Weights, probability};
use super::word_index::{LineId, WordId};
use super::words::LEAST_LINE_BYTES;
use super::{boilerplate, command_output, requested_lines};
use crate::conversation::CuttableId;
use crate::hosts::TextKind;
use crate::ids::define_id;
use crate::prune::draft::Drafts;
use crate::prune::draft_text::{DraftText, TextId};

/// The worth of a piece that a reader would miss and that is not code, and about how long one is.
const NEED: f32 = 15.0;
pub(crate) const PIECE_CHARS: f32 = 400.0;
/// The worth of the lines that one edit will replace.
const EDIT: f32 = 16.0;
/// The worth of any recent character. It is tiny, so it only ranks text that has no other worth.
const CHARACTER: f32 = 2e-6;
/// The worth of each of the last lines of a recent command's output.
const VERDICT: f32 = 0.01;
/// The worth of each of the first errors in it.
const ERROR: f32 = 0.6;
/// The worth of a line that has a word of the instructions.
const REQUESTED_LINE: f32 = 3.0;
/// The worth of each character of a call whose path or command has a word of the instructions.
const REQUESTED_CHARACTER: f32 = 0.1;
const MOST_TITLE_BYTES: usize = 120;
/// The multiplier for a text that the instructions ask to drop.
const UNWANTED: f32 = 0.005;
/// The multiplier for a text that a later call replaced.
const SUPERSEDED: f32 = 0.5;
/// The multiplier for a read of a file that changed later.
const STALE: f32 = 0.8;

define_id! {
    /// A text's place among those of all the calls that rescue may add to.
    pub(super) ScoredId
}

/// What a line is worth for each reason, apart from the names in it.
#[derive(Clone, Copy)]
pub(super) struct LineWorth {
    pub line: LineId,
    /// It is worth nothing, whatever the other fields say.
    pub is_boilerplate: bool,
    pub need: f32,
    pub edit: f32,
    pub error: f32,
    pub requested: f32,
    pub recency: f32,
}

/// One text of a cuttable call.
pub(super) struct ScoredText {
    pub draft: CuttableId,
    pub text: TextId,
    pub lines: Vec<LineWorth>,
    pub splits: Splits,
    /// What the worth of its lines is multiplied by: under 1 for a text that is out of date or unwanted.
    pub discount: f32,
}

pub(super) struct Scoring {
    /// In order, so those of one call are together.
    pub texts: TiVec<ScoredId, ScoredText>,
    /// The chance that a later call will use the word and not find it.
    pub name_chances: TiVec<WordId, f32>,
    pub visible_lines: TiVec<LineId, bool>,
    /// The words of each distinct line whose chance is above zero, in one flat list.
    names: Vec<WordId>,
    /// Where each line's words stand in `names`.
    name_ranges: TiVec<LineId, Range<u32>>,
}

/// Receives every sample that the models score, so that their weights can be fitted.
pub(crate) trait SampleSink {
    fn line(&mut self, _bare: &str, _text: &TextFeatures, _line: &LineFeatures) {}
    fn name(&mut self, _name: &str, _features: &NameFeatures) {}
    fn passage(&mut self, _id: &str, _: &DraftText, _lines: Range<usize>, _: &CallFeatures, _: &PassageFeatures) {}
}

impl SampleSink for () {}

impl Scoring {
    pub fn new(
        index: &TextIndex,
        drafts: &Drafts,
        instructions: Option<&str>,
        weights: &Weights,
        samples: &mut impl SampleSink,
    ) -> Self {
        let TextIndex { words, history, .. } = index;
        let line_finder = LineFeatureFinder::new(index);
        let passage_finder = PassageFeatureFinder::new(index);
        let mut name_finder = NameFeatureFinder::new(index);
        let requests = instructions.map(|instructions| requested_lines::by_line(instructions, words));
        let request_for = |line: &LineId| requests.as_ref().map_or(0.0, |requests| requests[*line]);

        let mut texts = TiVec::new();
        let mut features = Vec::new();
        let mut edit_chances = Vec::new();
        for call in index.texts.chunk_by(|one, next| one.call == next.call) {
            // A subagent is known by its short description, and a report by its title.
            let targets = call.iter().filter(|text| match text.kind {
                TextKind::Path | TextKind::Command | TextKind::Report => true,
                TextKind::Brief => text.bytes <= MOST_TITLE_BYTES,
                _ => false,
            });
            let target_request = targets.flat_map(|text| text.lines.first()).map(request_for).sum::<f32>();
            for indexed in call {
                let Some((draft, text)) = indexed.in_draft else { continue };
                let draft_text = &drafts[draft].texts[text];
                let is_output = indexed.kind == TextKind::Output;
                let errors: Vec<usize> =
                    if is_output { command_output::error_lines(draft_text).collect() } else { Vec::new() };
                let recency = recency(history.age(indexed.call));
                let text_features = line_finder.of_text(indexed);
                let text_odds = text_features.dot(&weights.text);
                let text_chance = probability(text_odds);
                line_finder.of_lines(indexed, draft_text, &mut features);

                edit_chances.clear();
                let mut lines = Vec::with_capacity(indexed.lines.len());
                for (at, (line, features)) in indexed.lines.iter().zip(&features).enumerate() {
                    let bare = words.lines[*line].text;
                    let mut edit = 0.0;
                    if bare.len() >= LEAST_LINE_BYTES && !index.visible_lines[*line] {
                        samples.line(bare, &text_features, features);
                        edit = probability(text_odds + features.dot(&weights.line));
                    }
                    edit_chances.push(edit);
                    name_finder.count(indexed, *line, features, text_chance);
                    let is_verdict = is_output && at + command_output::TAIL_LINES >= indexed.lines.len();
                    lines.push(LineWorth {
                        line: *line,
                        is_boilerplate: false,
                        need: 0.0,
                        edit: EDIT * edit,
                        error: if errors.contains(&at) { ERROR * recency } else { 0.0 },
                        requested: REQUESTED_LINE * request_for(line).max(0.0)
                            + REQUESTED_CHARACTER * target_request.max(0.0) * bare.len() as f32,
                        recency: recency * (CHARACTER * bare.len() as f32 + if is_verdict { VERDICT } else { 0.0 }),
                    });
                }
                let splits = passages::split(draft_text);
                let call_features = passage_finder.of_text(indexed);
                let call_odds = call_features.dot(&weights.call);
                for passage in &splits.short {
                    let own = passage_finder.of_passage(indexed, draft_text, passage.clone(), &features, &edit_chances);
                    let id = &drafts[draft].call.tool_use.tool_use_id;
                    samples.passage(id, draft_text, passage.clone(), &call_features, &own);
                    let worth_of_a_char = NEED * probability(call_odds + own.dot(&weights.passage)) / PIECE_CHARS;
                    for at in passage.clone() {
                        lines[at].need = worth_of_a_char * draft_text.lines[at].cost as f32;
                    }
                }
                let mut is_boilerplate = Vec::new();
                if text == drafts[draft].result() && indexed.kind != TextKind::Read {
                    is_boilerplate.extend(boilerplate::by_line(draft_text.lines.iter().map(|it| it.text), is_output));
                }
                for (worth, _) in lines.iter_mut().zip(is_boilerplate).filter(|(_, is_boilerplate)| *is_boilerplate) {
                    worth.is_boilerplate = true;
                }
                let discount = if target_request < 0.0 { UNWANTED } else { discount_for_age(index, indexed) };
                texts.push(ScoredText { draft, text, lines, splits, discount });
            }
        }

        let mut name_chances: TiVec<WordId, f32> = ti_vec![0.0; words.words.len()];
        for (word, features) in name_finder.features() {
            let name = words.words[word].text;
            samples.name(name, &features);
            let weights = if name.contains('/') { &weights.path } else { &weights.name };
            name_chances[word] = probability(features.dot(weights));
        }
        let mut names = Vec::new();
        let mut name_ranges = TiVec::with_capacity(words.lines.len());
        for line in words.lines.keys() {
            let start = names.len() as u32;
            names.extend(words.words_and_path_parts(line).filter(|word| name_chances[*word] > 0.0));
            name_ranges.push(start..names.len() as u32);
        }
        Self { texts, name_chances, visible_lines: index.visible_lines.clone(), names, name_ranges }
    }

    pub fn names_in(&self, line: LineId) -> &[WordId] {
        let range = &self.name_ranges[line];
        &self.names[range.start as usize..range.end as usize]
    }
}

/// Under 1 for a file's text that later calls have made out of date.
fn discount_for_age(index: &TextIndex, text: &IndexedText) -> f32 {
    match text.kind {
        TextKind::Read | TextKind::Written if index.history.is_superseded(text.call) => SUPERSEDED,
        TextKind::Replaced => SUPERSEDED,
        TextKind::Read if index.history.is_stale(text.call) => STALE,
        _ => 1.0,
    }
}
