//! The size of a session, which the plugin reports after each turn.

use fjcd_engine::{Context, Options};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Reports the context's size after a turn of the main conversation.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnRequest {
    pub session_id: String,
    pub project: Option<String>,
    pub context: Context,
    /// The caller cannot start a compaction now, as in a headless run, so the answer is never yes.
    #[serde(default)]
    pub passive: bool,
    /// No turn has ended: the session is idle and its prompt cache has expired. The answer is in `prune`, whatever
    /// `passive` says.
    #[serde(default)]
    pub cache_expired: bool,
    pub options: Option<Options>,
    /// As a compaction's `host.version`.
    pub host_version: Option<String>,
    /// As in a compaction. With any, `judge = auto` opens no connection to Jev.
    #[serde(default)]
    pub data_rules: Vec<String>,
}

/// Whether to compact now.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnAnswer {
    pub compact: bool,
    /// To `cacheExpired`: prune now if that frees enough, but do not summarise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prune: bool,
    pub session: Session,
}

/// How full a live session is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub session_id: String,
    pub project: Option<String>,
    pub tokens: u64,
    /// `tokens` is the daemon's estimate: the host has no figure between a compaction and the next reply.
    pub estimated: bool,
    pub window: u64,
    /// The size at which it is compacted.
    pub trigger: u64,
    pub growth_per_turn: Option<u64>,
    pub turns_left: Option<u64>,
    pub idle_seconds: u64,
}
