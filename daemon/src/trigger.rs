//! When a session is due for a compaction. It has no clock, so a recorded session can be replayed through it.

use fjcd_engine::Context;

/// An idle prune rewrites no cache, so it is worth trying once the context has grown by one part in this many of the
/// trigger.
const IDLE_GROWTH_PART: u64 = 20;

/// The model is asked for its picks at this share of the size at which a prune comes. That leaves it time to answer.
const ASK_SHARE: f64 = 0.85;

/// The size from which to ask the model. A `passive` caller starts no compaction, so its prune comes at the host's limit.
pub(crate) fn ask_at(context: &Context, compact_at_percent: f64, passive: bool) -> u64 {
    let limit = if passive { context.threshold.unwrap_or(context.window) } else { context.trigger(compact_at_percent) };
    (limit as f64 * ASK_SHARE) as u64
}

/// What the decision has to remember of one session.
#[derive(Clone, Debug, Default)]
pub struct SessionTrigger {
    /// The size from which the context has to grow before it is due again.
    asked_at: Option<u64>,
    /// The size that the last compaction left, or the size at the last idle prune that was asked for.
    floor: u64,
}

impl SessionTrigger {
    /// Notes a size that the host counted.
    pub fn counted(&mut self, tokens: u64) {
        // Growth counts from the first real figure after a compaction or a rewind, never from an estimate.
        self.asked_at = self.asked_at.map(|size| size.min(tokens));
        self.floor = self.floor.min(tokens);
    }

    /// Notes a compaction or an undo, with an estimate of the size that it left. The next real count comes only after
    /// a whole turn, whose growth an idle prune would otherwise overlook.
    pub fn compacted(&mut self, tokens: u64) {
        self.asked_at = Some(u64::MAX);
        self.floor = tokens;
    }

    /// Whether to compact now that a turn has ended. After a yes, the context has to grow before the next.
    pub fn after_turn(&mut self, context: &Context, compact_at_percent: f64) -> bool {
        let Some(tokens) = context.tokens.filter(|_| context.window > 0) else { return false };
        let trigger = context.trigger(compact_at_percent);
        let real_growth = (trigger / 20).max(context.window / 50);
        let has_grown = self.asked_at.is_none_or(|size| tokens >= size.saturating_add(real_growth));
        let is_due = tokens >= trigger && has_grown;
        if is_due {
            self.asked_at = Some(tokens);
        }
        is_due
    }

    /// Whether to prune now that the prompt cache has expired. After a yes, the context has to grow before the next.
    pub fn when_idle(&mut self, context: &Context, compact_at_percent: f64) -> bool {
        let Some(tokens) = context.tokens.filter(|_| context.window > 0) else { return false };
        let trigger = context.trigger(compact_at_percent);
        let is_due = tokens >= (trigger / 2).max(self.floor.saturating_add(trigger / IDLE_GROWTH_PART));
        if is_due {
            self.floor = tokens;
        }
        is_due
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

    /// For each size in turn, the answer to an expired cache.
    fn when_idle<const N: usize>(mut trigger: SessionTrigger, sizes: [u64; N]) -> [bool; N] {
        sizes.map(|tokens| {
            trigger.counted(tokens);
            trigger.when_idle(&at(tokens), 60.0)
        })
    }

    #[test]
    fn an_idle_prune_is_due_from_half_the_trigger_and_again_after_growth() {
        let answers = when_idle(SessionTrigger::default(), [59_999, 60_000, 60_000, 65_999, 66_000]);
        assert_eq!(answers, [false, true, false, false, true]);
    }

    #[test]
    fn the_first_turn_after_a_compaction_counts_as_growth() {
        let mut trigger = SessionTrigger::default();
        trigger.compacted(70_000);
        assert_eq!(when_idle(trigger.clone(), [71_000]), [false]);
        assert_eq!(when_idle(trigger, [100_000]), [true]);
    }

    #[test]
    fn a_low_estimate_does_not_start_another_compaction() {
        let mut trigger = SessionTrigger::default();
        trigger.compacted(50_000);
        let answers = [125_000, 130_999, 131_000].map(|tokens| {
            trigger.counted(tokens);
            trigger.after_turn(&at(tokens), 60.0)
        });
        assert_eq!(answers, [false, false, true]);
    }
}
