//! A compaction's answer while it is being put together.

use fjcd_client::wire::{CompactAnswer, FullAnswer, Kept, Messages, ONLY_OLDEST, Outcome, Stats};
use fjcd_engine::formats::Input;
use fjcd_engine::jev::MAX_REQUESTS;
use fjcd_engine::{Action, Compaction, Decision, Judge, NewestTurns, Options, Pruned, Role, Row, Slot, voice};

/// Each step of a compaction fills in its part, and any step can still turn it into a fallback.
pub(super) struct PendingAnswer {
    pub judge: Judge,
    pub reason: Option<String>,
    /// The new history; `None` on a fallback.
    slots: Option<Vec<Slot>>,
    /// On a fallback: the first row that need not be summarised, and the new history from there on.
    kept: Option<(usize, Vec<Slot>)>,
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
            kept: None,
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

    /// Narrows a fallback to the oldest part. From here on, the sizes and decisions are those of the newest turns.
    pub fn keep_newest(&mut self, NewestTurns { first_row, pruned, .. }: NewestTurns) {
        self.set_pruned(pruned);
        self.map.clear();
        self.kept = self.slots.take().map(|slots| (first_row, slots));
    }

    pub fn reason_to_log(&self) -> Option<String> {
        let reason = self.reason.as_deref()?;
        Some(if self.keeps_newest() { format!("{reason}; {ONLY_OLDEST}") } else { reason.to_owned() })
    }

    pub fn keeps_newest(&self) -> bool {
        self.kept.is_some()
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
        self.kept = None;
        self.reason = Some(match &self.reason {
            Some(earlier) => format!("{earlier}; {reason}"),
            None => reason,
        });
    }

    pub fn outcome(&self) -> Outcome {
        if self.slots.is_some() { Outcome::Pruned } else { Outcome::Fallback }
    }

    /// The new history as rows, given those that were pruned; `None` on a fallback.
    pub fn history<'a>(&'a self, rows: &'a [Row]) -> Option<Vec<&'a Row>> {
        let row = |slot: &'a Slot| match slot {
            Slot::Untouched(index) => &rows[*index],
            Slot::Rebuilt(row) => row,
        };
        Some(self.slots.as_ref()?.iter().map(row).collect())
    }

    /// The answer, with the history in the shape that it came in.
    pub fn finish(mut self, mut input: Input, by_index: bool) -> FullAnswer {
        let summarised = self.remove_summarised(&mut input);
        if let Some(messages) = &input.anthropic {
            for decision in &mut self.decisions {
                decision.tool_use_id = messages.own_id(&decision.tool_use_id).to_owned();
            }
        }
        let outcome = self.outcome();
        let toast = self.toast(&input.rows);
        let (mut messages, mut kept) = (None, None);
        if let Some(slots) = self.slots.take() {
            messages = Some(in_shape_of(input, slots, by_index));
        } else if let Some((_, slots)) = self.kept.take() {
            kept = Some(Kept::new(summarised, in_shape_of(input, slots, by_index)));
        }
        let Self { judge, reason, decisions, stats, map, id, notice, .. } = self;
        let mut answer = FullAnswer::from(CompactAnswer {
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
        });
        answer.kept = kept;
        answer
    }

    /// Takes what a summary of the oldest part replaces out of a message array, and returns how many messages that is.
    fn remove_summarised(&mut self, input: &mut Input) -> usize {
        let Some((first_row, _)) = self.kept else { return 0 };
        let Some(messages) = &mut input.anthropic else { return first_row };
        let count = messages.remove_before(first_row);
        // Even the newest message can need an old one, as when it cites a document.
        if messages.as_slice().is_empty() {
            self.kept = None;
        }
        count
    }

    fn toast(&self, rows: &[Row]) -> String {
        let judge = if self.judge == Judge::Jev { "Jev" } else { "local judge" };
        if let Some((first_row, _)) = self.kept {
            let reason = self.reason.as_deref().unwrap_or("");
            let newest = said(&rows[first_row..]);
            return format!(
                "fjcd keeps the newest {newest} of {} prompts and replies, and the built-in summary replaces the rest ({judge}): {reason}",
                said(rows)
            );
        }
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
        let said = said(rows);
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

/// The number of prompts and replies.
fn said(rows: &[Row]) -> usize {
    let is_reply = |row: &Row| row.role == Role::Assistant && !row.text.is_empty();
    rows.iter().filter(|row| is_reply(row) || voice::typed(row).is_some()).count()
}

fn in_shape_of(input: Input, slots: Vec<Slot>, by_index: bool) -> Messages {
    match input.anthropic {
        Some(messages) => Messages::Anthropic(messages.pruned(&input.rows, &slots)),
        None if by_index => Messages::Rows(slots),
        None => Messages::Rows(with_whole_rows(slots, input.rows)),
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
