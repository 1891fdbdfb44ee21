//! Chooses the lines that a hint shows of a call, and says of each whether it is old.

use std::cmp::Reverse;
use std::collections::HashSet;

use fjcd_engine::hosts::{CallInfo, CallKind, Change, Replacement};
use fjcd_engine::text::{head, tail};

use super::file_history::{FileHistory, FileLine, LEAST_QUOTED_BYTES, names_file};
use super::lines::{self, input_text};
use super::long_lines::part_at;
use super::order::Moment;
use super::terms::Term;
use crate::store::Archived;

const LINES_PER_CALL: usize = 4;
/// How many of a call's first lines are shown if the name is only in its path or command.
const OPENING_LINES: usize = 3;
/// A line that stands in more files than this is followed in the first few.
const FILES_PER_LINE: usize = 8;
/// Of a long line, only this much on each side of the name is followed through the edits.
const FOLLOWED_CHARS: usize = 400;

/// A line as a hint shows it.
pub(super) struct HintLine {
    pub label: String,
    pub text: String,
    pub is_old: bool,
}

/// A line of a call, before it is known whether it is old.
struct Candidate<'a> {
    label: Label,
    text: &'a str,
    in_file: Option<FileLine<'a>>,
}

type Candidates<'a> = Box<dyn Iterator<Item = Candidate<'a>> + 'a>;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Numbered(usize),
    Input(usize),
    Removed,
    Written,
}

pub(super) struct HintLines<'a> {
    terms: &'a [&'a Term],
    history: FileHistory<'a>,
    /// Every line of a file that has a term, the newest first. The output of a command or a search may quote one.
    named: Vec<FileLine<'a>>,
}

impl<'a> HintLines<'a> {
    pub fn new(
        terms: &'a [&'a Term],
        history: FileHistory<'a>,
        file_lines: impl Iterator<Item = FileLine<'a>>,
    ) -> Self {
        let named = file_lines.filter(|line| first_name(terms, line.text).is_some());
        let mut named: Vec<FileLine> = named.map(|line| followed_part(terms, line)).collect();
        named.sort_by_key(|line| Reverse(line.when));
        let mut seen = HashSet::new();
        named.retain(|line| line.text.trim().len() >= LEAST_QUOTED_BYTES && seen.insert((line.file, line.text.trim())));
        Self { terms, history, named }
    }

    pub fn of(&self, archived: &Archived, moment: Moment) -> Vec<HintLine> {
        let input = input_text(&archived.input);
        let has_name = |line: &Candidate| first_name(self.terms, line.text).is_some();
        let mut chosen: Vec<Candidate> = candidates(archived, moment).filter(has_name).take(LINES_PER_CALL).collect();
        if chosen.is_empty() {
            // The name is only in the path or input. The title shows the path already, so show the first lines.
            let has_file = is_about_a_file(&archived.call().kind);
            if !has_file {
                let lines = lines::of_input(&input);
                let lines =
                    lines.map(|line| Candidate { label: Label::Input(line.number), text: line.text, in_file: None });
                chosen.extend(lines.filter(has_name).take(1));
            }
            // Such output cannot be traced to a file, so leave it out if any file has changed since.
            let count = if has_file || !self.history.changes_after(moment) { OPENING_LINES } else { 0 };
            let opening = candidates(archived, moment).filter(|line| !line.text.trim().is_empty());
            chosen.extend(opening.filter(|line| line.label != Label::Removed).take(count));
        }
        chosen.iter().flat_map(|line| self.show(line, head(&input, FOLLOWED_CHARS), moment)).collect()
    }

    /// The line, and after it what an edit made of it.
    fn show(&self, line: &Candidate, input: &str, moment: Moment) -> Vec<HintLine> {
        let followed = near_name(self.terms, line.text);
        let sources = match line.in_file {
            Some(own) => vec![followed_part(self.terms, own)],
            None => self.quoted_in(followed, input),
        };
        let mut fates = sources.iter().map(|source| (source.text.trim(), self.history.follow(*source)));
        let change = fates.find(|(was, now)| now.as_deref() != Some(*was)).map(|(_, now)| now);
        // Output may quote a line that no read or edit showed whole, so check it against the edits too.
        let is_old =
            change.is_some() || (line.in_file.is_none() && self.history.outdates_output(moment, followed, input));
        let old = if is_old { " (old)" } else { "" };
        let label = match line.label {
            Label::Numbered(number) => format!("{number}{old}"),
            Label::Input(number) => format!("input {number}{old}"),
            Label::Removed | Label::Written if is_old => "old".to_owned(),
            Label::Written => "new".to_owned(),
            // A later edit put it back.
            Label::Removed => return Vec::new(),
        };
        let part = |text: &str| part_at(text, first_name(self.terms, text).unwrap_or(0));
        let now = change.flatten().filter(|_| followed == line.text);
        let now = now.map(|now| HintLine { label: "now".to_owned(), text: part(&now), is_old: false });
        [HintLine { label, text: part(line.text.trim()), is_old }].into_iter().chain(now).collect()
    }

    /// Finds the file lines to follow for a line of output: the longest that it quotes, in the files that it or `input`
    /// names. If they name none, the result is empty as long as any file still has that line.
    fn quoted_in(&self, text: &str, input: &str) -> Vec<FileLine<'a>> {
        let mut quoted: Vec<FileLine> =
            self.named.iter().filter(|line| text.contains(line.text.trim())).copied().collect();
        let longest = quoted.iter().map(|line| line.text.trim().len()).max();
        quoted.retain(|line| Some(line.text.trim().len()) == longest);
        for place in [text, input] {
            let is_named = |line: &FileLine| names_file(place, line.file);
            if quoted.iter().any(is_named) {
                return quoted.into_iter().filter(is_named).take(FILES_PER_LINE).collect();
            }
        }
        quoted.truncate(FILES_PER_LINE);
        let stands = |line: &FileLine| self.history.follow(*line).as_deref() == Some(line.text.trim());
        if quoted.iter().any(stands) { Vec::new() } else { quoted }
    }
}

fn followed_part<'a>(terms: &[&Term], line: FileLine<'a>) -> FileLine<'a> {
    let text = near_name(terms, line.text);
    FileLine { text, is_fragment: line.is_fragment || text != line.text, ..line }
}

fn near_name<'a>(terms: &[&Term], text: &'a str) -> &'a str {
    let at = first_name(terms, text).unwrap_or(0);
    &text[at - tail(&text[..at], FOLLOWED_CHARS).len()..at + head(&text[at..], FOLLOWED_CHARS).len()]
}

fn first_name(terms: &[&Term], text: &str) -> Option<usize> {
    terms.iter().find_map(|term| term.find_whole(text))
}

/// The lines of files that an archived call shows.
pub(super) fn file_lines(archived: &Archived, moment: Moment) -> impl Iterator<Item = FileLine<'_>> {
    let kind = archived.call().kind;
    let lines = is_about_a_file(&kind).then(|| candidates(archived, moment));
    lines.into_iter().flatten().filter_map(|line| line.in_file)
}

/// The lines that a call writes or removes.
pub(super) fn changed_file_lines<'a>(
    call: &CallInfo<'a>,
    moment: Moment,
) -> impl Iterator<Item = FileLine<'a>> + use<'a> {
    changed_lines(call, moment).into_iter().flatten().filter_map(|line| line.in_file)
}

pub(super) fn is_about_a_file(kind: &CallKind) -> bool {
    matches!(kind, CallKind::ReadFile { .. } | CallKind::ChangeFile(_))
}

/// The lines that a hint may show: the result, or what a change wrote and removed, since its result says little.
fn candidates(archived: &Archived, moment: Moment) -> Candidates<'_> {
    let call = archived.call();
    let file = call.path.filter(|_| is_about_a_file(&call.kind) && !archived.entry.is_error);
    changed_lines(&call, moment).unwrap_or_else(|| {
        Box::new(lines::of_result(archived).filter(|line| !line.is_marker && !line.is_frame).map(move |line| {
            let (text, number) = (line.text, Some(line.number));
            let in_file = file.map(|file| FileLine { file, when: (moment, 0), text, number, is_fragment: false });
            Candidate { label: Label::Numbered(line.number), text, in_file }
        }))
    })
}

fn changed_lines<'a>(call: &CallInfo<'a>, moment: Moment) -> Option<Candidates<'a>> {
    let file = call.path.unwrap_or_default();
    match call.kind.clone() {
        CallKind::ChangeFile(Change::Whole(text)) => {
            Some(Box::new((1..).zip(text.lines()).map(move |(number, text)| {
                let line = FileLine { file, when: (moment, 1), text, number: Some(number), is_fragment: false };
                Candidate { label: Label::Numbered(number), text, in_file: Some(line) }
            })))
        }
        CallKind::ChangeFile(Change::Parts(parts)) => {
            let last_first = parts.into_iter().enumerate().rev();
            Some(Box::new(last_first.flat_map(move |(at, part)| replaced_lines(file, moment, at, part))))
        }
        _ => None,
    }
}

/// What the part of an edit at index `at` wrote, and then what it removed.
fn replaced_lines<'a>(
    file: &'a str,
    moment: Moment,
    at: usize,
    part: Replacement<'a>,
) -> impl Iterator<Item = Candidate<'a>> {
    let side = move |label: Label, whole: &'a str, when| {
        let last = whole.lines().count().saturating_sub(1);
        whole.lines().enumerate().map(move |(index, text)| {
            let line = FileLine { file, when, text, number: None, is_fragment: index == 0 || index == last };
            Candidate { label, text, in_file: Some(line) }
        })
    };
    let written: HashSet<&str> = part.new.lines().map(str::trim).collect();
    let removed = side(Label::Removed, part.old, (moment, at)).filter(move |line| !written.contains(line.text.trim()));
    side(Label::Written, part.new, (moment, at + 1)).chain(removed)
}
