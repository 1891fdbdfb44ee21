//! A program's output in a user row, which a prune treats as the result of a call that has no input.

use std::ops::Range;

use foldhash::HashMap;
use serde_json::{Map, json};

use crate::hosts::output_rows::{OutputKind, OutputRow};
use crate::hosts::{CallInfo, CallKind};
use crate::row::{ToolResult, ToolUse};

/// A note would save too little of anything shorter.
const FEWEST_BYTES: usize = 400;

/// The output in one user row: a task's notification, what a `!` or local command printed, or an attached file.
#[derive(Clone, Debug)]
pub struct MachineOutput {
    pub(crate) row: usize,
    pub(crate) tool_use: ToolUse,
    pub(crate) result: ToolResult,
    body: Range<usize>,
    about: String,
    kind: OutputKind,
    /// The text that it lies in, if that is hidden content and not the row's own.
    hidden_text: Option<String>,
}

/// How often each source has been seen. A note is sealed to an id, so that has to come out the same in every prune.
#[derive(Default)]
pub(crate) struct OutputIds(HashMap<blake3::Hash, usize>);

impl MachineOutput {
    /// The output in this text, if it is worth cutting.
    pub(crate) fn new(row: usize, text: &str, output: OutputRow, is_hidden: bool, ids: &mut OutputIds) -> Option<Self> {
        let source = blake3::hash(output.source.as_bytes());
        let count = ids.0.entry(source).and_modify(|count| *count += 1).or_insert(1);
        let id = format!("output_{:.16}_{count}", source.to_hex());
        let tool = match output.kind {
            OutputKind::Notification => "notification",
            OutputKind::Command => "output",
            OutputKind::File => "attachment",
        };
        (output.body.len() >= FEWEST_BYTES).then(|| Self {
            row,
            result: ToolResult::new(&id, &text[output.body.clone()], false),
            tool_use: ToolUse { tool_use_id: id, tool: tool.into(), input: json!({}), extra: Map::new() },
            body: output.body,
            about: output.about.into(),
            kind: output.kind,
            hidden_text: is_hidden.then(|| text.to_owned()),
        })
    }

    pub(crate) fn info(&self) -> CallInfo<'_> {
        let kind = match self.kind {
            OutputKind::Notification => CallKind::Delegate,
            OutputKind::Command => CallKind::CommandOutput,
            OutputKind::File => CallKind::ReadFile { is_partial: true },
        };
        CallInfo::without_input(kind, &self.about)
    }

    pub(crate) fn hidden_text(&self) -> Option<&str> {
        self.hidden_text.as_deref()
    }

    /// What stands before and after the output, given the text of its row.
    pub(crate) fn surroundings<'t>(&'t self, row_text: &'t str) -> (&'t str, &'t str) {
        let text = self.hidden_text().unwrap_or(row_text);
        (&text[..self.body.start], &text[self.body.end..])
    }

    /// The same output, once the rows before `first_row` are gone.
    pub(crate) fn counted_from(&self, first_row: usize) -> Option<Self> {
        Some(Self { row: self.row.checked_sub(first_row)?, ..self.clone() })
    }
}
