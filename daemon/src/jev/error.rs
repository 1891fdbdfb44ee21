//! A plain reason for everything that can go wrong with Jev.
//!
//! No reason quotes the service's body, which can echo the conversation.

use std::time::Duration;

use fjcd_engine::OptionError;
use fjcd_engine::jev::{Malformed, Unfittable};

/// Why Jev gave no scores.
#[derive(Debug, thiserror::Error)]
pub enum JevError {
    #[error("there is no key for Jev; set the apiKey option or TYPESAFE_API_KEY")]
    NoKey,
    #[error("the key for Jev holds characters that no key has; set it again")]
    GarbledKey,
    #[error("Jev rejected the key (HTTP {0}); check the apiKey option or TYPESAFE_API_KEY")]
    WrongKey(u16),
    #[error("the Jev account has no credit (HTTP 402)")]
    NoCredit,
    #[error("the firewall in front of Jev blocked this conversation's text (HTTP 403); the key is not at fault")]
    Firewall,
    #[error("Jev does not know the model, or cannot read the text (HTTP 400); check the model option")]
    Usage,
    #[error("the request is too large for Jev; lower maxStateTokens and maxRequestTokens")]
    Overflow,
    #[error("the request's body is too large for Jev (HTTP 413); lower maxRequestTokens")]
    BodyTooLarge,
    #[error("Jev does not take the request's encoding (HTTP 415); check baseUrl")]
    Encoding,
    #[error("Jev found the request invalid (HTTP 422); check model and baseUrl")]
    Invalid,
    #[error("Jev answered with a redirect (HTTP {0}), which fjcd never follows; check baseUrl")]
    Redirect(u16),
    #[error("Jev is {} (HTTP {status})", if *status == 429 { "limiting the rate of requests" } else { "busy or down" })]
    Busy { status: u16, retry_after: Option<Duration> },
    #[error("Jev answered with HTTP {0}; check baseUrl")]
    Status(u16),
    #[error("what answered is not Jev; check baseUrl")]
    NotJev,
    #[error("cannot reach Jev: {0}")]
    Unreachable(String),
    #[error("Jev did not answer within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("cannot set up the connection to Jev: {0}")]
    Setup(String),
    #[error("the caller went away")]
    Cancelled,
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    Unfittable(#[from] Unfittable),
    #[error(transparent)]
    Option(#[from] OptionError),
}

impl JevError {
    /// What a status other than success means.
    pub(super) fn of_status(status: u16, body: &[u8], retry_after: Option<Duration>) -> Self {
        let body = String::from_utf8_lossy(body);
        match status {
            // Gateways wrap this one in an error of their own. A 422 only has the word if it echoes the conversation.
            400.. if status != 422 && body.contains("max_tokens_exceeded") => Self::Overflow,
            300..400 => Self::Redirect(status),
            400 if body.contains("api_usage_error") => Self::Usage,
            403 if body.trim_start().starts_with('<') => Self::Firewall,
            401 | 403 => Self::WrongKey(status),
            402 => Self::NoCredit,
            413 => Self::BodyTooLarge,
            415 => Self::Encoding,
            422 => Self::Invalid,
            408 | 429 | 500..600 => Self::Busy { status, retry_after },
            _ => Self::Status(status),
        }
    }

    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::Busy { .. } | Self::Unreachable(_) | Self::TimedOut(_))
    }
}
