//! One HTTP exchange over the daemon's socket.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::client::conn::http1;
use hyper::{Method, Request, header};
use hyperlocal::{UnixConnector, Uri};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time;
use tower_service::Service;

use crate::error::Error;
use crate::paths::Paths;
use crate::wire::{MAX_REQUEST_BYTES, Refusal};

/// Jobs never delay `/v1/health`, so a daemon that takes this long over it is hung.
pub(crate) const HUNG_AFTER: Duration = Duration::from_secs(4);
/// Long enough for a search of the whole archive.
const TIMEOUT: Duration = Duration::from_secs(300);

/// The daemon's answer, whatever its status.
#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub body: Bytes,
}

impl Response {
    /// The body of a success, or else the daemon's reason.
    pub fn success(&self) -> Result<&[u8], Error> {
        if self.status == 200 {
            return Ok(&self.body);
        }
        let reason = serde_json::from_slice::<Refusal>(&self.body).map(|refusal| refusal.error);
        Err(Error::Refused(reason.unwrap_or_else(|_| format!("the daemon answered with status {}", self.status))))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(self.success()?).map_err(Error::Garbled)
    }
}

/// A blocking client of one user's daemon.
#[derive(Clone, Debug)]
pub struct Client {
    pub paths: Paths,
}

impl Client {
    pub fn from_env() -> Result<Self, Error> {
        Paths::from_env().map(|paths| Self { paths })
    }

    pub fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, Error> {
        self.send(route, None, TIMEOUT)?.json()
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T, Error> {
        let body = serde_json::to_vec(body).map_err(io::Error::from)?;
        self.send(route, Some(body.into()), TIMEOUT)?.json()
    }

    /// Posts the body, or gets the route if there is none.
    pub fn send(&self, route: &str, body: Option<Bytes>, timeout: Duration) -> Result<Response, Error> {
        if body.as_ref().is_some_and(|body| body.len() > MAX_REQUEST_BYTES) {
            return Err(Error::TooLarge);
        }
        let socket = self.paths.socket()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
        runtime.block_on(async {
            time::timeout(timeout, exchange_while_alive(&socket, route, body)).await.unwrap_or(Err(Error::Hung))
        })
    }
}

/// A slow answer is waited for only while the daemon shows signs of life.
async fn exchange_while_alive(socket: &Path, route: &str, body: Option<Bytes>) -> Result<Response, Error> {
    let mut answer = pin!(exchange(socket, route, body));
    loop {
        if let Ok(answer) = time::timeout(HUNG_AFTER, &mut answer).await {
            return answer;
        }
        if time::timeout(HUNG_AFTER, exchange(socket, "/v1/health", None)).await.is_err() {
            return time::timeout(Duration::from_millis(10), answer).await.unwrap_or(Err(Error::Hung));
        }
    }
}

async fn exchange(socket: &Path, route: &str, body: Option<Bytes>) -> Result<Response, Error> {
    let request = Request::builder()
        .method(if body.is_some() { Method::POST } else { Method::GET })
        .uri(route)
        .header(header::HOST, "fjcd")
        .header(header::CONTENT_TYPE, "application/json")
        .body(Full::new(body.unwrap_or_default()))
        .map_err(io::Error::other)?;
    let stream = UnixConnector.call(Uri::new(socket, "/").into()).await.map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::ConnectionRefused => Error::NotRunning,
        // The queue of connections is full, because nothing accepts them.
        ErrorKind::WouldBlock => Error::Hung,
        _ => Error::Io(error),
    })?;
    let answer = async {
        let (mut sender, connection) = http1::handshake(stream).await?;
        tokio::spawn(connection);
        let response = sender.send_request(request).await?;
        let status = response.status().as_u16();
        Ok::<_, hyper::Error>(Response { status, body: response.into_body().collect().await?.to_bytes() })
    };
    answer.await.map_err(|_| Error::Dropped)
}
