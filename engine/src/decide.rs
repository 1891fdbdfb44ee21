//! Turns Jev's two scores into one of three outcomes.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::draft::Draft;
use crate::options::Options;

/// Jev's two answers about a call, each a probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub keep_call: f64,
    pub keep_result: f64,
}

/// Scores by `tool_use_id`. A call without one is judged locally.
pub type Scores = HashMap<String, Score>;

/// What finally happened to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Keep,
    Shorten,
    Drop,
}

/// What happened to one cuttable call, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    #[serde(rename = "tool_use_id")]
    pub tool_use_id: String,
    pub tool: String,
    pub action: Action,
    /// Absent when the call was judged locally.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_call: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_result: Option<f64>,
    /// Leads to the whole call in the archive.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The reason, in a few words.
    pub why: String,
    /// The start of the call's path or command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    pub chars_before: usize,
    pub chars_after: usize,
}

/// Puts into a draft what stays before any rescue.
pub(crate) fn decide(draft: &mut Draft, options: &Options) {
    match (draft.call.pinned, draft.score) {
        (Some(why), _) => draft.keep_untouched(why),
        (None, Some(score)) if score.keep_result >= options.keep_threshold => draft.keep_untouched("Jev: still needed"),
        (None, Some(score)) if score.keep_call >= options.keep_threshold => {
            draft.keep_head(options.truncate_head_chars, "Jev: the call matters");
        }
        _ if draft.in_progress => draft.keep_head(0, "the reply in progress"),
        (None, Some(_)) => draft.why = "Jev: no longer needed",
        (None, None) => draft.why = "outside the budget",
    }
}
