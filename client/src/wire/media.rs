//! Images and documents, on their way into the archive and out of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The largest image or document that is archived.
pub const MAX_MEDIA_BYTES: u64 = 5 << 20;
/// The most of them that one compaction archives. That is more than the Messages API takes in one request.
pub const MAX_MEDIA_BYTES_PER_COMPACTION: u64 = 32 << 20;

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
    /// The file in base64. Absent for one that is past a limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// In a request, in place of `data`: its first characters, which tell an image's width and height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}

impl Media {
    /// Why the archive has no `data` for it.
    pub fn why_missing(&self) -> String {
        if self.bytes > MAX_MEDIA_BYTES {
            return format!("it is larger than the limit of {} MiB", MAX_MEDIA_BYTES >> 20);
        }
        "it did not fit in what one compaction can archive".into()
    }
}
