//! Splits a text into passages that can stand alone, along its blank lines and indentation.

use std::ops::Range;

use super::words::without_number;
use crate::conversation::CuttableId;
use crate::prune::draft_text::{DraftText, TextId};

const LONG_CHARS: usize = 1_200;
const SHORT_CHARS: usize = 450;

/// Some consecutive lines of one text of one call.
pub(super) struct Passage {
    pub draft: CuttableId,
    pub text: TextId,
    pub lines: Range<usize>,
}

/// A text in long passages, and again in short ones. Each list is in order and covers all of it.
pub(super) struct Splits {
    pub long: Vec<Range<usize>>,
    pub short: Vec<Range<usize>>,
}

pub(super) fn split(text: &DraftText) -> Splits {
    // For each line: the characters before it, and how good a place its start is to split at.
    let mut starts = vec![0];
    let mut seams = Vec::with_capacity(text.lines.len());
    let mut after_blank = false;
    for line in &text.lines {
        let content = without_number(line.text, text.gutter);
        let bare = content.trim_ascii_start();
        let belongs_above = bare.is_empty() || bare.starts_with(['}', ')', ']', '{', '.']) || bare.starts_with("</");
        let depth = (content.len() - bare.len()).min(40) as i32;
        seams.push(100 * i32::from(after_blank) - 200 * i32::from(belongs_above) - depth);
        starts.push(starts[starts.len() - 1] + line.cost as usize);
        after_blank = bare.is_empty();
    }

    let long = halved(&[text.all_lines()], &starts, &seams, LONG_CHARS);
    let short = halved(&long, &starts, &seams, SHORT_CHARS);
    Splits { long, short }
}

/// Splits each passage at its best seam, again and again, until it is small enough.
fn halved(whole: &[Range<usize>], starts: &[usize], seams: &[i32], most_chars: usize) -> Vec<Range<usize>> {
    let mut passages = Vec::new();
    let mut open = Vec::from_iter(whole.iter().rev().cloned());
    while let Some(Range { start, end }) = open.pop() {
        if end - start <= 1 || starts[end] - starts[start] <= most_chars {
            passages.push(start..end);
            continue;
        }
        // Never split near an end. That keeps the work near-linear, and the passages similar in size.
        let margin = ((end - start) / 5).max(1);
        let middle = start.midpoint(end);
        let best =
            (start + margin..=end - margin).max_by_key(|at| (seams[*at], std::cmp::Reverse(at.abs_diff(middle))));
        let at = best.unwrap_or(middle);
        open.extend([at..end, start..at]);
    }
    passages
}
