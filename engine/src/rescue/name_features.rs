//! The features of the name model, which says which paths, identifiers and ids later calls will use.

use typed_index_collections::TiVec;

use super::call_history::FileId;
use super::mentions::recency;
use super::text_index::{IndexedText, TextIndex};
use super::weights::{LineFeatures, NameFeatures, flag};
use super::word_index::{LineId, WordId};
use crate::conversation::CallId;
use crate::hosts::TextKind;
use crate::ids::define_id;

/// The least chance that counts, which keeps its logarithm finite.
const LEAST_CHANCE: f32 = 1e-5;

define_id! {
    /// A name's place among those that a prune could lose.
    NameId
}

/// Where a name has stood. [`NameFeatures`] explains the fields.
#[derive(Clone, Default)]
struct NameHistory {
    last_call: Option<CallId>,
    last_file: Option<FileId>,
    last_typed_in: Option<CallId>,
    calls: u32,
    files: u32,
    times_typed: u32,
    smallest_text_bytes: usize,
    is_touched_file: bool,
    in_read: f32,
    in_import: f32,
    in_declaration: f32,
    in_changed_file: bool,
    in_report: f32,
    near_planned: f32,
    near_sought: f32,
    text_chance: f32,
}

pub(super) struct NameFeatureFinder<'i, 'c, 'a> {
    index: &'i TextIndex<'c, 'a>,
    name_ids: TiVec<WordId, Option<NameId>>,
    names: TiVec<NameId, NameHistory>,
}

impl<'i, 'c, 'a> NameFeatureFinder<'i, 'c, 'a> {
    pub fn new(index: &'i TextIndex<'c, 'a>) -> Self {
        let mut names = TiVec::new();
        let mut name_ids = TiVec::with_capacity(index.words.words.len());
        for (id, word) in index.words.words.iter_enumerated() {
            let could_be_lost = word.is_name && !index.visible_words[id];
            name_ids.push(if could_be_lost { Some(names.push_and_get_key(NameHistory::default())) } else { None });
        }
        Self { index, name_ids, names }
    }

    /// Counts the names of one line. Lines come oldest first, with what the line model made of them and their text.
    pub fn count(&mut self, text: &IndexedText, line: LineId, features: &LineFeatures, text_chance: f32) {
        let TextIndex { words, history, .. } = self.index;
        let call = Some(text.call);
        let file = history.file_ids[text.call];
        let recency = recency(history.age(text.call) / 4.0);
        let is_typed = matches!(text.kind, TextKind::Written | TextKind::Path | TextKind::Command | TextKind::Brief);
        for id in words.words_of(line).filter_map(|word| self.name_ids[word]) {
            let name = &mut self.names[id];
            if name.calls == 0 || text.bytes < name.smallest_text_bytes {
                name.smallest_text_bytes = text.bytes;
            }
            if name.last_call != call {
                name.last_call = call;
                name.calls += 1;
            }
            if file.is_some() && name.last_file != file {
                name.last_file = file;
                name.files += 1;
            }
            if is_typed && name.last_typed_in != call {
                name.last_typed_in = call;
                name.times_typed += 1;
            }
            match text.kind {
                TextKind::Path => name.is_touched_file = true,
                TextKind::Read => name.in_read = recency,
                TextKind::Report => name.in_report = recency,
                _ => {}
            }
            name.in_import = name.in_import.max(features.is_import);
            name.in_declaration = name.in_declaration.max(features.is_declaration);
            name.in_changed_file |= history.file(text.call).is_some_and(|file| file.changes > 0);
            name.near_planned = name.near_planned.max(features.planned);
            name.near_sought = name.near_sought.max(features.sought);
            name.text_chance = name.text_chance.max(text_chance);
        }
    }

    /// Each name that a prune could lose.
    pub fn features(&self) -> impl Iterator<Item = (WordId, NameFeatures)> {
        let TextIndex { words, history, mentions, topics, .. } = self.index;
        let names = self.name_ids.iter_enumerated().filter_map(|(word, id)| Some((word, &self.names[(*id)?])));
        names.map(move |(word, name)| {
            let text = words.words[word].text;
            let mentions = mentions[word];
            let features = NameFeatures {
                bias: 1.0,
                is_touched_file: flag(name.is_touched_file),
                is_absolute: flag(text.starts_with('/')),
                has_digits: flag(text.bytes().filter(u8::is_ascii_digit).count() >= 3),
                is_shouted: flag(!text.bytes().any(|byte| byte.is_ascii_lowercase())),
                length: (text.len() as f32 / 8.0).ln(),
                age: name.last_call.map_or(0.0, |call| history.age(call)).ln_1p(),
                lines: (words.words[word].lines as f32).ln(),
                calls: (name.calls.max(1) as f32).ln(),
                files: (name.files as f32).ln_1p(),
                times_typed: (name.times_typed as f32).ln_1p(),
                text_size: (name.smallest_text_bytes as f32 / 1_000.0).ln_1p(),
                in_read: name.in_read,
                in_import: name.in_import,
                in_declaration: name.in_declaration,
                in_changed_file: flag(name.in_changed_file),
                in_report: name.in_report,
                planned: mentions.planned,
                sought: mentions.sought,
                printed: mentions.printed,
                written: mentions.written,
                removed: mentions.removed,
                topic_asked: topics[word].asked,
                near_planned: name.near_planned,
                near_sought: name.near_sought,
                text_odds: (name.text_chance / LEAST_CHANCE).ln_1p(),
            };
            (word, features)
        })
    }
}
