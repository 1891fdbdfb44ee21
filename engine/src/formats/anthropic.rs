//! Anthropic Messages arrays: to rows, and back with everything that rows cannot hold.

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::error::{MAX_MESSAGES, ReadError};
use crate::row::{Role, Row, Slot, ToolResult};

/// One message of the Anthropic Messages API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "AnthropicMessage")]
pub struct Message {
    pub role: String,
    /// A string, or an array of content blocks.
    pub content: Value,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// A Messages array, with the row that each of its blocks became.
#[derive(Debug)]
pub struct Messages {
    messages: Vec<Message>,
    rows_of_blocks: Vec<Vec<Option<usize>>>,
}

impl Messages {
    pub(super) fn read(messages: Vec<Message>) -> Result<(Self, Vec<Row>), ReadError> {
        let mut rows = Vec::new();
        let mut rows_of_blocks = Vec::new();
        for (index, message) in messages.iter().enumerate() {
            let refuse = |problem: &str| ReadError::Malformed(format!("messages[{index}]: {problem}"));
            let role = match message.role.as_str() {
                "user" | "system" => Role::User,
                "assistant" => Role::Assistant,
                _ => return Err(refuse("role must be user, assistant or system")),
            };
            let blocks =
                blocks(message.content.clone()).ok_or_else(|| refuse("content must be a string or an array"))?;
            let mut indices = Vec::new();
            for block in blocks {
                let row = row_of(role, block).map_err(refuse)?;
                indices.push(row.is_some().then_some(rows.len()));
                rows.extend(row);
            }
            rows_of_blocks.push(indices);
            if rows.len() > MAX_MESSAGES {
                return Err(ReadError::TooManyMessages);
            }
        }
        Ok((Self { messages, rows_of_blocks }, rows))
    }

    /// The messages as they came.
    pub fn as_slice(&self) -> &[Message] {
        &self.messages
    }

    /// Takes out the messages that end before this row, and returns their number.
    pub fn remove_before(&mut self, row: usize) -> usize {
        let has_older_row =
            |rows: &Vec<Option<usize>>| rows.iter().flatten().next_back().is_some_and(|last| *last < row);
        let count = self.rows_of_blocks.iter().rposition(has_older_row).map_or(0, |last| last + 1);
        self.rows_of_blocks.drain(..count);
        self.messages.drain(..count).count()
    }

    /// Makes the same cuts in the messages that `slots` makes in their `rows`.
    pub fn pruned(self, rows: &[Row], slots: &[Slot]) -> Vec<Message> {
        let mut untouched = HashSet::default();
        let mut inputs = HashMap::default();
        let mut results = HashMap::default();
        for slot in slots {
            match slot {
                Slot::Untouched(row) => {
                    untouched.insert(*row);
                }
                Slot::Rebuilt(row) => {
                    inputs.extend(row.tool_uses.iter().map(|call| (&call.tool_use_id, &call.input)));
                    results.extend(row.results().iter().map(|result| (&result.tool_use_id, &result.text)));
                }
            }
        }
        let apply = |(mut block, index): (Value, Option<usize>)| {
            let Some(row) = index.filter(|index| !untouched.contains(index)).map(|index| &rows[index]) else {
                return Some(block);
            };
            if let Some(call) = row.tool_uses.first() {
                block["input"] = (*inputs.get(&call.tool_use_id)?).clone();
            } else if let Some(result) = row.results().first() {
                block["content"] = results.get(&result.tool_use_id)?.as_str().into();
            }
            (!row.is_thinking()).then_some(block)
        };

        let mut pruned: Vec<Message> = Vec::new();
        let mut after_removal = false;
        for (mut message, indices) in self.messages.into_iter().zip(self.rows_of_blocks) {
            if let Some(blocks) = message.content.as_array_mut().filter(|blocks| !blocks.is_empty()) {
                *blocks = std::mem::take(blocks).into_iter().zip(indices).filter_map(apply).collect();
                if blocks.is_empty() {
                    after_removal = true;
                    continue;
                }
            }
            // Roles have to alternate again where a message went from between two others.
            match pruned.last_mut().filter(|previous| after_removal && previous.role == message.role) {
                Some(previous) => {
                    let both = [previous.content.take(), message.content];
                    previous.content = both.into_iter().filter_map(blocks).flatten().collect();
                }
                None => pruned.push(message),
            }
            after_removal = false;
        }
        pruned
    }
}

fn blocks(content: Value) -> Option<Vec<Value>> {
    match content {
        Value::String(text) => Some(vec![json!({"type": "text", "text": text})]),
        Value::Array(blocks) => Some(blocks),
        _ => None,
    }
}

/// The row that Claude Code would show for a content block; `None` for one that rows cannot hold.
pub(super) fn row_of(role: Role, block: Value) -> Result<Option<Row>, &'static str> {
    let Value::Object(mut block) = block else { return Err("a content block must be an object") };
    let mut take = |key: &str| block.get_mut(key).map(Value::take).unwrap_or_default();
    Ok(match (take("type").as_str(), role) {
        (Some("text"), _) => string(take("text")).filter(|text| !text.is_empty()).map(|text| Row::new(role, text)),
        (Some("thinking" | "redacted_thinking"), Role::Assistant) => Some(Row::assistant("")),
        (Some("tool_use"), Role::Assistant) => {
            let (id, name) = string(take("id")).zip(string(take("name"))).ok_or("a tool_use needs an id and a name")?;
            Some(Row::call(id, name, take("input")))
        }
        (Some("tool_result"), Role::User) => {
            let id = string(take("tool_use_id")).ok_or("a tool_result needs a tool_use_id")?;
            let (text, has_image) = result_text(take("content"));
            let mut result = ToolResult::new(id, text, take("is_error") == true);
            if has_image {
                result.extra.insert("result".into(), json!({"type": "image"}));
            }
            Some(result.into())
        }
        _ => None,
    })
}

fn result_text(content: Value) -> (String, bool) {
    let Value::Array(parts) = content else { return (string(content).unwrap_or_default(), false) };
    let text_of = |part: &Value| match part["type"].as_str() {
        Some("text") => part["text"].as_str().map(str::to_owned),
        Some("image" | "tool_reference") => None,
        Some("document") if part["source"]["type"] == "base64" => None,
        // Search results and the like are text too, and must reach the archive if they are cut.
        _ => Some(part.to_string()),
    };
    let has_image = parts.iter().any(|part| part["type"] == "image" || part["source"]["type"] == "base64");
    (parts.iter().filter_map(text_of).collect::<Vec<_>>().join("\n"), has_image)
}

fn string(value: Value) -> Option<String> {
    if let Value::String(text) = value { Some(text) } else { None }
}
