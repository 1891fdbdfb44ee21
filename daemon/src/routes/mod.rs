//! The socket's routes. `fjcd_client::wire` describes their JSON.

mod archive;
mod compact;
mod exchange;
mod status;

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};
use fjcd_client::wire::Health;
use fjcd_client::{Paths, VERSION};
use tokio_util::sync::CancellationToken;

use crate::jobs::Lane;
use crate::sessions::Sessions;
use crate::store::Store;
use crate::{Config, Jev};
use exchange::{Refused, compaction, lookup};

/// What all requests share.
pub(crate) struct Daemon {
    pub config: Config,
    pub store: Store,
    pub sessions: Sessions,
    pub stop: CancellationToken,
    jev: Jev,
    /// Two lanes, so that compactions that wait for Jev never hold up a recall.
    compactions: Lane,
    lookups: Lane,
    /// Read at the start, since an upgrade replaces the file.
    executable: String,
    managed: bool,
    started: Instant,
}

impl Daemon {
    pub fn new(paths: &Paths, config: Config, managed: bool) -> Self {
        let executable = std::env::current_exe().and_then(|own| own.canonicalize()).unwrap_or_default();
        Self {
            store: Store::new(paths, &config),
            sessions: Sessions::default(),
            stop: CancellationToken::new(),
            jev: Jev::new(&config),
            compactions: Lane::new(),
            lookups: Lane::new(),
            executable: executable.display().to_string(),
            managed,
            started: Instant::now(),
            config,
        }
    }

    pub fn health(&self) -> Health {
        Health {
            status: "ok".into(),
            version: VERSION.into(),
            pid: std::process::id(),
            jobs: self.compactions.jobs() + self.lookups.jobs(),
            executable: self.executable.clone(),
            managed: self.managed,
            uptime_seconds: self.started.elapsed().as_secs(),
        }
    }
}

pub(crate) fn router(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .route("/v1/health", get(status::health))
        .route("/v1/status", get(status::status))
        .route("/v1/compactions/{id}", get(status::report))
        .route("/v1/hello", lookup(status::hello))
        .route("/v1/brief", lookup(status::brief))
        .route("/v1/stop", post(status::stop))
        .route("/v1/turn", post(compact::turn))
        .route("/v1/compact", compaction(compact::compact))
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
