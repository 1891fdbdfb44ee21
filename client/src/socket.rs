//! Requests to the daemon, and how long they are waited for.

use std::io::{self, ErrorKind};
use std::thread::sleep;
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::lock;
use crate::paths::Paths;
use crate::round_trip::RoundTrip;
use crate::wire::{MAX_REQUEST_BYTES, Refusal};

/// Jobs never delay `/v1/health`, so a daemon that takes this long over it is hung.
pub(crate) const HUNG_AFTER: Duration = Duration::from_secs(4);
/// Long enough for a search of the whole archive.
const TIMEOUT: Duration = Duration::from_secs(300);
const CONNECT_AGAIN_AFTER: Duration = Duration::from_millis(5);
/// One last wait before giving up, in case the answer arrived during the health check.
const LAST_LOOK: Duration = Duration::from_millis(10);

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
        let started = Instant::now();
        let patience = || timeout.saturating_sub(started.elapsed()).min(HUNG_AFTER);
        let is_alive = || match self.start_round_trip("/v1/health", None) {
            Ok(mut health) => health.wait(patience()).is_some(),
            // A daemon that is stopping has no socket, and still finishes its work.
            Err(error) => !matches!(error, Error::Hung),
        };
        let mut round_trip = self.start_round_trip(route, body)?;
        // A slow answer is waited for only while the daemon shows signs of life.
        let answer = loop {
            if let Some(answer) = round_trip.wait(patience()) {
                break answer;
            }
            if patience().is_zero() || !is_alive() {
                break round_trip.wait(LAST_LOOK).unwrap_or(Err(Error::Hung));
            }
        };
        answer.map(|(status, body)| Response { status, body })
    }

    /// macOS refuses a connection both when nothing listens and when the queue is full. The lock tells them apart.
    fn start_round_trip(&self, route: &str, body: Option<Bytes>) -> Result<RoundTrip, Error> {
        let (socket, started) = (self.paths.socket()?, Instant::now());
        loop {
            match RoundTrip::start(&socket, route, body.clone()) {
                Err(Error::Io(error)) if error.kind() == ErrorKind::ConnectionRefused => {}
                outcome => return outcome,
            }
            if lock::holder(&self.paths).is_none() {
                return Err(Error::NotRunning);
            }
            // A daemon that is starting holds the lock a moment before it listens.
            if started.elapsed() >= HUNG_AFTER {
                return Err(Error::Hung);
            }
            sleep(CONNECT_AGAIN_AFTER);
        }
    }
}
