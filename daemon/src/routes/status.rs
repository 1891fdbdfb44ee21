//! What the daemon says about itself and its work.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use fjcd_client::wire::{Brief, Diff, DiffRequest, Health, Heard, Hello, QuestionCost, Report, Scope};
use tokio_util::sync::CancellationToken;

use super::bodies::{Refused, Reply, from_store};
use crate::daemon::Daemon;
use crate::{clock, compaction, diff, status};

pub(super) async fn health(State(daemon): State<Arc<Daemon>>) -> Json<Health> {
    Json(daemon.health())
}

pub(super) async fn stop(State(daemon): State<Arc<Daemon>>) -> Json<Health> {
    daemon.stop.cancel();
    Json(daemon.health())
}

pub(super) async fn status(State(daemon): State<Arc<Daemon>>) -> Reply<Response> {
    // Taken before this request counts as a job itself.
    let health = daemon.health();
    from_store(&daemon, |daemon| Ok(status::full(daemon, health))).await
}

pub(super) async fn report(State(daemon): State<Arc<Daemon>>, Path(id): Path<String>) -> Reply<Response> {
    let id = match id.as_str() {
        "latest" => None,
        number => Some(number.parse().map_err(|_| Refused::bad("a compaction's id is a number, or `latest`"))?),
    };
    from_store(&daemon, move |daemon| match (daemon.store.report(id)?, id) {
        (Some(report), _) => {
            let balance = daemon.sessions.balances().get(report.compaction.id);
            Ok(Report { balance, ..report.into() })
        }
        (None, Some(id)) => Err(Refused::new(StatusCode::NOT_FOUND, format!("there is no compaction {id}"))),
        (None, None) => Err(Refused::new(StatusCode::NOT_FOUND, "there has been no compaction yet")),
    })
    .await
}

pub(super) fn diff(daemon: &Daemon, request: DiffRequest, _: &CancellationToken) -> Reply<Diff> {
    let DiffRequest { id, tool_use_id } = request;
    let Some(report) = daemon.store.report(Some(id))? else {
        return Err(Refused::new(StatusCode::NOT_FOUND, format!("there is no compaction {id}")));
    };
    diff::of_archived(&daemon.store, report.into(), tool_use_id.as_deref())?.ok_or_else(|| {
        let reasons = "it was a summary, it has expired, the archive was off, or a release before 0.3.0 made it";
        Refused::new(StatusCode::GONE, format!("the archive has no lines of compaction {id}: {reasons}"))
    })
}

pub(super) fn hello(daemon: &Daemon, mut hello: Hello, _: &CancellationToken) -> Reply<Health> {
    // A key that may not be used is as good as none.
    hello.has_key &= !compaction::stays_local(hello.judge, &hello.data_rules);
    daemon.store.save_hello(&Heard { at: clock::now(), hello }.into())?;
    Ok(daemon.health())
}

pub(super) fn asked(daemon: &Daemon, asked: QuestionCost, _: &CancellationToken) -> Reply<Health> {
    daemon.sessions.asked(asked.session_id.as_deref().unwrap_or_default(), asked.usage);
    daemon.store.count_question(asked.usage.into())?;
    Ok(daemon.health())
}

pub(super) fn brief(daemon: &Daemon, scope: Scope, _: &CancellationToken) -> Reply<Brief> {
    Ok(status::brief(daemon, scope.session_id.as_deref()))
}
