//! What a compaction kept and cut of each call, line by line.

use fjcd_engine::Decision;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Asks for the lines of a logged compaction.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DiffRequest {
    pub id: u64,
    /// Only this call.
    pub tool_use_id: Option<String>,
}

/// One entry for each decision, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    pub calls: Vec<CallDiff>,
}

/// One call before and after.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CallDiff {
    pub decision: Decision,
    /// Each starts with a space if it stayed, `-` if it went, or `+` if it is new. There are none for a call that the
    /// archive does not have, such as one that stayed whole.
    pub lines: Vec<String>,
}
