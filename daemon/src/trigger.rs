//! When a session is due for a compaction. It has no clock, so a recorded session can be replayed through it.

use fjcd_engine::{CacheLifetime, Context, Options};
use serde::{Deserialize, Serialize};

use crate::prices::{PriceTable, Prices};

/// An idle prune rewrites no cache, so it is worth trying once the context has grown by one part in this many of the
/// trigger.
const IDLE_GROWTH_PART: u64 = 20;
/// The model is asked for its picks at this share of the size at which a prune comes. That leaves it time to answer.
const ASK_SHARE: f64 = 0.85;

/// About how long the model's picks are.
pub const ANSWER_TOKENS: f64 = 1_200.0;
/// About what a prune with picks keeps of the old tool text.
const KEPT_TOKENS: u64 = 20_000;
/// The share of what a context grows by that is tool text, and so goes stale.
const STALE_SHARE: f64 = 0.8;
/// An early prune waits until the stale text has cost this many times what the prune will. Nobody knows how long a
/// session will go on, and the longer it has, the likelier the prune is to pay.
const TIMES_THE_COST: f64 = 4.5;
/// No prune comes early in a smaller context.
const LEAST_EARLY_TOKENS: u64 = 180_000;
/// The same once the cache has expired, when a prune costs only its question.
const LEAST_IDLE_TOKENS: u64 = 120_000;
/// Nor with less than this share of the conversation stale.
const LEAST_STALE_SHARE: f64 = 0.5;

/// Why a prune is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    /// It would pay. It is only made with picks, and never becomes a summary.
    Early,
    Full,
}

/// A session's options and prices as they bear on the trigger, at one size of its context.
pub struct Rule<'a> {
    context: &'a Context,
    options: &'a Options,
    prices: Prices,
}

impl<'a> Rule<'a> {
    pub fn new(context: &'a Context, options: &'a Options, prices: &PriceTable) -> Self {
        Self { context, options, prices: prices.of(context.model.as_deref()) }
    }

    /// The size from which to ask the model. A `passive` caller starts no compaction, so its prune comes at the host's limit.
    pub(crate) fn ask_at(&self, passive: bool) -> Option<u64> {
        let limit = if passive { self.context.threshold.unwrap_or(self.context.window) } else { self.trigger() };
        self.asks().then_some((limit as f64 * ASK_SHARE) as u64)
    }

    pub fn asks(&self) -> bool {
        self.options.ask_model && self.options.keep_share() > 0.0 && self.is_automatic()
    }

    fn is_automatic(&self) -> bool {
        self.context.window > 0 && !self.context.is_manual_only
    }

    fn trigger(&self) -> u64 {
        self.context.trigger(self.options.compact_at_percent)
    }

    /// What a prune with a warm cache costs, if it leaves this many tokens out of the next request.
    fn cost_of_prune(&self, tokens: u64, stale: f64) -> f64 {
        let lifetime = self.context.cache.map_or(CacheLifetime::FiveMinutes, |cache| cache.ttl);
        let rewritten = tokens.saturating_sub(self.context.overhead) as f64 - stale;
        let question = tokens as f64 * self.prices.cache_read + ANSWER_TOKENS * self.prices.output;
        rewritten * (self.prices.write(lifetime) - self.prices.cache_read) + question
    }
}

/// What the decision has to remember of one session. It is saved across restarts, so a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionTrigger {
    /// The size from which the context has to grow before it is due again.
    asked_at: Option<u64>,
    /// The size that the last compaction left, or the size at the last idle prune that was asked for.
    floor: u64,
    /// The size that the last compaction left.
    left: u64,
    /// The stale tokens of all requests since, summed.
    carried: f64,
    /// The stale tokens and the client's count of requests at its last report.
    last_report: Option<(f64, u64)>,
    /// The last prune that the client started had no picks, so it may never send any.
    pub(crate) lacks_picks: bool,
}

impl SessionTrigger {
    /// Notes a size that the host counted.
    pub fn counted(&mut self, context: &Context) {
        let Some(tokens) = context.tokens else { return };
        self.floor = self.floor.min(tokens);
        self.left = self.left.min(tokens);

        let (stale, count) = (self.stale(context), context.requests.unwrap_or(0));
        let (stale_before, count_before) = self.last_report.unwrap_or_default();
        // A client that was restarted counts from zero again.
        let requests = count.checked_sub(count_before).unwrap_or(count);
        self.carried += requests as f64 * stale.midpoint(stale_before.min(stale));
        self.last_report = Some((stale, count));

        // Growth counts from the first real figure after a compaction or a rewind, since an estimate may be low. But what
        // a turn of many requests has beyond any error of that estimate is growth.
        let is_long_first_turn = self.asked_at == Some(u64::MAX) && requests > 1;
        let start = if is_long_first_turn { tokens.min(self.left.saturating_add(self.left / 2)) } else { tokens };
        self.asked_at = self.asked_at.map(|size| size.min(start));
    }

    /// Notes a compaction or an undo, with an estimate of the size that it left. The next real count comes only after
    /// a whole turn, whose growth an idle prune would otherwise overlook.
    pub fn compacted(&mut self, tokens: u64, requests: Option<u64>) {
        let count = requests.or(self.last_report.map(|(_, count)| count)).unwrap_or(0);
        self.asked_at = Some(u64::MAX);
        (self.floor, self.left) = (tokens, tokens);
        (self.carried, self.last_report) = (0.0, Some((0.0, count)));
    }

    /// Whether to compact now that a turn has ended. After a yes, the context has to grow before the next.
    pub fn after_turn(&mut self, rule: &Rule) -> Option<Due> {
        let tokens = rule.context.tokens.filter(|_| rule.is_automatic())?;
        let real_growth = (rule.trigger() / 20).max(rule.context.window / 50);
        if self.asked_at.is_some_and(|size| tokens < size.saturating_add(real_growth)) {
            return None;
        }
        let cost = rule.cost_of_prune(tokens, self.stale(rule.context));
        let has_cost_enough = self.carried * rule.prices.cache_read >= TIMES_THE_COST * cost;
        let due = if tokens >= rule.trigger() {
            Due::Full
        } else {
            (has_cost_enough && tokens >= LEAST_EARLY_TOKENS && self.may_be_early(rule, tokens))
                .then_some(Due::Early)?
        };
        self.asked_at = Some(tokens);
        Some(due)
    }

    /// Whether to prune now that the prompt cache has expired. After a yes, the context has to grow before the next.
    pub fn when_idle(&mut self, rule: &Rule) -> Option<Due> {
        let tokens = rule.context.tokens.filter(|_| rule.is_automatic() && rule.options.prune_when_idle)?;
        if tokens < self.floor.saturating_add(rule.trigger() / IDLE_GROWTH_PART) {
            return None;
        }
        let due = if tokens >= rule.trigger() / 2 {
            Due::Full
        } else {
            self.may_be_early(rule, tokens).then_some(Due::Early)?
        };
        self.floor = tokens;
        Some(due)
    }

    fn may_be_early(&self, rule: &Rule, tokens: u64) -> bool {
        let conversation = tokens.saturating_sub(rule.context.overhead) as f64;
        let is_allowed = rule.options.prune_early && rule.asks() && rule.context.model.is_some() && !self.lacks_picks;
        is_allowed && tokens >= LEAST_IDLE_TOKENS && self.stale(rule.context) >= LEAST_STALE_SHARE * conversation
    }

    /// An estimate of the tokens that a prune with picks would free. The daemon sees only sizes between prunes.
    fn stale(&self, context: &Context) -> f64 {
        let lasting = self.left.max(context.overhead.saturating_add(KEPT_TOKENS));
        context.tokens.unwrap_or(0).saturating_sub(lasting) as f64 * STALE_SHARE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The trigger is at 120,000.
    fn at(tokens: u64) -> Context {
        Context {
            tokens: Some(tokens),
            window: 200_000,
            threshold: Some(167_000),
            overhead: 20_000,
            ..Context::default()
        }
    }

    /// The trigger is at 330,300.
    fn in_large_window(tokens: u64, requests: u64, model: &str) -> Context {
        Context {
            window: 1_000_000,
            threshold: Some(367_000),
            requests: Some(requests),
            model: Some(model.into()),
            ..at(tokens)
        }
    }

    fn answer(trigger: &mut SessionTrigger, context: &Context, options: &Options, is_idle: bool) -> Option<Due> {
        trigger.counted(context);
        let rule = Rule::new(context, options, &PriceTable::default());
        if is_idle { trigger.when_idle(&rule) } else { trigger.after_turn(&rule) }
    }

    /// For each size in turn, whether a prune is due.
    fn answers<const N: usize>(mut trigger: SessionTrigger, sizes: [u64; N], is_idle: bool) -> [bool; N] {
        sizes.map(|tokens| answer(&mut trigger, &at(tokens), &Options::default(), is_idle).is_some())
    }

    /// The size and the reason of the first prune of a session that grows by 10,000 tokens in each turn.
    fn first_prune(model: &str, requests_a_turn: u64, options: &Options) -> (u64, Due) {
        let mut trigger = SessionTrigger::default();
        let mut after = |turn: u64| {
            let context = in_large_window(20_000 + 10_000 * turn, requests_a_turn * turn, model);
            answer(&mut trigger, &context, options, false).zip(context.tokens).map(|(due, tokens)| (tokens, due))
        };
        (1..).find_map(&mut after).unwrap()
    }

    #[test]
    fn a_prune_comes_sooner_the_more_the_stale_text_costs() {
        let options = Options::default();
        let [dear, cheap] = ["claude-opus-4-6", "claude-opus-5-6"].map(|model| first_prune(model, 5, &options));
        assert!(dear.0 < cheap.0 && dear.1 == Due::Early && cheap.1 == Due::Early, "{dear:?} {cheap:?}");
        assert_eq!(first_prune("claude-opus-4-6", 10_000, &options), (LEAST_EARLY_TOKENS, Due::Early));
        assert_eq!(first_prune("claude-fable-5-2", 1, &options), (340_000, Due::Full));
    }

    #[test]
    fn no_prune_is_early_without_picks_or_against_the_option() {
        for options in
            [Options { ask_model: false, ..Options::default() }, Options { prune_early: false, ..Options::default() }]
        {
            assert_eq!(first_prune("claude-opus-4-6", 100, &options), (340_000, Due::Full));
            assert_eq!(
                answer(&mut SessionTrigger::default(), &in_large_window(150_000, 1, "any"), &options, true),
                None
            );
        }
    }

    #[test]
    fn an_expired_cache_makes_an_early_prune_due_at_once() {
        let due = |is_idle| {
            answer(&mut SessionTrigger::default(), &in_large_window(150_000, 1, "any"), &Options::default(), is_idle)
        };
        assert_eq!([due(false), due(true)], [None, Some(Due::Early)]);
    }

    #[test]
    fn an_idle_prune_is_due_from_half_the_trigger_and_again_after_growth() {
        let due = answers(SessionTrigger::default(), [59_999, 60_000, 60_000, 65_999, 66_000], true);
        assert_eq!(due, [false, true, false, false, true]);
    }

    #[test]
    fn the_first_turn_after_a_compaction_counts_as_growth() {
        let mut trigger = SessionTrigger::default();
        trigger.compacted(70_000, None);
        assert_eq!(answers(trigger.clone(), [71_000], true), [false]);
        assert_eq!(answers(trigger, [100_000], true), [true]);
    }

    #[test]
    fn a_long_first_turn_after_a_compaction_can_reach_the_trigger() {
        let mut trigger = SessionTrigger::default();
        trigger.compacted(35_000, Some(4));
        let context = Context { requests: Some(50), ..at(146_000) };
        assert_eq!(answer(&mut trigger, &context, &Options::default(), false), Some(Due::Full));
    }

    #[test]
    fn a_low_estimate_does_not_start_another_compaction() {
        let mut trigger = SessionTrigger::default();
        trigger.compacted(50_000, None);
        assert_eq!(answers(trigger, [125_000, 130_999, 131_000], false), [false, false, true]);
    }
}
