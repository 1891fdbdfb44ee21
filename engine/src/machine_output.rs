//! A program's output in a user row, which a prune treats as the result of a call that has no input.

use std::ops::Range;

use foldhash::HashMap;
use serde_json::{Map, json};

use crate::hosts::output_rows;
use crate::hosts::{CallInfo, CallKind};
use crate::row::{Row, ToolResult, ToolUse};

/// A note would save too little of anything shorter.
const FEWEST_BYTES: usize = 400;

/// The output in one user row: a task's notification, or what a `!` or local command printed.
#[derive(Clone, Debug)]
pub struct MachineOutput {
    pub(crate) row: usize,
    pub(crate) tool_use: ToolUse,
    pub(crate) result: ToolResult,
    body: Range<usize>,
    about: String,
    is_notification: bool,
}

impl MachineOutput {
    /// All that is worth cutting in these rows, oldest first. A notification's row needs `isNotification: true`.
    pub fn find(rows: &[Row]) -> Vec<Self> {
        let mut found = Vec::new();
        let mut counts: HashMap<&str, usize> = HashMap::default();
        for row in 1..rows.len() {
            let Some(output) = output_rows::find(&rows[row - 1], &rows[row]) else { continue };
            // A note is sealed to the id, so the id has to come out the same in every later prune.
            let count = counts.entry(output.source).and_modify(|count| *count += 1).or_insert(1);
            let id = format!("output_{:.16}_{count}", blake3::hash(output.source.as_bytes()).to_hex());
            if output.body.len() < FEWEST_BYTES {
                continue;
            }
            let tool = if output.is_notification { "notification" } else { "output" };
            found.push(Self {
                row,
                result: ToolResult::new(&id, &rows[row].text[output.body.clone()], false),
                tool_use: ToolUse { tool_use_id: id, tool: tool.into(), input: json!({}), extra: Map::new() },
                body: output.body,
                about: output.about.into(),
                is_notification: output.is_notification,
            });
        }
        found
    }

    pub(crate) fn info(&self) -> CallInfo<'_> {
        let kind = if self.is_notification { CallKind::Delegate } else { CallKind::CommandOutput };
        CallInfo::without_input(kind, &self.about)
    }

    /// The row's text with what is left of the output.
    pub(crate) fn text_with(&self, row: &Row, left: &str) -> String {
        [&row.text[..self.body.start], left, &row.text[self.body.end..]].concat()
    }

    /// The same output, once the rows before `first_row` are gone.
    pub(crate) fn counted_from(&self, first_row: usize) -> Option<Self> {
        Some(Self { row: self.row.checked_sub(first_row)?, ..self.clone() })
    }
}
