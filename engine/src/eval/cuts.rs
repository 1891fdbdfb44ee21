//! The points at which a history is replayed, and what the calls after each one needed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::bare_lines::BareLines;
use crate::conversation::Conversation;
use crate::hosts::{CallKind, Change, Tools};
use crate::options::Options;
use crate::rescue::words::{LEAST_LINE_BYTES, each_word, is_name};
use crate::row::{Role, Row};
use crate::setting::Setting;
use crate::text::strings;

/// A shorter history is not worth compacting.
pub const FIRST_CUT_CHARS: usize = 100_000;
const CUT_EVERY_CHARS: usize = 50_000;
/// A very long history is cut less often, which keeps the whole replay near-linear.
const CUTS_PER_DOUBLING: usize = 16;
const HORIZON_CALLS: usize = 30;
const LEAST_CALLS_AFTER: usize = 10;

/// A history up to some point, and what only its cuttable calls could give the next calls.
pub struct Cut<'a> {
    pub rows: &'a [Row],
    /// The paths, identifiers and ids that those calls used, and that nothing had shown again since.
    pub facts: BTreeSet<&'a str>,
    /// For each edit among them, the lines that it replaced and that nothing had shown again since.
    pub edits: Vec<BTreeSet<&'a str>>,
}

/// The cuts of one history, oldest first.
pub fn cuts<'a>(rows: &'a [Row], tools: &Tools) -> Vec<Cut<'a>> {
    let bare_lines = BareLines::new(rows);
    let mut calls_after: usize = rows.iter().map(|row| row.tool_uses.len()).sum();
    let mut cuts = Vec::new();
    let mut chars = 0;
    let mut due = FIRST_CUT_CHARS;
    for (end, pair) in (1..).zip(rows.windows(2)) {
        chars += pair[0].chars();
        calls_after -= pair[0].tool_uses.len();
        if chars >= due
            && calls_after >= LEAST_CALLS_AFTER
            && (pair[0].role, pair[1].role) == (Role::User, Role::Assistant)
        {
            due = chars + CUT_EVERY_CHARS.max(chars / CUTS_PER_DOUBLING);
            cuts.push(cut(&rows[..end], &rows[end..], tools, &bare_lines));
        }
    }
    cuts
}

/// The row's prose, and each input string and result with the id of its call.
pub(super) fn texts(row: &Row) -> impl Iterator<Item = (Option<&str>, &str)> {
    let inputs = row
        .tool_uses
        .iter()
        .flat_map(|call| strings(&call.input).into_iter().map(|(_, text)| (Some(&*call.tool_use_id), text)));
    let results = row.results().iter().map(|result| (Some(&*result.tool_use_id), &*result.text));
    [(None, &*row.text)].into_iter().chain(inputs).chain(results)
}

/// The ids of the calls that default options leave cuttable.
pub(super) fn cuttable(rows: &[Row]) -> Vec<(&str, usize)> {
    static OPTIONS: LazyLock<Options> = LazyLock::new(Options::default);
    let conversation = Conversation::new(rows, &OPTIONS, Setting::default()).expect("the default options are valid");
    conversation.cuttable.iter().map(|call| (&*call.tool_use.tool_use_id, call.chars)).collect()
}

fn cut<'a>(past: &'a [Row], future: &'a [Row], tools: &Tools, bare_lines: &BareLines) -> Cut<'a> {
    let code_lines =
        |id: Option<&str>, text: &'a str| bare_lines.of(id, text).filter(|line| line.len() >= LEAST_LINE_BYTES);
    let cuttable: HashSet<&str> = cuttable(past).into_iter().map(|(id, _)| id).collect();
    let (at_risk, safe): (Vec<_>, Vec<_>) =
        past.iter().flat_map(texts).partition(|(id, _)| id.is_some_and(|id| cuttable.contains(id)));
    // What only cuttable calls show, and all the text that is known without them.
    let mut names = HashSet::default();
    let mut lines = HashSet::default();
    let mut known = String::new();
    for (id, text) in at_risk {
        each_word(text, |word| {
            if is_name(word) {
                names.insert(word);
            }
        });
        lines.extend(code_lines(id, text));
    }
    let show = |id: Option<&str>, text: &'a str, known: &mut String, lines: &mut HashSet<&str>| {
        known.extend([text, "\n"]);
        for line in code_lines(id, text) {
            lines.remove(line);
        }
    };
    for (id, text) in safe {
        show(id, text, &mut known, &mut lines);
    }

    let mut cut = Cut { rows: past, facts: BTreeSet::new(), edits: Vec::new() };
    let mut calls = 0;
    for row in future {
        for call in &row.tool_uses {
            for (_, text) in strings(&call.input) {
                each_word(text, |word| {
                    if names.remove(word) && !known.contains(word) {
                        cut.facts.insert(word);
                    }
                });
            }
            if let CallKind::ChangeFile(Change::Parts(replacements)) = tools.classify(&call.tool, &call.input).kind {
                let replaced = replacements.iter().flat_map(|replacement| code_lines(None, replacement.old));
                let target: BTreeSet<&str> = replaced.filter(|line| lines.contains(line)).collect();
                if !target.is_empty() {
                    cut.edits.push(target);
                }
            }
        }
        for (id, text) in texts(row) {
            show(id, text, &mut known, &mut lines);
        }
        calls += row.tool_uses.len();
        if calls >= HORIZON_CALLS {
            break;
        }
    }
    cut
}
