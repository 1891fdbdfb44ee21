//! What each prune has cost and saved, against leaving the conversation as it was until the next compaction.
//!
//! Costs are in input tokens. These types are saved across restarts, so a new field needs a default.

use std::collections::BTreeMap;

use fjcd_client::wire::{Balance, Stats, Usage};
use fjcd_engine::{CacheLifetime, Context};
use serde::{Deserialize, Serialize};

use crate::prices::Prices;

/// As many as the store's log keeps.
const MAX_PRUNES: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Prune {
    session_id: String,
    tokens_freed: u64,
    tokens_rewritten: Option<u64>,
    read_price: f64,
    /// `None` if the cache's lifetime is not known.
    write_price: Option<f64>,
    question_cost: f64,
    /// What its rewrite costs at worst, for a client that says too little about its cache.
    worst_rewrite_cost: f64,
    /// What it cost to write the old history into the cache again.
    undo_cost: f64,
    requests: Option<u64>,
    /// The client's count of requests when it last reported one.
    last_count: Option<u64>,
    is_final: bool,
    /// The compaction that ended its savings.
    closed_by: Option<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Balances {
    /// By the id of the compaction.
    prunes: BTreeMap<u64, Prune>,
    /// By session, the cost of the questions since its last prune.
    open_questions: BTreeMap<String, f64>,
    /// What is left of the prunes and sessions that have been forgotten.
    earlier_saving: f64,
}

impl Balances {
    pub fn asked(&mut self, session_id: &str, usage: Usage, prices: Prices) {
        *self.open_questions.entry(session_id.into()).or_default() += prices.of_usage(usage);
    }

    /// Starts the balance of a prune. The overhead is the start of the prompt, so it stays cached.
    pub fn open(&mut self, id: u64, session_id: &str, stats: &Stats, context: &Context, prices: Prices) {
        let rewritten = stats.tokens_after.saturating_sub(context.overhead);
        let lifetime = context.cache.map(|cache| cache.ttl).filter(|ttl| *ttl != CacheLifetime::Other);
        let prune = Prune {
            session_id: session_id.into(),
            tokens_freed: stats.tokens_before.saturating_sub(stats.tokens_after),
            tokens_rewritten: context.cache.map(|cache| if cache.is_warm { rewritten } else { 0 }),
            read_price: prices.cache_read,
            write_price: lifetime.map(|lifetime| prices.write(lifetime)),
            question_cost: self.open_questions.remove(session_id).unwrap_or(0.0),
            worst_rewrite_cost: rewrite_cost(stats.tokens_after, context, prices),
            requests: context.requests.map(|_| 0),
            last_count: context.requests,
            ..Prune::default()
        };
        self.prunes.insert(id, prune);
        if self.prunes.len() > MAX_PRUNES {
            self.earlier_saving += self.prunes.pop_first().map_or(0.0, |(_, oldest)| oldest.least_saving());
        }
    }

    /// Credits a session's last prune with the requests that were made since the last report.
    pub fn count(&mut self, session_id: &str, context: &Context) {
        if let Some(prune) = self.open_prune(session_id)
            && let (Some(count), Some(last), Some(so_far)) = (context.requests, prune.last_count, prune.requests)
        {
            // A client that was restarted counts from zero again.
            prune.requests = Some(so_far.saturating_add(count.checked_sub(last).unwrap_or(count)));
            prune.last_count = Some(count);
        }
    }

    /// Ends the savings of a session's last prune.
    pub fn close(&mut self, session_id: &str, by: Option<u64>) {
        if let Some(prune) = self.open_prune(session_id) {
            (prune.is_final, prune.closed_by) = (true, by);
        }
    }

    /// Charges a prune for its undo. Before any request, the old history is still in the cache.
    pub fn undone(&mut self, id: u64, tokens: u64, context: &Context, prices: Prices) {
        if let Some(prune) = self.prunes.get_mut(&id).filter(|prune| prune.requests != Some(0)) {
            prune.undo_cost = rewrite_cost(tokens, context, prices);
        }
    }

    /// Forgets a compaction that was not applied, so that the prune before it goes on saving.
    pub fn take_back(&mut self, session_id: &str, id: u64) {
        for (_, prune) in self.prunes.extract_if(id..=id, |_, prune| prune.session_id == session_id) {
            *self.open_questions.entry(prune.session_id).or_default() += prune.question_cost;
        }
        for prune in self.prunes.values_mut().filter(|it| it.session_id == session_id && it.closed_by == Some(id)) {
            prune.is_final = false;
        }
    }

    /// An id is given out again if the store was deleted, and must not find the balance of its last owner.
    pub fn forget(&mut self, id: u64) {
        self.prunes.remove(&id);
    }

    /// Keeps of a session only what it adds to the total.
    pub fn forget_session(&mut self, session_id: &str) {
        self.earlier_saving += self.saving_of(session_id).unwrap_or(0.0);
        self.prunes.retain(|_, prune| prune.session_id != session_id);
        self.open_questions.remove(session_id);
    }

    /// Writes off the questions of the sessions that are no longer live.
    pub fn write_off_questions(&mut self, is_live: impl Fn(&str) -> bool) {
        self.earlier_saving -=
            self.open_questions.extract_if(.., |id, _| !is_live(id)).map(|(_, cost)| cost).sum::<f64>();
    }

    pub fn get(&self, id: u64) -> Option<Balance> {
        self.prunes.get(&id).map(|prune| prune.describe(id))
    }

    pub fn total_saving(&self) -> f64 {
        let questions: f64 = self.open_questions.values().sum();
        self.earlier_saving + self.prunes.values().map(Prune::least_saving).sum::<f64>() - questions
    }

    /// `None` if the session has had neither a prune whose requests were counted, nor a question.
    pub fn saving_of(&self, session_id: &str) -> Option<f64> {
        let prunes = self.prunes.values().filter(|prune| prune.session_id == session_id);
        let known = prunes.filter(|prune| prune.requests.is_some() || prune.question_cost > 0.0);
        let questions = self.open_questions.get(session_id).map(|cost| -cost);
        known.map(Prune::least_saving).chain(questions).reduce(|sum, saving| sum + saving)
    }

    fn open_prune(&mut self, session_id: &str) -> Option<&mut Prune> {
        self.prunes.values_mut().rev().find(|prune| !prune.is_final && prune.session_id == session_id)
    }
}

/// What it costs to write a context of this size that would have been read. An unknown cache counts as warm.
fn rewrite_cost(tokens: u64, context: &Context, prices: Prices) -> f64 {
    if context.cache.is_some_and(|cache| !cache.is_warm) {
        return 0.0;
    }
    let lifetime = context.cache.map_or(CacheLifetime::Other, |cache| cache.ttl);
    tokens.saturating_sub(context.overhead) as f64 * (prices.write(lifetime) - prices.cache_read)
}

impl Prune {
    /// What the first request after it costs or saves once, beyond its reads. With a warm cache, what is rewritten would
    /// otherwise have been read. With a cold one, what was freed would have been written.
    fn cost(&self) -> Option<f64> {
        let (rewritten, premium) = (self.tokens_rewritten?, self.write_price? - self.read_price);
        let tokens = if rewritten == 0 { -(self.tokens_freed as f64) } else { rewritten as f64 };
        Some(self.question_cost + tokens * premium)
    }

    fn saving(&self) -> Option<f64> {
        self.requests.and(self.cost()).map(|_| self.least_saving())
    }

    fn least_saving(&self) -> f64 {
        let Some(requests) = self.requests.filter(|requests| *requests > 0) else { return -self.question_cost };
        let cost = self.cost().unwrap_or(self.question_cost + self.worst_rewrite_cost);
        requests as f64 * self.saved_by_a_request() - cost - self.undo_cost
    }

    fn saved_by_a_request(&self) -> f64 {
        self.tokens_freed as f64 * self.read_price
    }

    fn describe(&self, id: u64) -> Balance {
        let requests_needed = |cost: f64| if cost <= 0.0 { 0.0 } else { (cost / self.saved_by_a_request()).ceil() };
        Balance {
            id,
            estimated: true,
            tokens_freed: self.tokens_freed,
            tokens_rewritten: self.tokens_rewritten,
            requests: self.requests,
            reads_saved: self.requests.map(|requests| requests.saturating_mul(self.tokens_freed)),
            breaks_even_after: self
                .cost()
                .map(requests_needed)
                .filter(|count| count.is_finite())
                .map(|count| count as u64),
            question_cost: self.question_cost.round() as u64,
            saving: self.saving().map(|saving| saving.round() as i64),
            is_final: self.is_final,
        }
    }
}
