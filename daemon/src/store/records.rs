//! The JSON that the index and the packs hold about compactions.
//!
//! These types are the disk format, so they are apart from those of the socket API, which can grow without touching
//! it. What any release has stored must still be read: a new field needs a default, and none may be renamed. The
//! engine's enums are safe to use here, because a released enum never changes.

use fjcd_client::wire::{REJECTED, UNDONE};
use fjcd_engine::{Action, Judge, Trigger};
use serde::{Deserialize, Serialize};

/// One compaction with its decisions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ReportRecord {
    #[serde(flatten)]
    pub compaction: CompactionRecord,
    pub decisions: Vec<DecisionRecord>,
    /// The percentage kept of each stretch of the conversation, oldest first.
    pub map: Vec<u8>,
}

/// One entry of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CompactionRecord {
    /// The store assigns it.
    pub id: u64,
    /// Seconds since 1970.
    pub at: u64,
    pub session_id: Option<String>,
    pub project: Option<String>,
    pub agent_id: Option<String>,
    pub trigger: Trigger,
    pub outcome: OutcomeRecord,
    pub judge: Judge,
    pub reason: Option<String>,
    pub millis: u64,
    pub stats: StatsRecord,
}

impl CompactionRecord {
    /// Whether its cuts were rejected or undone. It then counts in no total but Jev's.
    pub fn is_taken_back(&self) -> bool {
        matches!(self.reason.as_deref(), Some(REJECTED | UNDONE))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OutcomeRecord {
    Pruned,
    Fallback,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct StatsRecord {
    pub chars_before: usize,
    pub chars_after: usize,
    pub messages_before: usize,
    pub messages_after: usize,
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub jev_requests: usize,
    pub jev_tokens: u64,
    pub judged_locally: usize,
}

impl StatsRecord {
    pub fn tokens_freed(&self) -> u64 {
        self.tokens_before.saturating_sub(self.tokens_after)
    }
}

/// What happened to one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DecisionRecord {
    #[serde(rename = "tool_use_id")]
    pub tool_use_id: String,
    pub tool: String,
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_call: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_result: Option<f64>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    pub why: String,
    /// The start of the call's path or command. It is text of the conversation, so only packs have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    pub chars_before: usize,
    pub chars_after: usize,
}

/// Sums over every compaction, also those that have left the log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct TotalsRecord {
    pub compactions: u64,
    pub summaries_avoided: u64,
    pub tokens_freed: u64,
    pub jev_tokens: u64,
    pub jev_dollars: f64,
}

/// What the plugin said when it last loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct HelloRecord {
    /// Seconds since 1970.
    pub at: u64,
    pub plugin_version: String,
    pub host_version: String,
    pub has_key: bool,
    pub judge: Judge,
}
