//! Shows the matches in a line that may be too long to quote, such as a whole JSON document.

use std::ops::Range;

use fjcd_engine::text::{chars, head, tail};
use regex::Regex;

const CHARS_BEFORE_MATCH: usize = 80;
const CHARS_FROM_MATCH: usize = 160;
/// Matches that are close together share a part, up to this size.
const PART_CHARS: usize = 400;

/// The parts of a line around its matches, with an ellipsis where the line goes on. A short line is one part.
pub(super) fn around_matches(line: &str, pattern: &Regex) -> Vec<String> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for at in pattern.find_iter(line).map(|found| found.start()) {
        let mut start = at - tail(&line[..at], CHARS_BEFORE_MATCH).len();
        let end = at + head(&line[at..], CHARS_FROM_MATCH).len();
        if let Some(last) = parts.last_mut().filter(|last| start <= last.end) {
            if chars(&line[last.start..end]) <= PART_CHARS {
                last.end = end;
                continue;
            }
            start = last.end.min(at);
        }
        parts.push(start..end);
    }
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let show =
        |part: Range<usize>| format!("{}{}{}", dots(part.start > 0), &line[part.clone()], dots(part.end < line.len()));
    parts.into_iter().map(show).collect()
}

/// A line, or of a long one its start.
pub(super) fn line_start(line: &str) -> String {
    let start = head(line, CHARS_FROM_MATCH);
    if start.len() < line.len() { format!("{start}…") } else { line.to_owned() }
}
