//! Fits rescue's models to what some cuts needed.
//!
//! The other models read the line model's odds, so a fit has two rounds: gather [`Training`] and call [`fit_lines`],
//! then gather it again with those weights and call [`fit_rest`].

use std::ops::Range;

use foldhash::HashMap;

use super::cuts::Cut;
use super::needs::LabelledCut;
use super::regression::{Samples, regress};
use crate::conversation::Conversation;
use crate::options::Options;
use crate::prune::draft::empty_drafts;
use crate::prune::draft_text::DraftText;
use crate::rescue::weights::{CallFeatures, LineFeatures, NameFeatures, PassageFeatures, TextFeatures, Weights};
use crate::rescue::words::bare;
use crate::rescue::{PIECE_CHARS, Rescue, SampleSink};
use crate::row::Row;
use crate::setting::Setting;

/// Nearly all lines and names are never needed, so one in this many of those stands for the rest.
const MISS_STRIDE: usize = 32;
/// How hard each model's weights are pulled towards zero. Chosen with `scripts/fit --hold-out`.
const LINE_RIDGE: f64 = 4.0;
const NAME_RIDGE: f64 = 60.0;
const PASSAGE_RIDGE: f64 = 1.5;

/// What the models can learn from some cuts.
#[derive(Default)]
pub struct Training {
    lines: Samples,
    names: Samples,
    paths: Samples,
    passages: Samples,
}

impl Training {
    /// Learns which lines the next calls edited, and which names they used.
    pub fn add_cut(&mut self, cut: &Cut, weights: &Weights) {
        let mut edited = HashMap::default();
        for edit in &cut.edits {
            for line in edit {
                *edited.entry(*line).or_default() += 1.0 / edit.len() as f32;
            }
        }
        show_samples(cut.rows, weights, &mut FromLaterCalls { cut, edited, training: self, misses: 0 });
    }

    /// Learns which passages a reader would miss. Code is left to the line model, which predicts it better.
    pub fn add_labelled(&mut self, cut: &LabelledCut, weights: &Weights) {
        let mut needed: HashMap<&str, Vec<(&str, f32)>> = HashMap::default();
        for piece in cut.pieces.iter().filter(|piece| !piece.is_code) {
            let bytes: usize = piece.lines.iter().map(|(_, line)| line.len()).sum();
            for (call, line) in &piece.lines {
                needed.entry(call).or_default().push((line, 1.0 / bytes.max(1) as f32));
            }
        }
        show_samples(cut.rows(), weights, &mut FromLabels { needed, passages: &mut self.passages });
    }
}

fn show_samples(rows: &[Row], weights: &Weights, sink: &mut impl SampleSink) {
    let options = Options::default();
    let conversation = Conversation::new(rows, &options, Setting::default()).expect("the default options are valid");
    Rescue::new(&conversation, &empty_drafts(&conversation), weights, sink);
}

struct FromLaterCalls<'c> {
    cut: &'c Cut<'c>,
    /// Each line of an edit counts for its share of that edit.
    edited: HashMap<&'c str, f32>,
    training: &'c mut Training,
    misses: usize,
}

impl FromLaterCalls<'_> {
    /// The outcome of a sample and how many it stands for; `None` for a miss that another stands for.
    fn weigh(&mut self, hit: Option<f32>) -> Option<(f32, f32)> {
        if let Some(outcome) = hit {
            return Some((outcome, 1.0));
        }
        self.misses += 1;
        self.misses.is_multiple_of(MISS_STRIDE).then_some((0.0, MISS_STRIDE as f32))
    }
}

impl SampleSink for FromLaterCalls<'_> {
    fn line(&mut self, bare: &str, text: &TextFeatures, line: &LineFeatures) {
        if let Some((outcome, count)) = self.weigh(self.edited.get(bare).map(|share| share.min(1.0))) {
            self.training.lines.add(text.values().chain(line.values()), outcome, count);
        }
    }

    fn name(&mut self, name: &str, features: &NameFeatures) {
        if let Some((outcome, count)) = self.weigh(self.cut.facts.contains(name).then_some(1.0)) {
            let samples = if name.contains('/') { &mut self.training.paths } else { &mut self.training.names };
            samples.add(features.values(), outcome, count);
        }
    }
}

struct FromLabels<'c> {
    /// By call: each needed line, and the share of its piece that one of its bytes is.
    needed: HashMap<&'c str, Vec<(&'c str, f32)>>,
    passages: &'c mut Samples,
}

impl SampleSink for FromLabels<'_> {
    fn passage(&mut self, id: &str, text: &DraftText, lines: Range<usize>, call: &CallFeatures, own: &PassageFeatures) {
        let needed = self.needed.get(id).map_or(&[][..], Vec::as_slice);
        let mut pieces = 0.0;
        for line in text.lines[lines.clone()].iter().map(|line| bare(line.text, text.gutter)) {
            // A piece of a long line is part of the labelled one.
            let is_it = |needed: &str| needed == line || (line.len() > 150 && needed.contains(line));
            if let Some((_, share)) = needed.iter().find(|(needed, _)| is_it(needed)) {
                pieces += share * line.len() as f32;
            }
        }
        // A short passage is less likely to be needed only for being short, so each has room for at least a small piece.
        let room = (text.cost_of(lines) as f32 / PIECE_CHARS).max(0.25);
        self.passages.add(call.values().chain(own.values()), (pieces / room).min(1.0), room);
    }
}

/// `weights` with the line model fitted to this training.
pub fn fit_lines(training: &[&Training], weights: &Weights) -> Weights {
    let start = weights.text.values().chain(weights.line.values());
    let mut values = regress(training.iter().map(|part| &part.lines), start, LINE_RIDGE).into_iter();
    let text = TextFeatures::take_from(&mut values);
    Weights { text, line: LineFeatures::take_from(&mut values), ..weights.clone() }
}

/// `weights` with the other models fitted to this training. With no labelled cut in it, the passage model stays.
pub fn fit_rest(training: &[&Training], weights: &Weights) -> Weights {
    let name = regress(training.iter().map(|part| &part.names), weights.name.values(), NAME_RIDGE);
    let path = regress(training.iter().map(|part| &part.paths), weights.path.values(), NAME_RIDGE);
    let start = weights.call.values().chain(weights.passage.values());
    let mut values = regress(training.iter().map(|part| &part.passages), start, PASSAGE_RIDGE).into_iter();
    Weights {
        name: NameFeatures::take_from(&mut name.into_iter()),
        path: NameFeatures::take_from(&mut path.into_iter()),
        call: CallFeatures::take_from(&mut values),
        passage: PassageFeatures::take_from(&mut values),
        ..weights.clone()
    }
}
