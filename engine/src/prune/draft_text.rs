//! One text of a call while it is being cut: which of its lines stay, and what they and the markers between cost.

use std::ops::Range;

use super::{headings, long_lines, short_lines};
use crate::hosts::{Gutter, TextKind};
use crate::ids::define_id;
use crate::note::{ELLIPSIS, Marker, lines_cut};
use crate::text::{chars, escaped_chars};

/// The longest chain: a block's two fences, a section, a file, and two tags.
const MOST_NEEDED_LINES: usize = 6;

define_id! {
    /// A text's place in its call: the input's strings in order, then the result.
    pub(crate) TextId
}

/// A line, a piece of a very long one, or a run of very short ones.
pub(crate) struct DraftLine<'a> {
    pub text: &'a str,
    /// The most characters that it takes with its line break, as escaped in JSON if it is part of an input.
    pub cost: u32,
    /// It is an earlier compaction's marker, which is never kept as text.
    pub is_marker: bool,
    pub kept: bool,
    pub(super) starts_line: bool,
    pub(super) ends_line: bool,
}

/// One string of a call's input, or its result.
pub(crate) struct DraftText<'a> {
    /// The input's key; `None` for the result.
    pub key: Option<&'a str>,
    pub kind: TextKind,
    /// How it numbers a file's lines, if it is a read.
    pub gutter: Option<Gutter>,
    pub lines: Vec<DraftLine<'a>>,
    pub source: &'a str,
    /// For each line, another that has to stay with it, or itself. Empty if no line needs another.
    needed_lines: Vec<u32>,
    /// The most that a marker in this text costs.
    pub(super) marker_cost: usize,
    pub(super) tally: Tally,
}

/// What is left of one or more texts.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The runs of lines that are not kept. Each gets a marker.
    pub gaps: usize,
    /// The characters of the kept lines and the markers.
    pub cost: usize,
}

impl Tally {
    /// This sum, with one of its parts changed.
    pub fn replacing(self, old: Self, new: Self) -> Self {
        Self { gaps: self.gaps - old.gaps + new.gaps, cost: self.cost - old.cost + new.cost }
    }
}

impl<'a> DraftText<'a> {
    /// A text of which no line is kept yet. Only in one that `was_cut_before` is a marker fjcd's own.
    pub(super) fn new(key: Option<&'a str>, kind: TextKind, source: &'a str, was_cut_before: bool) -> Self {
        let line_break = if key.is_some() { 2 } else { 1 };
        let mut draft_lines = Vec::new();
        let mut longest_gap = Marker::default();
        // What a command did is judged line by line.
        let has_runs = kind != TextKind::Command && short_lines::are_many(source);
        let is_fjcds = |line: &str| was_cut_before && (line.contains(ELLIPSIS) || Marker::read(line).is_some());
        for line in short_lines::runs(source, |line| has_runs && !is_fjcds(line)) {
            let earlier_gap = if was_cut_before { Marker::read(line) } else { None };
            let line_count = if has_runs { 1 + line_breaks(line) } else { 1 };
            longest_gap.lines += earlier_gap.map_or(line_count, |gap| gap.lines);
            longest_gap.chars += earlier_gap.map_or(line.len(), |gap| gap.chars);
            let mut end = 0;
            for text in long_lines::pieces(line) {
                let ellipses = if text.len() < line.len() { 2 } else { 0 };
                let cost = if key.is_some() { escaped_chars(text) } else { chars(text) } + line_break + ellipses;
                let starts_line = end == 0;
                end += text.len();
                let is_marker = earlier_gap.is_some();
                let ends_line = end == line.len();
                draft_lines.push(DraftLine { text, cost: cost as u32, is_marker, kept: false, starts_line, ends_line });
            }
        }
        draft_lines.shrink_to_fit();
        let lines = draft_lines;
        let may_cut_in_a_line = lines.iter().any(|line| !line.ends_line || line.is_marker);
        longest_gap.lines = if may_cut_in_a_line { 0 } else { longest_gap.lines.max(2) };
        longest_gap.in_input = key.is_some();
        let marker_cost = chars(&longest_gap.write()) + line_break;
        let gaps = usize::from(!lines.is_empty());
        let tally = Tally { gaps, cost: gaps * marker_cost };
        Self { key, kind, gutter: None, lines, source, needed_lines: Vec::new(), marker_cost, tally }
    }

    /// From now on, a line that stays brings its heading and its fence along.
    pub(super) fn find_headings(&mut self, is_prose: bool) {
        self.needed_lines = headings::needed_lines(self.lines.iter().map(|line| line.text), self.gutter, is_prose);
    }

    /// The lines outside the range that have to stay with it, and do not yet.
    fn lines_needed_by(&self, range: &Range<usize>) -> Vec<usize> {
        let mut needed = Vec::new();
        if self.needed_lines.is_empty() || range.is_empty() {
            return needed;
        }
        // What the lines between need is in the range, or is needed by one of its ends.
        for mut at in [range.start, range.end - 1] {
            for _ in 0..MOST_NEEDED_LINES {
                at = self.needed_lines[at] as usize;
                if !range.contains(&at) && !self.lines[at].kept && !self.lines[at].is_marker && !needed.contains(&at) {
                    needed.push(at);
                }
            }
        }
        needed
    }

    pub fn all_lines(&self) -> Range<usize> {
        0..self.lines.len()
    }

    /// The lines that hold any of these bytes of the source.
    pub fn lines_at(&self, bytes: &Range<usize>) -> Range<usize> {
        let start_of = |line: &DraftLine| line.text.as_ptr().addr() - self.source.as_ptr().addr();
        let first = self.lines.partition_point(|line| start_of(line) + line.text.len() <= bytes.start);
        first..self.lines.partition_point(|line| start_of(line) < bytes.end).max(first)
    }

    /// The number that each line has in its file, where that is known. A read that shows none starts at `first_line`.
    pub fn line_numbers(&self, first_line: usize) -> impl Iterator<Item = Option<u32>> {
        let mut next = first_line;
        self.lines.iter().map(move |line| match self.gutter {
            Some(Gutter::Bare) => {
                let number = u32::try_from(next).ok();
                let cut = if line.is_marker { lines_cut(line.text) } else { None };
                next = next.saturating_add(cut.unwrap_or(usize::from(line.ends_line) + line_breaks(line.text)));
                number
            }
            gutter => gutter.unwrap_or(Gutter::Tab).split(line.text).0,
        })
    }

    pub fn cost_of(&self, lines: Range<usize>) -> usize {
        self.lines[lines].iter().map(|line| line.cost as usize).sum()
    }

    /// Keeps the lines of each gap that a marker would not make shorter.
    pub(super) fn close_small_gaps(&mut self) {
        for gap in self.gaps() {
            let has_marker = self.lines[gap.clone()].iter().any(|line| line.is_marker);
            if !has_marker && self.cost_of(gap.clone()) <= self.marker_cost && self.lines_needed_by(&gap).is_empty() {
                self.keep_only(gap);
            }
        }
    }

    fn gaps(&self) -> Vec<Range<usize>> {
        let mut gaps = Vec::with_capacity(self.tally.gaps);
        let mut start = 0;
        for run in self.lines.chunk_by(|one, next| one.kept == next.kept) {
            if !run[0].kept {
                gaps.push(start..start + run.len());
            }
            start += run.len();
        }
        gaps
    }

    /// Whether this compaction cuts a line of it.
    pub(super) fn is_cut_anew(&self) -> bool {
        self.lines.iter().any(|line| !line.kept && !line.is_marker)
    }

    /// The most that the tally would be, were these lines kept too, with those that they need.
    pub(super) fn tally_with(&self, range: Range<usize>) -> Tally {
        let needed = self.lines_needed_by(&range);
        let Tally { gaps, cost } = self.tally_with_only(range);
        let more: usize = needed.iter().map(|at| self.lines[*at].cost as usize + self.marker_cost).sum();
        Tally { gaps: gaps + needed.len(), cost: cost + more }
    }

    fn tally_with_only(&self, range: Range<usize>) -> Tally {
        let mut gaps = self.tally.gaps;
        let mut kept_cost = self.tally.cost - gaps * self.marker_cost;
        let mut after_gap = range.start > 0 && !self.lines[range.start - 1].kept;
        for at in range {
            let line = &self.lines[at];
            if !line.kept && !line.is_marker {
                // The line's gap goes, and what is left of it on either side is a gap of its own.
                let before_gap = self.lines.get(at + 1).is_some_and(|next| !next.kept);
                gaps = gaps + usize::from(after_gap) + usize::from(before_gap) - 1;
                kept_cost += line.cost as usize;
            }
            after_gap = line.is_marker;
        }
        Tally { gaps, cost: kept_cost + gaps * self.marker_cost }
    }

    pub(super) fn keep(&mut self, range: Range<usize>) {
        for at in self.lines_needed_by(&range) {
            self.keep_only(at..at + 1);
        }
        self.keep_only(range);
    }

    pub(super) fn keep_only(&mut self, range: Range<usize>) {
        self.tally = self.tally_with_only(range.clone());
        for line in &mut self.lines[range] {
            line.kept = !line.is_marker;
        }
    }

    /// Where a line starts in the source, in bytes.
    pub(super) fn offset(&self, line: usize) -> usize {
        self.lines[line].text.as_ptr().addr() - self.source.as_ptr().addr()
    }

    /// The text with a marker for each gap. The first `head_bytes` stay even if they end inside a line.
    /// `note` replaces one of the markers, or is added if there is none.
    pub(super) fn write(&self, head_bytes: usize, note: Option<Marker>) -> String {
        let gaps = self.gaps();
        // A note is longer than a plain marker, so it goes where there is more to hide than it takes.
        let is_long = |gap: &Range<usize>| self.cost_of(gap.clone()) > 4 * self.marker_cost;
        let longest = || (0..gaps.len()).max_by_key(|at| self.cost_of(gaps[*at].clone()));
        let noted_gap = gaps.iter().rposition(is_long).or_else(longest);

        let mut parts: Vec<String> = Vec::new();
        let mut next = 0;
        for (at, gap) in gaps.iter().enumerate() {
            let gap_start = self.offset(gap.start);
            let head_in_gap = if self.lines[gap.start].is_marker { 0 } else { head_bytes.saturating_sub(gap_start) };
            if next < gap.start || head_in_gap > 0 {
                parts.push(self.kept_text(next..gap.start, head_in_gap));
            }
            let marker = note.filter(|_| noted_gap == Some(at)).unwrap_or_default();
            parts.push(self.marker_for(gap.clone(), head_in_gap, marker).write());
            next = gap.end;
        }
        if next < self.lines.len() {
            parts.push(self.kept_text(next..self.lines.len(), 0));
        }
        if let Some(note) = note.filter(|_| gaps.is_empty()) {
            parts.push(note.write());
        }
        parts.join("\n")
    }

    /// These lines and `more` bytes of the next, with an ellipsis at an end that lies inside a line.
    fn kept_text(&self, lines: Range<usize>, more: usize) -> String {
        let (end, ends_line) = match more {
            0 => {
                (self.offset(lines.end - 1) + self.lines[lines.end - 1].text.len(), self.lines[lines.end - 1].ends_line)
            }
            _ => (self.offset(lines.end) + more, false),
        };
        let opening = if self.lines[lines.start].starts_line { "" } else { ELLIPSIS };
        let closing = if ends_line { "" } else { ELLIPSIS };
        [opening, &self.source[self.offset(lines.start)..end], closing].concat()
    }

    /// The marker counts only whole lines, so that the lines after it keep their numbers.
    fn marker_for<'m>(&self, lines: Range<usize>, kept_bytes: usize, marker: Marker<'m>) -> Marker<'m> {
        let mut gap = Marker { lines: 0, chars: 0, in_input: self.key.is_some(), ..marker };
        let mut is_whole = false;
        for at in lines.clone() {
            let line = &self.lines[at];
            if let Some(earlier) = Marker::read(line.text).filter(|_| line.is_marker) {
                gap.lines += earlier.lines;
                gap.chars += earlier.chars;
                continue;
            }
            let kept = if at == lines.start { kept_bytes } else { 0 };
            let cut = &line.text[kept..];
            gap.chars += chars(if self.is_earlier_piece(at) { cut.trim_matches('…') } else { cut });
            if line.starts_line {
                is_whole = kept == 0 && !self.is_earlier_piece(at);
            }
            gap.lines += usize::from(line.ends_line && is_whole) + line_breaks(cut);
        }
        gap
    }

    /// Whether an earlier compaction left this as part of a longer line.
    fn is_earlier_piece(&self, at: usize) -> bool {
        let is_marker = |at: usize| self.lines.get(at).is_some_and(|line| line.is_marker);
        let text = self.lines[at].text;
        (text.ends_with(ELLIPSIS) && is_marker(at + 1)) || (text.starts_with(ELLIPSIS) && at > 0 && is_marker(at - 1))
    }
}

fn line_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
