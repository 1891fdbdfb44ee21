//! How full each live session is, and whether it is time to compact it.

mod balance;

use std::time::{Duration, Instant};

use dashmap::DashMap;
use dashmap::mapref::one::RefMut;
use fjcd_client::wire::{FullTurnAnswer, Session, TurnAnswer, TurnRequest};

use crate::trigger::SessionTrigger;
use balance::Balances;

const FORGOTTEN_AFTER: Duration = Duration::from_secs(6 * 60 * 60);
/// The weight of the newest turn in the average growth.
const GROWTH_WEIGHT: f64 = 0.3;
/// A few short turns say nothing about a time further off than this.
const MAX_TURNS_LEFT: u64 = 100;
/// From this share of its trigger on, a session may well compact after its next turn.
const NEAR: f64 = 0.8;

struct Fill {
    project: Option<String>,
    tokens: u64,
    window: u64,
    trigger: u64,
    growth: Option<f64>,
    /// The host has not counted since the last compaction, so `tokens` is an estimate.
    estimated: bool,
    due: SessionTrigger,
    seen: Instant,
}

#[derive(Default)]
pub(crate) struct Sessions {
    fills: DashMap<String, Fill>,
    pub balances: Balances,
}

impl Sessions {
    pub fn turn(&self, turn: &TurnRequest, compact_at_percent: f64) -> TurnAnswer {
        let mut fill = self.fill_of(turn, compact_at_percent);
        fill.seen = Instant::now();
        if let Some(tokens) = turn.context.tokens {
            fill.count(tokens);
        }

        let compact = !turn.passive && fill.due.after_turn(&turn.context, compact_at_percent);
        TurnAnswer { compact, session: fill.describe(&turn.session_id) }
    }

    /// Says whether to prune a session whose cache has expired. That is no turn, so its growth stays as it is.
    pub fn idle(&self, turn: &TurnRequest, compact_at_percent: f64, may_prune: bool) -> FullTurnAnswer {
        let mut fill = self.fill_of(turn, compact_at_percent);
        if let Some(tokens) = turn.context.tokens.filter(|_| fill.estimated) {
            fill.count(tokens);
        }
        let prune = may_prune && fill.due.when_idle(&turn.context, compact_at_percent);
        FullTurnAnswer::new(TurnAnswer { compact: false, session: fill.describe(&turn.session_id) }, prune)
    }

    fn fill_of(&self, turn: &TurnRequest, compact_at_percent: f64) -> RefMut<'_, String, Fill> {
        let mut fill = self.fills.entry(turn.session_id.clone()).or_insert_with(|| Fill {
            project: None,
            tokens: 0,
            window: 0,
            trigger: 0,
            growth: None,
            estimated: true,
            due: SessionTrigger::default(),
            seen: Instant::now(),
        });
        fill.project = turn.project.clone().or(fill.project.take());
        fill.window = turn.context.window;
        fill.trigger = turn.context.trigger(compact_at_percent);
        fill
    }

    pub fn compacted(&self, session_id: &str, tokens_left: u64) {
        self.balances.close(session_id);
        if let Some(mut fill) = self.fills.get_mut(session_id) {
            fill.tokens = tokens_left;
            fill.estimated = true;
            fill.seen = Instant::now();
            fill.due.compacted(tokens_left);
        }
    }

    pub fn get(&self, session_id: &str) -> Option<Session> {
        self.fills.get(session_id).map(|fill| fill.describe(session_id))
    }

    /// The most recently active first.
    pub fn all(&self) -> Vec<Session> {
        let mut all: Vec<_> = self.fills.iter().map(|fill| (fill.seen.elapsed(), fill.describe(fill.key()))).collect();
        all.sort_by_key(|(idle, _)| *idle);
        all.into_iter().map(|(_, session)| session).collect()
    }

    pub fn forget_idle(&self, now: Instant) {
        self.fills.retain(|_, fill| now.duration_since(fill.seen) < FORGOTTEN_AFTER);
    }
}

pub(crate) fn nears_trigger(session: &Session) -> bool {
    session.tokens as f64 >= session.trigger as f64 * NEAR || session.turns_left.is_some_and(|turns| turns <= 2)
}

impl Fill {
    fn count(&mut self, tokens: u64) {
        // Every reply adds tokens. The same count again comes from a command, or a turn that got no reply.
        if tokens > self.tokens && !self.estimated {
            let grown = (tokens - self.tokens) as f64;
            self.growth = Some(self.growth.map_or(grown, |average| average + (grown - average) * GROWTH_WEIGHT));
        }
        self.due.counted(tokens);
        self.tokens = tokens;
        self.estimated = false;
    }

    fn describe(&self, session_id: &str) -> Session {
        let tokens_left = self.trigger.saturating_sub(self.tokens) as f64;
        let turns_left = self.growth.map(|growth| (tokens_left / growth).ceil() as u64);
        Session {
            session_id: session_id.to_owned(),
            project: self.project.clone(),
            tokens: self.tokens,
            estimated: self.estimated,
            window: self.window,
            trigger: self.trigger,
            growth_per_turn: self.growth.map(|growth| growth as u64),
            turns_left: turns_left.filter(|turns| *turns <= MAX_TURNS_LEFT),
            idle_seconds: self.seen.elapsed().as_secs(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_session_is_forgotten() {
        let sessions = Sessions::default();
        let turn = serde_json::from_str(r#"{"sessionId": "s", "context": {"tokens": 10, "window": 100}}"#).unwrap();
        sessions.turn(&turn, 60.0);
        sessions.forget_idle(Instant::now() + FORGOTTEN_AFTER / 2);
        assert_eq!(sessions.all().len(), 1);
        sessions.forget_idle(Instant::now() + FORGOTTEN_AFTER);
        assert!(sessions.all().is_empty());
    }
}
