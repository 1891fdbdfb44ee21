//! What the daemon says about itself and its work.

use fjcd_engine::{Decision, Judge, Trigger};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::Text;
use super::compact::{Advice, Stats};
use super::question::Usage;
use super::turn::Session;

/// The list price of Jev's input, in US dollars.
pub const DOLLARS_PER_JEV_TOKEN: f64 = 0.042e-6;

/// The daemon is there.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Health {
    /// Always `ok`.
    pub status: String,
    pub version: String,
    pub pid: u32,
    /// Requests that are running or waiting.
    pub jobs: usize,
    pub executable: String,
    /// A service manager started it.
    pub managed: bool,
    pub uptime_seconds: u64,
}

/// The plugin has loaded. It says so because a plugin that fails to load is silent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Hello {
    pub plugin_version: String,
    /// Claude Code's, such as `2.1.358`, or pi's after its name: `pi 1.10.0`.
    pub host_version: String,
    /// Whether it found a key for Jev.
    pub has_key: bool,
    pub judge: Judge,
    /// As in a compaction.
    #[serde(skip_serializing)]
    pub data_rules: Vec<String>,
}

/// The last [`Hello`].
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Heard {
    /// Seconds since 1970.
    pub at: u64,
    #[serde(flatten)]
    pub hello: Hello,
}

/// Everything that `fjcd status` shows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub daemon: Health,
    /// Claude Code's plugin.
    pub plugin: Option<Heard>,
    /// pi's extension.
    #[serde(default)]
    pub pi: Option<Heard>,
    /// The most recently active first.
    pub sessions: Vec<Session>,
    /// The most recent first.
    pub compactions: Vec<LogEntry>,
    /// For those of `compactions` that pruned a main conversation.
    #[serde(default)]
    pub balances: Vec<Balance>,
    /// The sum of every prune's `saving`, less the questions that no prune followed.
    #[serde(default)]
    pub saving: i64,
    pub totals: Totals,
    pub store: StoreStatus,
}

/// One logged compaction.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub id: u64,
    /// Seconds since 1970.
    pub at: u64,
    pub session_id: Option<String>,
    pub project: Option<String>,
    pub agent_id: Option<String>,
    pub trigger: Trigger,
    pub outcome: Advice,
    #[serde(default)]
    pub effect: Effect,
    pub judge: Judge,
    pub reason: Option<String>,
    /// From the request's arrival to its decision.
    pub millis: u64,
    pub stats: Stats,
}

/// What a logged compaction did to its conversation in the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    #[default]
    Pruned,
    /// A summary replaced the oldest part. The decisions and sizes are those of the rest.
    Partial,
    Summary,
    /// The client did not use its cuts. Like an undone one, it counts in no total but Jev's.
    Rejected,
    Undone,
}

/// One logged compaction with its decisions.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub entry: LogEntry,
    pub decisions: Vec<Decision>,
    /// The percentage kept of each of a number of equal stretches of the conversation, oldest first.
    pub map: Vec<u8>,
    /// Null unless it pruned a main conversation.
    pub balance: Option<Balance>,
}

/// How one session stands.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Brief {
    /// In a few lines.
    #[serde(flatten)]
    pub text: Text,
    pub session: Option<Session>,
    /// Its last compaction that was not taken back.
    pub last: Option<Report>,
}

/// Sums over every compaction since the last `fjcd purge --all`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Totals {
    pub compactions: u64,
    pub summaries_avoided: u64,
    /// An estimate.
    pub tokens_freed: u64,
    pub jev_tokens: u64,
    /// At the list price.
    pub jev_dollars: f64,
    /// How often a conversation's own model was asked for its picks.
    pub questions: u64,
    pub question_tokens: Usage,
}

/// The state of the archive and its index.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct StoreStatus {
    pub archive_bytes: u64,
    pub max_bytes: u64,
    pub max_days: u64,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

/// What a prune has cost and saved in the prompt cache, against not compacting. Null means unknown.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Balance {
    /// The compaction's id.
    pub id: u64,
    /// Always true: the sizes are worked out from characters, and the prices are list prices.
    pub estimated: bool,
    /// How much smaller each later request is.
    pub tokens_freed: u64,
    /// Cached tokens that had to be written again. 0 if the cache was cold anyway.
    pub tokens_rewritten: Option<u64>,
    /// Requests to the model since, up to the next compaction.
    pub requests: Option<u64>,
    /// The tokens that those requests did not have to read.
    pub reads_saved: Option<u64>,
    /// The number of requests whose saved reads pay for the rewrite and the question. Also null if nothing was freed.
    pub breaks_even_after: Option<u64>,
    /// What asking the model for its picks cost, in input tokens.
    pub question_cost: u64,
    /// What it has saved so far, less the rewrite and the question, in input tokens. Under zero it is a loss.
    pub saving: Option<i64>,
    /// A later compaction has ended the savings.
    pub is_final: bool,
}
