//! Finds the lines of a command's output that say how it went.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::prune::draft_text::DraftText;

/// A verdict stands this close to the end.
pub(super) const TAIL_LINES: usize = 3;
const MOST_ERROR_LINES: usize = 4;
/// A longer line is data that happens to have the word.
const MOST_LINE_CHARS: usize = 400;

static MARKS: LazyLock<[Finder; 9]> = LazyLock::new(|| {
    ["error:", "error[", "Error:", "ERROR", "FAIL", "fatal:", "panicked", "Exception", ": error "].map(Finder::new)
});

/// Whether the output ends in a failure, which a pipe to `tail` hides from the exit code.
pub(super) fn ends_in_failure(output: &str) -> bool {
    output.lines().rev().filter(|line| !line.trim().is_empty()).take(TAIL_LINES).any(counts_failures)
}

/// As in "3 failed" or "1 error", but not "0 failed".
fn counts_failures(line: &str) -> bool {
    let words = || line.split_whitespace();
    let is_failure = |word: &str| {
        matches!(
            word.trim_end_matches([',', ';', '.']),
            "failed" | "failing" | "failure" | "failures" | "fail" | "error" | "errors"
        )
    };
    words()
        .zip(words().skip(1))
        .any(|(count, what)| is_failure(what) && count.parse::<u32>().is_ok_and(|count| count > 0))
}

/// The first few lines that report an error.
pub(super) fn error_lines(text: &DraftText) -> impl Iterator<Item = usize> {
    // Most output has no mark, which is quicker to tell from the whole than from each line.
    let marks: Vec<&Finder> = MARKS.iter().filter(|mark| mark.find(text.source.as_bytes()).is_some()).collect();
    let is_marked = move |at: &usize| marks.iter().any(|mark| mark.find(text.lines[*at].text.as_bytes()).is_some());
    (0..text.lines.len()).filter(is_marked).take(MOST_ERROR_LINES)
}

/// The verdict, the first line, and the first errors with the line after each.
pub(super) fn telling_lines(text: &DraftText) -> impl Iterator<Item = Range<usize>> {
    let count = text.lines.len();
    let errors = error_lines(text).flat_map(|at| [at, at + 1]);
    let lines = (count.saturating_sub(TAIL_LINES)..count).rev().chain([0]).chain(errors);
    lines.filter(move |at| *at < count && text.lines[*at].cost <= MOST_LINE_CHARS).map(|at| at..at + 1)
}
