//! Numbers, times and names, short enough for a column.

use std::path::Path;

use fjcd_client::wire::Balance;

use crate::output::{clip, plain};

/// Such as `840`, `12.3k` or `367k`.
pub fn count(number: impl TryInto<u64>) -> String {
    let number = number.try_into().unwrap_or(u64::MAX) as f64;
    match number {
        ..1e3 => format!("{number}"),
        ..99_950.0 => format!("{:.1}k", number / 1e3),
        ..999_500.0 => format!("{:.0}k", number / 1e3),
        _ => format!("{:.1}M", number / 1e6),
    }
}

/// Such as `1 call` or `3 calls`.
pub fn plural(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn bytes(number: u64) -> String {
    indicatif::HumanBytes(number).to_string().replace(".00", "")
}

/// Such as `45 s`, `12 min` or `3 days`.
pub fn duration(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        3600..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// How long ago a time in seconds since 1970 was.
pub fn ago(at: u64) -> String {
    format!("{} ago", duration(jiff::Timestamp::now().as_second().unsigned_abs().saturating_sub(at)))
}

pub fn millis(millis: u64) -> String {
    if millis < 1000 { format!("{millis} ms") } else { format!("{:.1} s", millis as f64 / 1e3) }
}

/// A session by its project's folder and the start of its id, which `fjcd purge` takes.
pub fn session(project: Option<&str>, id: Option<&str>) -> String {
    let folder =
        project.and_then(|project| Path::new(project).file_name()?.to_str()).map(|name| clip(&plain(name), 20));
    // A version 7 UUID, as pi uses, starts with the time: its first eight characters stay the same for a minute.
    let length = if id.is_some_and(|id| id.get(13..15) == Some("-7")) { 13 } else { 8 };
    let id = id.map(|id| plain(fjcd_engine::text::head(id, length)));
    let name = folder.into_iter().chain(id).collect::<Vec<_>>().join(" ");
    if name.is_empty() { "no session".into() } else { name }
}

/// Such as `saved ~1.2M input tokens`.
pub fn saving(tokens: i64) -> String {
    format!("{} ~{} input tokens", if tokens < 0 { "lost" } else { "saved" }, count(tokens.unsigned_abs()))
}

/// Whether a prune's saved reads have paid for its question and the cache that it rewrote, such as `breaks even in ~3 requests`.
pub fn break_even(balance: &Balance) -> String {
    match (balance.breaks_even_after, balance.requests) {
        (None, _) if balance.tokens_freed == 0 => "never breaks even".into(),
        (None, _) => "break-even unknown".into(),
        (Some(0), _) => "nothing to pay back".into(),
        (Some(needed), None) => format!("breaks even after ~{}", plural(needed, "request")),
        (Some(needed), Some(made)) if made >= needed => format!("broke even after ~{}", plural(needed, "request")),
        (Some(needed), Some(made)) if balance.is_final => format!("ended ~{} short", plural(needed - made, "request")),
        (Some(needed), Some(made)) => format!("breaks even in ~{}", plural(needed - made, "request")),
    }
}
