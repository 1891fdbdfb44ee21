//! The limits on a conversation that comes in, and why one is refused.

/// The most messages that one conversation may have.
pub const MAX_MESSAGES: usize = 100_000;
/// serde_json's own limit on nesting.
pub const MAX_DEPTH: usize = 128;

/// Why a conversation could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("the input is empty")]
    Empty,
    #[error("the conversation has more than the limit of {MAX_MESSAGES} messages")]
    TooManyMessages,
    #[error("the JSON is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("{0}")]
    Malformed(String),
}
