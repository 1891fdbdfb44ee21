//! Fields that were added to released types, which cannot grow. In JSON both share one object.

use fjcd_engine::ExtraOptions;
use schemars::JsonSchema;
use serde::Deserialize;

use super::media::Media;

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
}
