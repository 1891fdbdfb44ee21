//! The request for a compaction, and its answer.

use fjcd_engine::formats::Message;
use fjcd_engine::{Context, Decision, Host, Judge, Options, Row, Slot, Trigger};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// A conversation, as rows or as the messages of a model's API.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Messages {
    /// Rows; in an answer to `byIndex`, a number stands for that row of the request.
    Rows(Vec<Slot>),
    /// Anthropic messages, or OpenAI chat messages.
    Anthropic(#[schemars(with = "ApiMessages")] Vec<Message>),
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes what `messages` holds")]
enum RequestMessages {
    Rows(Vec<Row>),
    Api(ApiMessages),
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes what `messages` holds")]
enum ApiMessages {
    Anthropic(Vec<Message>),
    OpenAi(Vec<ChatMessage>),
}

/// One message of OpenAI's Chat Completions API, or an Anthropic system message that has no content.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes what `messages` holds")]
struct ChatMessage {
    role: String,
    /// A string, an array of parts, or null.
    content: Option<Value>,
    tool_calls: Option<Vec<Value>>,
    tool_call_id: Option<String>,
}

/// Asks for a compaction. Only `messages` is required.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactRequest<'a> {
    /// Rows as a `session.compact` hook receives them, an Anthropic Messages array, or OpenAI chat messages.
    #[serde(borrow)]
    #[schemars(with = "RequestMessages")]
    pub messages: &'a RawValue,
    pub session_id: Option<String>,
    /// The project's root folder.
    pub project: Option<String>,
    /// Set when the conversation is a subagent's.
    pub agent_id: Option<String>,
    pub trigger: Option<Trigger>,
    /// What the person typed after `/compact`.
    pub instructions: Option<String>,
    pub options: Option<Options>,
    pub host: Option<Host>,
    /// Lets the daemon make sure that a prune leaves room.
    pub context: Option<Context>,
    /// Answer with the index of each untouched row instead of the row.
    #[serde(default)]
    pub by_index: bool,
    /// The caller has settled on a summary for this reason: only archive the conversation and log it.
    pub fallback: Option<String>,
    /// The id of a prune of this session that the caller did not apply, to be marked as rejected and left out of the totals.
    pub rejected: Option<u64>,
}

/// Whether the history is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pruned,
    /// The caller should summarise instead.
    Fallback,
}

/// The answer to a compaction, for a fallback too.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactAnswer {
    pub outcome: Outcome,
    /// One line for the person.
    pub toast: String,
    /// `jev` or `local`.
    pub judge: Judge,
    /// Why it fell back, or why Jev did not decide.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The new history, in the shape of the request. Absent on a fallback.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages: Option<Messages>,
    /// On a fallback that archived the conversation: a user row's text, to add after the summary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// For a request with a `host`: how the reminders open that a prune may lose, because the host repeats them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routine: Vec<String>,
    /// One for each cuttable call, if it got that far.
    pub decisions: Vec<Decision>,
    pub stats: Stats,
    /// The percentage kept of each of a number of equal stretches of the conversation, oldest first.
    #[serde(default)]
    pub map: Vec<u8>,
    /// For `fjcd show`. Absent when nothing was logged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
}

/// The sizes of a compaction. On a fallback, "after" is what the rejected prune would have left.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Stats {
    pub chars_before: usize,
    pub chars_after: usize,
    pub messages_before: usize,
    pub messages_after: usize,
    /// An estimate.
    pub tokens_before: u64,
    /// An estimate.
    pub tokens_after: u64,
    pub jev_requests: usize,
    /// The input tokens that Jev reported.
    pub jev_tokens: u64,
    /// Calls that Jev was not asked about, for the cap on requests.
    pub judged_locally: usize,
}

impl Stats {
    /// The share of the characters that went.
    pub fn reduction(&self) -> f64 {
        self.chars_before.saturating_sub(self.chars_after) as f64 / self.chars_before.max(1) as f64
    }
}
