//! OpenAI's chat messages: to rows, and a prune's cuts back into the messages.
//!
//! The parts of a `tool` message are its one result. Those of any other are its content's, any reasoning, then its
//! `tool_calls`.

use foldhash::HashSet;
use serde_json::Value;

use super::anthropic_messages::{is_thinking, result_row, thinking_row};
use super::message::{Cut, Message, PartRows, is_blank, items, with_new_text};
use super::{json, openai_reasoning};
use crate::row::{Role, Row};

/// For each type of call, the key of what the model passed. The type is also the key of the object that holds it.
const CALL_TYPES: [(&str, &str); 2] = [("function", "arguments"), ("custom", "input")];

/// Whether only OpenAI's shape has such a message.
pub(super) fn is_distinctive(message: &Message) -> bool {
    matches!(message.role.as_str(), "tool" | "developer")
        || !calls(message).is_empty()
        || (message.role == "assistant" && message.content.is_null())
}

/// A row for each of the message's parts.
pub(super) fn rows(message: &Message) -> Result<Vec<Option<Row>>, &'static str> {
    let role = match message.role.as_str() {
        "system" | "developer" | "user" => Role::User,
        "assistant" => Role::Assistant,
        "tool" => {
            let id = message.field("tool_call_id").and_then(Value::as_str);
            let id = id.ok_or("a tool message needs a tool_call_id")?;
            return Ok(vec![Some(result_row(id.into(), message.content.clone(), false))]);
        }
        _ => return Err("role must be system, developer, user, assistant or tool"),
    };
    let text_row = |text: &Value| text.as_str().filter(|text| !text.is_empty()).map(|text| Row::new(role, text));
    let part_row = |part: &Value| match role {
        Role::Assistant if is_thinking(part) => Some(thinking_row(part)),
        _ => text_row(&part["text"]),
    };
    let mut rows = match &message.content {
        Value::String(_) => vec![text_row(&message.content)],
        Value::Array(parts) => parts.iter().map(part_row).collect(),
        Value::Null if role == Role::Assistant => Vec::new(),
        _ => return Err("content must be a string or an array"),
    };
    if role != Role::Assistant && !calls(message).is_empty() {
        return Err("tool_calls belong in an assistant message");
    }
    rows.extend(openai_reasoning::row(message).map(Some));
    for call in calls(message) {
        rows.push(Some(call_row(call).ok_or("a tool call needs an id, and a function with a name")?));
    }
    Ok(rows)
}

pub(super) fn calls(message: &Message) -> &[Value] {
    message.field("tool_calls").map_or(&[], items)
}

fn call_type(call: &Value) -> Option<(&'static str, &'static str)> {
    CALL_TYPES.into_iter().find(|(kind, _)| call[kind].is_object())
}

/// Arguments that are no JSON object, such as those of a reply that was cut off, are the input as one string.
fn call_row(call: &Value) -> Option<Row> {
    let (kind, key) = call_type(call)?;
    let passed = &call[kind][key];
    let parsed = passed.as_str().filter(|_| kind == "function").map(|text| serde_json::from_str(&json::mend(text)));
    let input = parsed.and_then(Result::ok).filter(Value::is_object).unwrap_or_else(|| passed.clone());
    Some(Row::call(call["id"].as_str()?, call[kind]["name"].as_str()?, input))
}

/// The rows of the results that have to stay whole, because they hold more than text.
pub(super) fn protected_results(messages: &[Message], part_rows: &[PartRows]) -> Vec<usize> {
    let is_protected =
        |message: &Message| message.role == "tool" && items(&message.content).iter().any(|part| part["type"] != "text");
    messages
        .iter()
        .zip(part_rows)
        .filter(|(message, _)| is_protected(message))
        .filter_map(|(_, rows)| rows[0])
        .collect()
}

/// The rows of the results whose calls cannot go. Gemini signs only the first of a reply's calls, in `extra_content`,
/// and refuses the others without it.
pub(super) fn results_of_signed_calls(messages: &[Message], part_rows: &[PartRows], rows: &[Row]) -> Vec<usize> {
    let mut ids = HashSet::default();
    for (message, parts) in messages.iter().zip(part_rows).filter(|(message, _)| calls(message).len() > 1) {
        for (call, row) in calls(message).iter().rev().zip(parts.iter().rev()) {
            if let (Some(row), true) = (row, call["extra_content"].is_object()) {
                ids.insert(&rows[*row].tool_uses[0].tool_use_id);
            }
        }
    }
    (0..rows.len()).filter(|row| rows[*row].results().iter().any(|result| ids.contains(&result.tool_use_id))).collect()
}

/// Makes one cut in each part of the message. `None` if nothing is left of it.
pub(super) fn pruned((mut message, cuts): (Message, Vec<Cut>)) -> Option<Message> {
    if message.role == "tool" {
        match cuts[0] {
            Cut::Remove => return None,
            Cut::NewResult(text) => message.content = with_new_text(&message.content, text),
            Cut::None | Cut::NewInput(_) => {}
        }
        return Some(message);
    }
    let (own_cuts, call_cuts) = cuts.split_at(cuts.len() - calls(&message).len());
    if openai_reasoning::row(&message).is_some() && matches!(own_cuts.last(), Some(Cut::Remove)) {
        openai_reasoning::remove(&mut message);
    }
    if let Some(parts) = message.content.as_array_mut().filter(|parts| !parts.is_empty()) {
        let kept = std::mem::take(parts).into_iter().zip(own_cuts).filter(|(_, cut)| !matches!(cut, Cut::Remove));
        let kept: Vec<Value> = kept.map(|(part, _)| part).collect();
        message.content = if kept.is_empty() { "".into() } else { kept.into() };
    }
    let calls = message.extra.get_mut("tool_calls").and_then(Value::as_array_mut);
    let Some(calls) = calls.filter(|calls| !calls.is_empty()) else { return Some(message) };
    *calls = std::mem::take(calls).into_iter().zip(call_cuts).filter_map(cut_call).collect();
    if !calls.is_empty() {
        return Some(message);
    }
    // The API refuses an empty list of calls, and a reply with neither calls nor content.
    message.extra.shift_remove("tool_calls");
    says_something(&message).then_some(message)
}

pub(super) fn says_something(message: &Message) -> bool {
    let is_said = |part: &Value| !is_thinking(part) && (part["type"] != "text" || !is_blank(&part["text"]));
    !is_blank(&message.content)
        || items(&message.content).iter().any(is_said)
        || ["refusal", "audio"].iter().any(|key| message.field(key).is_some())
}

fn cut_call((mut call, cut): (Value, &Cut)) -> Option<Value> {
    match cut {
        Cut::Remove => return None,
        Cut::NewInput(input) => {
            let (kind, key) = call_type(&call)?;
            let passed = &mut call[kind][key];
            *passed =
                if passed.is_string() && !input.is_string() { input.to_string().into() } else { (*input).clone() };
        }
        Cut::None | Cut::NewResult(_) => {}
    }
    Some(call)
}
