//! Numbers every distinct line and word, so that the rest of rescue works on small integers.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use typed_index_collections::TiVec;

use super::words::{bare, each_word, is_name, parts_of_path};
use crate::hosts::Gutter;
use crate::ids::define_id;

define_id! {
    /// A distinct word.
    pub(super) WordId
}
define_id! {
    /// A distinct line, whatever its gutter and indentation.
    pub(super) LineId
}

/// Bounds the index's memory: it takes at most one new word for this many bytes of text. Ordinary text stays under
/// that, so only a long run of numbers or ids loses words.
const BYTES_PER_WORD: usize = 32;
const WORDS_TO_START_WITH: usize = 8_000;

pub(super) struct Word<'a> {
    pub text: &'a str,
    pub is_name: bool,
    /// How many distinct lines have it.
    pub lines: u32,
}

pub(super) struct Line<'a> {
    pub text: &'a str,
    /// A range of [`WordIndex::word_lists`].
    words: Range<u32>,
}

pub(super) struct WordIndex<'a> {
    pub words: TiVec<WordId, Word<'a>>,
    pub lines: TiVec<LineId, Line<'a>>,
    word_ids: HashMap<&'a str, WordId>,
    line_ids: HashMap<&'a str, LineId>,
    /// The words of every line and the parts of every path, in one flat list to save an allocation for each.
    word_lists: Vec<WordId>,
    /// The known words that are part of each path, as a range of `word_lists`.
    path_parts: TiVec<WordId, Range<u32>>,
    bytes_added: usize,
}

impl<'a> WordIndex<'a> {
    /// With room for a usual conversation of this size.
    pub fn for_chars(chars: usize) -> Self {
        let lines = chars / 50;
        let words = chars / 40;
        Self {
            words: TiVec::with_capacity(words),
            lines: TiVec::with_capacity(lines),
            word_ids: HashMap::with_capacity(words),
            line_ids: HashMap::with_capacity(lines),
            word_lists: Vec::with_capacity(chars / 10),
            path_parts: TiVec::new(),
            bytes_added: 0,
        }
    }

    pub fn add(&mut self, line: &'a str, gutter: Option<Gutter>) -> LineId {
        self.bytes_added += line.len();
        let most_words = WORDS_TO_START_WITH + self.bytes_added / BYTES_PER_WORD;
        let text = bare(line, gutter);
        *self.line_ids.entry(text).or_insert_with(|| {
            let start = self.word_lists.len() as u32;
            each_word(text, |word| {
                let id = match self.word_ids.entry(word) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(_) if self.words.len() >= most_words => return,
                    Entry::Vacant(new) => {
                        *new.insert(self.words.push_and_get_key(Word { text: word, is_name: is_name(word), lines: 0 }))
                    }
                };
                self.words[id].lines += 1;
                self.word_lists.push(id);
            });
            self.lines.push_and_get_key(Line { text, words: start..self.word_lists.len() as u32 })
        })
    }

    /// Links each path to its parts. It comes after the last [`WordIndex::add`].
    pub fn link_paths(&mut self) {
        for word in &self.words {
            let start = self.word_lists.len() as u32;
            if word.text.contains('/') {
                self.word_lists.extend(parts_of_path(word.text).filter_map(|part| self.word_ids.get(part)));
            }
            self.path_parts.push(start..self.word_lists.len() as u32);
        }
    }

    pub fn find(&self, word: &str) -> Option<WordId> {
        self.word_ids.get(word).copied()
    }

    pub fn words_of(&self, line: LineId) -> impl Iterator<Item = WordId> {
        self.list(&self.lines[line].words)
    }

    /// The line's words, each path followed by its parts.
    pub fn words_and_path_parts(&self, line: LineId) -> impl Iterator<Item = WordId> {
        self.words_of(line).flat_map(|word| [word].into_iter().chain(self.list(&self.path_parts[word])))
    }

    fn list(&self, range: &Range<u32>) -> impl Iterator<Item = WordId> + use<'_> {
        self.word_lists[range.start as usize..range.end as usize].iter().copied()
    }
}
