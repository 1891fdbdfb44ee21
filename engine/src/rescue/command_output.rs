//! Finds the lines of a command's output that say how it went.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::Regex;

use crate::hosts::results;
use crate::prune::draft_text::DraftText;

/// How many lines at the end of the output are taken to say whether the command passed.
pub(super) const TAIL_LINES: usize = 3;
const MOST_ERROR_LINES: usize = 4;
/// The exit code may be one of them.
const MOST_FAILURE_LINES: usize = MOST_ERROR_LINES + 1;
/// Longer lines are ignored. They are usually data that happens to contain a word such as "error".
const MOST_LINE_CHARS: usize = 400;

/// A check's output up to this long stays whole.
const SHORT_OUTPUT_CHARS: usize = 240;
/// How the verdicts of one package or suite among several open, and the room for those that passed.
const FAILED_PARTS: [&str; 5] = ["Exit code ", "FAIL", "--- FAIL", "test result: FAILED", " FAIL "];
const PASSED_PARTS: [&str; 2] = ["ok  ", "test result: ok"];
const PARTS_CHARS: usize = 1_400;
/// In a table of checks, as `gh pr checks` prints it.
const FAILED_ROW: &str = "\tfail\t";
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "passed|failed|passing|failing|failures?|issues?|problems?|errors?|warnings?|offenses?";
    Regex::new(&format!(r"(?:^|[ (])[0-9]+ (?:{kinds})(?:$|[ ,.:;)])")).expect("the pattern is valid")
});

const VERDICT_WITHIN_LINES: usize = 25;
const VERDICTS: [&str; 13] = [
    " pass",
    "Pass",
    "PASS",
    " fail",
    "FAIL",
    " error",
    "test result",
    "no issues",
    "Finished",
    "ucce",
    "SUCCE",
    "built in",
    " tests",
];
const CONFIRMATIONS: [&str; 15] = [
    " -> ",
    "up to date",
    "up-to-date",
    "Switched to",
    "Merged",
    "Merge made",
    "Fast-forward",
    "Successfully",
    "nstalled",
    "Replaced package",
    "added ",
    "Adding ",
    "Applied",
    "Applying",
    "Running upgrade",
];

static MARKS: LazyLock<[Finder; 9]> = LazyLock::new(|| {
    ["error:", "error[", "Error:", "ERROR", "FAIL", "fatal:", "panicked", "Exception", ": error "].map(Finder::new)
});

/// Whether the output ends in a failure, which a pipe to `tail` hides from the exit code.
pub(super) fn ends_in_failure(output: &str) -> bool {
    output.trim_ascii_end().lines().rev().filter(|line| !line.trim().is_empty()).take(TAIL_LINES).any(counts_failures)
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

pub(super) fn first_short_errors(text: &DraftText) -> impl Iterator<Item = usize> {
    error_lines(text).filter(|at| text.lines[*at].cost as usize <= MOST_LINE_CHARS).take(2)
}

/// The lines that best explain a failure: the last few, the first, and the first errors with the line after each.
pub(super) fn telling_lines(text: &DraftText) -> impl Iterator<Item = Range<usize>> {
    let count = text.lines.len();
    let errors = error_lines(text).flat_map(|at| [at, at + 1]);
    let lines = (count.saturating_sub(TAIL_LINES)..count).rev().chain([0]).chain(errors);
    lines.filter(move |at| *at < count && text.lines[*at].cost as usize <= MOST_LINE_CHARS).map(|at| at..at + 1)
}

/// The lines that confirm a commit, a push, a pull request or an install. Falls back to the last line.
pub(super) fn confirming_lines(output: &DraftText) -> Vec<usize> {
    let confirms = |line: &str| {
        // As in "[main 3f2a9c1] Fix the build".
        let is_commit = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).is_some_and(|(place, _)| {
            place.rsplit(' ').next().is_some_and(|hash| hash.len() >= 7 && hash.bytes().all(|b| b.is_ascii_hexdigit()))
        });
        is_commit || line.contains("https://") || CONFIRMATIONS.iter().any(|words| line.contains(words))
    };
    let lines: Vec<usize> = short_lines(output).rev().filter(|at| confirms(output.lines[*at].text)).take(3).collect();
    if lines.is_empty() { short_lines(output).rev().take(1).collect() } else { lines }
}

/// The lines that say how a test, build or lint went: its first failures, and its last verdicts or else its last line.
/// Short output stays whole.
pub(super) fn verdict_lines(output: &DraftText) -> Vec<usize> {
    if output.cost_of(output.all_lines()) <= SHORT_OUTPUT_CHARS {
        return output.all_lines().collect();
    }
    let text = |at: &usize| output.lines[*at].text;
    let is_verdict = |at: &usize| VERDICTS.iter().any(|word| text(at).contains(word)) || COUNT.is_match(text(at));
    let last = short_lines(output).rev().take(VERDICT_WITHIN_LINES);
    let mut lines: Vec<usize> = last.filter(|at| is_verdict(at) && !ran_nothing(text(at))).take(2).collect();
    lines.extend(short_lines(output).filter(|at| shows_failure(text(at))).take(MOST_FAILURE_LINES));
    if lines.is_empty() { short_lines(output).rev().take(1).collect() } else { lines }
}

/// The verdicts of the packages or suites that passed, from the last one back as far as they fit.
pub(super) fn passed_parts(output: &DraftText) -> Vec<usize> {
    let has_passed = |line: &str| PASSED_PARTS.iter().any(|opening| line.starts_with(opening)) && !ran_nothing(line);
    let mut lines = Vec::new();
    let mut room = PARTS_CHARS;
    for at in short_lines(output).rev().filter(|at| has_passed(output.lines[*at].text)) {
        let Some(rest) = room.checked_sub(output.lines[at].cost as usize) else { break };
        room = rest;
        lines.push(at);
    }
    lines
}

fn shows_failure(line: &str) -> bool {
    FAILED_PARTS.iter().any(|opening| line.starts_with(opening))
        || (line.contains("fail") && (line.contains(FAILED_ROW) || counts_failures(line)))
}

fn ran_nothing(line: &str) -> bool {
    line.contains(" 0 passed; 0 failed") || line.contains("running 0 tests")
}

/// Whether the output of a command that is no known check ends as a test run does, or lists a check that failed.
pub(super) fn reads_as_a_check(output: &DraftText) -> bool {
    output.source.contains(FAILED_ROW)
        || short_lines(output).rev().take(TAIL_LINES).any(|at| COUNT.is_match(output.lines[at].text))
}

/// The lines that are neither blank, nor long, nor markers, nor the host's own.
fn short_lines(output: &DraftText) -> impl DoubleEndedIterator<Item = usize> {
    output.all_lines().filter(|at| {
        let line = &output.lines[*at];
        let is_output = !line.is_marker && !results::is_remark_after_output(line.text);
        is_output && !line.text.trim().is_empty() && line.cost as usize <= MOST_LINE_CHARS
    })
}
