//! Shows the matches in a line that may be too long to quote, such as a whole JSON document.

use std::iter;
use std::ops::Range;

use fjcd_engine::text::{head, tail};
use regex::Regex;

const CHARS_BEFORE_MATCH: usize = 80;
const CHARS_FROM_MATCH: usize = 160;
/// Matches that are close together share a part, up to this size.
const PART_CHARS: usize = 400;

/// The parts of a line around its matches, with an ellipsis where the line goes on. A short line is one part.
pub(super) fn around_matches(line: &str, pattern: &Regex) -> impl Iterator<Item = String> {
    let mut starts = pattern.find_iter(line).map(|found| found.start()).peekable();
    let mut shown_until = 0;
    iter::from_fn(move || {
        let at = starts.next()?;
        let mut part = around(line, at);
        part.start = part.start.max(shown_until.min(at));
        let most = part.start + head(&line[part.start..], PART_CHARS).len();
        while let Some(next) = starts.peek().map(|at| around(line, *at))
            && next.start <= part.end
            && next.end <= most
        {
            part.end = next.end;
            starts.next();
        }
        shown_until = part.end;
        Some(show(line, part))
    })
}

/// A line, or of a long one the part around this byte.
pub(super) fn part_at(line: &str, at: usize) -> String {
    show(line, around(line, at))
}

fn around(line: &str, at: usize) -> Range<usize> {
    at - tail(&line[..at], CHARS_BEFORE_MATCH).len()..at + head(&line[at..], CHARS_FROM_MATCH).len()
}

fn show(line: &str, part: Range<usize>) -> String {
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(part.start > 0), &line[part.clone()], dots(part.end < line.len()))
}
