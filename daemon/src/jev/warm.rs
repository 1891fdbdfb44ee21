//! Opens the connection to Jev before a compaction needs it, and keeps it open for a while.

use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use url::Url;

use super::http::{Endpoint, Http, POOL_IDLE};

/// How long the connection stays open after it was last wanted. After that, one new handshake is acceptable.
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);
const REFRESH: Duration = POOL_IDLE.saturating_sub(Duration::from_secs(40));

/// The endpoints that are being kept warm, and when each was last wanted.
#[derive(Default)]
pub(super) struct WarmEndpoints(DashMap<Url, Instant>);

impl WarmEndpoints {
    /// Keeps connections open until they are no longer wanted. Returns at once if another task is doing so.
    pub async fn keep(&self, http: Arc<Http>, endpoint: Endpoint, parallel: usize) {
        if self.0.insert(endpoint.url.clone(), Instant::now()).is_some() {
            return;
        }
        while self.0.get(&endpoint.url).is_some_and(|wanted| wanted.elapsed() < KEPT_FOR) {
            let Ok(response) = http.send(&endpoint, None).await else { break };
            if !response.multiplexed && parallel > 1 {
                let connect = |_| {
                    let http = http.clone();
                    let endpoint = endpoint.clone();
                    async move { http.send(&endpoint, None).await }
                };
                (0..parallel).map(connect).collect::<JoinSet<_>>().join_all().await;
            }
            sleep(REFRESH).await;
        }
        self.0.remove(&endpoint.url);
    }
}
