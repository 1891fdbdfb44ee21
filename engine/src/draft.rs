//! A call while it is being cut: which of its lines stay, what that costs, and how it then reads.

use std::ops::Range;

use serde_json::Value;

use crate::conversation::{Call, Reply};
use crate::decide::Score;
use crate::note::{self, Marker};
use crate::reference::Reference;
use crate::text::{chars, escaped_chars, head, json_chars, lines, map_strings, strings};

/// A one-line input up to this long, such as a path or a short command, is part of every stub.
const SHORT_INPUT_CHARS: usize = 120;

pub(crate) struct Line<'a> {
    pub text: &'a str,
    /// Its characters with the line break, as escaped in JSON if it is part of an input.
    pub cost: usize,
    /// For an earlier compaction's marker, the lines that it stands for. A marker is never kept as text.
    pub earlier_gap: Option<usize>,
    pub kept: bool,
}

/// One string of the input, or the result.
pub(crate) struct Text<'a> {
    /// The input's key; `None` for the result.
    pub key: Option<&'a str>,
    pub lines: Vec<Line<'a>>,
    pub source: &'a str,
    /// At least what a marker in this text costs.
    gap_cost: usize,
    gaps: usize,
    kept_cost: usize,
}

pub(crate) struct Draft<'a> {
    pub call: &'a Call<'a>,
    pub score: Option<Score>,
    pub why: &'static str,
    pub in_progress: bool,
    /// The input's strings in order, then the result.
    pub texts: Vec<Text<'a>>,
    archive: bool,
    /// The input's JSON less its strings.
    frame: usize,
    /// At least what the note costs beyond a plain marker.
    note_cost: usize,
    gaps: usize,
    lines_cost: usize,
    present: bool,
    untouched: bool,
    stale: bool,
    /// Bytes at the start of the result that stay even if they end inside a line.
    head_bytes: usize,
    /// An earlier note on this call said so.
    had_image: bool,
    was_stale: bool,
}

/// What is left of a call.
pub(crate) enum Remains {
    Whole,
    /// `None` is a part that did not change.
    Part {
        input: Option<Value>,
        result: Option<String>,
    },
    Nothing,
}

impl<'a> Text<'a> {
    fn new(key: Option<&'a str>, source: &'a str, cut_earlier: bool) -> Self {
        let line = |text: &'a str| Line {
            text,
            cost: if key.is_some() { escaped_chars(text) + 2 } else { chars(text) + 1 },
            earlier_gap: if cut_earlier { Marker::read(text).map(|marker| marker.lines) } else { None },
            kept: false,
        };
        let lines: Vec<Line> = lines(source).map(line).collect();
        let most = lines.iter().map(|line| line.earlier_gap.unwrap_or(1)).sum::<usize>().max(2);
        let marker = chars(&Marker { lines: most, in_input: key.is_some(), ..Marker::default() }.write());
        let gaps = usize::from(!lines.is_empty());
        Self { key, lines, source, gap_cost: marker + 1 + usize::from(key.is_some()), gaps, kept_cost: 0 }
    }

    fn cost(&self) -> usize {
        self.kept_cost + self.gaps * self.gap_cost
    }

    /// The number of gaps and the cost of the kept lines, were `range` kept too.
    fn with(&self, range: Range<usize>) -> (usize, usize) {
        let (mut gaps, mut kept_cost) = (self.gaps, self.kept_cost);
        let mut after_gap = range.start > 0 && !self.lines[range.start - 1].kept;
        for at in range {
            let line = &self.lines[at];
            if !line.kept && line.earlier_gap.is_none() {
                let before_gap = self.lines.get(at + 1).is_some_and(|next| !next.kept);
                gaps = gaps + usize::from(after_gap) + usize::from(before_gap) - 1;
                kept_cost += line.cost;
            }
            after_gap = line.earlier_gap.is_some();
        }
        (gaps, kept_cost)
    }

    /// The text with a marker for each gap. `note` replaces the last marker, or is added if there is none.
    fn write(&self, head_bytes: usize, note: Option<Marker>) -> String {
        let mut written: Vec<std::borrow::Cow<str>> = Vec::new();
        let (mut offset, mut gaps_left) = (0, self.gaps);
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
        written.extend(note.filter(|_| self.gaps == 0).map(|note| note.write().into()));
        written.join("\n")
    }
}

impl<'a> Draft<'a> {
    /// A call of which nothing stays yet.
    pub fn new(call: &'a Call<'a>, reply: &Reply, archive: bool) -> Self {
        let inputs = strings(&call.tool_use.input);
        let frame =
            json_chars(&call.tool_use.input) - inputs.iter().map(|(_, text)| escaped_chars(text)).sum::<usize>();
        let sources = inputs.into_iter().map(|(key, text)| (Some(key), text)).chain([(None, &*call.result.text)]);
        let texts: Vec<Text> = sources.map(|(key, text)| Text::new(key, text, call.earlier.is_some())).collect();
        let result_lines = texts.last().into_iter().flat_map(|result| &result.lines);
        let markers = result_lines.filter(|line| line.earlier_gap.is_some()).filter_map(|line| Marker::read(line.text));
        let (had_image, was_stale) = markers.fold((false, false), |any, m| (any.0 || m.image, any.1 || m.stale));
        let mut draft = Self {
            call,
            score: None,
            why: "",
            in_progress: reply.in_progress,
            gaps: texts.iter().map(|text| text.gaps).sum(),
            lines_cost: texts.iter().map(Text::cost).sum(),
            texts,
            archive,
            frame,
            note_cost: 0,
            present: false,
            untouched: false,
            stale: was_stale,
            head_bytes: 0,
            had_image,
            was_stale,
        };
        draft.price_note();
        for index in 0..draft.texts.len() {
            let text = &draft.texts[index];
            let cost: usize = text.lines.iter().map(|line| line.cost).sum();
            let is_path = text.key.is_some_and(|key| key.ends_with("path")) && text.lines.len() == 1;
            let is_short = text.lines.len() == 1 && cost <= SHORT_INPUT_CHARS;
            if cost <= text.gap_cost || (text.key.is_some() && (is_path || is_short || !reply.rebuildable)) {
                draft.mark(index, 0..text.lines.len());
            }
        }
        draft
    }

    /// The index of the result among [`Draft::texts`].
    pub fn result(&self) -> usize {
        self.texts.len() - 1
    }

    pub fn is_present(&self) -> bool {
        self.present
    }

    /// At least the characters that the call now takes.
    pub fn size(&self) -> usize {
        if self.present { self.size_with(self.gaps, self.lines_cost) } else { 0 }
    }

    /// What [`Draft::keep`] would add to the size. An empty range prices the bare stub.
    pub fn price(&self, text: usize, range: Range<usize>) -> usize {
        let text = &self.texts[text];
        let (gaps, kept_cost) = text.with(range);
        let lines_cost = self.lines_cost - text.cost() + kept_cost + gaps * text.gap_cost;
        self.size_with(self.gaps - text.gaps + gaps, lines_cost).saturating_sub(self.size())
    }

    /// Keeps the call, and these lines of one of its texts.
    pub fn keep(&mut self, text: usize, range: Range<usize>) {
        self.present = true;
        self.mark(text, range);
    }

    /// Has the note say that the file changed after this read. It changes the price, so it comes before any rescue.
    pub fn mark_stale(&mut self) {
        self.stale = true;
        self.price_note();
    }

    pub fn keep_untouched(&mut self, why: &'static str) {
        (0..self.texts.len()).for_each(|text| self.keep(text, 0..self.texts[text].lines.len()));
        self.untouched = true;
        self.why = why;
    }

    /// Keeps the input and the first `count` characters of the result.
    pub fn keep_head(&mut self, count: usize, why: &'static str) {
        let result = self.result();
        (0..result).for_each(|text| self.keep(text, 0..self.texts[text].lines.len()));
        self.head_bytes = head(&self.call.result.text, count).len();
        let ends = self.texts[result].lines.iter().scan(0, |offset, line| {
            *offset += line.text.len() + 1;
            Some(*offset - 1)
        });
        let whole_lines = ends.take_while(|end| *end <= self.head_bytes && count > 0).count();
        self.keep(result, 0..whole_lines);
        self.why = why;
        if self.size() >= self.call.chars && self.call.earlier.is_none() {
            self.keep_untouched(why);
        }
    }

    /// The line of the result that the head ends in, if that line is not kept whole.
    pub fn split_line(&self) -> Option<usize> {
        let result = &self.texts[self.result()];
        let before = result.source.get(..self.head_bytes).filter(|head| !head.is_empty() && !head.ends_with('\n'))?;
        Some(before.matches('\n').count()).filter(|line| !result.lines[*line].kept)
    }

    /// Leads to the original in the archive.
    pub fn reference(&self) -> Option<Reference> {
        match self.call.earlier {
            Some(earlier) => earlier.reference,
            None => self.archive.then(|| Reference::of_call(self.call.tool_use, Some(self.call.result))),
        }
    }

    pub fn remains(&self, reference: impl FnOnce() -> Option<Reference>) -> Remains {
        if !self.present {
            return Remains::Nothing;
        }
        let cuts_anew = |text: &Text| text.lines.iter().any(|line| !line.kept && line.earlier_gap.is_none());
        let says_more = self.call.has_image || self.stale != self.was_stale;
        let saves = self.texts.iter().any(cuts_anew) && self.size() < self.call.chars;
        if self.untouched || !(saves || says_more) {
            return Remains::Whole;
        }

        let pointer = note::pointer(&self.call.tool_use.tool_use_id, reference());
        let note = Marker { pointer: Some(&pointer), ..self.note() };
        let (result, inputs) = self.texts.split_last().expect("a draft ends in its result");
        let result_has_note = result.gaps > 0 || note.image || note.stale;
        let noted_input = inputs.iter().rposition(|text| text.gaps > 0).filter(|_| !result_has_note);
        let input = inputs.iter().any(cuts_anew).then(|| {
            let mut written = inputs.iter().enumerate().map(|(index, text)| match text.gaps {
                0 => text.source.to_owned(),
                _ => text.write(0, (noted_input == Some(index)).then_some(note)),
            });
            map_strings(&self.call.tool_use.input, &mut |_| written.next().unwrap_or_default())
        });
        Remains::Part { input, result: result_has_note.then(|| result.write(self.head_bytes, Some(note))) }
    }

    fn note(&self) -> Marker<'static> {
        Marker { image: self.call.has_image || self.had_image, stale: self.stale, ..Marker::default() }
    }

    fn price_note(&mut self) {
        let fetchable = self.call.earlier.map_or(self.archive, |earlier| earlier.reference.is_some());
        let plain = chars(&Marker { lines: 2, ..Marker::default() }.write());
        let full = chars(&Marker { lines: 2, ..self.note() }.write()) + note::pointer_chars(fetchable);
        // A note that says more may need a line of its own.
        self.note_cost = if self.note() == Marker::default() { full - plain } else { full };
    }

    fn size_with(&self, gaps: usize, lines_cost: usize) -> usize {
        let says_more = self.call.has_image || self.stale != self.was_stale;
        if self.untouched || (gaps == 0 && !says_more) {
            return self.call.chars;
        }
        let split = self.split_line().map_or(0, |_| {
            let head = &self.call.result.text[..self.head_bytes];
            chars(head.rsplit('\n').next().unwrap_or(head)) + 1
        });
        let size = self.frame + lines_cost + split + self.note_cost;
        // A cut that saves nothing is not made.
        if says_more { size } else { size.min(self.call.chars) }
    }

    fn mark(&mut self, index: usize, range: Range<usize>) {
        let text = &mut self.texts[index];
        self.gaps -= text.gaps;
        self.lines_cost -= text.cost();
        (text.gaps, text.kept_cost) = text.with(range.clone());
        text.lines[range].iter_mut().for_each(|line| line.kept = line.earlier_gap.is_none());
        self.gaps += text.gaps;
        self.lines_cost += text.cost();
    }
}
