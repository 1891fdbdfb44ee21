//! Getting archived text back, and erasing it.

use fjcd_engine::ToolUse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::common::Scope;
use super::media::Media;

/// Asks for what a reference leads to.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RecallRequest {
    #[serde(rename = "ref")]
    pub reference: String,
}

/// An archived call, or a piece of prose, exactly as it was.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recalled {
    #[serde(rename = "ref")]
    pub reference: String,
    /// The tool's name; for what is no call, `prompt`, `reply`, `notice`, `attachment` or `outline`.
    pub tool: String,
    /// Null for what is no call.
    pub input: Value,
    pub result: String,
    pub is_error: bool,
    pub session_id: Option<String>,
    pub project: Option<String>,
    /// When it was archived, in seconds since 1970.
    pub at: u64,
    /// The images and documents of the result, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Media>,
}

/// Searches the archive: all of it, a project's, or a conversation's past.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchRequest {
    pub query: String,
    #[serde(flatten)]
    pub scope: Scope,
    /// 10 by default.
    pub limit: Option<usize>,
}

/// What a search found.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SearchAnswer {
    /// The best first.
    pub hits: Vec<Hit>,
    /// How many matched, before `limit`.
    pub total: usize,
}

/// An archived call or piece of prose that matches.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    #[serde(rename = "ref")]
    pub reference: String,
    pub tool: String,
    /// The start of the call's path or command.
    pub target: String,
    pub session_id: Option<String>,
    pub project: Option<String>,
    pub at: u64,
    pub lines: Vec<MatchedLine>,
}

/// A line that matches, or of a long line the part that does.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatchedLine {
    /// Counted from 1; of a file that was read, the file's own number.
    pub number: usize,
    pub in_input: bool,
    pub text: String,
}

/// Claude's call of the plugin's tool. The answer is quoted and paged for a model, and explains any mistake.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolRequest {
    #[serde(flatten)]
    pub conversation: Scope,
    /// The reference to fetch.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// With `ref`: only these lines, such as `120-180`.
    pub lines: Option<String>,
    /// With `ref`: only the lines that hold this text. Without: what to search this conversation's archive for.
    pub query: Option<String>,
    /// With `ref`: the call's input instead of its result.
    pub input: bool,
    /// Counted from 1.
    pub page: Option<usize>,
    /// With `query` alone: `conversation`, the default, or `project` to search its other sessions too.
    pub scope: Option<String>,
}

/// Asks for archived lines that a prompt names.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HintRequest {
    pub prompt: String,
    #[serde(flatten)]
    pub scope: Scope,
    /// Terms of an earlier answer that the conversation still shows, and that are therefore not looked for.
    #[serde(default)]
    pub visible: Vec<String>,
    /// The calls that the conversation still shows and that did not fail. An edit among them may outdate archived lines.
    #[serde(default)]
    pub calls: Vec<ToolUse>,
    /// Only give `terms`, from all that may be this conversation's past. It spares sending `messages` for most prompts.
    #[serde(default)]
    pub terms_only: bool,
}

/// Lines to attach to a prompt.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    /// At most 1,500 characters, quoted as old tool output. Absent on a weak match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Every path, identifier or error text of the prompt that the archive has.
    pub terms: Vec<String>,
}

/// Erases one session, or everything.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PurgeRequest {
    /// A session's id, or a start of it that no other has.
    pub session_id: Option<String>,
    pub all: bool,
}

/// What was erased.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Purged {
    pub compactions: usize,
    pub bytes: u64,
}
