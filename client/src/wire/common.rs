//! What several routes share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::media::Media;

/// The largest request body.
pub const MAX_REQUEST_BYTES: usize = 128 << 20;

/// The body of every answer that is not a success.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Refusal {
    pub error: String,
}

/// Text that is ready to be shown.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Text {
    pub text: String,
    /// The images and documents that go with it, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Media>,
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { text, media: Vec::new() }
    }
}

/// The conversation that a request comes from.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Scope {
    pub session_id: Option<String>,
    /// The project's root folder. A search that names one never leaves it.
    pub project: Option<String>,
    /// The conversation as it stands, in any shape that a compaction takes. With it, only that conversation's own past
    /// counts: what its parent archived before a fork, and nothing that a rewind took back. Each text may be cut to its
    /// first 200 characters, and where the calls have random ids, their inputs and results may be left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages: Option<Vec<Value>>,
    /// Without `messages`, what a fork's relatives are found by: the id of its first tool call, the first 200
    /// characters of its first reply that has as many, and the reference in the notice that followed a summary. What
    /// they archived counts as another session's.
    pub marks: Vec<String>,
}
