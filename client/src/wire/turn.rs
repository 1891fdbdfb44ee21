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
    /// No turn has ended, and nothing is noted. The answer is in `askAt`.
    #[serde(default)]
    pub mid_turn: bool,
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
    /// The prune that is due, or with `askBeforeIdle` the one that will follow, comes early because it pays. Make it
    /// only with picks, and with `pruneOnly`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_early: bool,
    /// The size from which a prune is near, so that the model should be asked for its picks in the background.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ask_at: Option<u64>,
    /// An idle prune will follow if the prompt cache expires, so the model should be asked just before it does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ask_before_idle: bool,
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
    /// The size at which it is compacted at the latest.
    pub trigger: u64,
    /// The user has turned automatic compaction off, so nothing happens at `trigger`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_manual_only: bool,
    pub growth_per_turn: Option<u64>,
    pub turns_left: Option<u64>,
    pub idle_seconds: u64,
}
