//! What a person can do to a running conversation: pin calls, and undo a prune.

use fjcd_engine::{Context, Host, Row, Slot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Changes a conversation's pins, or with neither `pin` nor `unpin` only lists them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PinsRequest {
    pub session_id: String,
    pub project: Option<String>,
    /// The conversation as it stands.
    pub messages: Vec<Row>,
    /// A path, a tool or words, whose calls no later prune may cut.
    pub pin: Option<String>,
    /// The pin to remove; empty for all.
    pub unpin: Option<String>,
}

/// Asks for a conversation with its last prune taken back.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UndoRequest {
    pub session_id: String,
    pub project: Option<String>,
    /// The conversation as it stands.
    pub messages: Vec<Row>,
    pub host: Option<Host>,
    /// Lets the daemon make sure that the result fits.
    pub context: Option<Context>,
    /// Give the answer, but do not count the prune as undone. It is for a caller that checks the answer first.
    #[serde(default)]
    pub preview: bool,
}

/// The answer to an undo, for a refusal too.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct UndoAnswer {
    /// For the person: what came back and what did not, or why nothing can.
    pub text: String,
    /// The new history, in which a number stands for that row of the request. Absent on a refusal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages: Option<Vec<Slot>>,
}
