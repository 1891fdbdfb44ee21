//! What several routes share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// What a fork, which has a new session id, is recognised by: the id of its first tool call, the first 200
    /// characters of its first reply that has as many, and the reference in the notice that followed a summary.
    pub marks: Vec<String>,
}
