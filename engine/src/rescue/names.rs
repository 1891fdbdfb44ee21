//! The features of the name model, which says which paths, identifiers and ids later calls will use.

use super::edits::flag;
use super::index::Word;
use super::story::Kind;
use super::survey::{Heat, Source, Survey, warmth};
use super::weights::{LineFeatures, NameFeatures};

/// The least odds that count, which keeps their logarithm finite.
const LEAST_ODDS: f32 = 1e-5;

/// Where a name has stood.
#[derive(Clone, Default)]
struct Tally {
    last_step: usize,
    last_file: Option<usize>,
    last_typed: Option<usize>,
    calls: u32,
    files: u32,
    times_typed: u32,
    least_bytes: usize,
    is_touched_file: bool,
    in_read: f32,
    in_import: f32,
    in_declaration: f32,
    in_changed_file: f32,
    in_report: f32,
    near: Heat,
    text_odds: f32,
}

pub(super) struct Names<'s, 'a> {
    survey: &'s Survey<'a>,
    /// By word: its place among the tallies, if it is a name that a prune could lose.
    places: Vec<Option<u32>>,
    tallies: Vec<Tally>,
}

impl<'s, 'a> Names<'s, 'a> {
    pub fn new(survey: &'s Survey<'a>) -> Self {
        let mut count = 0;
        let place = |(word, visible): (&Word, &bool)| {
            let is_at_risk = word.is_name && !visible;
            count += u32::from(is_at_risk);
            is_at_risk.then(|| count - 1)
        };
        let places = survey.index.words.iter().zip(&survey.visible_words).map(place).collect();
        Self { survey, places, tallies: vec![Tally::default(); count as usize] }
    }

    /// Counts the names of one line. Lines come oldest first, with what the line model made of them.
    pub fn count(&mut self, source: &Source, line: u32, features: &LineFeatures, text_odds: f32) {
        let Survey { index, story, .. } = self.survey;
        let (file, heat) = (story.steps[source.step].file, warmth(story.age(source.step) / 4.0));
        let is_typed = matches!(source.kind, Kind::Written | Kind::Path | Kind::Command | Kind::Brief);
        let LineFeatures { planned, sought, .. } = *features;
        for place in index.words_of(line).filter_map(|word| self.places[word]) {
            let tally = &mut self.tallies[place as usize];
            tally.least_bytes = if tally.calls == 0 { source.bytes } else { tally.least_bytes.min(source.bytes) };
            tally.calls += u32::from(tally.calls == 0 || tally.last_step != source.step);
            tally.last_step = source.step;
            tally.files += u32::from(file.is_some() && tally.last_file != file);
            tally.last_file = file.or(tally.last_file);
            tally.times_typed += u32::from(is_typed && tally.last_typed.replace(source.step) != Some(source.step));
            tally.is_touched_file |= source.kind == Kind::Path;
            match source.kind {
                Kind::Read => tally.in_read = heat,
                Kind::Report => tally.in_report = heat,
                _ => {}
            }
            tally.in_import = tally.in_import.max(features.is_import);
            tally.in_declaration = tally.in_declaration.max(features.is_declaration);
            tally.in_changed_file =
                tally.in_changed_file.max(flag(story.file(source.step).is_some_and(|file| file.changes > 0)));
            tally.near = tally.near.merged(Heat { planned, sought, ..Heat::default() }, 1.0);
            tally.text_odds = tally.text_odds.max(text_odds);
        }
    }

    /// Each name at risk, by its word's number.
    pub fn features(&self) -> impl Iterator<Item = (usize, NameFeatures)> {
        let Survey { index, story, heat, topics, .. } = self.survey;
        let tallies =
            self.places.iter().enumerate().filter_map(|(word, place)| Some((word, &self.tallies[(*place)? as usize])));
        tallies.map(move |(word, tally)| {
            let (text, heat) = (index.words[word].text, heat[word]);
            let features = NameFeatures {
                bias: 1.0,
                is_touched_file: flag(tally.is_touched_file),
                is_absolute: flag(text.starts_with('/')),
                has_digits: flag(text.bytes().filter(u8::is_ascii_digit).count() >= 3),
                is_shouted: flag(!text.bytes().any(|byte| byte.is_ascii_lowercase())),
                length: (text.len() as f32 / 8.0).ln(),
                age: story.age(tally.last_step).ln_1p(),
                lines: (index.words[word].lines as f32).ln(),
                calls: (tally.calls.max(1) as f32).ln(),
                files: (tally.files as f32).ln_1p(),
                times_typed: (tally.times_typed as f32).ln_1p(),
                text_size: (tally.least_bytes as f32 / 1_000.0).ln_1p(),
                in_read: tally.in_read,
                in_import: tally.in_import,
                in_declaration: tally.in_declaration,
                in_changed_file: tally.in_changed_file,
                in_report: tally.in_report,
                planned: heat.planned,
                sought: heat.sought,
                printed: heat.printed,
                written: heat.written,
                removed: heat.removed,
                topic_asked: topics[word].asked,
                near_planned: tally.near.planned,
                near_sought: tally.near.sought,
                text_odds: (tally.text_odds / LEAST_ODDS).ln_1p(),
            };
            (word, features)
        })
    }
}
