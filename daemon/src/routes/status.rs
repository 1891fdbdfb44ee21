//! What the daemon says about itself and its work.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use fjcd_client::wire::{Health, Heard, Hello, Outcome, Scope, Session, Status, Summary, Text};
use fjcd_engine::Judge;
use fjcd_engine::text::one_line;
use tokio_util::sync::CancellationToken;

use super::Daemon;
use super::exchange::{Answer, Refused, from_store};

const RECENT: usize = 20;

pub(super) async fn health(State(daemon): State<Arc<Daemon>>) -> Json<Health> {
    Json(daemon.health())
}

pub(super) async fn stop(State(daemon): State<Arc<Daemon>>) -> Json<Health> {
    daemon.stop.cancel();
    Json(daemon.health())
}

pub(super) async fn status(State(daemon): State<Arc<Daemon>>) -> Answer<Response> {
    // Taken before this request counts as a job itself.
    let health = daemon.health();
    from_store(&daemon, |daemon| {
        let stored = daemon.store.overview(RECENT, |_| true);
        Ok(Status {
            daemon: health,
            plugin: stored.greeting,
            sessions: daemon.sessions.all(),
            compactions: stored.compactions,
            totals: stored.totals,
            store: stored.status,
        })
    })
    .await
}

pub(super) async fn report(State(daemon): State<Arc<Daemon>>, Path(id): Path<String>) -> Answer<Response> {
    let number = (id != "latest").then(|| id.parse()).transpose();
    let number = number.map_err(|_| Refused::bad("a compaction's id is a number, or `latest`"))?;
    let missing = number.map_or("there has been no compaction yet".into(), |id| format!("there is no compaction {id}"));
    from_store(&daemon, move |daemon| daemon.store.report(number)?.ok_or(Refused::new(StatusCode::NOT_FOUND, missing)))
        .await
}

pub(super) fn hello(daemon: &Daemon, hello: Hello, _: &CancellationToken) -> Answer<Health> {
    daemon.store.greet(&Heard { at: crate::now(), hello })?;
    Ok(daemon.health())
}

/// The text of `/fjcd`. The model is sent it too, so it is two lines.
pub(super) fn brief(daemon: &Daemon, scope: Scope, _: &CancellationToken) -> Answer<Text> {
    let fill = scope.session_id.as_deref().and_then(|id| daemon.sessions.get(id));
    let stored =
        daemon.store.overview(1, |summary| summary.session_id == scope.session_id && summary.agent_id.is_none());
    let fill = fill.as_ref().map_or("Context: not measured until the next reply.".into(), describe_fill);
    let last = stored.compactions.first().map_or("No compaction yet in this session.".into(), describe_compaction);
    Ok(Text { text: format!("{fill}\n{last}") })
}

fn describe_fill(session: &Session) -> String {
    let percent = |tokens: u64| tokens as f64 * 100.0 / session.window.max(1) as f64;
    let about = if session.estimated { "about " } else { "" };
    let turns = session.turns_left.map(|turns| format!(", in about {turns} turns")).unwrap_or_default();
    format!(
        "Context: {about}{:.0}% full; compacts at {:.0}%{turns}.",
        percent(session.tokens),
        percent(session.trigger)
    )
}

fn describe_compaction(summary: &Summary) -> String {
    let judge = if summary.judge == Judge::Jev { "Jev" } else { "local judge" };
    let what = match summary.outcome {
        Outcome::Pruned => format!("pruned {:.0}% ({judge})", summary.stats.reduction() * 100.0),
        Outcome::Fallback => format!("summary, as {}", one_line(summary.reason.as_deref().unwrap_or_default(), 120)),
    };
    format!("Last compaction: {what}. More: fjcd show {}", summary.id)
}
