//! A conversation's rows, in the shape that Claude Code hands to a `session.compact` hook.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::text::{chars, json_chars};

/// Who wrote a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

/// One content block or one tool result. Unknown fields, such as `handle`, stay on a row that is not rebuilt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub role: Role,
    pub text: String,
    #[serde(default)]
    pub tool_uses: Vec<ToolUse>,
    /// Absent and empty are different rows to Claude Code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_results: Option<Vec<ToolResult>>,
    /// The JSON of a reply's block that is no text, call or thinking, such as a server tool's result. It always stays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// The text was attached by the host or an extension, and not typed by the person. It is never sent to Jev.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_meta: Option<bool>,
    /// The caller vouches that this is a task notification, and not a prompt that looks like one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_notification: Option<bool>,
    /// What is known of a row of thinking. Without it, the row weighs nothing and counts as bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<Thinking>,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// A model's reasoning, whose text no row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Thinking {
    pub chars: u32,
    /// It is signed over all that precedes it, as Claude's is, so any change there makes it invalid. Other models
    /// want their reasoning back with its reply.
    pub is_bound: bool,
}

/// A call to a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolUse {
    pub tool_use_id: String,
    pub tool: String,
    pub input: Value,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// What a tool answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolResult {
    pub tool_use_id: String,
    pub text: String,
    #[serde(rename = "isError", default, skip_serializing_if = "Option::is_none")]
    pub is_error: Option<bool>,
    /// The tool's own record of the result. `{"type": "image"}` says that the result holds an image.
    #[serde(rename = "result", default, deserialize_with = "even_null", skip_serializing_if = "Option::is_none")]
    pub record: Option<Value>,
    #[serde(skip)]
    pub(crate) needed: Option<Needed>,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// What a message array needs of a result in order to stay valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needed {
    /// The call has to stay, and may be shortened.
    Call,
    Whole,
}

/// A field that came as null has to go back as null.
fn even_null<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

/// One row of the pruned history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Slot {
    /// The index of a row that stays exactly as it came.
    Untouched(usize),
    Rebuilt(Row),
}

/// A new history as rows, given the rows that it was made from.
pub fn rows_of<'a>(slots: &'a [Slot], original: &'a [Row]) -> Vec<&'a Row> {
    let row = |slot: &'a Slot| match slot {
        Slot::Untouched(index) => &original[*index],
        Slot::Rebuilt(row) => row,
    };
    slots.iter().map(row).collect()
}

impl Row {
    pub(crate) fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            text: text.into(),
            tool_uses: Vec::new(),
            tool_results: None,
            block: None,
            is_meta: None,
            is_notification: None,
            thinking: None,
            extra: Map::new(),
        }
    }

    /// A prompt.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// A reply's text.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// A row of thinking that is this long.
    pub(crate) fn thinking(chars: usize, is_bound: bool) -> Self {
        Self { thinking: Some(Thinking { chars: chars as u32, is_bound }), ..Self::assistant("") }
    }

    /// A row with one call.
    pub fn call(id: impl Into<String>, tool: impl Into<String>, input: Value) -> Self {
        let call = ToolUse { tool_use_id: id.into(), tool: tool.into(), input, extra: Map::new() };
        Self { tool_uses: vec![call], ..Self::assistant("") }
    }

    /// A row with one successful result.
    pub fn result(id: impl Into<String>, text: impl Into<String>) -> Self {
        ToolResult::new(id, text, false).into()
    }

    /// The row's results, if any.
    pub fn results(&self) -> &[ToolResult] {
        self.tool_results.as_deref().unwrap_or_default()
    }

    /// Claude Code shows a thinking block as an assistant row with nothing in it.
    pub fn is_thinking(&self) -> bool {
        self.role == Role::Assistant && self.is_empty() && self.block.is_none()
    }

    /// Whether it is thinking that a change in any row before it makes invalid.
    pub(crate) fn is_bound_thinking(&self) -> bool {
        self.is_thinking() && self.thinking.is_none_or(|thinking| thinking.is_bound)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.tool_uses.is_empty() && self.results().is_empty()
    }

    /// The characters of the text or thinking, of each input as compact JSON, and of each result.
    pub fn chars(&self) -> usize {
        let inputs: usize = self.tool_uses.iter().map(|call| json_chars(&call.input)).sum();
        let results: usize = self.results().iter().map(|result| chars(&result.text)).sum();
        let thinking = self.thinking.map_or(0, |thinking| thinking.chars as usize);
        chars(&self.text) + thinking + inputs + results + self.block.as_deref().map_or(0, chars)
    }
}

impl From<ToolResult> for Row {
    fn from(result: ToolResult) -> Self {
        Self { tool_results: Some(vec![result]), ..Self::user("") }
    }
}

impl ToolResult {
    /// A result with no further fields.
    pub fn new(id: impl Into<String>, text: impl Into<String>, is_error: bool) -> Self {
        Self {
            tool_use_id: id.into(),
            text: text.into(),
            is_error: Some(is_error),
            record: None,
            needed: None,
            extra: Map::new(),
        }
    }

    /// Whether the tool reported an error.
    pub fn failed(&self) -> bool {
        self.is_error == Some(true)
    }
}
