//! Compactions, and the turns that lead up to them.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use fjcd_client::wire::{CompactAnswer, CompactRequest, Forecast, Question, TurnAnswer};
use tokio_util::sync::CancellationToken;

use super::bodies::{Refused, Reply, parse_small};
use crate::daemon::Daemon;

pub(super) async fn turn(State(daemon): State<Arc<Daemon>>, body: Body) -> Reply<Json<TurnAnswer>> {
    Ok(Json(daemon.after_turn(parse_small(body).await?)?))
}

pub(super) fn compact(daemon: &Daemon, text: &str, cancel: &CancellationToken) -> Reply<CompactAnswer> {
    let (request, input) = CompactRequest::read(text)?;
    daemon.compactor().answer(request, input, cancel).map_err(Refused::bad)
}

pub(super) fn forecast(daemon: &Daemon, text: &str, _: &CancellationToken) -> Reply<Forecast> {
    let (request, input) = CompactRequest::read(text)?;
    Ok(daemon.compactor().resolve(request, &input).forecast()?)
}

pub(super) fn question(daemon: &Daemon, text: &str, _: &CancellationToken) -> Reply<Question> {
    let (request, input) = CompactRequest::read(text)?;
    Ok(daemon.compactor().resolve(request, &input).question()?)
}
