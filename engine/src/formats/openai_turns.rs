//! Keeps an OpenAI array's roles alternating where they did, since strict chat templates refuse any other.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::message::{Message, PartRows};
use super::openai_messages::{calls, says_something};
use super::openai_reasoning;
use crate::row::Row;

/// The rows of the results whose calls have to stay, because the messages on either side of them cannot become one.
pub(super) fn results_that_part_turns(messages: &[Message], part_rows: &[PartRows], rows: &[Row]) -> Vec<usize> {
    let varying = varying_fields(messages);
    let mut needed = Vec::new();
    // The last message that no prune removes, the first result since, and whether a reply since has a field of its own.
    let mut lasting: Option<&Message> = None;
    let mut first_result = None;
    let mut has_own_field = false;
    for (message, parts) in messages.iter().zip(part_rows) {
        if message.role == "tool" {
            first_result = first_result.or(parts[0].filter(|row| !rows[*row].results().is_empty()));
            continue;
        }
        let is_own = varying.iter().any(|key| message.role == "assistant" && message.field(key).is_some());
        has_own_field |= is_own;
        if !calls(message).is_empty() && !says_something(message) {
            continue;
        }
        match lasting.map(|last| last.role.as_str()) {
            Some("user") if message.role == "user" => needed.extend(first_result),
            Some("assistant") if has_own_field => needed.extend(first_result),
            _ => {}
        }
        (lasting, first_result, has_own_field) = (Some(message), None, is_own);
    }
    needed.extend(first_result.filter(|_| has_own_field));
    needed
}

/// The fields of which two replies have different values that cannot be put together, such as `name`.
fn varying_fields(messages: &[Message]) -> HashSet<&str> {
    let mut first_values: HashMap<&str, &Value> = HashMap::default();
    let fields = messages.iter().filter(|message| message.role == "assistant").flat_map(|message| &message.extra);
    let single = fields.filter(|(key, value)| !value.is_null() && !value.is_array() && !is_reasoning(key));
    single.filter(|(key, value)| *first_values.entry(key).or_insert(value) != *value).map(|(key, _)| &**key).collect()
}

fn is_reasoning(key: &str) -> bool {
    openai_reasoning::FIELDS.contains(&key)
}

/// The messages that are left, where `None` is one that went. Two replies with nothing left between them become one.
pub(super) fn joined(messages: impl Iterator<Item = Option<Message>>) -> Vec<Message> {
    let mut left: Vec<Message> = Vec::new();
    let mut follows_removal = false;
    for message in messages {
        let Some(message) = message else {
            follows_removal = true;
            continue;
        };
        match left.last_mut().filter(|last| follows_removal && last.role == "assistant" && message.role == "assistant")
        {
            Some(last) => join(last, message),
            None => left.push(message),
        }
        follows_removal = false;
    }
    left
}

fn join(first: &mut Message, second: Message) {
    let as_parts = |content: Value| match content {
        Value::String(text) if !text.is_empty() => json!([{"type": "text", "text": text}]),
        other => other,
    };
    first.content = match (first.content.take(), second.content) {
        (one, next) if one.is_array() || next.is_array() => together(as_parts(one), as_parts(next)),
        (one, next) => together(one, next),
    };
    for (key, value) in second.extra.into_iter().filter(|(key, _)| key != "content") {
        let adds_up = value.is_array() || is_reasoning(&key);
        let field = first.extra.entry(key).or_insert(Value::Null);
        if adds_up || field.is_null() {
            *field = together(field.take(), value);
        }
    }
}

fn together(one: Value, next: Value) -> Value {
    match (one, next) {
        (one, next) if next.is_null() || (next == "" && !one.is_null()) => one,
        (Value::String(one), Value::String(next)) if !one.is_empty() => format!("{one}\n\n{next}").into(),
        (Value::Array(one), Value::Array(next)) => one.into_iter().chain(next).collect(),
        (_, next) => next,
    }
}
