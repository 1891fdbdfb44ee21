//! What a compaction can be told beyond [`Options`](crate::Options) and [`Setting`](crate::Setting), which are released
//! and cannot grow.

use std::collections::HashMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Further options of a compaction. In JSON they share one object with the others.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct ExtraOptions {
    /// Whether a long input may be shortened. If not, each input stays whole or its call goes.
    pub shorten_inputs: bool,
    /// Whether a turn that reports an expired prompt cache may be answered with a prune.
    pub prune_when_idle: bool,
}

impl Default for ExtraOptions {
    fn default() -> Self {
        Self { shorten_inputs: true, prune_when_idle: true }
    }
}

/// The further options of a compaction, and further facts about its conversation.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Extras {
    pub options: ExtraOptions,
    /// Take out hidden content that a later copy replaces, or that the host sends again after a compaction.
    pub drop_repeated_hidden: bool,
    /// By `tool_use_id`: the tokens of the images and documents in a result. One that is not here counts as one
    /// screenshot.
    pub media_tokens: HashMap<String, u64>,
}

pub(crate) static NO_EXTRAS: LazyLock<Extras> = LazyLock::new(Extras::default);
