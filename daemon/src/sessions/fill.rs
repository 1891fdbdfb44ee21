//! How full one live session is, and how fast it grows.

use std::time::Instant;

use fjcd_client::wire::Session;
use fjcd_engine::Context;

use crate::prices::Prices;
use crate::trigger::SessionTrigger;

/// The weight of the newest turn in the average growth.
const GROWTH_WEIGHT: f64 = 0.3;
/// A few short turns say nothing about a time further off than this.
const MAX_TURNS_LEFT: u64 = 100;

#[derive(Clone)]
pub(super) struct Fill {
    pub project: Option<String>,
    pub tokens: u64,
    pub window: u64,
    pub trigger: u64,
    pub is_manual_only: bool,
    pub prices: Prices,
    pub growth: Option<f64>,
    /// The host has not counted since the last compaction, so `tokens` is an estimate.
    pub estimated: bool,
    pub due: SessionTrigger,
    pub seen: Instant,
    /// How it stood before the last compaction, in case the client rejects that one.
    pub before: Option<(u64, Box<Fill>)>,
}

impl Fill {
    pub fn new() -> Self {
        Self {
            project: None,
            tokens: 0,
            window: 0,
            trigger: 0,
            is_manual_only: false,
            prices: Prices::default(),
            growth: None,
            estimated: true,
            due: SessionTrigger::default(),
            seen: Instant::now(),
            before: None,
        }
    }

    pub fn count(&mut self, context: &Context) {
        let Some(tokens) = context.tokens else { return };
        // Every reply adds tokens. The same count again comes from a command, or a turn that got no reply.
        if tokens > self.tokens && !self.estimated {
            let grown = (tokens - self.tokens) as f64;
            self.growth = Some(self.growth.map_or(grown, |average| average + (grown - average) * GROWTH_WEIGHT));
        }
        self.due.counted(context);
        self.tokens = tokens;
        self.estimated = false;
    }

    pub fn describe(&self, session_id: &str) -> Session {
        let tokens_left = self.trigger.saturating_sub(self.tokens) as f64;
        let turns_left = self.growth.map(|growth| (tokens_left / growth).ceil() as u64);
        Session {
            session_id: session_id.to_owned(),
            project: self.project.clone(),
            tokens: self.tokens,
            estimated: self.estimated,
            window: self.window,
            trigger: self.trigger,
            is_manual_only: self.is_manual_only,
            growth_per_turn: self.growth.map(|growth| growth as u64),
            turns_left: turns_left.filter(|turns| *turns <= MAX_TURNS_LEFT && !self.is_manual_only),
            idle_seconds: self.seen.elapsed().as_secs(),
        }
    }
}
