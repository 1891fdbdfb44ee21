//! Turns Jev's two scores into one of three outcomes, and reports what became of each call.

use std::cell::LazyCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::draft::{Draft, Remains};
use crate::conversation::{Call, Conversation};
use crate::hosts::TextKind;
use crate::hosts::background;
use crate::options::Options;
use crate::row::Needed;
use crate::text::{chars, json_chars, one_line};

const TARGET_CHARS: usize = 100;
/// The most lines that stay of a background task's command, and of what a result says about the task.
const TASK_LINES: usize = 20;

/// What finally happened to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Keep,
    Shorten,
    Drop,
}

/// What happened to one cuttable call, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    #[serde(rename = "tool_use_id")]
    pub tool_use_id: String,
    pub tool: String,
    pub action: Action,
    /// Absent when the call was judged locally.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_call: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_result: Option<f64>,
    /// Leads to the whole call in the archive.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The reason, in a few words.
    pub why: String,
    /// The start of the call's path or command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    pub chars_before: usize,
    pub chars_after: usize,
}

/// Puts into a draft what stays before any rescue.
pub(crate) fn decide(draft: &mut Draft, options: &Options) {
    match (draft.call.pinned, draft.score) {
        (Some(why), _) => draft.keep_untouched(why),
        (None, Some(score)) if score.keep_result >= options.keep_threshold => draft.keep_untouched("Jev: still needed"),
        (None, Some(score)) if score.keep_call >= options.keep_threshold => {
            draft.keep_head(options.truncate_head_chars, "Jev: the call matters");
        }
        _ if draft.in_progress => draft.keep_head(0, "the reply in progress"),
        _ if draft.call.is_recent => draft.keep_head(0, "recent, but there was no other room"),
        _ if draft.call.is_machine_output() => draft.keep_head(0, "part of a message"),
        _ if draft.call.result.needed == Some(Needed::Call) => {
            draft.keep_stub();
            draft.why = "other messages depend on it";
        }
        (None, Some(_)) => draft.why = "Jev: no longer needed",
        (None, None) => draft.why = "outside the budget",
    }
    if let Some(news) = draft.call.task_news {
        keep_task(draft, news.id);
        draft.why = news.why;
    }
}

/// Keeps the command of a background task, and the lines with its id, output path and state.
fn keep_task(draft: &mut Draft, id: &str) {
    draft.keep_stub();
    for text in draft.texts.keys() {
        let is_command = draft.texts[text].kind == TextKind::Command;
        let is_result = text == draft.result();
        let lines = &draft.texts[text].lines;
        let stays = |at: &usize| is_command || (is_result && background::describes_task(lines[*at].text, id));
        let staying: Vec<usize> = (0..lines.len()).filter(stays).take(TASK_LINES).collect();
        for at in staying {
            draft.keep_lines(text, at..at + 1);
        }
    }
}

/// What is left of a finished draft, and the decision that reports it. `lines` stand for runs of dropped calls.
pub(crate) fn conclude(conversation: &Conversation, draft: &Draft, lines: &[String]) -> (Decision, Remains) {
    let Call { tool_use, result, id, .. } = *draft.call;
    let chars_before = draft.call.chars + draft.call.dropped_lines_chars() + draft.call.media_chars;
    let reference = LazyCell::new(|| draft.reference());
    let mut remains = draft.remains(|| *reference);
    if !draft.is_untouched() && (!lines.is_empty() || !draft.call.dropped_lines.is_empty()) {
        remains = with_lines(remains, draft.call, lines);
    }
    let (action, chars_after) = match &remains {
        Remains::Whole => (Action::Keep, chars_before),
        Remains::Nothing => (Action::Drop, 0),
        Remains::Part { input, result: text } => {
            let input = json_chars(input.as_ref().unwrap_or(&tool_use.input));
            (Action::Shorten, input + chars(text.as_ref().unwrap_or(&result.text)))
        }
    };
    let archived = action != Action::Keep || draft.call.earlier.is_some();
    let decision = Decision {
        tool_use_id: tool_use.tool_use_id.clone(),
        tool: tool_use.tool.clone(),
        action,
        keep_call: draft.score.map(|score| score.keep_call),
        keep_result: draft.score.map(|score| score.keep_result),
        reference: if archived { reference.map(|reference| reference.to_string()) } else { None },
        why: draft.why.to_owned(),
        target: Some(one_line(conversation.all_calls[id].info.target, TARGET_CHARS)),
        chars_before,
        chars_after,
    };
    (decision, remains)
}

/// Ends the result in these lines, in place of those that an earlier prune put there.
fn with_lines(remains: Remains, call: &Call, lines: &[String]) -> Remains {
    let (input, own) = match remains {
        Remains::Nothing => return remains,
        Remains::Whole => (None, None),
        Remains::Part { input, result } => (input, result),
    };
    let own = Some(own.as_deref().unwrap_or(call.text)).filter(|text| !text.is_empty());
    let text = own.into_iter().chain(lines.iter().map(String::as_str)).collect::<Vec<_>>().join("\n");
    match Some(text).filter(|text| *text != call.result.text) {
        None if input.is_none() => Remains::Whole,
        result => Remains::Part { input, result },
    }
}
