//! Images and documents, on their way into the archive and out of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An image, or a document such as a PDF.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Media {
    /// In a request: the call whose result holds it. Absent for one that came with a prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    /// Such as `image/png`.
    pub media_type: String,
    /// The size of the file.
    pub bytes: u64,
    /// The file in base64. A result with a file that lacks it is not pruned, since that could not be archived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// In a request, in place of `data`: its first characters, which tell an image's width and height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}
