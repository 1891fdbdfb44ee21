//! The state that all requests share.

use std::time::Instant;

use fjcd_client::wire::{Health, TurnAnswer, TurnRequest};
use fjcd_client::{Paths, VERSION};
use fjcd_engine::OptionError;
use tokio_util::sync::CancellationToken;

use crate::archive::HintCache;
use crate::compaction::{self, Compactor, Records};
use crate::config::Config;
use crate::jev::Jev;
use crate::jobs::JobQueue;
use crate::sessions::{Sessions, nears_trigger};
use crate::store::Store;

pub(crate) struct Daemon {
    pub config: Config,
    pub store: Store,
    pub hints: HintCache,
    pub sessions: Sessions,
    pub stop: CancellationToken,
    pub jev: Jev,
    /// Two queues, so that compactions that wait for Jev never hold up a recall.
    pub compactions: JobQueue,
    pub lookups: JobQueue,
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
            hints: HintCache::default(),
            sessions: Sessions::new(paths.sessions(), config.prices.clone()),
            stop: CancellationToken::new(),
            jev: Jev::new(&config),
            compactions: JobQueue::new(),
            lookups: JobQueue::new(),
            executable: executable.display().to_string(),
            managed,
            started: Instant::now(),
            config,
        }
    }

    /// Notes a session's size, says whether to compact it, and connects to Jev ahead of a compaction that is near.
    pub fn after_turn(&self, mut request: TurnRequest) -> Result<TurnAnswer, OptionError> {
        let options = request.options.take().unwrap_or_default();
        options.validate()?;
        let answer = self.sessions.turn(&request, &options);
        let asks_jev = options.wants_jev() && !compaction::stays_local(options.judge, &request.data_rules);
        let may_compact = !request.cache_expired && !request.mid_turn && !request.context.is_manual_only;
        if asks_jev && may_compact && (answer.compact || nears_trigger(&answer.session)) {
            self.jev.warm(&options);
        }
        Ok(answer)
    }

    pub fn compactor(&self) -> Compactor<'_> {
        let records = Records { store: &self.store, sessions: &self.sessions };
        Compactor { jev: &self.jev, may_archive: self.config.archive, records: Some(records) }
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
