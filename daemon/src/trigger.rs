//! When a session is due for a compaction. It has no clock, so a recorded session can be replayed through it.

use fjcd_engine::Context;

/// What the decision has to remember of one session.
#[derive(Clone, Debug, Default)]
pub struct SessionTrigger {
    /// The size from which the context has to grow before it is due again.
    asked_at: Option<u64>,
    /// The first real size after the last compaction, or the size at the last idle prune that was asked for.
    floor: u64,
}

impl SessionTrigger {
    /// Notes a size that the host counted.
    pub fn counted(&mut self, tokens: u64) {
        // Growth counts from the first real figure after a compaction or a rewind, never from an estimate.
        self.asked_at = self.asked_at.map(|size| size.min(tokens));
        self.floor = self.floor.min(tokens);
    }

    /// Notes a compaction, or an undo. The next real count is the size that it left.
    pub fn compacted(&mut self) {
        self.asked_at = Some(u64::MAX);
        self.floor = u64::MAX;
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
        let is_due = tokens >= (trigger / 2).max(self.floor.saturating_add(trigger / 6));
        if is_due {
            self.floor = tokens;
        }
        is_due
    }
}
