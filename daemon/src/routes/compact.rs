//! Compactions, and the turns that lead up to them.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use fjcd_client::wire::{CacheUse, CompactExtras, CompactRequest, FullAnswer, FullTurnAnswer, Outcome, TurnRequest};
use fjcd_engine::formats::{self, json};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use super::exchange::{Refused, Reply, parse_small};
use crate::compaction;
use crate::daemon::Daemon;

pub(super) async fn turn(State(daemon): State<Arc<Daemon>>, body: Body) -> Reply<Json<FullTurnAnswer>> {
    let body: Box<RawValue> = parse_small(body).await?;
    let request: TurnRequest = json::parse(body.get())?;
    daemon.sessions.balances.count(&request.session_id, &cache_use(body.get())?);
    Ok(Json(daemon.after_turn(request, json::parse(body.get())?)?))
}

pub(super) fn compact(daemon: &Daemon, text: &str, cancel: &CancellationToken) -> Reply<FullAnswer> {
    let started = Instant::now();
    let request: CompactRequest = json::parse(text)?;
    let extras: CompactExtras = json::parse(text)?;
    let input = formats::messages(request.messages.get())?;
    let usage = cache_use(text)?;
    let overhead = request.context.map_or(0, |context| context.overhead);
    // The host reports neither the cache nor the requests of a subagent.
    let main_session = request.session_id.clone().filter(|_| request.agent_id.is_none());
    let balances = &daemon.sessions.balances;
    if let Some(session_id) = &main_session {
        balances.count(session_id, &usage);
    }

    let full = compaction::run(daemon, request, extras, input, started, cancel).map_err(Refused::bad)?;
    let answer = &full.answer;
    match (answer.id, main_session) {
        (Some(id), Some(session_id)) if answer.outcome == Outcome::Pruned => {
            balances.open(id, session_id, &answer.stats, overhead, &usage);
        }
        (Some(id), _) => balances.forget(id),
        (None, _) => {}
    }
    Ok(full)
}

/// The further fields of a request's `context`.
fn cache_use(text: &str) -> Reply<CacheUse> {
    #[derive(Deserialize)]
    struct Request {
        context: Option<CacheUse>,
    }
    Ok(json::parse::<Request>(text)?.context.unwrap_or_default())
}
