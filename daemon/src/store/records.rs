//! The JSON that the index and the packs hold about compactions.
//!
//! These types are the disk format, so they are apart from those of the socket and the engine, which can change without
//! touching it. What any release has stored must still be read: a new field needs a default, and none may be renamed.

use serde::{Deserialize, Serialize};

/// One compaction with its decisions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ReportRecord {
    #[serde(flatten)]
    pub compaction: CompactionRecord,
    pub decisions: Vec<DecisionRecord>,
    /// The percentage kept of each stretch of the conversation, oldest first.
    pub map: Vec<u8>,
    /// The model's answer that it went by. It quotes the conversation, so only packs have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picks: Option<String>,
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
    pub trigger: TriggerRecord,
    pub outcome: OutcomeRecord,
    /// Read it through [`CompactionRecord::effect`]: releases up to 0.2.0 did not store it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<EffectRecord>,
    pub judge: JudgeRecord,
    pub reason: Option<String>,
    pub millis: u64,
    pub stats: StatsRecord,
}

/// The reasons that are logged when a compaction's cuts are taken back.
pub(super) const REJECTED: &str = "the client rejected these cuts";
pub(super) const UNDONE: &str = "the prune was undone";

impl CompactionRecord {
    /// In a record that has no `effect`, only the wording of the reason tells.
    pub fn effect(&self) -> EffectRecord {
        self.effect.unwrap_or(match (self.outcome, self.reason.as_deref().unwrap_or_default()) {
            (OutcomeRecord::Pruned, UNDONE) => EffectRecord::Undone,
            (OutcomeRecord::Pruned, _) => EffectRecord::Pruned,
            (OutcomeRecord::Fallback, REJECTED) => EffectRecord::Rejected,
            (OutcomeRecord::Fallback, reason) if reason.ends_with("only the oldest part was summarised") => {
                EffectRecord::Partial
            }
            (OutcomeRecord::Fallback, _) => EffectRecord::Summary,
        })
    }

    /// Whether its cuts were rejected or undone. It then counts in no total but Jev's.
    pub fn is_taken_back(&self) -> bool {
        matches!(self.effect(), EffectRecord::Rejected | EffectRecord::Undone)
    }
}

/// Declares an enum that is stored by the names of its variants, and converts it to and from its twin in memory.
macro_rules! stored_enum {
    ($record:ident for $twin:ty: $($variant:ident),+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub(crate) enum $record { $($variant),+ }

        impl From<$twin> for $record {
            fn from(twin: $twin) -> Self {
                match twin { $(<$twin>::$variant => Self::$variant),+ }
            }
        }

        impl From<$record> for $twin {
            fn from(record: $record) -> Self {
                match record { $($record::$variant => Self::$variant),+ }
            }
        }
    };
}

stored_enum!(OutcomeRecord for fjcd_client::wire::Advice: Pruned, Fallback);
stored_enum!(EffectRecord for fjcd_client::wire::Effect: Pruned, Partial, Summary, Rejected, Undone);
stored_enum!(TriggerRecord for fjcd_engine::Trigger: Manual, Auto, Plugin, Precompute);
stored_enum!(JudgeRecord for fjcd_engine::Judge: Auto, Jev, Local);
stored_enum!(ActionRecord for fjcd_engine::Action: Keep, Shorten, Drop);
stored_enum!(PinKindRecord for fjcd_engine::PinKind: Tool, Path, Words);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PinRecord {
    pub kind: PinKindRecord,
    pub text: String,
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
    #[serde(skip_serializing_if = "is_default")]
    pub picks: usize,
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
    pub action: ActionRecord,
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
    #[serde(skip_serializing_if = "is_default")]
    pub questions: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub question_tokens: UsageRecord,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct UsageRecord {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// What the plugin said when it last loaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HelloRecord {
    /// Seconds since 1970.
    pub at: u64,
    pub plugin_version: String,
    pub host_version: String,
    pub has_key: bool,
    pub judge: JudgeRecord,
}

/// For a field that a later release added, so that a record which does not use it is written as it always was.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
