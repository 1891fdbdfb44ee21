//! One pass over the conversation: its texts as numbered lines, what stays visible, and where each word was mentioned.

use foldhash::HashSet;
use typed_index_collections::{TiVec, ti_vec};

use super::call_history::CallHistory;
use super::mentions::{Mentions, recency};
use super::topics::{self, Topic};
use super::word_index::{LineId, WordId, WordIndex};
use super::words::stem;
use crate::conversation::{CallId, Conversation, CuttableId};
use crate::hosts::TextKind;
use crate::hosts::user_rows;
use crate::prune::draft::Drafts;
use crate::prune::draft_text::TextId;
use crate::text::strings;

/// One string of a call's input, or its result.
pub(super) struct IndexedText {
    pub call: CallId,
    pub kind: TextKind,
    /// The draft and which of its texts this is; `None` for what no prune touches.
    pub in_draft: Option<(CuttableId, TextId)>,
    pub lines: Vec<LineId>,
    pub bytes: usize,
}

pub(super) struct TextIndex<'c, 'a> {
    pub history: CallHistory<'c, 'a>,
    pub words: WordIndex<'a>,
    /// In order, so those of one call are together.
    pub texts: Vec<IndexedText>,
    pub mentions: TiVec<WordId, Mentions>,
    pub topics: TiVec<WordId, Topic>,
    /// Whether each word stands in prose or in a call that stays.
    pub visible_words: TiVec<WordId, bool>,
    pub visible_lines: TiVec<LineId, bool>,
    /// How many calls came after the last prompt.
    pub turn_calls: f32,
}

impl<'c, 'a> TextIndex<'c, 'a> {
    pub fn new(conversation: &'c Conversation<'a>, drafts: &Drafts<'a>) -> Self {
        let history = CallHistory::new(conversation);
        let mut words = WordIndex::for_chars(conversation.chars());
        let texts = index_calls(&history, drafts, &mut words);
        let rows = conversation.rows.iter().enumerate().filter(|(_, row)| !row.text.is_empty());
        let prose: Vec<(usize, Vec<LineId>)> =
            rows.map(|(at, row)| (at, row.text.lines().map(|line| words.add(line, None)).collect())).collect();
        words.link_paths();

        // A remark that led to no call, such as thanks, sets no new task.
        let last_call = conversation.rows.iter().rposition(|row| !row.tool_uses.is_empty()).unwrap_or(0);
        let last_prompt = conversation.rows[..last_call].iter().rposition(|row| user_rows::typed(row).is_some());
        let mut index = Self {
            mentions: ti_vec![Mentions::default(); words.words.len()],
            visible_words: ti_vec![false; words.words.len()],
            visible_lines: ti_vec![false; words.lines.len()],
            turn_calls: history.age_of_row(last_prompt.unwrap_or(0)),
            texts: Vec::new(),
            topics: TiVec::new(),
            history,
            words,
        };
        for (row, lines) in &prose {
            let said = recency(index.history.age_of_row(*row));
            // The prompts of the current task do not fade with age.
            let is_current = Some(*row) >= last_prompt && user_rows::typed(&conversation.rows[*row]).is_some();
            let asked = if is_current { 1.0 } else { 0.0 };
            index.mention(lines, Mentions { said, planned: asked, asked, ..Mentions::default() }, |_| true);
            index.mark_visible(lines);
        }
        for call in texts.chunk_by(|one, next| one.call == next.call) {
            index.mention_call(call);
            for text in call.iter().filter(|text| text.in_draft.is_none()) {
                index.mark_visible(&text.lines);
            }
        }
        Self { texts, topics: topics::of_words(&index.words, &index.mentions), ..index }
    }

    /// The mentions of a file's name, bare or in a path.
    pub fn mentions_of_file(&self, path: &str) -> Mentions {
        let word = self.words.find(stem(path)).or_else(|| self.words.find(path));
        word.map_or_else(Mentions::default, |word| self.mentions[word])
    }

    fn mention_call(&mut self, texts: &[IndexedText]) {
        let age = self.history.age(texts[0].call);
        let now = recency(age);
        let none = Mentions::default();
        // A word on both sides of an edit was neither written nor removed.
        let is_edit = texts.iter().any(|text| text.kind == TextKind::Replaced);
        let words_in = |kind: TextKind| -> HashSet<WordId> {
            let lines = texts.iter().filter(|text| is_edit && text.kind == kind).flat_map(|text| &text.lines);
            lines.flat_map(|line| self.words.words_of(*line)).collect()
        };
        let old = words_in(TextKind::Replaced);
        let new = words_in(TextKind::Written);
        for IndexedText { kind, lines, .. } in texts {
            match kind {
                TextKind::Command => self.mention(lines, Mentions { sought: now, ..none }, |_| true),
                TextKind::Output => self.mention(lines, Mentions { printed: now, ..none }, |_| true),
                // A plan is carried out over many calls, so it ages more slowly.
                TextKind::Brief | TextKind::Report => {
                    self.mention(lines, Mentions { planned: recency(age / 4.0), ..none }, |_| true);
                }
                TextKind::Written => {
                    self.mention(lines, Mentions { written: now, ..none }, |word| !old.contains(&word))
                }
                TextKind::Replaced => {
                    self.mention(lines, Mentions { removed: now, ..none }, |word| !new.contains(&word))
                }
                TextKind::Read | TextKind::Path | TextKind::Other => {}
            }
        }
    }

    fn mention(&mut self, lines: &[LineId], mentions: Mentions, counts: impl Fn(WordId) -> bool) {
        for line in lines {
            for word in self.words.words_and_path_parts(*line).filter(|word| counts(*word)) {
                self.mentions[word] = self.mentions[word].merged(mentions, 1.0);
            }
        }
    }

    fn mark_visible(&mut self, lines: &[LineId]) {
        for line in lines {
            self.visible_lines[*line] = true;
            for word in self.words.words_and_path_parts(*line) {
                self.visible_words[word] = true;
            }
        }
    }
}

fn index_calls<'a>(history: &CallHistory<'_, 'a>, drafts: &Drafts<'a>, words: &mut WordIndex<'a>) -> Vec<IndexedText> {
    let mut texts = Vec::new();
    for (id, call) in history.calls.iter_enumerated() {
        let mut add =
            |key: Option<&str>, in_draft: Option<(CuttableId, TextId)>, lines: &mut dyn Iterator<Item = &'a str>| {
                let kind = call.text_kind(key);
                let gutter = call.gutter(key);
                let mut text =
                    IndexedText { call: id, kind, in_draft, lines: Vec::with_capacity(lines.size_hint().0), bytes: 0 };
                for line in lines {
                    text.bytes += line.len() + 1;
                    text.lines.push(words.add(line, gutter));
                }
                texts.push(text);
            };
        if let Some(draft) = call.cuttable.filter(|draft| drafts[*draft].call.pinned.is_none()) {
            for (text_id, text) in drafts[draft].texts.iter_enumerated() {
                let mut lines = text.lines.iter().map(|line| if line.is_marker { "" } else { line.text });
                add(text.key, Some((draft, text_id)), &mut lines);
            }
        } else {
            let inputs = strings(&call.tool_use.input).into_iter().map(|(key, text)| (Some(key), text));
            for (key, text) in inputs.chain(call.result.map(|result| (None, result.text.as_str()))) {
                add(key, None, &mut text.lines());
            }
        }
    }
    texts
}
