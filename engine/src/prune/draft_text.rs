//! One text of a call while it is being cut: which of its lines stay, and what they and the markers between cost.

use std::borrow::Cow;
use std::ops::Range;

use crate::hosts::TextKind;
use crate::ids::define_id;
use crate::note::Marker;
use crate::text::{chars, escaped_chars, lines};

define_id! {
    /// A text's place in its call: the input's strings in order, then the result.
    pub(crate) TextId
}

pub(crate) struct DraftLine<'a> {
    pub text: &'a str,
    /// Its characters with the line break, as escaped in JSON if it is part of an input.
    pub cost: usize,
    /// For an earlier compaction's marker, the lines that it stands for. A marker is never kept as text.
    pub earlier_gap: Option<usize>,
    pub kept: bool,
}

/// One string of a call's input, or its result.
pub(crate) struct DraftText<'a> {
    /// The input's key; `None` for the result.
    pub key: Option<&'a str>,
    pub kind: TextKind,
    pub lines: Vec<DraftLine<'a>>,
    pub source: &'a str,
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
        let line = |text: &'a str| DraftLine {
            text,
            cost: if key.is_some() { escaped_chars(text) + 2 } else { chars(text) + 1 },
            earlier_gap: if was_cut_before { Marker::read(text).map(|marker| marker.lines) } else { None },
            kept: false,
        };
        let lines: Vec<DraftLine> = lines(source).map(line).collect();
        let longest_gap = lines.iter().map(|line| line.earlier_gap.unwrap_or(1)).sum::<usize>().max(2);
        let marker = Marker { lines: longest_gap, in_input: key.is_some(), ..Marker::default() };
        let line_break = if key.is_some() { 2 } else { 1 };
        let marker_cost = chars(&marker.write()) + line_break;
        let gaps = usize::from(!lines.is_empty());
        Self { key, kind, lines, source, marker_cost, tally: Tally { gaps, cost: gaps * marker_cost } }
    }

    pub fn all_lines(&self) -> Range<usize> {
        0..self.lines.len()
    }

    /// Whether this compaction cuts a line of it.
    pub(super) fn is_cut_anew(&self) -> bool {
        self.lines.iter().any(|line| !line.kept && line.earlier_gap.is_none())
    }

    /// The tally, were these lines kept too.
    pub(super) fn tally_with(&self, range: Range<usize>) -> Tally {
        let mut gaps = self.tally.gaps;
        let mut kept_cost = self.tally.cost - gaps * self.marker_cost;
        let mut after_gap = range.start > 0 && !self.lines[range.start - 1].kept;
        for at in range {
            let line = &self.lines[at];
            if !line.kept && line.earlier_gap.is_none() {
                // The line's gap goes, and what is left of it on either side is a gap of its own.
                let before_gap = self.lines.get(at + 1).is_some_and(|next| !next.kept);
                gaps = gaps + usize::from(after_gap) + usize::from(before_gap) - 1;
                kept_cost += line.cost;
            }
            after_gap = line.earlier_gap.is_some();
        }
        Tally { gaps, cost: kept_cost + gaps * self.marker_cost }
    }

    pub(super) fn keep(&mut self, range: Range<usize>) {
        self.tally = self.tally_with(range.clone());
        for line in &mut self.lines[range] {
            line.kept = line.earlier_gap.is_none();
        }
    }

    /// The text with a marker for each gap. `note` replaces the last marker, or is added if there is none.
    pub(super) fn write(&self, head_bytes: usize, note: Option<Marker>) -> String {
        let mut written: Vec<Cow<str>> = Vec::new();
        let mut offset = 0;
        let mut gaps_left = self.tally.gaps;
        for run in self.lines.chunk_by(|a, b| a.kept == b.kept) {
            if run[0].kept {
                written.extend(run.iter().map(|line| line.text.into()));
            } else {
                if offset < head_bytes && run[0].earlier_gap.is_none() {
                    written.push(self.source[offset..head_bytes].into());
                }
                gaps_left -= 1;
                let lines = run.iter().map(|line| line.earlier_gap.unwrap_or(1)).sum();
                let marker = note.filter(|_| gaps_left == 0).unwrap_or_default();
                written.push(Marker { lines, in_input: self.key.is_some(), ..marker }.write().into());
            }
            offset += run.iter().map(|line| line.text.len() + 1).sum::<usize>();
        }
        if let Some(note) = note.filter(|_| self.tally.gaps == 0) {
            written.push(note.write().into());
        }
        written.join("\n")
    }
}
