//! Fits rescue's two models to what some cuts needed.

use foldhash::HashMap;

use super::cuts::{Cut, training_cuts};
use super::regression::Samples;
use crate::conversation::Conversation;
use crate::extras::NO_EXTRAS;
use crate::options::Options;
use crate::prune::draft::empty_drafts;
use crate::rescue::weights::{LineFeatures, NameFeatures, TextFeatures, Weights};
use crate::rescue::{Rescue, SampleSink};
use crate::row::Row;

/// Nearly all lines and names are never needed, so one in this many of those stands for the rest.
const MISS_STRIDE: usize = 8;
/// Chosen with `fjcd fit --hold-out`.
const LINE_RIDGE: f64 = 4.0;
/// Which names get used differs more between projects, so that model is held back harder.
const NAME_RIDGE: f64 = 60.0;

struct Labels<'c> {
    cut: &'c Cut<'c>,
    /// Each line of an edit counts for its share of that edit.
    edited: HashMap<&'c str, f32>,
    lines: &'c mut Samples,
    /// Those that are no path, and those that are.
    names: &'c mut [Samples; 2],
    misses: usize,
}

impl SampleSink for Labels<'_> {
    fn line(&mut self, bare: &str, text: &TextFeatures, line: &LineFeatures) {
        let share = self.edited.get(bare);
        self.misses += usize::from(share.is_none());
        match share {
            Some(share) => self.lines.add(text.values().chain(line.values()), share.min(1.0), 1.0),
            None if self.misses.is_multiple_of(MISS_STRIDE) => {
                self.lines.add(text.values().chain(line.values()), 0.0, MISS_STRIDE as f32);
            }
            None => {}
        }
    }

    fn name(&mut self, name: &str, features: &NameFeatures) {
        self.misses += 1;
        let samples = &mut self.names[usize::from(name.contains('/'))];
        match self.cut.facts.contains(name) {
            true => samples.add(features.values(), 1.0, 1.0),
            false if self.misses.is_multiple_of(MISS_STRIDE) => samples.add(features.values(), 0.0, MISS_STRIDE as f32),
            false => {}
        }
    }
}

/// The weights that best predict these histories' edits and facts. The same histories give the same weights.
pub fn fit(histories: &[&[Row]]) -> Weights {
    let cuts = &histories.iter().flat_map(|rows| training_cuts(rows)).collect::<Vec<_>>();
    let mut weights = Weights::default();
    // The name model reads the line model's odds, so that one comes first.
    let mut values = samples(cuts, &weights).0.regress(LINE_RIDGE).into_iter();
    weights.text = TextFeatures::take_from(&mut values);
    weights.line = LineFeatures::take_from(&mut values);
    let fitted = |names: Samples| NameFeatures::take_from(&mut names.regress(NAME_RIDGE).into_iter());
    [weights.name, weights.path] = samples(cuts, &weights).1.map(fitted);
    weights
}

fn samples(cuts: &[Cut], weights: &Weights) -> (Samples, [Samples; 2]) {
    let (mut lines, mut names) = Default::default();
    let options = Options::default();
    for cut in cuts {
        let mut edited = HashMap::default();
        for (line, count) in cut.edits.iter().flat_map(|edit| edit.iter().map(|line| (*line, edit.len()))) {
            *edited.entry(line).or_default() += 1.0 / count as f32;
        }
        let conversation =
            Conversation::new(cut.rows, &options, None, None, &NO_EXTRAS).expect("the default options are valid");
        let mut labels = Labels { cut, edited, lines: &mut lines, names: &mut names, misses: 0 };
        Rescue::new(&conversation, &empty_drafts(&conversation, options.archive), None, weights, &mut labels);
    }
    (lines, names)
}
