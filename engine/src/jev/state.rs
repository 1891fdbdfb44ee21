//! The conversation as Jev sees it: no results, no secrets, and as much detail as fits.

use std::cell::OnceCell;

use serde_json::{Value, json};

use super::mask::{mask, mask_input};
use super::tokens::estimate_tokens;
use crate::conversation::Conversation;
use crate::hosts::classify;
use crate::hosts::user_rows;
use crate::row::Role;
use crate::text::{chars, head, map_strings, one_line, tail};

const TASK_PROMPTS: usize = 3;
const TARGET_CHARS: usize = 80;

/// How much of an entry is shown. Each stage is applied to the oldest entries first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Whole,
    InputsCut,
    InputsBrief,
    TextsAbridged,
    Collapsed,
}

const STAGES: [Stage; 5] = [Stage::Whole, Stage::InputsCut, Stage::InputsBrief, Stage::TextsAbridged, Stage::Collapsed];

enum Content {
    Prose { speaker: &'static str, text: String },
    Call { tool: String, input: Value, result: String },
}

/// A piece of JSON, and its estimated tokens.
pub(super) struct Json {
    pub json: String,
    pub tokens: usize,
}

impl Json {
    pub fn new(json: String) -> Self {
        Self { tokens: estimate_tokens(&json) + 1, json }
    }
}

/// A prompt, a reply or a call, already masked.
pub(super) struct Entry {
    /// Its key in the state's `conversation`.
    pub name: String,
    /// The `tool_use_id`, if Jev is asked about this call.
    pub asked: Option<String>,
    content: Content,
    staged: [OnceCell<Json>; STAGES.len()],
}

impl Entry {
    /// The entry as one field of `conversation`.
    pub fn at(&self, stage: Stage) -> &Json {
        self.staged[stage as usize].get_or_init(|| Json::new(format!("\"{}\":{}", self.name, self.value(stage))))
    }

    /// The tool and its target, by which a question names the call.
    pub fn subject(&self) -> String {
        match &self.content {
            Content::Call { tool, input, .. } => {
                format!("{tool} {}", one_line(classify(tool, input).target, TARGET_CHARS))
            }
            Content::Prose { speaker, .. } => (*speaker).to_owned(),
        }
    }

    fn value(&self, stage: Stage) -> Value {
        match (&self.content, stage) {
            (Content::Prose { speaker, text }, Stage::Collapsed) => format!("{speaker}: {}", one_line(text, 60)).into(),
            (Content::Prose { speaker, text }, Stage::TextsAbridged) => json!({*speaker: abridge(text, 500)}),
            (Content::Prose { speaker, text }, _) => json!({*speaker: text}),
            (Content::Call { result, .. }, Stage::Collapsed) => format!("{} ({result})", self.subject()).into(),
            (Content::Call { tool, input, result }, _) => {
                let input = match stage {
                    Stage::Whole => input.clone(),
                    Stage::InputsCut => cut_down(input, 600),
                    _ => cut_down(input, 120),
                };
                json!({"tool": tool, "input": input, "result": result})
            }
        }
    }
}

/// Every prompt, reply and call in order. The prose is named `m1` and up, and the calls `c1` and up.
pub(super) fn entries(conversation: &Conversation) -> Vec<Entry> {
    let mut calls = conversation.all_calls.iter_enumerated().peekable();
    let mut entries = Vec::new();
    let mut messages = 0;
    for (at, row) in conversation.rows.iter().enumerate() {
        if !row.text.trim().is_empty() {
            messages += 1;
            let speaker = if row.role == Role::User { "user" } else { "assistant" };
            let content = Content::Prose { speaker, text: mask(&user_rows::without_output(row)).into_owned() };
            entries.push(Entry { name: format!("m{messages}"), asked: None, content, staged: Default::default() });
        }
        while let Some((id, call)) = calls.next_if(|(_, call)| call.row == at) {
            let result = match call.result {
                Some(result) => {
                    format!("{}, {} characters", if result.failed() { "error" } else { "ok" }, chars(&result.text))
                }
                None => "none yet".to_owned(),
            };
            let is_asked = call.cuttable.is_some_and(|cuttable| conversation.cuttable[cuttable].pinned.is_none());
            entries.push(Entry {
                name: format!("c{}", usize::from(id) + 1),
                asked: is_asked.then(|| call.tool_use.tool_use_id.clone()),
                content: Content::Call {
                    tool: one_line(&call.tool_use.tool, TARGET_CHARS),
                    input: mask_input(&call.tool_use.input, &call.info),
                    result,
                },
                staged: Default::default(),
            });
        }
    }
    entries
}

/// What the person last asked for, already masked.
pub(super) struct Task {
    prompts: Vec<String>,
    instructions: Option<String>,
}

impl Task {
    pub fn new(conversation: &Conversation, instructions: Option<&str>) -> Self {
        let newest = conversation.rows.iter().rev().filter_map(user_rows::typed).take(TASK_PROMPTS);
        let mut prompts: Vec<String> = newest.map(|prompt| mask(prompt.trim()).into_owned()).collect();
        prompts.reverse();
        let instructions = instructions.filter(|text| !text.trim().is_empty()).map(|text| mask(text).into_owned());
        Self { prompts, instructions }
    }

    /// The task in the most detail that takes no more than `tokens`, or else in the least.
    pub fn within(&self, tokens: usize) -> Json {
        let at = |most: usize| {
            let mut task =
                json!({"latestPrompts": self.prompts.iter().map(|text| abridge(text, most)).collect::<Vec<_>>()});
            if let Some(instructions) = &self.instructions {
                task["whatToKeep"] = abridge(instructions, most).into();
            }
            Json::new(task.to_string())
        };
        [8_000, 2_000, 500].into_iter().map(at).find(|task| task.tokens <= tokens).unwrap_or_else(|| at(120))
    }
}

/// The tokens of [`write`]'s own keys and brackets.
pub(super) const FRAME_TOKENS: usize = 20;

/// Shortens entries, the oldest first, until they fit in `tokens`. Returns each one's stage, and their total tokens.
pub(super) fn fit(entries: &[Entry], tokens: usize) -> Option<(Vec<Stage>, usize)> {
    let mut stages = vec![Stage::Whole; entries.len()];
    let mut total: usize = entries.iter().map(|entry| entry.at(Stage::Whole).tokens).sum();
    for next in &STAGES[1..] {
        for (entry, stage) in entries.iter().zip(&mut stages) {
            if total <= tokens {
                break;
            }
            if let Some(saved) = entry.at(*stage).tokens.checked_sub(entry.at(*next).tokens) {
                total -= saved;
                *stage = *next;
            }
        }
    }
    (total <= tokens).then_some((stages, total))
}

pub(super) fn write<'a>(task: &Json, entries: impl Iterator<Item = &'a Json>) -> String {
    let fields: Vec<&str> = entries.map(|entry| entry.json.as_str()).collect();
    format!("{{\"task\":{},\"conversation\":{{{}}}}}", task.json, fields.join(","))
}

/// The start and the end of a text, about `most` characters in all.
fn abridge(text: &str, most: usize) -> String {
    match chars(text).checked_sub(most) {
        Some(left_out @ 30..) => {
            format!("{} [{left_out} more characters] {}", head(text, most * 3 / 4), tail(text, most / 4))
        }
        _ => text.to_owned(),
    }
}

/// Shortens each string; an input that is still long, for its many parts, becomes one abridged string.
fn cut_down(input: &Value, most: usize) -> Value {
    let cut = map_strings(input, &mut |text| abridge(text, most));
    if crate::text::json_chars(&cut) > most * 5 { abridge(&cut.to_string(), most * 3).into() } else { cut }
}
