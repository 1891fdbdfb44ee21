//! Finds a stored session by the start of its id, which is all that people see of it, and erases sessions.

use std::io;

use fjcd_client::wire::{Purged, Scope};
use fjcd_engine::text::{chars, one_line};
use tracing::info;

use crate::sessions::Sessions;
use crate::store::Store;

/// How much of a session's id the commands show.
const SHOWN_ID_CHARS: usize = 8;
const UUID_CHARS: usize = 36;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SessionError {
    #[error("nothing is stored for session {}", one_line(.0, 40))]
    Unknown(String),
    #[error("{count} sessions start with {}; give more of the id", one_line(.prefix, 40))]
    Ambiguous { prefix: String, count: usize },
    #[error(transparent)]
    Store(#[from] io::Error),
}

/// Replaces a shortened session id with the whole one. An id that no stored session starts with stays as it is, and so
/// does one that comes with marks or messages: only a conversation sends those, and it knows its whole id.
pub(crate) fn complete_session_id(store: &Store, scope: &mut Scope) -> Result<(), SessionError> {
    if let Some(prefix) = &scope.session_id
        && scope.marks.is_empty()
        && scope.messages.is_none()
        && let Some(whole) = find(store, prefix)?
    {
        scope.session_id = Some(whole);
    }
    Ok(())
}

/// Erases the session whose id starts with `prefix`, or everything if there is no prefix.
pub(crate) fn purge(store: &Store, live: &Sessions, prefix: Option<&str>) -> Result<Purged, SessionError> {
    let purged = match prefix {
        None => live.purge(None).and(store.purge_all())?,
        Some(prefix) => {
            let session_id = find(store, prefix)?.ok_or_else(|| SessionError::Unknown(prefix.into()))?;
            live.purge(Some(&session_id)).and(store.purge_session(&session_id))?
        }
    };
    info!(compactions = purged.compactions, bytes = purged.bytes, "purged");
    Ok(purged)
}

/// The one stored session whose id is `prefix` or starts with it.
fn find(store: &Store, prefix: &str) -> Result<Option<String>, SessionError> {
    let mut sessions = store.sessions(prefix)?;
    if sessions.contains(prefix) {
        return Ok(Some(prefix.into()));
    }
    sessions.retain(|id| is_shortened(prefix, id));
    if sessions.len() > 1 {
        return Err(SessionError::Ambiguous { prefix: prefix.into(), count: sessions.len() });
    }
    Ok(sessions.into_iter().next())
}

/// Whether `prefix` abbreviates `id`, and is not another session's whole id. A host may have both `s1` and `s10`, or
/// `main` and `main-fork`, and the shorter one may have nothing stored yet.
fn is_shortened(prefix: &str, id: &str) -> bool {
    let is_uuid = id.len() == UUID_CHARS && id.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
    let rest = &id[prefix.len()..];
    let splits_last_number =
        prefix.ends_with(|letter: char| letter.is_ascii_digit()) && rest.chars().all(|letter| letter.is_ascii_digit());
    let ends_with_word = !rest.starts_with(char::is_alphanumeric) && chars(prefix) != SHOWN_ID_CHARS;
    is_uuid || !(prefix.is_empty() || splits_last_number || ends_with_word)
}
