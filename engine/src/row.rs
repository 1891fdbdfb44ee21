//! A conversation's rows, in the shape that Claude Code hands to a `session.compact` hook.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::text::{chars, json_chars};

pub(crate) const UNKNOWN_BLOCK: &str = "block";
/// Marks a result that its message array needs whole.
pub(crate) const KEEP_WHOLE: &str = "fjcdKeepWhole";
/// Marks a result that may be shortened, but without which its message array would be invalid.
pub(crate) const KEEP_CALL: &str = "fjcdKeepCall";

/// Who wrote a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

/// One content block or one tool result. Unknown fields, such as `handle`, stay on a row that is not rebuilt.
///
/// A reply's block that is no text, call or thinking, such as a server tool's result, is a row with no text and that
/// block's JSON as a string in `block`. Such a row always stays.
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
    #[serde(flatten)]
    pub extra: Map<String, Value>,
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
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// One row of the pruned history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Slot {
    /// The index of a row that stays exactly as it came.
    Untouched(usize),
    Rebuilt(Row),
}

impl Row {
    pub(crate) fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), tool_uses: Vec::new(), tool_results: None, extra: Map::new() }
    }

    /// A prompt.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// A reply's text.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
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
        self.role == Role::Assistant && self.is_empty() && self.unknown_block().is_none()
    }

    /// The JSON of the block that this row stands for, if that is of a kind that fjcd does not understand.
    pub(crate) fn unknown_block(&self) -> Option<&str> {
        self.extra.get(UNKNOWN_BLOCK)?.as_str()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.tool_uses.is_empty() && self.results().is_empty()
    }

    /// The characters of the text, of each input as compact JSON, and of each result.
    pub fn chars(&self) -> usize {
        let inputs: usize = self.tool_uses.iter().map(|call| json_chars(&call.input)).sum();
        let results: usize = self.results().iter().map(|result| chars(&result.text)).sum();
        chars(&self.text) + inputs + results + self.unknown_block().map_or(0, chars)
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
        Self { tool_use_id: id.into(), text: text.into(), is_error: Some(is_error), extra: Map::new() }
    }

    /// Whether the tool reported an error.
    pub fn failed(&self) -> bool {
        self.is_error == Some(true)
    }
}
