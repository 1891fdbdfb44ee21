//! How full each live session is, and whether it is time to compact it.

mod balance;
mod thrashing;

use std::time::{Duration, Instant};

use dashmap::DashMap;
use dashmap::mapref::one::RefMut;
use fjcd_client::wire::{Session, TurnAnswer, TurnRequest};
use fjcd_engine::Options;
use fjcd_engine::hosts::Profile;

use crate::store::records::SessionRecord;
use crate::trigger::{self, SessionTrigger};
use balance::Balances;
use thrashing::LastPrunes;

const FORGOTTEN_AFTER: Duration = Duration::from_secs(6 * 60 * 60);
/// The weight of the newest turn in the average growth.
const GROWTH_WEIGHT: f64 = 0.3;
/// A few short turns say nothing about a time further off than this.
const MAX_TURNS_LEFT: u64 = 100;
/// From this share of its trigger on, a session may well compact after its next turn.
const NEAR: f64 = 0.8;

#[derive(Clone)]
struct Fill {
    project: Option<String>,
    tokens: u64,
    window: u64,
    trigger: u64,
    is_manual_only: bool,
    growth: Option<f64>,
    /// The host has not counted since the last compaction, so `tokens` is an estimate.
    estimated: bool,
    due: SessionTrigger,
    seen: Instant,
    /// How it stood before the last compaction, in case the client rejects that one.
    before: Option<(u64, Box<Fill>)>,
}

#[derive(Default)]
pub(crate) struct Sessions {
    fills: DashMap<String, Fill>,
    pub balances: Balances,
    pub last_prunes: LastPrunes,
}

impl Sessions {
    /// Notes a session's size, and says whether to compact it.
    pub fn turn(&self, turn: &TurnRequest, options: &Options) -> TurnAnswer {
        let TurnRequest { session_id, context, .. } = turn;
        let percent = options.compact_at_percent;
        let asks = options.ask_model && options.keep_share() > 0.0 && context.window > 0 && !context.is_manual_only;
        let ask_at = asks.then(|| trigger::ask_at(context, percent, turn.passive));
        if turn.mid_turn {
            let session = self.get(session_id).unwrap_or_else(|| Fill::new().describe(session_id));
            return TurnAnswer { compact: false, prune: false, ask_at, ask_before_idle: false, session };
        }
        self.balances.count(session_id, context);
        let mut fill = self.fill_of(turn, percent);
        // An expired cache is no turn, so the growth stays as it is.
        if let Some(tokens) = context.tokens.filter(|_| fill.estimated || !turn.cache_expired) {
            fill.count(tokens);
        }
        let (mut compact, mut prune) = (false, false);
        if turn.cache_expired {
            prune = options.prune_when_idle && !context.is_manual_only && fill.due.when_idle(context, percent);
        } else {
            fill.seen = Instant::now();
            let profile = turn.host_version.as_deref().map(Profile::of_version).unwrap_or_default();
            let is_last_chance = profile.summarises_at_threshold()
                && context.tokens.zip(context.threshold).is_some_and(|(tokens, limit)| tokens > limit);
            compact =
                !turn.passive && !context.is_manual_only && (fill.due.after_turn(context, percent) || is_last_chance);
        }
        let ask_before_idle = asks && options.prune_when_idle && fill.due.clone().when_idle(context, percent);
        TurnAnswer { compact, prune, ask_at, ask_before_idle, session: fill.describe(session_id) }
    }

    fn fill_of(&self, turn: &TurnRequest, compact_at_percent: f64) -> RefMut<'_, String, Fill> {
        let mut fill = self.fills.entry(turn.session_id.clone()).or_insert_with(Fill::new);
        fill.project = turn.project.clone().or(fill.project.take());
        fill.window = turn.context.window;
        fill.is_manual_only = turn.context.is_manual_only;
        fill.trigger = turn.context.trigger(compact_at_percent);
        fill
    }

    /// Notes a compaction or an undo of the main conversation. `id` is that of a compaction in the log.
    pub fn compacted(&self, session_id: &str, id: Option<u64>, tokens_left: u64) {
        self.balances.close(session_id, id);
        if let Some(mut fill) = self.fills.get_mut(session_id) {
            fill.before = id.map(|id| (id, Box::new(Fill { before: None, ..fill.clone() })));
            fill.tokens = tokens_left;
            fill.estimated = true;
            fill.seen = Instant::now();
            fill.due.compacted(tokens_left);
        }
    }

    /// Forgets a compaction that the client did not apply.
    pub fn take_back(&self, session_id: &str, id: u64) {
        self.balances.take_back(session_id, id);
        if let Some(mut fill) = self.fills.get_mut(session_id)
            && let Some((_, before)) = fill.before.take_if(|(last, _)| *last == id)
        {
            *fill = *before;
        }
    }

    /// Takes up a session from before the daemon started.
    pub fn restore(&self, record: &SessionRecord) {
        self.fills.entry(record.session_id.clone()).or_insert_with(Fill::new).due.compacted(record.tokens_after_undo);
    }

    /// Forgets the sessions whose id `is_purged`.
    pub fn forget(&self, is_purged: impl Fn(&str) -> bool) {
        self.fills.retain(|id, _| !is_purged(id));
        self.balances.forget_sessions(is_purged);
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
        self.last_prunes.forget_idle(now);
        self.fills.retain(|_, fill| now.duration_since(fill.seen) < FORGOTTEN_AFTER);
    }
}

pub(crate) fn nears_trigger(session: &Session) -> bool {
    session.tokens as f64 >= session.trigger as f64 * NEAR || session.turns_left.is_some_and(|turns| turns <= 2)
}

impl Fill {
    fn new() -> Self {
        Self {
            project: None,
            tokens: 0,
            window: 0,
            trigger: 0,
            is_manual_only: false,
            growth: None,
            estimated: true,
            due: SessionTrigger::default(),
            seen: Instant::now(),
            before: None,
        }
    }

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
            is_manual_only: self.is_manual_only,
            growth_per_turn: self.growth.map(|growth| growth as u64),
            turns_left: turns_left.filter(|turns| *turns <= MAX_TURNS_LEFT && !self.is_manual_only),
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
        sessions.turn(&turn, &Options::default());
        sessions.forget_idle(Instant::now() + FORGOTTEN_AFTER / 2);
        assert_eq!(sessions.all().len(), 1);
        sessions.forget_idle(Instant::now() + FORGOTTEN_AFTER);
        assert!(sessions.all().is_empty());
    }
}
