//! Anthropic's messages: each content block to a row, and a prune's cuts back into the blocks.

use serde_json::{Value, json};

use super::message::{Cut, Message, is_blank, string, with_new_text};
use crate::row::{Role, Row, ToolResult};
use crate::text::chars;

/// A row for each of the message's blocks.
pub(super) fn rows(message: &Message) -> Result<Vec<Option<Row>>, &'static str> {
    let role = match message.role.as_str() {
        // It may do nothing but set `output_config`.
        "system" if message.content.is_null() => return Ok(Vec::new()),
        "user" | "system" => Role::User,
        "assistant" => Role::Assistant,
        _ => return Err("role must be user, assistant or system"),
    };
    let blocks = blocks(message.content.clone()).ok_or("content must be a string or an array")?;
    let row = |block: Value| match (block["type"].as_str(), role) {
        (Some("tool_use"), Role::User) => Err("a tool_use belongs in an assistant message"),
        (Some("tool_result"), _) if message.role != "user" => Err("a tool_result belongs in a user message"),
        (None, _) if block.is_object() => Err("a content block needs a type"),
        // A document's text takes room too, and has to reach the archive before a summary.
        (Some("document" | "search_result"), Role::User) if block["source"]["type"] != "base64" => {
            Ok(Some(opaque_row(role, &block)))
        }
        (_, Role::Assistant) if is_thinking(&block) => Ok(Some(thinking_row(&block))),
        _ => row_of(role, block),
    };
    blocks.into_iter().map(row).collect()
}

pub(super) fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

/// Other models that speak this API leave the signature empty.
pub(super) fn thinking_row(block: &Value) -> Row {
    let text = block["thinking"].as_str().or(block["data"].as_str()).unwrap_or_default();
    Row::thinking(chars(text), block["signature"] != "")
}

/// Makes one cut in each block of each message.
pub(super) fn pruned<'a>(messages: impl Iterator<Item = (Message, Vec<Cut<'a>>)>) -> Vec<Message> {
    let mut pruned: Vec<Message> = Vec::new();
    let mut after_removal = false;
    for (mut message, cuts) in messages {
        if let Some(blocks) = message.content.as_array_mut().filter(|blocks| !blocks.is_empty()) {
            let count = blocks.len();
            *blocks = std::mem::take(blocks).into_iter().zip(cuts).filter_map(cut_block).collect();
            // White space passes only beside a call, and no message may be all thinking.
            if blocks.len() < count && blocks.iter().all(|block| block["type"] != "tool_use") {
                blocks.retain(|block| block["type"] != "text" || !is_blank(&block["text"]));
            }
            if blocks.len() < count && blocks.iter().all(is_thinking) {
                after_removal = true;
                continue;
            }
        }
        // Roles alternate again where a message went from between two others.
        match pruned.last_mut().filter(|previous| after_removal && can_join(previous, &message)) {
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

fn cut_block((mut block, cut): (Value, Cut)) -> Option<Value> {
    match cut {
        Cut::None => {}
        Cut::Remove => return None,
        Cut::NewInput(input) => block["input"] = input.clone(),
        Cut::NewResult(text) => block["content"] = with_new_text(&block["content"], text),
    }
    Some(block)
}

/// A message's fields apply to all of its content. The API reads two messages of one role as one turn anyway.
fn can_join(first: &Message, second: &Message) -> bool {
    first.role == second.role && first.role != "system" && first.extra == second.extra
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
    let is_known =
        matches!(block["type"].as_str(), Some("text" | "tool_use" | "thinking" | "redacted_thinking") | None);
    if role == Role::Assistant && !is_known {
        return Ok(Some(opaque_row(role, &block)));
    }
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
            Some(result_row(id, take("content"), take("is_error") == true || take("status") == "failed"))
        }
        _ => None,
    })
}

/// A row that always stays, and weighs as much as the block's JSON.
fn opaque_row(role: Role, block: &Value) -> Row {
    Row { block: Some(block.to_string()), ..Row::new(role, "") }
}

/// The row of a result whose content is a string, or an array of texts, images and other parts.
pub(super) fn result_row(id: String, content: Value, failed: bool) -> Row {
    let (text, has_image) = result_text(content);
    ToolResult { record: has_image.then(|| json!({"type": "image"})), ..ToolResult::new(id, text, failed) }.into()
}

fn result_text(content: Value) -> (String, bool) {
    let parts = match content {
        Value::Array(parts) => parts,
        Value::String(text) => return (text, false),
        Value::Null => return (String::new(), false),
        other => return (other.to_string(), false),
    };
    let is_link = |part: &Value| matches!(part["source"]["type"].as_str(), Some("url" | "file"));
    let text_of = |part: &Value| match part["type"].as_str() {
        Some("text") => part["text"].as_str().map(str::to_owned),
        Some("tool_reference") => None,
        Some("image") if !is_link(part) => None,
        Some("document") if part["source"]["type"] == "base64" => None,
        // Search results, links and the like are text too, and must reach the archive if they are cut.
        _ => Some(part.to_string()),
    };
    let has_image = parts.iter().any(|part| part["type"] == "image" || part["source"]["type"] == "base64");
    (parts.iter().filter_map(text_of).collect::<Vec<_>>().join("\n"), has_image)
}
