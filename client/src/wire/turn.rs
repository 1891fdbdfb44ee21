//! The size of a session, which the plugin reports after each turn.

use fjcd_engine::{Context, ExtraOptions, Options};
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
    pub options: Option<Options>,
}

/// Whether to compact now.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnAnswer {
    pub compact: bool,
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

/// Further fields of a [`TurnRequest`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct TurnExtras {
    pub options: Option<ExtraOptions>,
    /// No turn has ended: the session is idle and its prompt cache has expired. The answer is in `prune`, whatever
    /// `passive` says.
    pub cache_expired: bool,
}

/// A [`TurnAnswer`] with its further fields.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FullTurnAnswer {
    #[serde(flatten)]
    pub answer: TurnAnswer,
    /// To `cacheExpired`: prune now if that frees enough, but do not summarise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prune: bool,
}

impl FullTurnAnswer {
    pub fn new(answer: TurnAnswer, prune: bool) -> Self {
        Self { answer, prune }
    }
}

/// Further fields of a [`Context`], from which a prune's balance is worked out.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct CacheUse {
    /// How many requests the main conversation has sent to the model since the client started.
    pub requests: Option<u64>,
    pub cache: Option<PromptCache>,
}

/// The main conversation's prompt cache.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PromptCache {
    pub is_warm: bool,
    pub ttl: CacheLifetime,
}

/// How long a prompt cache lives after a request, which sets the price of writing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum CacheLifetime {
    #[serde(rename = "5m")]
    FiveMinutes,
    #[serde(rename = "1h")]
    OneHour,
    #[serde(other, rename = "other")]
    Other,
}
