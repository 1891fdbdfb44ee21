//! The socket's routes, which only parse a request and reply. `fjcd_client::wire` describes their JSON.

mod archive;
mod bodies;
mod commands;
mod compact;
mod status;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};

use crate::daemon::Daemon;
use bodies::{Refused, compaction, lookup};

pub(crate) fn router(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .route("/v1/health", get(status::health))
        .route("/v1/status", get(status::status))
        .route("/v1/compactions/{id}", get(status::report))
        .route("/v1/diff", lookup(status::diff))
        .route("/v1/hello", lookup(status::hello))
        .route("/v1/brief", lookup(status::brief))
        .route("/v1/stop", post(status::stop))
        .route("/v1/turn", post(compact::turn))
        .route("/v1/compact", compaction(compact::compact))
        .route("/v1/forecast", compaction(compact::forecast))
        .route("/v1/question", compaction(compact::question))
        .route("/v1/asked", lookup(status::asked))
        .route("/v1/pins", compaction(commands::pins))
        .route("/v1/undo", compaction(commands::undo))
        .route("/v1/recall", lookup(archive::recall))
        .route("/v1/search", lookup(archive::search))
        .route("/v1/tool", lookup(archive::tool))
        .route("/v1/hint", lookup(archive::hint))
        .route("/v1/purge", lookup(archive::purge))
        .fallback(async || Refused::new(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(async || {
            Refused::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .with_state(daemon)
}
