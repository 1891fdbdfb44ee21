//! Getting archived text back, and erasing it.

use axum::http::StatusCode;
use fjcd_client::wire::{
    Hint, HintRequest, PurgeRequest, Purged, RecallRequest, Recalled, SearchAnswer, SearchRequest, Text, ToolRequest,
};
use fjcd_engine::text::one_line;
use tokio_util::sync::CancellationToken;
use tracing::info;

use super::Daemon;
use super::exchange::{Answer, Refused};
use crate::archive::{self, RecallError};
use crate::store::Archived;

const MAX_HITS: usize = 1_000;

pub(super) fn recall(daemon: &Daemon, request: RecallRequest, _: &CancellationToken) -> Answer<Recalled> {
    let refuse = |error: RecallError| match error {
        RecallError::Malformed(_) => Refused::bad(error),
        RecallError::Expired(_) => Refused::new(StatusCode::GONE, error),
        RecallError::Unreadable(_) => Refused::new(StatusCode::INTERNAL_SERVER_ERROR, error),
    };
    let Archived { entry, origin, input, result } =
        archive::recall(&daemon.store, &request.reference).map_err(refuse)?;
    Ok(Recalled {
        reference: entry.reference,
        tool: entry.tool,
        input,
        result,
        is_error: entry.is_error,
        session_id: origin.session_id,
        project: origin.project,
        at: origin.at,
    })
}

pub(super) fn search(daemon: &Daemon, mut request: SearchRequest, cancel: &CancellationToken) -> Answer<SearchAnswer> {
    let limit = request.limit.unwrap_or(10);
    if request.query.trim().is_empty() {
        return Err(Refused::bad("the query is blank"));
    }
    if limit > MAX_HITS {
        return Err(Refused::bad(format!("limit must be at most {MAX_HITS}")));
    }
    // People only ever see the start of a session's id.
    if let Some(start) = request.scope.session_id.clone().filter(|id| id.len() <= 8) {
        request.scope.session_id = stored_session(daemon, &start)?.or(Some(start));
    }
    Ok(archive::search(&daemon.store, &request.scope, &request.query, (0, limit), cancel)?)
}

pub(super) fn tool(daemon: &Daemon, request: ToolRequest, cancel: &CancellationToken) -> Answer<Text> {
    Ok(Text { text: archive::answer_tool(&daemon.store, &request, cancel)? })
}

pub(super) fn hint(daemon: &Daemon, request: HintRequest, _: &CancellationToken) -> Answer<Hint> {
    Ok(archive::hint(&daemon.store, &request)?)
}

pub(super) fn purge(daemon: &Daemon, request: PurgeRequest, _: &CancellationToken) -> Answer<Purged> {
    let purged = match (request.session_id.as_deref().filter(|id| !id.is_empty()), request.all) {
        (None, true) => daemon.store.purge_all()?,
        (Some(start), false) => {
            let unknown = || {
                Refused::new(StatusCode::NOT_FOUND, format!("nothing is stored for session {}", one_line(start, 40)))
            };
            daemon.store.purge_session(&stored_session(daemon, start)?.ok_or_else(unknown)?)?
        }
        _ => return Err(Refused::bad("give either sessionId or all")),
    };
    info!(compactions = purged.compactions, bytes = purged.bytes, "purged");
    Ok(purged)
}

/// The one stored session whose id is `start` or starts with it.
fn stored_session(daemon: &Daemon, start: &str) -> Answer<Option<String>> {
    let mut sessions = daemon.store.sessions(start)?;
    match sessions.take(start) {
        None if sessions.len() > 1 => Err(Refused::bad(format!(
            "{} sessions start with {}; give more of the id",
            sessions.len(),
            one_line(start, 40)
        ))),
        exact => Ok(exact.or(sessions.into_iter().next())),
    }
}
