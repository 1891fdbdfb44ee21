//! Pieces of old tool text that a reader who has to carry on would miss, as a labels file names them.

use foldhash::HashSet;
use serde::Serialize;

use super::cuts::texts;
use super::measure::Share;
use crate::rescue::words::bare;
use crate::row::Row;
use crate::text::{chars, strings};

/// A piece counts as kept with this share of its characters.
const KEPT_FROM: f64 = 0.75;

/// A history up to some point, and what a reader would miss of it.
#[derive(Clone, Debug)]
pub struct LabelledCut {
    rows: Vec<Row>,
    pub(super) pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub is_code: bool,
    /// Each line with the id of its call.
    pub lines: Vec<(String, String)>,
}

/// How many of the labelled pieces were kept.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NeedsTally {
    pub all: Share,
    pub not_code: Share,
}

impl std::ops::AddAssign for NeedsTally {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.not_code += other.not_code;
    }
}

impl LabelledCut {
    pub fn new(rows: Vec<Row>) -> Self {
        Self { rows, pieces: Vec::new() }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Adds a piece. Each line is a call's id, whether it is of the input, and its index; an input's text is its strings
    /// with line breaks between. Returns false, and adds nothing, if the history lacks one of the lines.
    pub fn add_piece(&mut self, is_code: bool, lines: &[(&str, bool, usize)]) -> bool {
        let line = |&(id, in_input, index): &(&str, bool, usize)| {
            let call = self.rows.iter().flat_map(|row| &row.tool_uses).find(|call| call.tool_use_id == id)?;
            let result = self.rows.iter().flat_map(Row::results).find(|result| result.tool_use_id == id)?;
            let texts = if in_input { strings(&call.input) } else { vec![("", result.text.as_str())] };
            let line = texts.into_iter().flat_map(|(_, text)| text.split('\n')).nth(index)?;
            Some((id.to_owned(), bare(line, None).to_owned()))
        };
        let Some(lines) = lines.iter().map(line).collect() else { return false };
        self.pieces.push(Piece { is_code, lines });
        true
    }

    pub fn measure(&self, after: &[&Row]) -> NeedsTally {
        let left = after.iter().flat_map(|row| texts(row)).flat_map(|(_, text)| text.lines());
        let left: HashSet<&str> = left.map(|line| bare(line, None)).collect();
        let mut tally = NeedsTally::default();
        for Piece { is_code, lines } in &self.pieces {
            let size: usize = lines.iter().map(|(_, line)| chars(line)).sum();
            let kept: usize =
                lines.iter().filter(|(_, line)| left.contains(&**line)).map(|(_, line)| chars(line)).sum();
            let share = Share { kept: usize::from(kept as f64 >= KEPT_FROM * size as f64), of: 1 };
            tally.all += share;
            if !is_code {
                tally.not_code += share;
            }
        }
        tally
    }
}
