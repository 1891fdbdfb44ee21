//! Numbers every distinct line and word, so that the rest of rescue works on small integers.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::words::{bare, each_word, is_name, parts_of_path};

pub(super) struct Word<'a> {
    pub text: &'a str,
    pub is_name: bool,
    /// The distinct lines that have it.
    pub lines: u32,
}

pub(super) struct Line<'a> {
    pub text: &'a str,
    words: Range<u32>,
}

pub(super) struct Index<'a> {
    pub words: Vec<Word<'a>>,
    pub lines: Vec<Line<'a>>,
    word_ids: HashMap<&'a str, u32>,
    line_ids: HashMap<&'a str, u32>,
    /// The words of all lines, end to end.
    spelled: Vec<u32>,
    /// For each word, a range of `spelled` with the known words that are part of it.
    parts: Vec<Range<u32>>,
}

impl<'a> Index<'a> {
    pub fn for_chars(chars: usize) -> Self {
        let (lines, words) = (chars / 50, chars / 40);
        Self {
            words: Vec::with_capacity(words),
            lines: Vec::with_capacity(lines),
            word_ids: HashMap::with_capacity(words),
            line_ids: HashMap::with_capacity(lines),
            spelled: Vec::with_capacity(chars / 10),
            parts: Vec::new(),
        }
    }

    /// The number of a line, which ignores its gutter and indentation.
    pub fn add(&mut self, line: &'a str) -> u32 {
        let text = bare(line);
        *self.line_ids.entry(text).or_insert_with(|| {
            let start = self.spelled.len() as u32;
            each_word(text, |word| {
                let id = *self.word_ids.entry(word).or_insert_with(|| {
                    self.words.push(Word { text: word, is_name: is_name(word), lines: 0 });
                    self.words.len() as u32 - 1
                });
                self.words[id as usize].lines += 1;
                self.spelled.push(id);
            });
            self.lines.push(Line { text, words: start..self.spelled.len() as u32 });
            self.lines.len() as u32 - 1
        })
    }

    /// Links each path to its parts. It comes after the last [`Index::add`].
    pub fn link_paths(&mut self) {
        for word in &self.words {
            let start = self.spelled.len() as u32;
            if word.text.contains('/') {
                self.spelled.extend(parts_of_path(word.text).filter_map(|part| self.word_ids.get(part)));
            }
            self.parts.push(start..self.spelled.len() as u32);
        }
    }

    pub fn find(&self, word: &str) -> Option<usize> {
        self.word_ids.get(word).map(|id| *id as usize)
    }

    pub fn words_of(&self, line: u32) -> impl Iterator<Item = usize> {
        self.ids(&self.lines[line as usize].words)
    }

    /// The line's words, each path followed by its parts.
    pub fn spelled_by(&self, line: u32) -> impl Iterator<Item = usize> {
        self.words_of(line).flat_map(|word| [word].into_iter().chain(self.ids(&self.parts[word])))
    }

    fn ids(&self, range: &Range<u32>) -> impl Iterator<Item = usize> + use<'_> {
        self.spelled[range.start as usize..range.end as usize].iter().map(|id| *id as usize)
    }
}
