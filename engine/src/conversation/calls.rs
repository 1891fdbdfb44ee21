//! Calls paired with their results.

use foldhash::{HashMap, HashMapExt};
use typed_index_collections::TiVec;

use crate::hosts::results;
use crate::hosts::{CallInfo, CallKind, Gutter, TextKind, Tools};
use crate::ids::define_id;
use crate::machine_output::MachineOutput;
use crate::note::{DroppedLine, Earlier, Reference};
use crate::row::{Row, ToolResult, ToolUse};
use crate::text::{chars, json_chars};

define_id! {
    /// A call's place among all the calls of a conversation.
    pub(crate) CallId
}
define_id! {
    /// A call's place among the cuttable ones.
    pub(crate) CuttableId
}
define_id! {
    /// A reply's place among the replies.
    pub(crate) ReplyId
}

/// Any call of a conversation, whether or not a prune may touch it.
#[derive(Debug)]
pub(crate) struct AnyCall<'a> {
    pub tool_use: &'a ToolUse,
    pub info: CallInfo<'a>,
    pub row: usize,
    /// The last result with its id.
    pub result: Option<&'a ToolResult>,
    /// The result's row, if exactly one call and one result have the id.
    pub sole_result_row: Option<usize>,
    /// The row of the first result, if no other call has the id.
    pub first_result_row: Option<usize>,
    pub cuttable: Option<CuttableId>,
    /// Set if it only stands in for a call.
    pub output: Option<&'a MachineOutput>,
}

/// A cuttable call with its result.
#[derive(Debug)]
pub struct Call<'a> {
    pub tool_use: &'a ToolUse,
    pub result: &'a ToolResult,
    /// The result's text, less any lines for dropped calls that an earlier prune added.
    pub text: &'a str,
    /// Those lines.
    pub dropped_lines: Vec<DroppedLine>,
    /// The characters of the input and of `text`.
    pub chars: usize,
    pub(crate) id: CallId,
    pub call_row: usize,
    pub(crate) result_row: usize,
    /// `None` for machine output in a user row, which stands in for a call.
    pub(crate) reply: Option<ReplyId>,
    /// What the images and documents in its result weigh, in characters.
    pub(crate) media_chars: usize,
    pub(super) files_hash: Option<&'a str>,
    /// The note that an earlier compaction left on it.
    pub(crate) earlier: Option<Earlier>,
    /// It is among the newest messages, and is only cut because a summary would take it too.
    pub(crate) is_recent: bool,
    /// Why it stays whole whatever the judge thinks. Such a call is outside the budget.
    pub(crate) pinned: Option<&'static str>,
    /// What it says of a background task, if that has to stay whatever the budget.
    pub(crate) task_news: Option<TaskNews<'a>>,
}

/// What a call that has to stay says about a background task.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TaskNews<'a> {
    pub id: &'a str,
    pub why: &'static str,
}

impl<'a> Call<'a> {
    /// One that stands by itself, in one row.
    pub(super) fn new(id: CallId, tool_use: &'a ToolUse, result: &'a ToolResult, row: usize) -> Self {
        let (text, dropped_lines) = DroppedLine::split_off(&result.text, &tool_use.tool_use_id);
        Self {
            tool_use,
            result,
            text,
            dropped_lines,
            chars: json_chars(&tool_use.input) + chars(text),
            id,
            call_row: row,
            result_row: row,
            reply: None,
            media_chars: 0,
            files_hash: None,
            earlier: Earlier::find(tool_use, Some(result)),
            is_recent: false,
            pinned: None,
            task_news: None,
        }
    }

    /// The reference of the call as it stands, whatever an earlier note says.
    pub(crate) fn own_reference(&self) -> Reference {
        Reference::of_answer(self.tool_use, self.text, self.files_hash)
    }

    pub(crate) fn dropped_lines_chars(&self) -> usize {
        chars(&self.result.text[self.text.len()..])
    }

    /// Whether this is no call, but a program's output in a user row.
    pub fn is_machine_output(&self) -> bool {
        self.reply.is_none()
    }

    pub(crate) fn has_image(&self) -> bool {
        self.media_chars > 0
    }
}

impl AnyCall<'_> {
    pub fn failed(&self) -> bool {
        self.result.is_some_and(ToolResult::failed)
    }

    pub fn was_refused(&self) -> bool {
        self.result.is_some_and(results::is_refusal)
    }

    pub fn changed_a_file(&self) -> bool {
        matches!(self.info.kind, CallKind::ChangeFile(_)) && !self.failed()
    }

    /// How the input's string under `key`, or with `None` the result, numbers a file's lines.
    pub fn gutter(&self, key: Option<&str>) -> Option<Gutter> {
        self.info.gutter(&self.result.filter(|_| key.is_none())?.text)
    }

    /// What the input's string under `key` is, or with `None` the result.
    pub fn text_kind(&self, key: Option<&str>) -> TextKind {
        match key {
            Some(key) => self.info.input_kind(key),
            None => self.info.kind.result_kind(self.failed()),
        }
    }
}

/// Every use of one id.
#[derive(Default)]
struct IdUses<'a> {
    calls: usize,
    results: Vec<(usize, &'a ToolResult)>,
}

/// Classifies every call and finds its result. None is marked as cuttable yet.
pub(super) fn pair<'a>(rows: &'a [Row], outputs: &'a [MachineOutput], tools: &Tools) -> TiVec<CallId, AnyCall<'a>> {
    let mut by_id: HashMap<&str, IdUses> = HashMap::with_capacity(rows.len() / 2);
    for (at, row) in rows.iter().enumerate() {
        for call in &row.tool_uses {
            by_id.entry(&call.tool_use_id).or_default().calls += 1;
        }
        for result in row.results() {
            by_id.entry(&result.tool_use_id).or_default().results.push((at, result));
        }
    }
    let mut calls = TiVec::with_capacity(by_id.len());
    let mut outputs = outputs.iter().peekable();
    for (at, row) in rows.iter().enumerate() {
        while let Some(output) = outputs.next_if(|output| output.row == at) {
            calls.push(AnyCall {
                tool_use: &output.tool_use,
                info: output.info(),
                row: at,
                result: Some(&output.result),
                sole_result_row: Some(at),
                first_result_row: None,
                cuttable: None,
                output: Some(output),
            });
        }
        for tool_use in &row.tool_uses {
            let uses = &by_id[tool_use.tool_use_id.as_str()];
            let first_result_row = uses.results.first().filter(|_| uses.calls == 1).map(|(row, _)| *row);
            calls.push(AnyCall {
                tool_use,
                info: tools.classify(&tool_use.tool, &tool_use.input),
                row: at,
                result: uses.results.last().map(|(_, result)| *result),
                sole_result_row: first_result_row.filter(|_| uses.results.len() == 1),
                first_result_row,
                cuttable: None,
                output: None,
            });
        }
    }
    calls
}
