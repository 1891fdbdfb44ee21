//! Sends one planned set of requests: in parallel, with retries, and until a deadline.

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use fjcd_engine::jev::{Answer, Request};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::error::JevError;
use super::http::{Endpoint, Http};

/// The retry schedule, which is that of the official SDKs.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(500))
    .with_max_delay(Duration::from_secs(5))
    .with_max_times(2)
    .with_jitter();

/// What every round of one compaction shares.
#[derive(Clone)]
pub(super) struct Round {
    pub http: Arc<Http>,
    pub endpoint: Endpoint,
    pub parallel: usize,
    pub started: Instant,
    pub time_limit: Duration,
    pub cancel: CancellationToken,
}

impl Round {
    /// Adds the answers to the verdict. Returns the estimated size of the smallest request that overflowed, if one did.
    pub async fn run(self, requests: Vec<Request>, verdict: &mut Verdict) -> Result<Option<usize>, JevError> {
        let mut waiting = requests.into_iter();
        let mut running = JoinSet::new();
        let mut overflowed: Option<usize> = None;
        loop {
            // Send nothing more once a request was too large. The rest would fail too, and count towards the limit.
            let free = if overflowed.is_some() { 0 } else { self.parallel - running.len() };
            for request in waiting.by_ref().take(free) {
                verdict.requests += 1;
                let round = self.clone();
                running.spawn(async move { (request.estimated_tokens, round.ask(&request).await) });
            }
            // Leaving early drops the set, which ends the requests in it.
            let finished = tokio::select! {
                finished = running.join_next() => finished,
                () = sleep_until(self.started + self.time_limit) => return Err(JevError::TimedOut(self.time_limit)),
                () = self.cancel.cancelled() => return Err(JevError::Cancelled),
            };
            let Some(finished) = finished else { return Ok(overflowed) };
            match finished.map_err(|_| JevError::Cancelled)? {
                (_, Ok(answer)) => {
                    verdict.scores.extend(answer.scores);
                    verdict.input_tokens = verdict.input_tokens.saturating_add(answer.input_tokens.unwrap_or(0));
                }
                (size, Err(JevError::Overflow)) => overflowed = Some(overflowed.map_or(size, |other| other.min(size))),
                (_, Err(error)) => return Err(error),
            }
        }
    }

    async fn ask(&self, request: &Request) -> Result<Answer, JevError> {
        let attempt = async || self.http.send(&self.endpoint, Some(request.body.clone())).await?.body;
        // Give up at once if the wait would pass the deadline. Waiting would only delay the fallback.
        let wait = |error: &JevError, backoff: Option<Duration>| {
            let asked = if let JevError::Busy { retry_after, .. } = error { *retry_after } else { None };
            let left = self.time_limit.saturating_sub(self.started.elapsed());
            backoff.map(|backoff| asked.unwrap_or(backoff)).filter(|wait| *wait < left)
        };
        let body = attempt.retry(BACKOFF).when(JevError::is_transient).adjust(wait).await?;
        Ok(request.read_answer(&body)?)
    }
}

/// What Jev said about a conversation, and what that took.
#[derive(Debug, Default)]
pub(crate) struct Verdict {
    /// Calls past the cap on requests have none.
    pub scores: fjcd_engine::Scores,
    pub requests: usize,
    /// As the service reported them.
    pub input_tokens: u64,
}
