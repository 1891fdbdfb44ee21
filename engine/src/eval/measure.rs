//! Scores what a policy left of a cut.

use std::ops::AddAssign;

use foldhash::HashSet;
use serde::Serialize;

use super::bare_lines::BareLines;
use super::cuts::{Cut, cuttable, texts};
use crate::hosts::classify;
use crate::row::{Role, Row};
use crate::text::one_line;

const CALL_CHARS: usize = 70;
/// How much of a line is quoted on each side of a lost fact.
const AROUND_BYTES: usize = 30;

/// A name that a later call used, and that a prune had cut.
#[derive(Clone, Debug)]
pub struct LostFact {
    pub fact: String,
    /// The last call that showed it, and the part of the line that held it.
    pub call: String,
    pub line: String,
}

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub kept: usize,
    pub of: usize,
}

/// What survived, summed over any number of cuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub facts: Share,
    pub edits: Share,
    /// Replies that followed calls and still follow one.
    pub backed: Share,
    /// The characters of the cuttable calls, notes included.
    pub tool_text: Share,
}

impl Share {
    /// `None` out of nothing.
    pub fn percent(self) -> Option<f64> {
        (self.of > 0).then(|| 100.0 * self.kept as f64 / self.of as f64)
    }

    fn counting(outcomes: impl Iterator<Item = bool>) -> Self {
        outcomes.fold(Self::default(), |share, kept| Self { kept: share.kept + usize::from(kept), of: share.of + 1 })
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        *self = Self { kept: self.kept + other.kept, of: self.of + other.of };
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.facts += other.facts;
        self.edits += other.edits;
        self.backed += other.backed;
        self.tool_text += other.tool_text;
    }
}

impl Cut<'_> {
    /// Only whole lines of the original earn credit, so a note costs room and earns nothing.
    pub fn measure(&self, after: &[&Row]) -> Tally {
        let lines = self.lines_left(after);
        let context = lines.iter().copied().collect::<Vec<_>>().join("\n");

        let cuttable: usize = cuttable(self.rows).iter().map(|(_, chars)| chars).sum();
        let fixed = self.rows.iter().map(Row::chars).sum::<usize>() - cuttable;
        let kept = after.iter().map(|row| row.chars()).sum::<usize>().saturating_sub(fixed);
        Tally {
            facts: Share::counting(self.facts.iter().map(|fact| context.contains(fact))),
            edits: Share::counting(self.edits.iter().map(|edit| edit.iter().all(|line| lines.contains(line)))),
            backed: self.backed(after),
            tool_text: Share { kept, of: cuttable },
        }
    }

    /// The facts that [`Cut::measure`] finds missing.
    pub fn lost_facts(&self, after: &[&Row]) -> Vec<LostFact> {
        let context = self.lines_left(after).into_iter().collect::<Vec<_>>().join("\n");
        let last_seen = |fact: &&str| {
            let mut newest_first = self.rows.iter().rev().flat_map(texts);
            let (id, line) =
                newest_first.find_map(|(id, text)| Some((id?, text.lines().find(|line| line.contains(fact))?)))?;
            let call = self.rows.iter().flat_map(|row| &row.tool_uses).find(|call| call.tool_use_id == id)?;
            let call = format!("{} {}", call.tool, classify(&call.tool, &call.input).target);
            Some(LostFact { fact: (*fact).to_owned(), call: one_line(&call, CALL_CHARS), line: around(fact, line) })
        };
        self.facts.iter().filter(|fact| !context.contains(*fact)).filter_map(last_seen).collect()
    }

    fn lines_left<'r>(&'r self, after: &[&'r Row]) -> HashSet<&'r str> {
        let bare_lines = BareLines::new(self.rows);
        let original: HashSet<&str> =
            self.rows.iter().flat_map(texts).flat_map(|(id, text)| bare_lines.of(id, text)).collect();
        let left = after.iter().flat_map(|row| texts(row)).flat_map(|(id, text)| bare_lines.of(id, text));
        left.filter(|line| original.contains(line)).collect()
    }

    fn backed(&self, after: &[&Row]) -> Share {
        let left: HashSet<&str> = after.iter().flat_map(|row| &row.tool_uses).map(|call| &*call.tool_use_id).collect();
        let mut backed = Share::default();
        // Whether a call is left of those since the last reply; `None` if there were none.
        let mut has_call: Option<bool> = None;
        for row in self.rows {
            if let Some(is_backed) = has_call.take_if(|_| row.role == Role::Assistant && !row.text.trim().is_empty()) {
                backed += Share { kept: usize::from(is_backed), of: 1 };
            }
            for call in &row.tool_uses {
                *has_call.get_or_insert(false) |= left.contains(&*call.tool_use_id);
            }
        }
        backed
    }
}

fn around(fact: &str, line: &str) -> String {
    let at = line.find(fact).unwrap_or_default();
    let start = line.floor_char_boundary(at.saturating_sub(AROUND_BYTES));
    let dots = if line[..start].trim().is_empty() { "" } else { "…" };
    format!("{dots}{}", one_line(&line[start..], fact.len() + 2 * AROUND_BYTES))
}
