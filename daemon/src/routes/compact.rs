//! Compactions, and the turns that lead up to them.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use fjcd_client::wire::{CompactAnswer, CompactExtras, CompactRequest, TurnAnswer};
use fjcd_engine::formats::{self, json};
use tokio_util::sync::CancellationToken;

use super::exchange::{Refused, Reply, parse_small};
use crate::compaction;
use crate::daemon::Daemon;

pub(super) async fn turn(State(daemon): State<Arc<Daemon>>, body: Body) -> Reply<Json<TurnAnswer>> {
    Ok(Json(daemon.after_turn(parse_small(body).await?)?))
}

pub(super) fn compact(daemon: &Daemon, text: &str, cancel: &CancellationToken) -> Reply<CompactAnswer> {
    let started = Instant::now();
    let request: CompactRequest = json::parse(text)?;
    let extras: CompactExtras = json::parse(text)?;
    let input = formats::messages(request.messages.get())?;
    compaction::run(daemon, request, extras, input, started, cancel).map_err(Refused::bad)
}
