//! From a request's bytes to a handler, and from its answer or refusal back to bytes.

use std::fmt::Display;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use fjcd_client::wire::{MAX_REQUEST_BYTES, Refusal};
use fjcd_engine::OptionError;
use fjcd_engine::formats::{ReadError, json};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::daemon::Daemon;
use crate::jobs::{JobError, JobQueue};

/// The largest body of a route that takes no conversation.
const MAX_SMALL_BYTES: usize = 4 << 20;
/// A client that stalls in mid-request must not hold up the queue for good.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) type Reply<T> = Result<T, Refused>;

pub(super) struct Refused(StatusCode, String);

impl Refused {
    pub fn new(status: StatusCode, reason: impl Display) -> Self {
        Self(status, reason.to_string())
    }

    pub fn bad(reason: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    fn too_large(limit: usize) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the request is larger than the limit of {} MiB", limit >> 20))
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.0, Json(Refusal { error: self.1 })).into_response()
    }
}

impl From<ReadError> for Refused {
    fn from(error: ReadError) -> Self {
        let too_large = matches!(error, ReadError::TooManyMessages);
        Self::new(if too_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST }, error)
    }
}

impl From<OptionError> for Refused {
    fn from(error: OptionError) -> Self {
        Self::bad(error)
    }
}

impl From<JobError> for Refused {
    fn from(error: JobError) -> Self {
        Self::new(
            if error == JobError::Busy { StatusCode::TOO_MANY_REQUESTS } else { StatusCode::INTERNAL_SERVER_ERROR },
            error,
        )
    }
}

impl From<io::Error> for Refused {
    fn from(error: io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("the store cannot be used: {error}"))
    }
}

/// A route whose handler gets the JSON text of a request of any allowed size.
pub(super) fn compaction<T: Serialize + 'static>(
    handler: fn(&Daemon, &str, &CancellationToken) -> Reply<T>,
) -> MethodRouter<Arc<Daemon>> {
    post(async move |State(daemon): State<Arc<Daemon>>, body: Body| {
        job(&daemon, &daemon.compactions, body, MAX_REQUEST_BYTES, handler).await
    })
}

/// A route whose handler gets a small request, parsed.
pub(super) fn lookup<R: DeserializeOwned + 'static, T: Serialize + 'static>(
    handler: fn(&Daemon, R, &CancellationToken) -> Reply<T>,
) -> MethodRouter<Arc<Daemon>> {
    post(async move |State(daemon): State<Arc<Daemon>>, body: Body| {
        let parsed = move |daemon: &Daemon, text: &str, cancel: &_| handler(daemon, json::parse(text)?, cancel);
        job(&daemon, &daemon.lookups, body, MAX_SMALL_BYTES, parsed).await
    })
}

/// Answers a request that has no body from the store.
pub(super) async fn from_store<T: Serialize>(
    daemon: &Arc<Daemon>,
    handler: impl FnOnce(&Daemon) -> Reply<T> + Send + 'static,
) -> Reply<Response> {
    job(daemon, &daemon.lookups, Body::empty(), 0, |daemon, _, _| handler(daemon)).await
}

/// Reads a small request on the socket's own thread.
pub(super) async fn parse_small<R: DeserializeOwned>(body: Body) -> Reply<R> {
    Ok(json::parse(&json::mend(&decode(&read(body, MAX_SMALL_BYTES).await?)))?)
}

/// The body is read only once there is room for the job, so waiting requests take no memory.
async fn job<T: Serialize>(
    daemon: &Arc<Daemon>,
    queue: &JobQueue,
    body: Body,
    limit: usize,
    handler: impl FnOnce(&Daemon, &str, &CancellationToken) -> Reply<T> + Send + 'static,
) -> Reply<Response> {
    let size = body.size_hint().exact().map_or(limit, |bytes| bytes as usize);
    if size > limit {
        return Err(Refused::too_large(limit));
    }
    let permit = queue.wait(size).await?;
    let bytes = read(body, limit).await?;
    let daemon = daemon.clone();
    permit.run(move |cancel| Ok(Json(handler(&daemon, &json::mend(&decode(&bytes)), cancel)?).into_response())).await?
}

async fn read(body: Body, limit: usize) -> Reply<Bytes> {
    match tokio::time::timeout(UPLOAD_TIMEOUT, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Refused::too_large(limit)),
        Ok(Err(_)) | Err(_) => Err(Refused::bad("the request broke off")),
    }
}

fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
