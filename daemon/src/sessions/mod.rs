//! How full each live session is, and whether it is time to compact it.

mod balance;
mod fill;
mod saved;
mod thrashing;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use dashmap::DashMap;
use dashmap::mapref::one::RefMut;
use fjcd_client::wire::{Session, Stats, TurnAnswer, TurnRequest, Usage};
use fjcd_engine::hosts::Profile;
use fjcd_engine::{Context, Options};
use parking_lot::{Mutex, MutexGuard};

use crate::clock;
use crate::prices::PriceTable;
use crate::trigger::{Due, Rule, SessionTrigger};
use balance::Balances;
use fill::Fill;
use saved::Saved;
use thrashing::LastPrunes;

const FORGOTTEN_AFTER: Duration = Duration::from_secs(6 * 60 * 60);
/// From this share of its trigger on, a session may well compact after its next turn.
const NEAR: f64 = 0.8;

pub(crate) struct Sessions {
    fills: DashMap<String, Fill>,
    /// The triggers from before the daemon started, of the sessions that have not reported since.
    earlier: DashMap<String, (u64, SessionTrigger)>,
    balances: Mutex<Balances>,
    pub last_prunes: LastPrunes,
    prices: PriceTable,
    /// It is locked while it is written.
    file: Mutex<PathBuf>,
    is_unsaved: AtomicBool,
}

impl Sessions {
    pub fn new(file: PathBuf, prices: PriceTable) -> Self {
        let Saved { balances, triggers } = Saved::read(&file);
        Self {
            fills: DashMap::new(),
            earlier: triggers.into_iter().collect(),
            balances: Mutex::new(balances),
            last_prunes: LastPrunes::default(),
            prices,
            file: Mutex::new(file),
            is_unsaved: AtomicBool::new(false),
        }
    }

    /// Notes a session's size, and says whether to compact it.
    pub fn turn(&self, turn: &TurnRequest, options: &Options) -> TurnAnswer {
        let TurnRequest { session_id, context, .. } = turn;
        let rule = Rule::new(context, options, &self.prices);
        let ask_at = rule.ask_at(turn.passive);
        if turn.mid_turn {
            let session = self.get(session_id).unwrap_or_else(|| Fill::new().describe(session_id));
            return TurnAnswer {
                compact: false,
                prune: false,
                is_early: false,
                ask_at,
                ask_before_idle: false,
                session,
            };
        }
        self.change_balances().count(session_id, context);
        let mut fill = self.fill_of(turn, options.compact_at_percent);
        // An expired cache is no turn, so the growth stays as it is.
        if fill.estimated || !turn.cache_expired {
            fill.count(context);
        }
        let due = if turn.cache_expired {
            fill.due.when_idle(&rule)
        } else {
            fill.seen = Instant::now();
            let profile = turn.host_version.as_deref().map(Profile::of_version).unwrap_or_default();
            let is_last_chance = profile.summarises_at_threshold()
                && context.tokens.zip(context.threshold).is_some_and(|(tokens, limit)| tokens > limit);
            if turn.passive { None } else { fill.due.after_turn(&rule).or(is_last_chance.then_some(Due::Full)) }
        };
        let when_idle = fill.due.clone().when_idle(&rule).filter(|_| rule.asks());
        TurnAnswer {
            compact: due.is_some() && !turn.cache_expired,
            prune: due.is_some() && turn.cache_expired,
            is_early: due.or(when_idle) == Some(Due::Early),
            ask_at,
            ask_before_idle: when_idle.is_some(),
            session: fill.describe(session_id),
        }
    }

    fn fill_of(&self, turn: &TurnRequest, compact_at_percent: f64) -> RefMut<'_, String, Fill> {
        let due = self.earlier.remove(&turn.session_id).map(|(_, (_, due))| due).unwrap_or_default();
        let mut fill = self.fills.entry(turn.session_id.clone()).or_insert_with(|| Fill { due, ..Fill::new() });
        fill.project = turn.project.clone().or(fill.project.take());
        fill.window = turn.context.window;
        fill.is_manual_only = turn.context.is_manual_only;
        fill.trigger = turn.context.trigger(compact_at_percent);
        fill.prices = self.prices.of(turn.context.model.as_deref());
        fill
    }

    /// Notes a compaction or an undo of the main conversation. `id` is that of a compaction in the log.
    pub fn compacted(&self, session_id: &str, id: Option<u64>, tokens_left: u64, context: &Context) {
        let mut balances = self.change_balances();
        balances.count(session_id, context);
        balances.close(session_id, id);
        drop(balances);
        let Some(mut fill) = self.fills.get_mut(session_id) else {
            let mut earlier = self.earlier.entry(session_id.into()).or_default();
            earlier.0 = clock::now();
            return earlier.1.compacted(tokens_left, context.requests);
        };
        fill.before = id.map(|id| (id, Box::new(Fill { before: None, ..fill.clone() })));
        fill.tokens = tokens_left;
        fill.estimated = true;
        fill.seen = Instant::now();
        fill.due.compacted(tokens_left, context.requests);
    }

    /// Starts the balance of a prune. `lacks_picks` is given for one that tells whether the client sends any.
    pub fn pruned(&self, session_id: &str, id: u64, stats: &Stats, context: &Context, lacks_picks: Option<bool>) {
        self.change_balances().open(id, session_id, stats, context, self.prices.of(context.model.as_deref()));
        if let (Some(mut fill), Some(lacks_picks)) = (self.fills.get_mut(session_id), lacks_picks) {
            fill.due.lacks_picks = lacks_picks;
        }
    }

    /// Notes that a prune was undone, which left this many tokens.
    pub fn undone(&self, session_id: &str, id: u64, tokens: u64, context: &Context) {
        self.compacted(session_id, None, tokens, context);
        self.change_balances().undone(id, tokens, context, self.prices.of(context.model.as_deref()));
    }

    /// Charges a session for a question to its model.
    pub fn asked(&self, session_id: &str, usage: Usage) {
        let prices = self.fills.get(session_id).map(|fill| fill.prices).unwrap_or_default();
        self.change_balances().asked(session_id, usage, prices);
    }

    /// Forgets a compaction that the client did not apply.
    pub fn take_back(&self, session_id: &str, id: u64) {
        self.change_balances().take_back(session_id, id);
        if let Some(mut fill) = self.fills.get_mut(session_id)
            && let Some((_, before)) = fill.before.take_if(|(last, _)| *last == id)
        {
            *fill = *before;
        }
    }

    /// Forgets a session, or with `None` all of them, on disk too.
    pub fn purge(&self, session_id: Option<&str>) -> io::Result<()> {
        let stays = |id: &String| session_id.is_some_and(|purged| purged != id);
        self.fills.retain(|id, _| stays(id));
        self.earlier.retain(|id, _| stays(id));
        match session_id {
            Some(id) => self.change_balances().forget_session(id),
            None => *self.change_balances() = Balances::default(),
        }
        // On a full disk it can only be emptied.
        self.save().or_else(|_| fs::write(&*self.file.lock(), ""))
    }

    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved.load(Ordering::Relaxed)
    }

    /// Writes the file, if anything has changed.
    pub fn save(&self) -> io::Result<()> {
        let file = self.file.lock();
        if !self.is_unsaved.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        let now = clock::now();
        let live = self.fills.iter().map(|it| (it.key().clone(), (now - it.seen.elapsed().as_secs(), it.due.clone())));
        let triggers = self.earlier.iter().map(|it| (it.key().clone(), it.value().clone())).chain(live).collect();
        let balances = self.balances().clone();
        Saved { balances, triggers }.write(&file)
    }

    pub fn balances(&self) -> MutexGuard<'_, Balances> {
        self.balances.lock()
    }

    /// Every change of a trigger comes with one of the balances, so this marks both as unsaved.
    pub fn change_balances(&self) -> MutexGuard<'_, Balances> {
        self.is_unsaved.store(true, Ordering::Relaxed);
        self.balances()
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
        self.earlier.retain(|_, (seen, _)| clock::now().saturating_sub(*seen) < FORGOTTEN_AFTER.as_secs());
        self.balances().write_off_questions(|id| self.fills.contains_key(id) || self.earlier.contains_key(id));
    }
}

pub(crate) fn nears_trigger(session: &Session) -> bool {
    session.tokens as f64 >= session.trigger as f64 * NEAR || session.turns_left.is_some_and(|turns| turns <= 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_session_is_forgotten() {
        let sessions = Sessions::new(PathBuf::new(), PriceTable::default());
        let turn = serde_json::from_str(r#"{"sessionId": "s", "context": {"tokens": 10, "window": 100}}"#).unwrap();
        sessions.turn(&turn, &Options::default());
        sessions.forget_idle(Instant::now() + FORGOTTEN_AFTER / 2);
        assert_eq!(sessions.all().len(), 1);
        sessions.forget_idle(Instant::now() + FORGOTTEN_AFTER);
        assert!(sessions.all().is_empty());
    }
}
