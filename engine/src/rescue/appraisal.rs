//! What each passage is worth, as far as that can be said without Jev.

use std::ops::Range;

use super::edits::Edits;
use super::names::Names;
use super::story::Kind;
use super::survey::{Source, Survey, warmth};
use super::weights::{LineFeatures, NameFeatures, TextFeatures, Weights, probability};
use super::words::LEAST_LINE_BYTES;
use super::{passages, steer, verdict};
use crate::draft::Draft;

/// Worth is counted in names that a later call will use. This is what one edit's lines are worth.
const EDIT: f32 = 18.0;
/// What a recent character is worth when nothing else speaks for it.
const CHARACTER: f32 = 2e-6;
/// The last lines of a recent command's output.
const VERDICT: f32 = 0.01;
/// One of the first errors in it.
const ERROR: f32 = 0.6;
/// A line that has a word of the instructions, and each character of a call whose path or command has one.
const WISHED_LINE: f32 = 3.0;
const WISHED_CHARACTER: f32 = 0.01;
/// The share of its worth that is left to a text which the instructions let go, a later call replaced, or an edit changed.
const UNWANTED: f32 = 0.05;
const SUPERSEDED: f32 = 0.5;
const STALE: f32 = 0.9;

/// Why a line is worth keeping, apart from the names in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Worth {
    pub line: u32,
    pub edit: f32,
    pub error: f32,
    pub wish: f32,
    pub recency: f32,
}

/// One text of a cuttable call.
pub(super) struct Appraised {
    pub draft: usize,
    pub text: usize,
    pub lines: Vec<Worth>,
    pub passages: [Vec<Range<usize>>; 2],
    /// Under 1 for a text that is out of date or unwanted.
    pub trust: f32,
}

pub(super) struct Appraisal {
    /// In order, so those of one call are together.
    pub texts: Vec<Appraised>,
    /// By word: the chance that a later call will use it and not find it.
    pub chances: Vec<f32>,
    pub visible_lines: Vec<bool>,
    /// The words with a chance of each distinct line, end to end, and where each line's start.
    names: Vec<u32>,
    name_starts: Vec<u32>,
}

/// Sees every sample of the two models, for fitting them.
pub(crate) trait Observer {
    fn line(&mut self, _bare: &str, _text: &TextFeatures, _line: &LineFeatures) {}
    fn name(&mut self, _name: &str, _features: &NameFeatures) {}
}

impl Observer for () {}

impl Appraisal {
    pub fn new(
        survey: &Survey,
        drafts: &[Draft],
        instructions: Option<&str>,
        weights: &Weights,
        observer: &mut impl Observer,
    ) -> Self {
        let Survey { index, story, .. } = survey;
        let (edits, mut names, mut features) = (Edits::new(survey), Names::new(survey), Vec::new());
        let wishes = instructions.map(|instructions| steer::wishes(instructions, index));
        let wish = |line: &u32| wishes.as_ref().map_or(0.0, |wishes| wishes[*line as usize]);
        let mut texts = Vec::new();
        for call in survey.sources.chunk_by(|one, next| one.step == next.step) {
            let targets = call.iter().filter(|source| matches!(source.kind, Kind::Path | Kind::Command));
            let target_wish = targets.flat_map(|source| source.lines.first()).map(wish).sum::<f32>();
            for source in call {
                let Source { step, kind, place: Some((draft, text)), .. } = *source else { continue };
                let (general, recency) = (edits.of_text(source), warmth(story.age(step)));
                let text_odds = general.dot(&weights.text);
                let text_chance = probability(text_odds);
                edits.of_lines(source, &drafts[draft].texts[text], &mut features);
                let errors = (kind == Kind::Output).then(|| verdict::error_lines(&drafts[draft].texts[text]));
                let errors: Vec<usize> = errors.into_iter().flatten().collect();
                let worth = |(at, (line, features)): (usize, (&u32, &LineFeatures))| {
                    let bare = index.lines[*line as usize].text;
                    let is_at_risk = bare.len() >= LEAST_LINE_BYTES && !survey.visible_lines[*line as usize];
                    let edit = probability(text_odds + features.dot(&weights.line));
                    is_at_risk.then(|| observer.line(bare, &general, features));
                    names.count(source, *line, features, text_chance);
                    let is_verdict = kind == Kind::Output && at + verdict::TAIL_LINES >= source.lines.len();
                    Worth {
                        line: *line,
                        edit: if is_at_risk { EDIT * edit } else { 0.0 },
                        error: if errors.contains(&at) { ERROR * recency } else { 0.0 },
                        wish: WISHED_LINE * wish(line).max(0.0)
                            + WISHED_CHARACTER * target_wish.max(0.0) * bare.len() as f32,
                        recency: recency * (CHARACTER * bare.len() as f32 + if is_verdict { VERDICT } else { 0.0 }),
                    }
                };
                let lines = source.lines.iter().zip(&features).enumerate().map(worth).collect();
                let trust = match kind {
                    _ if target_wish < 0.0 => UNWANTED,
                    Kind::Read | Kind::Written if story.is_superseded(step) => SUPERSEDED,
                    Kind::Replaced => SUPERSEDED,
                    Kind::Read if story.is_stale(step) => STALE,
                    _ => 1.0,
                };
                texts.push(Appraised {
                    draft,
                    text,
                    lines,
                    passages: passages::split(&drafts[draft].texts[text]),
                    trust,
                });
            }
        }

        let mut chances = vec![0.0; index.words.len()];
        for (word, features) in names.features() {
            observer.name(index.words[word].text, &features);
            chances[word] = probability(features.dot(if index.words[word].text.contains('/') {
                &weights.path
            } else {
                &weights.name
            }));
        }
        let (mut names, mut name_starts) = (Vec::new(), vec![0]);
        for line in 0..index.lines.len() as u32 {
            names.extend(index.spelled_by(line).filter(|word| chances[*word] > 0.0).map(|word| word as u32));
            name_starts.push(names.len() as u32);
        }
        Self { texts, chances, visible_lines: survey.visible_lines.clone(), names, name_starts }
    }

    pub fn names_in(&self, line: u32) -> impl Iterator<Item = usize> {
        let (start, end) = (self.name_starts[line as usize], self.name_starts[line as usize + 1]);
        self.names[start as usize..end as usize].iter().map(|word| *word as usize)
    }
}
