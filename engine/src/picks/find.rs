//! Finds the passages that an answer names. Each costs a bounded number of passes over the history.

use std::ops::Range;

use memchr::memmem::{self, Finder};

use super::answer::{Ends, readings};
use super::letters::Letters;
use crate::conversation::{AnyCall, Conversation};
use crate::hosts::Gutter;
use crate::judgement::PickedPassage;
use crate::text::strings;

/// Further lines of an answer are ignored.
pub const MAX_PICKS: usize = 120;
/// The most strings of an input that one passage may run through.
const MOST_PARTS: usize = 64;

/// What an answer picked.
#[derive(Debug, Default)]
pub struct Found {
    /// The most important first.
    pub passages: Vec<PickedPassage>,
    /// How many of its lines name something that is there.
    pub picks: usize,
}

/// A call's input and result as one text, since a model may quote from one string of an input into the next.
struct CallText<'a> {
    id: &'a str,
    letters: Letters,
    /// Where each string of the input ends among the letters, and last the result.
    part_ends: Vec<usize>,
}

pub(crate) fn find(conversation: &Conversation, answer: &str) -> Found {
    // Protected calls are searched too: a pick that lies in one needs no older copy.
    let newest_first: Vec<CallText> = conversation.all_calls.iter().rev().map(CallText::new).collect();
    let mut found = Found::default();
    for line in answer.lines().filter(|line| !line.trim().is_empty()).take(MAX_PICKS) {
        if let Some((call, span)) = readings(line).iter().find_map(|ends| newest_span(&newest_first, ends)) {
            found.picks += 1;
            found.passages.extend(call.passages(span));
        }
    }
    found
}

fn newest_span<'c, 'a>(calls: &'c [CallText<'a>], ends: &Ends) -> Option<(&'c CallText<'a>, Range<usize>)> {
    let (first, last) = (Finder::new(&ends.first), Finder::new(&ends.last));
    calls.iter().find_map(|call| Some((call, shortest_span(&call.letters.bytes, &first, &last)?)))
}

fn shortest_span(text: &[u8], first: &Finder, last: &Finder) -> Option<Range<usize>> {
    let (first_len, last_len) = (first.needle().len(), last.needle().len());
    let mut shortest: Option<Range<usize>> = None;
    let mut from = 0;
    while let Some(start) = first.find(&text[from..]).map(|at| from + at) {
        // The two ends of a short passage may overlap.
        let earliest = start + first_len.saturating_sub(last_len);
        let Some(end) = last.find(&text[earliest..]).map(|at| earliest + at + last_len) else { break };
        let start = start + memmem::rfind(&text[start..end], first.needle()).unwrap_or(0);
        if shortest.as_ref().is_none_or(|span| end - start < span.len()) {
            shortest = Some(start..end);
        }
        from = end;
    }
    shortest
}

impl<'a> CallText<'a> {
    fn new(call: &AnyCall<'a>) -> Self {
        let mut letters = Letters::default();
        let mut part_ends = Vec::new();
        let inputs = strings(&call.tool_use.input).into_iter().map(|(_, text)| (text, Gutter::Tab));
        let result = (call.result.map_or("", |result| &result.text), call.gutter(None).unwrap_or(Gutter::Tab));
        for (text, gutter) in inputs.chain([result]) {
            letters.add(text, gutter);
            part_ends.push(letters.bytes.len());
        }
        Self { id: &call.tool_use.tool_use_id, letters, part_ends }
    }

    /// One passage for each part that the span runs through.
    fn passages(&self, span: Range<usize>) -> Vec<PickedPassage> {
        let offset = |letter: usize| self.letters.offsets[letter] as usize;
        let mut passages = Vec::new();
        let mut start = span.start;
        while start < span.end && passages.len() < MOST_PARTS {
            let part = self.part_ends.partition_point(|end| *end <= start);
            let end = self.part_ends[part].min(span.end);
            passages.push(PickedPassage {
                tool_use_id: self.id.to_owned(),
                input_string: (part + 1 < self.part_ends.len()).then_some(part),
                bytes: offset(start)..offset(end - 1) + 1,
            });
            start = end;
        }
        passages
    }
}
