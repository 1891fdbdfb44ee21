//! What each prune has cost and saved in the prompt cache, against leaving the conversation as it was.
//!
//! The figures are in memory only: a daemon that was not running cannot know how many requests it missed.

use std::collections::BTreeMap;

use fjcd_client::wire::{Balance, Stats};
use fjcd_engine::{CacheLifetime, Context};
use parking_lot::Mutex;

/// Prices as percentages of that of an input token.
const READ_PRICE: u64 = 10;
const FIVE_MINUTE_WRITE_PRICE: u64 = 125;
const ONE_HOUR_WRITE_PRICE: u64 = 200;
/// As many as the store's log keeps.
const MAX_PRUNES: usize = 500;

struct Prune {
    session_id: String,
    balance: Balance,
    /// The client's count of requests when it last reported one.
    last_count: Option<u64>,
    /// The compaction that ended its savings.
    closed_by: Option<u64>,
}

/// By the id of the compaction.
#[derive(Default)]
pub(crate) struct Balances(Mutex<BTreeMap<u64, Prune>>);

impl Balances {
    /// Starts the balance of a prune. The overhead is the start of the prompt, so it stays cached.
    pub fn open(&self, id: u64, session_id: &str, stats: &Stats, context: &Context) {
        let freed = stats.tokens_before.saturating_sub(stats.tokens_after);
        let mut balance = Balance { id, estimated: true, tokens_freed: freed, ..Balance::default() };
        if let Some(cache) = context.cache {
            let rewritten = if cache.is_warm { stats.tokens_after.saturating_sub(context.overhead) } else { 0 };
            balance.tokens_rewritten = Some(rewritten);
            balance.breaks_even_after = requests_to_break_even(rewritten, freed, cache.ttl);
        }
        if context.requests.is_some() {
            balance.requests = Some(0);
            balance.reads_saved = Some(0);
        }
        let mut prunes = self.0.lock();
        prunes.insert(
            id,
            Prune { session_id: session_id.into(), balance, last_count: context.requests, closed_by: None },
        );
        if prunes.len() > MAX_PRUNES {
            prunes.pop_first();
        }
    }

    /// Credits a session's last prune with the requests that were made since the last report.
    pub fn count(&self, session_id: &str, context: &Context) {
        let Some(count) = context.requests else { return };
        self.change_open(session_id, |Prune { balance, last_count, .. }| {
            let (Some(last), Some(so_far)) = (*last_count, balance.requests) else { return };
            // A client that was restarted counts from zero again.
            let requests = so_far.saturating_add(count.checked_sub(last).unwrap_or(count));
            balance.requests = Some(requests);
            balance.reads_saved = Some(requests.saturating_mul(balance.tokens_freed));
            *last_count = Some(count);
        });
    }

    /// Ends the savings of a session's last prune.
    pub fn close(&self, session_id: &str, by: Option<u64>) {
        self.change_open(session_id, |prune| {
            prune.balance.is_final = true;
            prune.closed_by = by;
        });
    }

    /// Forgets a compaction that was not applied, so that the prune before it goes on saving.
    pub fn take_back(&self, session_id: &str, id: u64) {
        let mut prunes = self.0.lock();
        prunes.retain(|own, prune| *own != id || prune.session_id != session_id);
        for prune in prunes.values_mut().filter(|prune| prune.session_id == session_id && prune.closed_by == Some(id)) {
            prune.balance.is_final = false;
        }
    }

    /// An id is given out again after a purge, and must not find the balance of its last owner.
    pub fn forget(&self, id: u64) {
        self.0.lock().remove(&id);
    }

    pub fn forget_sessions(&self, is_purged: impl Fn(&str) -> bool) {
        self.0.lock().retain(|_, prune| !is_purged(&prune.session_id));
    }

    pub fn get(&self, id: u64) -> Option<Balance> {
        self.0.lock().get(&id).map(|prune| prune.balance.clone())
    }

    fn change_open(&self, session_id: &str, change: impl FnOnce(&mut Prune)) {
        let mut prunes = self.0.lock();
        if let Some(prune) = prunes.values_mut().find(|prune| !prune.balance.is_final && prune.session_id == session_id)
        {
            change(prune);
        }
    }
}

/// `None` if it never does, or the price is unknown. What was rewritten would otherwise have been read, so only the difference is a cost.
fn requests_to_break_even(rewritten: u64, freed: u64, lifetime: CacheLifetime) -> Option<u64> {
    let write_price = match lifetime {
        CacheLifetime::FiveMinutes => FIVE_MINUTE_WRITE_PRICE,
        CacheLifetime::OneHour => ONE_HOUR_WRITE_PRICE,
        CacheLifetime::Other => return None,
    };
    let cost = rewritten.saturating_mul(write_price - READ_PRICE);
    match freed {
        0 if cost > 0 => None,
        0 => Some(0),
        _ => Some(cost.div_ceil(freed.saturating_mul(READ_PRICE))),
    }
}
