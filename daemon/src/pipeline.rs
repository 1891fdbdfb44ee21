//! From a conversation to its answer: judge, prune, tell. The daemon and `fjcd compact` both come through here.

use fjcd_client::wire::{CompactAnswer, Messages, Outcome, Stats};
use fjcd_engine::formats::Input;
use fjcd_engine::jev::MAX_REQUESTS;
use fjcd_engine::{Compaction, Decision, Judge, OnJevFailure, OptionError, Options, Row, Setting, Slot};
use tokio_util::sync::CancellationToken;

use crate::jev::{Jev, JevError, Verdict};

/// What a compaction of this conversation would answer. Nothing is stored.
pub fn preview(input: Input, options: &Options, jev: &Jev) -> Result<CompactAnswer, OptionError> {
    let setting = Setting { trigger: input.trigger, instructions: input.instructions.as_deref(), ..Setting::default() };
    let compaction = Compaction::new(&input.rows, options, setting)?;
    let ruling = Ruling::new(&input.rows, options).decide(&compaction, options, jev, &CancellationToken::new());
    drop(compaction);
    Ok(ruling.into_answer(input, false))
}

/// A compaction that is decided, and can still be turned into a fallback.
pub(crate) struct Ruling {
    pub judge: Judge,
    pub reason: Option<String>,
    /// The new history; `None` on a fallback.
    slots: Option<Vec<Slot>>,
    pub decisions: Vec<Decision>,
    pub stats: Stats,
    pub map: Vec<u8>,
}

impl Ruling {
    /// A fallback that has no reason yet.
    pub fn new(rows: &[Row], options: &Options) -> Self {
        let stats = Stats { messages_before: rows.len(), messages_after: rows.len(), ..Stats::default() };
        let judge = if options.wants_jev() { Judge::Jev } else { Judge::Local };
        Self { judge, reason: None, slots: None, decisions: Vec::new(), stats, map: Vec::new() }
    }

    pub fn decide(mut self, compaction: &Compaction, options: &Options, jev: &Jev, cancel: &CancellationToken) -> Self {
        let mut verdict = Verdict::default();
        if self.judge == Judge::Jev && compaction.obstacle().is_none() {
            let judged = jev.judge_into(&mut verdict, compaction, options, cancel);
            (self.stats.jev_requests, self.stats.jev_tokens) = (verdict.requests, verdict.input_tokens);
            match judged {
                Ok(()) => self.stats.judged_locally = compaction.unanswered(&verdict.scores),
                Err(error) if options.on_jev_failure == OnJevFailure::Summary || !local_may_serve(&error) => {
                    return self.without_pruning(compaction, error.to_string());
                }
                Err(error) => {
                    verdict.scores.clear();
                    (self.judge, self.reason) = (Judge::Local, Some(error.to_string()));
                }
            }
        }
        let pruned = compaction.prune(&verdict.scores);
        (self.stats.chars_before, self.stats.chars_after) = (pruned.chars_before, pruned.chars_after);
        (self.stats.tokens_before, self.stats.tokens_after) = (pruned.tokens_before, pruned.tokens_after);
        self.stats.messages_after = pruned.slots.len();
        (self.slots, self.decisions, self.map) = (Some(pruned.slots), pruned.decisions, pruned.map);
        if let Some(shortfall) = pruned.shortfall {
            self.fall_back(shortfall.to_string());
        }
        self
    }

    /// A fallback that never got as far as decisions.
    pub fn without_pruning(mut self, compaction: &Compaction, reason: String) -> Self {
        (self.stats.chars_before, self.stats.chars_after) = (compaction.chars(), compaction.chars());
        self.fall_back(reason);
        self
    }

    /// Settles on the summary. An earlier reason is kept in front of this one.
    pub fn fall_back(&mut self, reason: String) {
        self.slots = None;
        self.reason = Some(self.reason.take().map_or_else(|| reason.clone(), |first| format!("{first}; {reason}")));
    }

    pub fn outcome(&self) -> Outcome {
        if self.slots.is_some() { Outcome::Pruned } else { Outcome::Fallback }
    }

    /// The answer, with the history in the shape that it came in.
    pub fn into_answer(self, input: Input, by_index: bool) -> CompactAnswer {
        let (outcome, toast) = (self.outcome(), self.toast());
        let messages = self.slots.map(|slots| match input.anthropic {
            Some(messages) => Messages::Anthropic(messages.pruned(&input.rows, &slots)),
            None if by_index => Messages::Rows(slots),
            None => Messages::Rows(with_whole_rows(slots, input.rows)),
        });
        let Self { judge, reason, decisions, stats, map, .. } = self;
        let (notice, routine, id) = Default::default();
        CompactAnswer { outcome, toast, judge, reason, messages, notice, routine, decisions, stats, map, id }
    }

    fn toast(&self) -> String {
        let judge = if self.judge == Judge::Jev { "Jev" } else { "local judge" };
        let Stats { messages_before, messages_after, judged_locally, .. } = self.stats;
        if self.slots.is_none() {
            return format!(
                "fjcd fell back to the built-in summary ({judge}): {}",
                self.reason.as_deref().unwrap_or("")
            );
        }
        let aside = match (&self.reason, judged_locally) {
            (Some(reason), _) => format!(", because {reason}"),
            (None, 0) => String::new(),
            (None, oldest) => format!("; the oldest {oldest} calls were judged locally, past {MAX_REQUESTS} requests"),
        };
        let percent = self.stats.reduction() * 100.0;
        format!("fjcd pruned {percent:.0}% and kept {messages_after} of {messages_before} messages ({judge}{aside})")
    }
}

/// `judge = jev` with no key asks for the summary, whatever is to happen when Jev fails.
fn local_may_serve(error: &JevError) -> bool {
    !matches!(error, JevError::NoKey | JevError::Cancelled)
}

fn with_whole_rows(slots: Vec<Slot>, rows: Vec<Row>) -> Vec<Slot> {
    let mut rows: Vec<Option<Row>> = rows.into_iter().map(Some).collect();
    let whole = |slot: Slot| match slot {
        Slot::Untouched(index) => rows[index].take().map(Slot::Rebuilt),
        rebuilt => Some(rebuilt),
    };
    slots.into_iter().filter_map(whole).collect()
}
