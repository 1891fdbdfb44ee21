//! Reads a conversation from the four shapes that people have it in.

pub mod anthropic;
mod error;
pub mod json;
pub mod requests;
pub mod transcript;
mod transcript_lines;

pub use error::{MAX_MESSAGES, ReadError};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::conversation::Trigger;
use crate::row::Row;

/// A conversation, and what came with it.
#[derive(Debug, Default)]
pub struct Input {
    pub rows: Vec<Row>,
    /// The Messages array that the rows came from, to give the result the same shape.
    pub anthropic: Option<anthropic::Messages>,
    pub trigger: Trigger,
    pub instructions: Option<String>,
    /// The numbers of a transcript's lines that could not be read.
    pub skipped_lines: Vec<usize>,
}

/// Reads a Claude Code transcript, an array of rows, a `session.compact` event or an Anthropic Messages array.
pub fn read(text: &str) -> Result<Input, ReadError> {
    #[derive(Deserialize)]
    struct Event<'a> {
        #[serde(borrow)]
        messages: Option<&'a RawValue>,
        #[serde(default)]
        trigger: Trigger,
        instructions: Option<String>,
    }
    #[derive(Deserialize)]
    struct Shape {
        messages: Option<IgnoredAny>,
    }

    let text = json::mend(text);
    match text.trim_start().bytes().next() {
        None => return Err(ReadError::Empty),
        Some(b'[') => return messages(&text),
        Some(_) => {}
    }
    let is_event = match serde_json::Deserializer::from_str(&text).into_iter::<Shape>().next() {
        Some(Ok(shape)) => shape.messages.is_some(),
        // A damaged event is better explained as JSON than as a transcript with no lines.
        _ => text.contains("\"messages\"") && !text.contains("\"uuid\""),
    };
    if !is_event {
        let (rows, skipped_lines) = transcript::live(&text)?;
        return Ok(Input { rows, skipped_lines, ..Input::default() });
    }
    let event: Event = json::parse(&text)?;
    let input = messages(event.messages.map_or("null", RawValue::get))?;
    Ok(Input { trigger: event.trigger, instructions: event.instructions, ..input })
}

/// Reads a JSON array of rows or of Anthropic messages.
pub fn messages(array: &str) -> Result<Input, ReadError> {
    #[derive(Deserialize)]
    struct Shape {
        content: Option<IgnoredAny>,
    }

    let first = array.trim_start().strip_prefix('[').unwrap_or_default();
    let shape = Shape::deserialize(&mut serde_json::Deserializer::from_str(first));
    let named = |error| match error {
        ReadError::Malformed(problem) if problem.starts_with('[') => ReadError::Malformed(format!("messages{problem}")),
        ReadError::Malformed(problem) => ReadError::Malformed(format!("messages: {problem}")),
        other => other,
    };
    if shape.is_ok_and(|shape| shape.content.is_some()) {
        let (messages, rows) = anthropic::Messages::read(json::parse_list(array).map_err(named)?)?;
        return Ok(Input { rows, anthropic: Some(messages), ..Input::default() });
    }
    Ok(Input { rows: json::parse_list(array).map_err(named)?, ..Input::default() })
}
