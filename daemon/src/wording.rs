//! Numbers, as a person reads them.

/// Such as `1 call` and `2 calls`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn about_tokens(tokens: u64) -> String {
    if tokens < 1_000 { format!("about {tokens} tokens") } else { format!("about {:.1}k tokens", tokens as f64 / 1e3) }
}
