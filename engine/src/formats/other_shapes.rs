//! Names the shapes of a conversation that fjcd does not read, so that none passes for one without calls.

use serde_json::Value;

use super::error::ReadError;
use super::message::{Message, items};
use crate::row::Row;
use crate::text::one_line;

/// A file shows its shape within this many lines.
const LINES_TO_LOOK_AT: usize = 200;
/// Where a request or an export holds its messages.
const LIST_KEYS: [&str; 5] = ["contents", "input", "output", "history", "items"];
/// Where other shapes hold a message's calls.
const CALL_KEYS: [&str; 6] = ["content", "parts", "tool_calls", "toolCalls", "function_call", "toolInvocations"];

/// Those of Anthropic's blocks about tools that are not named as `server_tool_use` is.
const ANTHROPIC_TOOL_BLOCKS: [&str; 4] = ["tool_result", "tool_reference", "tool_addition", "tool_removal"];

const CONVERT: &str = "convert the conversation to Anthropic messages or OpenAI chat messages";

/// What a shape is called, and what to do instead.
type Shape = (&'static str, &'static str);

/// Refuses messages among which a row stands, or an item of another shape.
pub(super) fn check_messages(array: &[Value]) -> Result<(), ReadError> {
    check_array(array)?;
    let is_row = |item: &Value| {
        let has_calls = ["toolUses", "toolResults"].iter().any(|key| !items(&item[key]).is_empty());
        has_calls || (item["text"].is_string() && item.get("content").is_none())
    };
    match array.iter().position(is_row) {
        Some(index) => Err(mixed(&format!("messages[{index}] has a row's fields in an array of messages"))),
        None => Ok(()),
    }
}

fn check_array(array: &[Value]) -> Result<(), ReadError> {
    match array.iter().enumerate().find_map(|(index, item)| Some((index, shape_of(item)?))) {
        Some((index, shape)) => Err(refusal(&format!("messages[{index}]"), shape)),
        None => Ok(()),
    }
}

/// Refuses an array that starts with a row and cannot be read as rows, if another shape is the cause.
pub(super) fn check_failed_rows(array: &[Value]) -> Result<(), ReadError> {
    check_array(array)?;
    match array.iter().position(|item| item["text"].is_null() && item.get("content").is_some()) {
        Some(index) if index > 0 => Err(mixed(&format!("messages[0] is a row and messages[{index}] a message"))),
        _ => Ok(()),
    }
}

/// Refuses rows among which a message stands. A row's unknown fields are kept, so its calls would go unseen.
pub(super) fn check_rows(rows: &[Row]) -> Result<(), ReadError> {
    for (index, row) in rows.iter().enumerate() {
        let holds_calls = |key: &&str| row.extra.get(*key).is_some_and(|field| field.is_array() || field.is_object());
        if let Some(key) = CALL_KEYS.into_iter().find(holds_calls) {
            return Err(mixed(&format!("messages[{index}] has a row's `text` and a message's `{key}`")));
        }
    }
    Ok(())
}

/// Refuses blocks that look like the calls of a shape that is not known here. It is for messages with no call.
pub(super) fn check_no_unknown_calls(messages: &[Message]) -> Result<(), ReadError> {
    for (index, message) in messages.iter().enumerate() {
        for kind in items(&message.content).iter().filter_map(|block| block["type"].as_str()) {
            let is_anthropic = kind.contains("_tool_") || ANTHROPIC_TOOL_BLOCKS.contains(&kind);
            if !is_anthropic && ["tool", "function"].iter().any(|word| kind.to_lowercase().contains(word)) {
                let name = format!("messages with `{}` blocks", one_line(kind, 40));
                return Err(refusal(&format!("messages[{index}]"), (&name, CONVERT)));
            }
        }
    }
    Ok(())
}

/// Refuses a JSON object, or JSON Lines, of another shape. It is for a file in which no message was found.
pub(super) fn check_file(text: &str) -> Result<(), ReadError> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>().map_while(Result::ok);
    for value in values.take(LINES_TO_LOOK_AT) {
        let listed = LIST_KEYS.iter().flat_map(|key| items(&value[key]));
        if let Some(shape) = [&value, &value["message"]].into_iter().chain(listed).find_map(shape_of) {
            return Err(refusal("it", shape));
        }
        if value["role"].is_string() {
            return Err(refusal("it", ("one message a line", "make one array of them, as `jq -s` does")));
        }
    }
    Ok(())
}

pub(super) fn mixed(evidence: &str) -> ReadError {
    ReadError::Malformed(format!("the array mixes two shapes: {evidence}; send all in one shape"))
}

fn refusal(place: &str, (name, instead): (&str, &str)) -> ReadError {
    ReadError::Malformed(format!("{place} has the shape of {name}, which fjcd does not read; {instead}"))
}

fn shape_of(item: &Value) -> Option<Shape> {
    let has = |key: &str| !item[key].is_null();
    let kind = item["type"].as_str().unwrap_or_default();
    let role = item["role"].as_str().unwrap_or_default();
    let blocks = items(&item["content"]);
    let has_block = |kinds: &[&str]| blocks.iter().any(|block| kinds.iter().any(|kind| block["type"] == *kind));
    let has_untyped = |blocks: &[Value], keys: &[&str]| {
        blocks.iter().any(|block| block["type"].is_null() && keys.iter().any(|key| !block[key].is_null()))
    };
    let is_responses_item = role.is_empty()
        && (kind.ends_with("_call")
            || kind.ends_with("_call_output")
            || matches!(kind, "reasoning" | "item_reference"));

    Some(if has("payload") && matches!(kind, "session_meta" | "response_item" | "event_msg" | "turn_context") {
        ("a Codex rollout", CONVERT)
    } else if has("info") && has("parts") {
        ("OpenCode's messages", CONVERT)
    } else if role.is_empty() && has("uuid") && !item["message"]["content"].is_null() {
        ("Claude Code's transcript lines in an array", "give `fjcd compact` the transcript itself")
    } else if role.is_empty() && (kind == "session" || (has("id") && item.get("parentId").is_some())) {
        ("pi's session entries outside their file", "give `fjcd compact` the whole session file")
    } else if matches!(role, "toolResult" | "bashExecution" | "compactionSummary" | "branchSummary")
        || has_block(&["toolCall"])
    {
        ("pi's in-memory messages", "use fjcd's pi extension, or give `fjcd compact` the session file")
    } else if is_responses_item || has_block(&["input_text", "output_text", "input_image", "function_call"]) {
        ("OpenAI Responses items", CONVERT)
    } else if role == "function" || has("function_call") {
        ("OpenAI's legacy function_call", "send `tool_calls` and messages with the role `tool`")
    } else if role == "model"
        || kind == "gemini"
        || has_untyped(items(&item["parts"]), &["text", "functionCall", "functionResponse", "inlineData"])
    {
        ("Gemini's contents", CONVERT)
    } else if has_block(&["tool-call", "tool-result"])
        || has("toolInvocations")
        || (!role.is_empty() && item["parts"].is_array())
    {
        ("the Vercel AI SDK's messages", CONVERT)
    } else if (role.is_empty() && (has("lc") || matches!(kind, "human" | "ai") || has("additional_kwargs")))
        || matches!(role, "human" | "ai")
        || has_block(&["tool_call"])
        || items(&item["tool_calls"]).iter().any(|call| !call["args"].is_null())
    {
        ("LangChain's messages", CONVERT)
    } else if has_untyped(blocks, &["text", "toolUse", "toolResult"]) {
        ("Bedrock's Converse messages", CONVERT)
    } else if !items(&item["toolCalls"]).is_empty() || has("toolCallId") {
        ("chat messages with keys in camel case", "send `tool_calls` and `tool_call_id`")
    } else {
        return None;
    })
}
