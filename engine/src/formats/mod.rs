//! Reads a conversation from the shapes that people have it in.

mod anthropic_messages;
mod anthropic_rules;
mod call_ids;
mod error;
pub mod json;
mod message;
mod message_array;
mod openai_messages;
mod openai_reasoning;
mod openai_turns;
mod other_shapes;
mod pi_session;
pub mod requests;
pub mod transcript;
mod transcript_lines;

pub use error::{MAX_MESSAGES, ReadError};
pub use message::Message;
pub use message_array::MessageArray;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::hosts::Profile;
use crate::row::Row;

/// A conversation, and what came with it.
#[derive(Debug, Default)]
pub struct Input {
    pub rows: Vec<Row>,
    /// The array that the rows came from, to give the result the same shape.
    pub array: Option<MessageArray>,
    /// What the shape says of the program that it came from.
    pub profile: Profile,
    /// The numbers of a transcript's lines that could not be read.
    pub skipped_lines: Vec<usize>,
}

/// Reads a Claude Code transcript, a pi session, an array that [`messages`] reads, or an object with such an array as
/// `messages`, like a `session.compact` event.
pub fn read(text: &str) -> Result<Input, ReadError> {
    #[derive(Deserialize)]
    struct Request<'a> {
        #[serde(borrow)]
        messages: &'a RawValue,
    }

    let text = json::mend(text);
    match text.trim_start().bytes().next() {
        None => Err(ReadError::Empty),
        Some(b'[') => messages(&text),
        Some(_) if is_request(&text) => messages(json::parse::<Request>(&text)?.messages.get()),
        Some(_) => session_file(&text),
    }
}

/// Whether the text is an object with `messages`, and not a session's file or a bare array.
pub fn is_request(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Shape {
        messages: Option<IgnoredAny>,
    }

    text.trim_start().starts_with('{')
        && match Shape::deserialize(&mut serde_json::Deserializer::from_str(text)) {
            Ok(shape) => shape.messages.is_some(),
            // A damaged request is better explained as JSON than as a transcript with no lines.
            Err(_) => text.contains("\"messages\"") && !text.contains("\"uuid\""),
        }
}

/// Reads a file of JSON Lines.
fn session_file(text: &str) -> Result<Input, ReadError> {
    if let Some(session) = pi_session::Session::read(text)? {
        return Ok(Input {
            rows: session.live()?,
            profile: Profile::Pi,
            skipped_lines: session.skipped_lines,
            ..Input::default()
        });
    }
    let (rows, skipped_lines) = transcript::live(text)?;
    if rows.is_empty() {
        other_shapes::check_file(text)?;
        return Err(ReadError::Malformed("no line is a message of a Claude Code transcript or a pi session".into()));
    }
    Ok(Input { rows, skipped_lines, ..Input::default() })
}

/// Reads a JSON array of rows, of Anthropic messages or of OpenAI chat messages.
pub fn messages(array: &str) -> Result<Input, ReadError> {
    #[derive(Deserialize)]
    struct Shape {
        role: Option<String>,
        text: Option<IgnoredAny>,
        content: Option<IgnoredAny>,
    }

    let named = |error| match error {
        ReadError::Malformed(problem) if problem.starts_with('[') => ReadError::Malformed(format!("messages{problem}")),
        ReadError::Malformed(problem) => ReadError::Malformed(format!("messages: {problem}")),
        other => other,
    };
    let first = array.trim_start().strip_prefix('[').unwrap_or_default();
    let shape = Shape::deserialize(&mut serde_json::Deserializer::from_str(first));
    // Only a prompt has to have content.
    let is_message =
        |shape: Shape| shape.content.is_some() || (shape.text.is_none() && shape.role.as_deref() != Some("user"));
    if shape.is_ok_and(is_message) {
        let items = json::parse_list(array).map_err(named)?;
        other_shapes::check_messages(&items)?;
        let (messages, rows) = MessageArray::read(items)?;
        return Ok(Input { rows, array: Some(messages), profile: Profile::MessageArray, ..Input::default() });
    }
    let rows = json::parse_list(array);
    match &rows {
        Ok(rows) => other_shapes::check_rows(rows)?,
        Err(ReadError::Malformed(_)) => other_shapes::check_failed_rows(&json::parse_list(array).unwrap_or_default())?,
        Err(_) => {}
    }
    Ok(Input { rows: rows.map_err(named)?, ..Input::default() })
}
