//! Compares each call of a compaction with what is left of it.

use std::io;

use fjcd_client::wire::{CallDiff, Diff, Report};
use fjcd_engine::{Action, Decision, Shortened, call_text};
use imara_diff::{Algorithm, InternedInput};

use crate::store::{Reader, Store};

/// `None` if the archive has no record of what the compaction left.
pub(crate) fn of_archived(store: &Store, report: Report, only: Option<&str>) -> io::Result<Option<Diff>> {
    let mut reader = Reader::new(store);
    let Some(shortened) = reader.shortened(report.entry.id)? else { return Ok(None) };
    let mut calls = Vec::new();
    for decision in report.decisions.into_iter().filter(|it| only.is_none_or(|id| it.tool_use_id == id)) {
        let reference = decision.reference.as_deref().filter(|_| decision.action != Action::Keep);
        let original = reference.map(|reference| reader.recall(reference)).transpose()?.flatten();
        calls.push(of_call(decision, original.map(|it| call_text(&it.input, &it.result)), &shortened));
    }
    Ok(Some(Diff { calls }))
}

pub(crate) fn of_call(decision: Decision, before: Option<String>, shortened: &Shortened) -> CallDiff {
    let lines = before.map(|before| match decision.action {
        Action::Keep => compare(&before, &before),
        Action::Shorten | Action::Drop => compare(&before, shortened.get(&decision.tool_use_id).map_or("", |it| it)),
    });
    CallDiff { decision, lines: lines.unwrap_or_default() }
}

fn compare(before: &str, after: &str) -> Vec<String> {
    let input = InternedInput::new(before, after);
    let diff = imara_diff::Diff::compute(Algorithm::Histogram, &input);
    let marked = |mark: char, token| format!("{mark}{}", input.interner[token].trim_end_matches(['\r', '\n']));
    let mut lines = Vec::new();
    let mut next = 0;
    for hunk in diff.hunks() {
        lines.extend((next..hunk.before.start as usize).map(|at| marked(' ', input.before[at])));
        next = hunk.before.end as usize;
        lines.extend(hunk.before.map(|at| marked('-', input.before[at as usize])));
        lines.extend(hunk.after.map(|at| marked('+', input.after[at as usize])));
    }
    lines.extend(input.before[next..].iter().map(|token| marked(' ', *token)));
    lines
}
