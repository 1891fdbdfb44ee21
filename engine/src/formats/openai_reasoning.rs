//! The reasoning that providers and gateways add to an OpenAI reply, in fields of their own.

use serde_json::Value;

use super::message::{Message, items};
use crate::row::Row;
use crate::text::{chars, strings};

/// A gateway may give the same reasoning in several of these.
pub(super) const FIELDS: [&str; 4] = ["reasoning_content", "reasoning", "reasoning_details", "thinking_blocks"];
/// The keys under which those that are lists hold it.
const TEXT_KEYS: [&str; 5] = ["", "text", "thinking", "summary", "data"];

/// One row for all of a reply's reasoning, if it has any.
pub(super) fn row(message: &Message) -> Option<Row> {
    let size = |field: &Value| -> usize {
        strings(field).iter().filter(|(key, _)| TEXT_KEYS.contains(key)).map(|(_, text)| chars(text)).sum()
    };
    let fields = FIELDS.iter().filter(|_| message.role == "assistant").filter_map(|key| message.field(key));
    fields.map(size).max().map(|chars| Row::thinking(chars, is_from_claude(message)))
}

fn is_from_claude(message: &Message) -> bool {
    let list = |key: &str| message.field(key).map_or(&[][..], items).iter();
    let is_signed = |part: &Value| part["signature"].as_str().is_some_and(|signature| !signature.is_empty());
    let is_claudes = |detail: &Value| match detail["format"].as_str() {
        None | Some("unknown") => is_signed(detail),
        Some(format) => format.starts_with("anthropic"),
    };
    list("thinking_blocks").any(|block| is_signed(block) || block["type"] == "redacted_thinking")
        || list("reasoning_details").any(is_claudes)
}

pub(super) fn remove(message: &mut Message) {
    message.extra.retain(|key, _| !FIELDS.contains(&key.as_str()));
    if let Some(Value::Object(copies)) = message.extra.get_mut("provider_specific_fields") {
        copies.retain(|key, _| !FIELDS.contains(&key.as_str()));
    }
}
