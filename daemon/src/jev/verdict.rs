//! The result of asking Jev.

use fjcd_engine::Scores;

/// What Jev said about a conversation, and what that took.
#[derive(Debug, Default)]
pub struct Verdict {
    /// Calls past the cap on requests have none.
    pub scores: Scores,
    pub requests: usize,
    /// As the service reported them.
    pub input_tokens: u64,
}
