//! Asks Jev about a conversation, in smaller requests if the first ones overflow.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, panic, thread};

use fjcd_engine::jev::{Interview, MAX_REQUESTS};
use fjcd_engine::{Compaction, Options};
use tokio::runtime::{Builder, Runtime};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::error::JevError;
use super::http::{Endpoint, Http};
use super::round::{Round, Verdict};
use super::warm::WarmEndpoints;
use crate::config::Config;

/// The service does not say by how much a request overflowed, so the next one is this share of it.
const SHRINK: f64 = 0.6;
const MAX_ROUNDS: usize = 4;

/// A blocking client of Jev with one pool of connections.
pub struct Jev {
    http: Arc<Http>,
    warm_endpoints: Arc<WarmEndpoints>,
    time_limit: Duration,
    parallel: usize,
    /// Its own thread, so that TLS never holds up the socket.
    runtime: OnceLock<io::Result<Runtime>>,
}

impl Jev {
    /// Opens nothing yet.
    pub fn new(config: &Config) -> Self {
        Self {
            http: Arc::new(Http::new(config)),
            warm_endpoints: Arc::default(),
            time_limit: Duration::from_secs(config.jev_deadline_seconds),
            parallel: config.jev_parallel_requests as usize,
            runtime: OnceLock::new(),
        }
    }

    /// Asks about every cuttable call, and prepares the prune in the meantime.
    ///
    /// A failure leaves in the verdict what was spent up to then.
    pub(crate) fn judge(
        &self,
        verdict: &mut Verdict,
        compaction: &Compaction,
        options: &Options,
        cancel: &CancellationToken,
    ) -> Result<(), JevError> {
        let round = Round {
            http: self.http.clone(),
            endpoint: Endpoint::new(options, "/v1/systemone")?,
            parallel: self.parallel,
            started: Instant::now(),
            time_limit: self.time_limit,
            cancel: cancel.clone(),
        };
        let runtime = self.runtime()?;
        let interview = Interview::new(compaction);
        let mut requests = interview.requests()?;
        for _ in 0..MAX_ROUNDS {
            let overflowed = thread::scope(|scope| {
                let asking = scope.spawn(|| runtime.block_on(round.clone().run(requests, verdict)));
                compaction.prepare();
                asking.join().unwrap_or_else(|panicked| panic::resume_unwind(panicked))
            });
            let Some(size) = overflowed? else { return Ok(()) };
            let left = MAX_REQUESTS - verdict.requests;
            if left == 0 && !verdict.scores.is_empty() {
                return Ok(());
            }
            let smaller = interview.plan((size as f64 * SHRINK) as usize, left, &verdict.scores);
            requests = smaller.ok().filter(|requests| !requests.is_empty()).ok_or(JevError::Overflow)?;
        }
        Err(JevError::Overflow)
    }

    /// Tries the key, the endpoint and the model with one question about a fixed word.
    pub fn check(&self, options: &Options) -> Result<(), JevError> {
        let question = serde_json::json!({"type": "noul", "instructions": "Is the state a greeting?"});
        let body = serde_json::json!({"model": options.model.trim(), "state": "hello", "questions": {"q": question}});
        let endpoint = Endpoint::new(options, "/v1/systemone")?;
        let body = self.runtime()?.block_on(self.http.send(&endpoint, Some(body.to_string())))?.body?;
        let answer = serde_json::from_slice::<serde_json::Value>(&body).unwrap_or_default();
        if answer["answers"]["q"].is_object() { Ok(()) } else { Err(JevError::NotJev) }
    }

    /// Has a connection ready for a compaction that is near. Does not block.
    pub(crate) fn warm(&self, options: &Options) {
        let (Ok(endpoint), Ok(runtime)) = (Endpoint::new(options, "/v1/models"), self.runtime()) else { return };
        let warm_endpoints = self.warm_endpoints.clone();
        let http = self.http.clone();
        let parallel = self.parallel;
        runtime.spawn(async move { warm_endpoints.keep(http, endpoint, parallel).await });
        runtime.spawn_blocking(fjcd_engine::jev::mask::prepare);
    }

    fn runtime(&self) -> Result<&Runtime, JevError> {
        let build = || Builder::new_multi_thread().worker_threads(1).thread_name("jev").enable_all().build();
        self.runtime.get_or_init(build).as_ref().map_err(|error| JevError::Setup(error.to_string()))
    }
}

impl Drop for Jev {
    /// A name lookup that hangs must not keep the process alive.
    fn drop(&mut self) {
        if let Some(Ok(runtime)) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
