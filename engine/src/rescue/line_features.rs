//! The features of the line model, which says where the next edits will fall.

use foldhash::{HashMap, HashMapExt};
use typed_index_collections::TiVec;

use super::call_history::FileHistory;
use super::mentions::{Mentions, recency};
use super::text_index::{IndexedText, TextIndex};
use super::weights::{LineFeatures, TextFeatures, flag};
use super::word_index::{LineId, Word, WordId};
use super::words::{LEAST_LINE_BYTES, stem};
use crate::conversation::CallId;
use crate::hosts::is_prose_file;
use crate::hosts::{CallKind, Change, TextKind};
use crate::prune::draft_text::DraftText;
use crate::text::tail;

/// The share of a line's feature that reaches the next line.
const SPREAD: f32 = 0.85;
/// Reads within this many calls of each other are assumed to serve one purpose.
const BATCH_CALLS: usize = 4;
/// The weight of a neighbour in a line's topic.
const SMOOTHING: f32 = 0.75;
const DECLARATIONS: [&str; 11] =
    ["pub", "export ", "def", "fn ", "func", "class ", "async ", "interface ", "type ", "struct ", "##"];
const IMPORTS: [&str; 8] = ["import ", "from ", "use ", "using ", "#include", "require", "alias ", "pub use "];

/// What is known of a distinct line, wherever it stands.
#[derive(Clone, Copy, Default)]
struct LineHistory {
    /// The mentions of the line's words. Rare words count for more.
    mentions: Mentions,
    topic_asked: f32,
    copies: u32,
    /// The recency of the last edit that had it on either side.
    edited: f32,
    /// The last edit that took it out for good.
    removed_by: Option<CallId>,
}

pub(super) struct LineFeatureFinder<'i, 'c, 'a> {
    index: &'i TextIndex<'c, 'a>,
    lines: TiVec<LineId, LineHistory>,
    /// The last two files that changed in each folder, with the recency of the change.
    changed_in_folder: HashMap<&'a str, [(&'a str, f32); 2]>,
    /// By a file's stem: the line numbers that output gave with it, and how recently.
    cited: HashMap<&'a str, HashMap<u32, f32>>,
}

impl<'i, 'c, 'a> LineFeatureFinder<'i, 'c, 'a> {
    pub fn new(index: &'i TextIndex<'c, 'a>) -> Self {
        let TextIndex { words, history, .. } = index;
        let rarity = |word: &Word| (3.0 / word.lines as f32).sqrt().min(1.0) * if word.is_name { 1.0 } else { 0.5 };
        let rarities: TiVec<WordId, f32> = words.words.iter().map(rarity).collect();
        let line_history = |line: LineId| {
            let mut mentions = Mentions::default();
            let mut asked = 0.0;
            for word in words.words_of(line) {
                mentions = mentions.merged(index.mentions[word], rarities[word]);
                asked += index.topics[word].asked;
            }
            LineHistory { mentions, topic_asked: asked / (1.0 + asked), ..LineHistory::default() }
        };
        let lines = words.lines.keys().map(line_history).collect();
        let mut finder = Self { index, lines, changed_in_folder: HashMap::new(), cited: HashMap::new() };
        for text in &index.texts {
            finder.add_text(text);
        }
        for (id, call) in history.calls.iter_enumerated().filter(|(_, call)| call.changed_a_file()) {
            let path = call.info.path.unwrap_or_default();
            let [newest, other] = finder.changed_in_folder.entry(folder(path)).or_default();
            if newest.0 != path {
                *other = *newest;
            }
            *newest = (path, recency(history.age(id)));
        }
        finder
    }

    fn add_text(&mut self, text: &IndexedText) {
        let TextIndex { words, history, .. } = self.index;
        let call = &history.calls[text.call];
        let recency = recency(history.age(text.call));
        let is_edit = matches!(call.info.kind, CallKind::ChangeFile(Change::Parts(_)));
        for id in &text.lines {
            let line = &mut self.lines[*id];
            line.copies += 1;
            match text.kind {
                TextKind::Replaced if call.changed_a_file() => {
                    line.removed_by = Some(text.call);
                    line.edited = recency;
                }
                TextKind::Written if is_edit => {
                    line.removed_by = None;
                    line.edited = recency;
                }
                TextKind::Output | TextKind::Report => {
                    if let Some((file, number)) = citation(words.lines[*id].text) {
                        self.cited.entry(file).or_default().insert(number, recency);
                    }
                }
                _ => {}
            }
        }
    }

    /// The features that all lines of a text share.
    pub fn of_text(&self, text: &IndexedText) -> TextFeatures {
        let TextIndex { history, words, topics, .. } = self.index;
        let age = history.age(text.call);
        let general = TextFeatures {
            bias: 1.0,
            is_read: flag(text.kind == TextKind::Read),
            is_written: flag(text.kind == TextKind::Written),
            is_replaced: flag(text.kind == TextKind::Replaced),
            is_output: flag(text.kind == TextKind::Output),
            age: age.ln_1p(),
            file_age: age.ln_1p(),
            size: (text.bytes as f32 / 1_000.0).ln_1p(),
            in_this_turn: flag(age < self.index.turn_calls),
            ..TextFeatures::default()
        };
        let is_file_text = matches!(text.kind, TextKind::Read | TextKind::Written | TextKind::Replaced);
        let Some(file) = history.file(text.call).filter(|_| is_file_text) else { return general };

        let mentions = self.index.mentions_of_file(file.path);
        let changed_nearby = self.changed_in_folder.get(folder(file.path)).into_iter().flatten();
        let neighbour = changed_nearby.into_iter().find(|(other, _)| *other != file.path);
        let change_recency = |file: &FileHistory| file.last_change.map_or(0.0, |change| recency(history.age(change)));
        let at = usize::from(text.call);
        let batch = (at.saturating_sub(BATCH_CALLS)..history.calls.len().min(at + BATCH_CALLS + 1)).map(CallId::from);
        let changed_of_batch = batch.filter(|call| history.is_stale(*call)).filter_map(|call| history.file(call));
        let is_unchanged_since = file.last_change.is_none_or(|change| change < text.call);
        TextFeatures {
            is_partial_read: flag(history.calls[text.call].info.kind == CallKind::ReadFile { is_partial: true }),
            is_superseded: flag(history.is_superseded(text.call)),
            file_age: history.age(file.last_call).ln_1p(),
            file_changes: (file.changes as f32).ln_1p(),
            file_reads: (file.reads as f32).ln_1p(),
            file_change_recency: change_recency(file),
            file_changed_since: flag(file.last_change > Some(text.call)),
            folder_change_recency: neighbour.map_or(0.0, |(_, recency)| *recency),
            file_said: mentions.said,
            file_planned: mentions.planned,
            file_topic: words.find(file.path).map_or(0.0, |word| (topics[word].said + topics[word].asked).ln_1p()),
            file_sought: mentions.sought,
            file_printed: mentions.printed,
            file_pending: flag(file.changes == 0) * mentions.planned,
            batch_changed: flag(is_unchanged_since) * changed_of_batch.map(change_recency).fold(0.0, f32::max),
            file_is_prose: flag(is_prose_file(file.path)),
            ..general
        }
    }

    /// Replaces `features` by those of each line of a text.
    pub fn of_lines(&self, text: &IndexedText, draft_text: &DraftText, features: &mut Vec<LineFeatures>) {
        let cited = self.index.history.file(text.call).and_then(|file| self.cited.get(stem(file.path)));
        let count = text.lines.len();
        let mut numbers = draft_text.line_numbers(self.index.history.calls[text.call].info.first_line);
        features.clear();
        for (at, id) in text.lines.iter().enumerate() {
            let line = &self.lines[*id];
            let bare = self.index.words.lines[*id].text;
            let citation = cited.and_then(|cited| cited.get(&numbers.next()??));
            let Mentions { said, planned, sought, printed, written, removed, .. } = line.mentions;
            features.push(LineFeatures {
                said,
                planned,
                sought,
                printed: if text.kind == TextKind::Output { 0.0 } else { printed },
                written: if text.kind == TextKind::Written { 0.0 } else { written },
                removed,
                topic_asked: line.topic_asked,
                is_gone: flag(line.removed_by >= Some(text.call)),
                near_edit: if bare.len() >= LEAST_LINE_BYTES { line.edited } else { 0.0 },
                near_cited: citation.copied().unwrap_or(0.0),
                is_import: flag(IMPORTS.iter().any(|word| bare.starts_with(word))),
                is_declaration: flag(DECLARATIONS.iter().any(|word| bare.starts_with(word))),
                near_end: 4.0 / (3 + count - at) as f32,
                length: bare.len().min(160) as f32 / 80.0,
                copies: 1.0 - 1.0 / line.copies as f32,
            });
        }
        for at in 1..count {
            spread_to_neighbour(features[at - 1], &mut features[at]);
        }
        for at in (1..count).rev() {
            spread_to_neighbour(features[at], &mut features[at - 1]);
        }
    }
}

/// Passes a line's features on to its neighbour, since an edit is as often near a mentioned line as on it.
fn spread_to_neighbour(from: LineFeatures, to: &mut LineFeatures) {
    // Taking the epsilon off lets a value reach zero, where it would otherwise pass through slow subnormal floats.
    let spread = |to: &mut f32, from: f32| *to = to.max(from * SPREAD - f32::EPSILON);
    spread(&mut to.said, from.said);
    spread(&mut to.planned, from.planned);
    spread(&mut to.sought, from.sought);
    spread(&mut to.printed, from.printed);
    spread(&mut to.written, from.written);
    spread(&mut to.removed, from.removed);
    spread(&mut to.near_edit, from.near_edit);
    spread(&mut to.near_cited, from.near_cited);
    to.topic_asked += (from.topic_asked - to.topic_asked) * SMOOTHING;
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The first `file.ext:12` or `file.ext(12,` of a line, as the file's stem and the number.
fn citation(line: &str) -> Option<(&str, u32)> {
    memchr::memchr2_iter(b':', b'(', line.as_bytes()).find_map(|at| {
        let number = line[at + 1..].split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
        let file = tail(&line[..at], 80).rsplit([' ', '`', '(']).next()?;
        file.contains('.').then(|| (stem(file), number))
    })
}
