//! Getting archived text back, and erasing it.

use axum::http::StatusCode;
use fjcd_client::wire::{
    Hint, HintRequest, PurgeRequest, Purged, RecallRequest, Recalled, Scope, SearchAnswer, SearchRequest, Text,
    ToolRequest,
};
use tokio_util::sync::CancellationToken;

use super::bodies::{Refused, Reply};
use crate::archive::{self, Conversation, LookupError, RecallError, Searched, SessionError};
use crate::daemon::Daemon;
use crate::store::Archived;

const MAX_HITS: usize = 1_000;

pub(super) fn recall(daemon: &Daemon, request: RecallRequest, _: &CancellationToken) -> Reply<Recalled> {
    let (Archived { entry, origin, input, result, .. }, media) = archive::recall(&daemon.store, &request.reference)?;
    Ok(Recalled {
        reference: entry.reference,
        tool: entry.tool,
        input,
        result,
        is_error: entry.is_error,
        session_id: origin.session_id,
        project: origin.project,
        at: origin.at,
        media,
    })
}

pub(super) fn search(daemon: &Daemon, mut request: SearchRequest, cancel: &CancellationToken) -> Reply<SearchAnswer> {
    let limit = request.limit.unwrap_or(10);
    if request.query.trim().is_empty() {
        return Err(Refused::bad("the query is blank"));
    }
    if limit > MAX_HITS {
        return Err(Refused::bad(format!("limit must be at most {MAX_HITS}")));
    }
    archive::complete_session_id(&daemon.store, &mut request.scope)?;
    let Scope { session_id, project, marks, messages } = &request.scope;
    let packs = if session_id.is_none() && marks.is_empty() && messages.is_none() {
        daemon.store.packs(project.as_deref())?
    } else {
        let past = daemon.store.past(Conversation::read(&request.scope)?.asker())?;
        past.uncertain.into_iter().chain(past.own).collect()
    };
    let Searched { hits, total } = archive::search(&daemon.store, (&packs, None), &request.query, (0, limit), cancel);
    Ok(SearchAnswer { hits: hits.into_iter().map(|(hit, _)| hit).collect(), total })
}

pub(super) fn tool(daemon: &Daemon, request: ToolRequest, cancel: &CancellationToken) -> Reply<Text> {
    Ok(archive::answer_tool(&daemon.store, &request, cancel)?)
}

pub(super) fn hint(daemon: &Daemon, request: HintRequest, _: &CancellationToken) -> Reply<Hint> {
    Ok(archive::hint(&daemon.store, &daemon.hints, &request)?)
}

pub(super) fn purge(daemon: &Daemon, request: PurgeRequest, _: &CancellationToken) -> Reply<Purged> {
    let session_id = request.session_id.as_deref().filter(|id| !id.is_empty());
    if session_id.is_some() == request.all {
        return Err(Refused::bad("give either sessionId or all"));
    }
    let purged = archive::purge(&daemon.store, &daemon.sessions, session_id);
    daemon.hints.clear();
    Ok(purged?)
}

impl From<RecallError> for Refused {
    fn from(error: RecallError) -> Self {
        match error {
            RecallError::Malformed(_) | RecallError::OtherProject(_) => Self::bad(error),
            RecallError::Expired(_) => Self::new(StatusCode::GONE, error),
            RecallError::NeedsNewer(_) | RecallError::Unreadable(_) => {
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
            }
        }
    }
}

impl From<LookupError> for Refused {
    fn from(error: LookupError) -> Self {
        match error {
            LookupError::Messages(error) => error.into(),
            LookupError::Store(error) => error.into(),
        }
    }
}

impl From<SessionError> for Refused {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::Unknown(_) => Self::new(StatusCode::NOT_FOUND, error),
            SessionError::Ambiguous { .. } => Self::bad(error),
            SessionError::Store(error) => error.into(),
        }
    }
}
