//! Fields that were added to released types, which cannot grow. In JSON both share one object.

use fjcd_engine::ExtraOptions;
use fjcd_engine::hosts::Tools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::compact::{CompactAnswer, Messages};
use super::media::Media;
use super::status::Summary;

/// Further fields of a [`CompactRequest`](super::CompactRequest).
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct CompactExtras {
    pub options: Option<ExtraOptions>,
    /// The data rules that the conversation is under, such as `hipaa`. With any, `judge = auto` stays local.
    pub data_rules: Vec<String>,
    /// The images and documents that rows cannot hold, oldest first. A Messages array has its own inside.
    pub media: Vec<Media>,
    /// Take out hidden content that a later copy replaces, or that the host sends again. It rebuilds some prompts.
    pub drop_repeated_hidden: bool,
    /// Only say what a prune would do: the local judge decides, and nothing is stored or logged.
    pub preview: bool,
    /// No summary follows a fallback, so one is neither archived nor logged.
    pub prune_only: bool,
    /// Describes the tools that fjcd does not know by their names.
    pub tools: Tools,
}

/// A [`CompactAnswer`] with its further fields.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FullAnswer {
    #[serde(flatten)]
    pub answer: CompactAnswer,
    /// On a fallback with `summarise: "oldest"`: what may follow a summary of the oldest rows alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept>,
    /// The tools of which no call was understood, those with the most text first. A request's `tools` can describe them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unrecognised_tools: Vec<String>,
}

impl From<CompactAnswer> for FullAnswer {
    fn from(answer: CompactAnswer) -> Self {
        Self { answer, kept: None, unrecognised_tools: Vec::new() }
    }
}

impl Summary {
    /// Whether this was a summary of the oldest part alone. Its decisions and sizes are then those of the rest.
    pub fn kept_newest_turns(&self) -> bool {
        self.reason.as_deref().is_some_and(|reason| reason.ends_with(ONLY_OLDEST))
    }

    /// `rejected` or `undone`, if that is what became of its cuts. It then counts in no total but Jev's.
    pub fn taken_back(&self) -> Option<&'static str> {
        match self.reason.as_deref()? {
            REJECTED => Some("rejected"),
            UNDONE => Some("undone"),
            _ => None,
        }
    }
}

/// The logged reason of a compaction whose answer the client did not use. Its outcome is then a fallback.
pub const REJECTED: &str = "the client rejected these cuts";
/// The logged reason of a prune that was undone.
pub const UNDONE: &str = "the prune was undone";

/// Ends the logged reason of a fallback that kept the newest turns.
pub const ONLY_OLDEST: &str = "only the oldest part was summarised";

/// The newest turns of a conversation whose oldest part has to be summarised.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Kept {
    /// How many of the request's messages to summarise.
    pub after: usize,
    /// The rest, pruned, in the shape of the request.
    pub messages: Messages,
}

impl Kept {
    pub fn new(after: usize, messages: Messages) -> Self {
        Self { after, messages }
    }
}
