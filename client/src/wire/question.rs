//! The question to the conversation's own model, and what asking it cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to ask the model, in a user message after the conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// Null if no answer could change the prune, or if the picks that the request's `picksUpTo` stands for still serve.
    pub text: Option<String>,
    /// To be sent back as `picksUpTo`.
    pub up_to: Option<String>,
}

/// Says that the model was asked, whether or not a prune follows.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuestionCost {
    pub session_id: Option<String>,
    pub usage: Usage,
}

/// Tokens, as a model's API reports them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Usage {
    /// Neither read from the prompt cache nor written to it.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}
