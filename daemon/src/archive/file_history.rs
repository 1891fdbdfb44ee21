//! Follows a line of a file through later reads and edits, so that a hint can say whether it is out of date.

use std::collections::HashMap;

use fjcd_engine::hosts::{CallInfo, CallKind, Change, Gutter, Replacement};

use super::order::Moment;

/// Orders the steps within a call as well as the calls. Part `n` of an edit, from 0, takes effect at position `n + 1`.
pub(super) type When = (Moment, usize);

/// Output counts as quoting a file's line only from this length on. A shorter line could match by chance.
pub(super) const LEAST_QUOTED_BYTES: usize = 8;
/// A line that edits make longer than this is not followed further.
const MAX_GROWN_BYTES: usize = 4_000;
/// A read under both of these limits reached the end of its file. A longer one may have been cut off by the host.
const SHORT_READ_LINES: usize = 1_000;
const SHORT_READ_BYTES: usize = 20_000;

/// A line that a call showed to be in a file.
#[derive(Clone, Copy)]
pub(super) struct FileLine<'a> {
    pub file: &'a str,
    pub when: When,
    pub text: &'a str,
    /// Its line number in the file, if the call shows that.
    pub number: Option<usize>,
    /// The file's line may have more before or after it, as at the edge of an edit.
    pub is_fragment: bool,
}

enum Step<'a> {
    /// A read of the whole file has a `last_number`. A line up to that number which the read lacks is gone.
    Read {
        result: ReadResult<'a>,
        last_number: Option<usize>,
    },
    Write(&'a str),
    Replace(Replacement<'a>),
}

#[derive(Clone, Copy)]
struct ReadResult<'a> {
    text: &'a str,
    gutter: Gutter,
}

impl<'a> ReadResult<'a> {
    /// The file's lines, trimmed.
    fn lines(self) -> impl Iterator<Item = &'a str> {
        let lines = self.text.lines().filter(move |line| !self.gutter.is_frame(line));
        lines.map(move |line| self.gutter.split(line).1.trim())
    }
}

/// Each file's steps, in order.
pub(super) struct FileHistory<'a>(HashMap<&'a str, Vec<(When, Step<'a>)>>);

impl<'a> FileHistory<'a> {
    /// Takes the calls that succeeded, each with its result, or "" if that is not available.
    pub fn new(calls: impl Iterator<Item = (Moment, CallInfo<'a>, &'a str)>) -> Self {
        let mut files: HashMap<&str, Vec<_>> = HashMap::new();
        for (moment, call, result) in calls {
            let Some(steps) = call.path.map(|file| files.entry(file).or_default()) else { continue };
            match call.kind {
                CallKind::ReadFile { is_partial, .. } => {
                    let result = ReadResult { text: result, gutter: call.gutter(result).unwrap_or(Gutter::Bare) };
                    let last_number = if is_partial { None } else { last_number_covered(result) };
                    steps.push(((moment, 0), Step::Read { result, last_number }));
                }
                CallKind::ChangeFile(Change::Whole(text)) => steps.push(((moment, 1), Step::Write(text))),
                CallKind::ChangeFile(Change::Parts(parts)) => {
                    steps.extend((1..).zip(parts).map(|(at, part)| ((moment, at), Step::Replace(part))));
                }
                _ => {}
            }
        }
        for steps in files.values_mut() {
            steps.sort_by_key(|(when, _)| *when);
        }
        Self(files)
    }

    /// Whether any file was changed after this moment.
    pub fn changes_after(&self, moment: Moment) -> bool {
        self.0.values().flatten().any(|(when, step)| when.0 > moment && !matches!(step, Step::Read { .. }))
    }

    /// Whether a line of output quotes file text that changed later. Only files that it or `input` names are checked.
    pub fn outdates_output(&self, moment: Moment, output: &str, input: &str) -> bool {
        let files = self.0.iter().filter(|(file, _)| names_file(output, file) || names_file(input, file));
        files.flat_map(|(_, steps)| steps).filter(|(when, _)| when.0 > moment).any(|(_, step)| match step {
            Step::Read { result, .. } => has_other_value(*result, output),
            Step::Write(text) => !text.lines().any(|line| quotes(output, line.trim())),
            Step::Replace(part) => {
                let mut old_lines = part.old.lines().map(str::trim);
                let old = old_lines.find(|old| quotes(output, old) || (old.contains('=') && output.ends_with(old)));
                old.is_some_and(|old| !has_line(part.new, old))
            }
        })
    }

    /// What the line is after the last step, trimmed. `None` if it is gone, or was changed into something unknown.
    pub fn follow(&self, line: FileLine) -> Option<String> {
        let original = line.text.trim();
        let mut now = Some(original.to_owned());
        let steps = self.0.get(line.file).into_iter().flatten();
        for (_, step) in steps.filter(|(when, _)| *when > line.when) {
            let read_has = |result: &ReadResult, text: &str| {
                if line.is_fragment { result.text.contains(text) } else { has_file_line(*result, text) }
            };
            now = match step {
                // Only a whole line brings it back: a fragment may stand inside what replaced it.
                Step::Read { result, .. } if has_file_line(*result, original) => Some(original.to_owned()),
                Step::Read { result, last_number } if line.number.or(Some(0)) <= *last_number => {
                    now.filter(|now| read_has(result, now))
                }
                Step::Read { result, .. } => now.filter(|now| read_has(result, now) || !has_other_value(*result, now)),
                Step::Write(text) if has_line(text, original) => Some(original.to_owned()),
                Step::Write(text) => now.filter(|now| has_line(text, now)),
                Step::Replace(part) if has_line(part.new, original) => Some(original.to_owned()),
                Step::Replace(part) => now.and_then(|now| after_replacing(now, line.is_fragment, part)),
            };
        }
        now
    }
}

fn last_number_covered(read: ReadResult) -> Option<usize> {
    let last = match read.gutter {
        Gutter::Bare => Some(read.lines().count()).filter(|count| *count > 0)?,
        gutter => read.text.lines().rev().find_map(|line| gutter.split(line).0)? as usize,
    };
    Some(if last < SHORT_READ_LINES && read.text.len() < SHORT_READ_BYTES { usize::MAX } else { last })
}

fn quotes(output: &str, line: &str) -> bool {
    line.len() >= LEAST_QUOTED_BYTES && output.contains(line)
}

/// Whether `text` has an assignment such as `size = 4`, and the read shows only other values for that name.
fn has_other_value(read: ReadResult, text: &str) -> bool {
    let mut same_name =
        read.lines().filter(|line| line.find('=').is_some_and(|at| quotes(text, &line[..=at]))).peekable();
    same_name.peek().is_some() && same_name.all(|line| !text.trim_end().ends_with(line))
}

fn has_file_line(read: ReadResult, line: &str) -> bool {
    read.text.contains(line) && read.lines().any(|other| other == line)
}

/// Whether the text has the file's name.
pub(super) fn names_file(text: &str, file: &str) -> bool {
    text.contains(file.rsplit('/').next().unwrap_or(file))
}

/// Whether the text has this trimmed line.
fn has_line(text: &str, line: &str) -> bool {
    text.contains(line) && text.lines().any(|other| other.trim() == line)
}

fn after_replacing(line: String, is_fragment: bool, part: &Replacement) -> Option<String> {
    let (old, new) = (part.old.trim(), part.new.trim());
    if old.is_empty() || has_line(new, &line) {
        return Some(line);
    }
    if old != line && line.contains(part.old.trim_matches([' ', '\t'])) {
        // Spaces at the edges are part of what had to match, unless they are the line's indentation.
        let is_exact = line.contains(part.old);
        if !is_exact && !line.starts_with(old) && !line.ends_with(old) {
            return Some(line);
        }
        let (old, new) = if is_exact { (part.old, part.new) } else { (old, new) };
        if line.matches(old).count().saturating_mul(new.len()) > MAX_GROWN_BYTES {
            return None;
        }
        let changed = line.replace(old, new);
        if has_line(&changed, &line) {
            return Some(line);
        }
        let is_one_line = !changed.contains('\n') && changed.len() <= MAX_GROWN_BYTES;
        return Some(changed.trim().to_owned()).filter(|changed| is_one_line && !changed.is_empty());
    }
    // An edit of several lines may start and end in the middle of one.
    let (first, last) = (old.lines().next().unwrap_or(old).trim(), old.lines().next_back().unwrap_or(old).trim());
    let changes_end = !part.old.starts_with(char::is_whitespace) && line.ends_with(first) && !has_line(new, first);
    let changes_start = !part.old.ends_with('\n') && line.starts_with(last) && !has_line(new, last);
    let is_inside = if is_fragment { old.contains(&line) } else { has_line(old, &line) };
    (!is_inside && !changes_end && !changes_start).then_some(line)
}
