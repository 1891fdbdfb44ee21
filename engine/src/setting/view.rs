//! The conversation as the model is sent it, which the plugin reports beside the rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hosts::Profile;

/// The running program that a conversation lives in.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Host {
    /// Claude Code's, such as `2.1.358`, or pi's after its name: `pi 1.10.0`.
    pub version: String,
    /// The conversation as the model is sent it, less the results' own text. A result that is missing here is left alone.
    #[serde(default)]
    pub view: Vec<Seen>,
}

impl Host {
    pub fn profile(&self) -> Profile {
        Profile::of_version(&self.version)
    }
}

/// One step of the conversation in Messages API form.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Seen {
    /// An assistant message, with the ids of its calls.
    Reply { calls: Vec<String> },
    /// A result that starts with its row's text: what follows that text, and whether it has an image or document.
    Result {
        id: String,
        #[serde(default)]
        beyond: String,
        #[serde(default)]
        media: bool,
    },
    /// A text block of a user message.
    Text { text: String },
    /// An image or document of a user message.
    Media,
}
