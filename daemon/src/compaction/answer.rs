//! A compaction's answer while it is being put together.

use fjcd_client::wire::{CompactAnswer, Messages, Outcome, Stats};
use fjcd_engine::formats::Input;
use fjcd_engine::jev::MAX_REQUESTS;
use fjcd_engine::{Action, Compaction, Decision, Judge, Options, Pruned, Role, Row, Slot, voice};

/// Each step of a compaction fills in its part, and any step can still turn it into a fallback.
pub(super) struct PendingAnswer {
    pub judge: Judge,
    pub reason: Option<String>,
    /// The new history; `None` on a fallback.
    slots: Option<Vec<Slot>>,
    pub decisions: Vec<Decision>,
    pub stats: Stats,
    pub map: Vec<u8>,
    /// Set once the compaction is in the store's log.
    pub id: Option<u64>,
    /// The line to follow a summary, set once the whole conversation is archived.
    pub notice: Option<String>,
}

impl PendingAnswer {
    /// A fallback that has no reason yet.
    pub fn new(rows: &[Row], options: &Options) -> Self {
        Self {
            judge: if options.wants_jev() { Judge::Jev } else { Judge::Local },
            reason: None,
            slots: None,
            decisions: Vec::new(),
            stats: Stats { messages_before: rows.len(), messages_after: rows.len(), ..Stats::default() },
            map: Vec::new(),
            id: None,
            notice: None,
        }
    }

    /// Takes the engine's result. One that falls short is a fallback, which still reports its decisions.
    pub fn set_pruned(&mut self, pruned: Pruned) {
        self.stats.chars_before = pruned.chars_before;
        self.stats.chars_after = pruned.chars_after;
        self.stats.tokens_before = pruned.tokens_before;
        self.stats.tokens_after = pruned.tokens_after;
        self.stats.messages_after = pruned.slots.len();
        self.slots = Some(pruned.slots);
        self.decisions = pruned.decisions;
        self.map = pruned.map;
        if let Some(shortfall) = pruned.shortfall {
            self.fall_back(shortfall.to_string());
        }
    }

    /// Falls back before any call was decided on.
    pub fn skip_pruning(&mut self, compaction: &Compaction, reason: String) {
        self.stats.chars_before = compaction.chars();
        self.stats.chars_after = self.stats.chars_before;
        self.fall_back(reason);
    }

    /// Settles on the built-in summary. An earlier reason is kept in front of this one.
    pub fn fall_back(&mut self, reason: String) {
        self.slots = None;
        self.reason = Some(match &self.reason {
            Some(earlier) => format!("{earlier}; {reason}"),
            None => reason,
        });
    }

    pub fn outcome(&self) -> Outcome {
        if self.slots.is_some() { Outcome::Pruned } else { Outcome::Fallback }
    }

    /// The answer, with the history in the shape that it came in.
    pub fn finish(self, input: Input, by_index: bool) -> CompactAnswer {
        let outcome = self.outcome();
        let toast = self.toast(&input.rows);
        let messages = self.slots.map(|slots| match input.anthropic {
            Some(messages) => Messages::Anthropic(messages.pruned(&input.rows, &slots)),
            None if by_index => Messages::Rows(slots),
            None => Messages::Rows(with_whole_rows(slots, input.rows)),
        });
        let Self { judge, reason, decisions, stats, map, id, notice, .. } = self;
        CompactAnswer {
            outcome,
            toast,
            judge,
            reason,
            messages,
            notice,
            routine: Vec::new(),
            decisions,
            stats,
            map,
            id,
        }
    }

    fn toast(&self, rows: &[Row]) -> String {
        let judge = if self.judge == Judge::Jev { "Jev" } else { "local judge" };
        if self.slots.is_none() {
            return format!(
                "fjcd fell back to the built-in summary ({judge}): {}",
                self.reason.as_deref().unwrap_or("")
            );
        }
        let aside = match (&self.reason, self.stats.judged_locally) {
            (Some(reason), _) => format!(", because {reason}"),
            (None, 0) => String::new(),
            (None, oldest) => format!("; the oldest {oldest} calls were judged locally, past {MAX_REQUESTS} requests"),
        };
        let percent = self.stats.reduction() * 100.0;
        let is_reply = |row: &Row| row.role == Role::Assistant && !row.text.is_empty();
        let said = rows.iter().filter(|row| is_reply(row) || voice::typed(row).is_some()).count();
        let kept = if said > 1 { format!("all {said} prompts and replies") } else { "the prompt".into() };
        format!("fjcd pruned {percent:.0}% and kept {kept}; {} ({judge}{aside})", self.what_went())
    }

    fn what_went(&self) -> String {
        let count = |action: Action| self.decisions.iter().filter(|decision| decision.action == action).count();
        let calls = |count: usize| format!("{count} tool call{}", if count == 1 { "" } else { "s" });
        match (count(Action::Shorten), count(Action::Drop)) {
            (0, 0) => "no tool call was cut".into(),
            (shortened, 0) => format!("{} shortened", calls(shortened)),
            (0, dropped) => format!("{} dropped", calls(dropped)),
            (shortened, dropped) => format!("{} shortened, {dropped} dropped", calls(shortened)),
        }
    }
}

/// Replaces the index of each untouched row with the row itself.
fn with_whole_rows(slots: Vec<Slot>, rows: Vec<Row>) -> Vec<Slot> {
    let mut rows: Vec<Option<Row>> = rows.into_iter().map(Some).collect();
    let whole = |slot: Slot| match slot {
        Slot::Untouched(index) => rows[index].take().map(Slot::Rebuilt),
        rebuilt => Some(rebuilt),
    };
    slots.into_iter().filter_map(whole).collect()
}
