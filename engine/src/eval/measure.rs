//! Scores what a policy left of a cut.

use std::ops::AddAssign;

use foldhash::HashSet;
use serde::Serialize;

use super::bare_lines::BareLines;
use super::cuts::{Cut, cuttable, texts};
use crate::row::{Role, Row};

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
        let bare_lines = BareLines::new(self.rows);
        let original: HashSet<&str> =
            self.rows.iter().flat_map(texts).flat_map(|(id, text)| bare_lines.of(id, text)).collect();
        let left = after.iter().flat_map(|row| texts(row)).flat_map(|(id, text)| bare_lines.of(id, text));
        let lines: HashSet<&str> = left.filter(|line| original.contains(line)).collect();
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
