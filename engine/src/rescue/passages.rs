//! Splits a text into passages that can stand alone, along its blank lines and indentation.

use std::ops::Range;

use crate::draft::Text;
use crate::text::split_gutter;

const LONG_CHARS: usize = 700;
const SHORT_CHARS: usize = 200;

/// The text in long passages, and again in short ones. Each list is in order and covers all of it.
pub(super) fn split(text: &Text) -> [Vec<Range<usize>>; 2] {
    let (mut starts, mut seams, mut after_blank) = (vec![0], Vec::with_capacity(text.lines.len()), false);
    for line in &text.lines {
        let content = split_gutter(line.text).1;
        let bare = content.trim_ascii_start();
        let belongs_above = bare.is_empty() || bare.starts_with(['}', ')', ']', '{', '.']) || bare.starts_with("</");
        let depth = (content.len() - bare.len()).min(40) as i32;
        seams.push(100 * i32::from(after_blank) - 200 * i32::from(belongs_above) - depth);
        starts.push(starts[starts.len() - 1] + line.cost);
        after_blank = bare.is_empty();
    }

    let long = halved(std::slice::from_ref(&(0..text.lines.len())), &starts, &seams, LONG_CHARS);
    let short = halved(&long, &starts, &seams, SHORT_CHARS);
    [long, short]
}

/// Splits each passage at its best seam, again and again, until it is small enough.
fn halved(whole: &[Range<usize>], starts: &[usize], seams: &[i32], most_chars: usize) -> Vec<Range<usize>> {
    let (mut passages, mut open) = (Vec::new(), Vec::from_iter(whole.iter().rev().cloned()));
    while let Some(Range { start, end }) = open.pop() {
        if end - start <= 1 || starts[end] - starts[start] <= most_chars {
            passages.push(start..end);
            continue;
        }
        // Staying away from the ends keeps the work near-linear, and the passages of a size.
        let (margin, middle) = (((end - start) / 5).max(1), start.midpoint(end));
        let best =
            (start + margin..=end - margin).max_by_key(|at| (seams[*at], std::cmp::Reverse(at.abs_diff(middle))));
        let at = best.unwrap_or(middle);
        open.extend([at..end, start..at]);
    }
    passages
}
