//! The compactions at which a session really was summarised, and the names that it went on to use.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use foldhash::HashSet;
use serde::Serialize;

use super::cuts::texts;
use super::measure::Share;
use crate::hosts::user_rows::is_summary;
use crate::rescue::words::{each_word, is_name};
use crate::row::{Role, Row};
use crate::text::strings;

const CALLS_AFTER: usize = 30;

/// One real compaction.
pub struct Summarised<'a> {
    /// The history that was summarised.
    pub before: &'a [Row],
    /// The summary, and any rows that the host carried over with it.
    after: &'a [Row],
    /// The names from `before` that the next calls used, and that nothing had shown again since.
    names: BTreeSet<&'a str>,
}

/// What a history holds after a compaction, summed over any number of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Left {
    pub names: Share,
    /// The whole history, prose included.
    pub chars: usize,
}

/// The real compactions between the histories of one session. One after which no old name was used is left out.
pub fn summarised(histories: &[Vec<Row>]) -> Vec<Summarised<'_>> {
    let mut compactions = Vec::new();
    for (before, next) in histories.iter().zip(histories.iter().skip(1)) {
        let Some(end) = end_of_compaction(before, next) else { continue };
        let (after, future) = next.split_at(end);
        let names = names_used(before, future);
        if !names.is_empty() {
            compactions.push(Summarised { before, after, names });
        }
    }
    compactions
}

/// How many rows of `next` the compaction left there; `None` if it wrote no summary, as a prune does not.
fn end_of_compaction(before: &[Row], next: &[Row]) -> Option<usize> {
    let summary = next.iter().position(is_summary)?;
    // A prune leaves the summary of an earlier compaction in place.
    if before.iter().any(|row| is_summary(row) && row.text == next[summary].text) {
        return None;
    }
    let old_calls: HashSet<&str> = before.iter().flat_map(Row::results).map(|result| &*result.tool_use_id).collect();
    let is_old = |row: &Row| row.results().iter().any(|result| old_calls.contains(&*result.tool_use_id));
    let mut end = 1 + summary.max(next.iter().rposition(is_old).unwrap_or(0));
    let is_old_reply = |row: &Row| {
        row.role == Role::Assistant && !row.text.is_empty() && before.iter().any(|old| old.text == row.text)
    };
    while next.get(end).is_some_and(is_old_reply) {
        end += 1;
    }
    Some(end)
}

fn names_used<'a>(before: &'a [Row], future: &'a [Row]) -> BTreeSet<&'a str> {
    let mut old_names = HashSet::default();
    for (_, text) in before.iter().flat_map(texts) {
        each_word(text, |word| {
            if is_name(word) {
                old_names.insert(word);
            }
        });
    }
    let mut used = BTreeSet::new();
    let mut shown_since = String::new();
    let mut calls = 0;
    for row in future {
        for (_, text) in row.tool_uses.iter().flat_map(|call| strings(&call.input)) {
            each_word(text, |word| {
                if old_names.remove(word) && !shown_since.contains(word) {
                    used.insert(word);
                }
            });
        }
        calls += row.tool_uses.len();
        if calls >= CALLS_AFTER {
            break;
        }
        shown_since.extend(texts(row).flat_map(|(_, text)| [text, "\n"]));
    }
    used
}

impl Summarised<'_> {
    /// What the real summary left.
    pub fn summary(&self) -> Left {
        self.measure(&self.after.iter().collect::<Vec<_>>())
    }

    /// What these rows would have left in its place.
    pub fn measure(&self, rows: &[&Row]) -> Left {
        let context: String = rows.iter().flat_map(|row| texts(row)).flat_map(|(_, text)| [text, "\n"]).collect();
        let kept = self.names.iter().filter(|name| context.contains(**name)).count();
        Left { names: Share { kept, of: self.names.len() }, chars: rows.iter().map(|row| row.chars()).sum() }
    }
}

impl AddAssign for Left {
    fn add_assign(&mut self, other: Self) {
        self.names += other.names;
        self.chars += other.chars;
    }
}
