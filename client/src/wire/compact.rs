//! The request for a compaction, and its answer.

use fjcd_engine::formats::{self, Input, Message, ReadError, json};
use fjcd_engine::hosts::Tools;
use fjcd_engine::{Context, Decision, Host, Judge, Options, Row, Slot, Trigger};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::media::Media;

/// A conversation, as rows or as the messages of a model's API.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Messages {
    /// Rows; in an answer to `byIndex`, a number stands for that row of the request.
    Rows(Vec<Slot>),
    /// Anthropic messages, or OpenAI chat messages.
    Api(#[schemars(with = "ApiMessages")] Vec<Message>),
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
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactRequest {
    /// Rows as a `session.compact` hook receives them, an Anthropic Messages array, or OpenAI chat messages.
    #[serde(deserialize_with = "conversation")]
    #[schemars(with = "RequestMessages")]
    pub messages: Option<Result<Input, ReadError>>,
    pub session_id: Option<String>,
    /// The project's root folder.
    pub project: Option<String>,
    /// Set when the conversation is a subagent's.
    pub agent_id: Option<String>,
    pub trigger: Option<Trigger>,
    /// What the person typed after `/compact`.
    pub instructions: Option<String>,
    pub options: Option<Options>,
    /// The model's answer to `/v1/question`, as it came.
    pub picks: Option<String>,
    /// That question's `upTo`, if the conversation may have gone on since.
    pub picks_up_to: Option<String>,
    /// The model did not finish its answer, so what it picked for the last prune stays too.
    #[serde(default)]
    pub picks_are_cut_off: bool,
    /// Why there are no picks, for the toast.
    pub why_no_picks: Option<String>,
    pub host: Option<Host>,
    /// Lets the daemon make sure that a prune leaves room.
    pub context: Option<Context>,
    /// Describes the tools that fjcd does not know by their names.
    #[serde(default)]
    pub tools: Tools,
    /// The data rules that the conversation is under, such as `hipaa`. With any, `judge = auto` stays local.
    #[serde(default)]
    pub data_rules: Vec<String>,
    /// The images and documents that rows cannot hold, oldest first. A Messages array has its own inside.
    #[serde(default)]
    pub media: Vec<Media>,
    /// Take out hidden content that a later copy replaces, or that the host sends again. It rebuilds some prompts.
    #[serde(default)]
    pub drop_repeated_hidden: bool,
    /// With a `host`: also cut the files and output that it attached, stale reminders, and if need be recent results.
    #[serde(default)]
    pub cut_attachments: bool,
    /// Answer with the index of each untouched row instead of the row.
    #[serde(default)]
    pub by_index: bool,
    /// Only say what a prune would do: the local judge decides, and nothing is stored, logged or marked as rejected.
    #[serde(default)]
    pub preview: bool,
    /// No summary follows a fallback, so one is neither archived nor logged.
    #[serde(default)]
    pub prune_only: bool,
    /// The caller has settled on a summary for this reason: only archive the conversation and log it.
    pub fallback: Option<String>,
    /// The id of a prune of this session that the caller did not apply, to be marked as rejected and left out of the totals.
    pub rejected: Option<u64>,
}

/// Reads `messages` in the same pass as the rest of the request, and keeps the error for [`CompactRequest::read`].
fn conversation<'de, D: Deserializer<'de>>(messages: D) -> Result<Option<Result<Input, ReadError>>, D::Error> {
    Ok(Some(formats::messages(<&RawValue>::deserialize(messages)?.get())))
}

impl CompactRequest {
    /// Parses a request, and takes its conversation out of it.
    pub fn read(text: &str) -> Result<(Self, Input), ReadError> {
        let mut request: Self = json::parse(text)?;
        let input = request.messages.take().ok_or(ReadError::Empty)??;
        Ok((request, input))
    }
}

/// What the caller is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Advice {
    /// Replace the history.
    Pruned,
    /// Summarise instead.
    Fallback,
}

/// The answer to a compaction, for a fallback too.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactAnswer {
    pub outcome: Advice,
    /// On a fallback: no summary was asked for, so the conversation stays as it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// Results among the newest messages were shortened, since a summary would have taken them too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_recent: bool,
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
    /// On a fallback with `summarise: "oldest"`: what may follow a summary of the oldest rows alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept>,
    /// On a fallback that archived the conversation: a user row's text, to add after the summary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// Why the conversation could not be archived, if it could not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive_error: Option<String>,
    /// One for each cuttable call, if it got that far.
    pub decisions: Vec<Decision>,
    pub stats: Stats,
    /// The percentage kept of each of a number of equal stretches of the conversation, oldest first.
    #[serde(default)]
    pub map: Vec<u8>,
    /// For `fjcd show`. Absent when nothing was logged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// The tools of which no call was understood, those with the most text first. A request's `tools` can describe them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unrecognised_tools: Vec<String>,
}

/// The newest turns of a conversation whose oldest part has to be summarised.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Kept {
    /// How many of the request's messages to summarise.
    pub after: usize,
    /// The rest, pruned, in the shape of the request.
    pub messages: Messages,
    /// For rows: the pinned calls of the oldest part, each followed by its result. They go before `messages`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned: Vec<Row>,
}

/// What a compaction is likely to answer, worked out without pruning.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    /// The likely `kept.after`. Null if a prune or a whole summary is likelier.
    pub kept_after: Option<usize>,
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
    /// How many of the model's picks were found.
    pub picks: usize,
}

impl Stats {
    /// The share of the characters that went.
    pub fn reduction(&self) -> f64 {
        self.chars_before.saturating_sub(self.chars_after) as f64 / self.chars_before.max(1) as f64
    }
}
