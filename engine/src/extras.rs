//! What a compaction can be told beyond [`Options`](crate::Options) and [`Setting`](crate::Setting), which are released
//! and cannot grow.

use std::collections::HashMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hosts::Tools;
use crate::machine_output::MachineOutput;

/// What a summary replaces when a prune cannot make room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Summarise {
    /// The whole conversation.
    #[default]
    All,
    /// In a full context, only the oldest part. The answer then has the newest turns, pruned.
    Oldest,
}

/// Further options of a compaction. In JSON they share one object with the others.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct ExtraOptions {
    /// Whether a long input may be shortened. If not, each input stays whole or its call goes.
    pub shorten_inputs: bool,
    /// Whether a turn that reports an expired prompt cache may be answered with a prune.
    pub prune_when_idle: bool,
    pub summarise: Summarise,
    /// Whether task notifications and the output of `!` and local commands are cut like results.
    pub cut_machine_output: bool,
}

impl Default for ExtraOptions {
    fn default() -> Self {
        Self { shorten_inputs: true, prune_when_idle: true, summarise: Summarise::All, cut_machine_output: false }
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
    /// The output in user rows that may be cut. For `cut_machine_output`, fill it with [`MachineOutput::find`].
    pub machine_output: Vec<MachineOutput>,
    /// A summary comes before the first row, so that row is not protected and all thinking is stale.
    pub(crate) follows_summary: bool,
    /// Calls that match one of these stay whole, outside the budget.
    pub pins: Vec<Pin>,
    /// Describes the tools that fjcd does not know by their names.
    pub tools: Tools,
}

/// Names the calls that no prune may cut. The daemon stores its JSON, so no name in it may change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    pub kind: PinKind,
    pub text: String,
}

/// How a pin's text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PinKind {
    /// Every call of this tool.
    Tool,
    /// Calls on a path that matches as in `neverCut`, and commands that name it.
    Path,
    /// Calls that hold all of these words, in any case and order.
    Words,
}

pub(crate) static NO_EXTRAS: LazyLock<Extras> = LazyLock::new(Extras::default);
