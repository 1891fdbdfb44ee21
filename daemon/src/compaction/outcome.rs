//! What a compaction is asked to do, and what comes of it. Words are made from these types, never the other way round.

use std::sync::Arc;

use fjcd_client::wire::Stats;
use fjcd_engine::text::one_line;
use fjcd_engine::{Compaction, Decision, DroppedList, Judge, Pruned, Reference, Row, Shortened, Shortfall, Slot};

use crate::jev::JevError;

/// What the caller asks for.
#[derive(Clone, Debug)]
pub enum Mode {
    /// A prune, or failing that a summary.
    Compact,
    /// A prune, or nothing.
    PruneOnly,
    /// What `Compact` would do with the local judge. Nothing is recorded.
    Preview,
    /// A summary is settled, and the conversation only has to be archived.
    Summarise(Reason),
    /// No change to the conversation.
    Skip(Reason),
}

/// What becomes of the conversation.
#[derive(Debug)]
pub enum Outcome {
    /// This history replaces it.
    Pruned(Vec<Slot>),
    /// A summary replaces the rows before `first_row`, and `slots` the rest. Between them stand the `pinned` calls.
    Partial { reason: Reason, first_row: usize, slots: Vec<Slot>, pinned: Vec<Row>, pinned_lost: usize },
    /// A summary replaces all of it.
    Summary(Reason),
    /// It stays as it is.
    Skipped(Reason),
}

/// Why there is no prune, or why Jev did not judge it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Reason {
    #[error(transparent)]
    Shortfall(Shortfall),
    #[error(transparent)]
    Jev(Arc<JevError>),
    #[error("your organisation's data rules apply ({})", one_line(&.0.join(", "), 60))]
    DataRules(Vec<String>),
    #[error("the last prune left too little room")]
    Thrashing,
    #[error("nothing is computed ahead of need")]
    Precompute,
    #[error("the archive cannot be written ({0})")]
    Archive(String),
    /// In the caller's own words, which may quote the conversation.
    #[error("{0}")]
    Caller(String),
}

/// Why a prune has no new picks.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoPicks {
    #[error("{0}")]
    Caller(String),
    #[error("the model's answer named no passage")]
    NoneFound,
    #[error("the history has changed since the model was asked")]
    OtherHistory,
}

/// An outcome, with all that is reported about it.
#[derive(Debug)]
pub struct Compacted {
    pub outcome: Outcome,
    pub judge: Judge,
    /// What went wrong on the way, besides the outcome's own reason.
    pub setbacks: Vec<Reason>,
    /// After a shortfall, these are of the prune that was not good enough.
    pub decisions: Vec<Decision>,
    pub stats: Stats,
    /// The answer that the prune went by.
    pub(super) picks: Option<String>,
    pub(super) no_picks: Option<NoPicks>,
    pub(super) shortened: Shortened,
    pub(super) dropped_lists: Vec<DroppedList>,
    /// Results among the newest messages were cut too.
    pub(super) cut_recent: bool,
    pub(super) map: Vec<u8>,
    pub(super) unrecognised_tools: Vec<String>,
    /// Set once it is in the store's log.
    pub(super) id: Option<u64>,
    /// Leads to the whole conversation, once that is archived for a summary.
    pub(super) outline: Option<Reference>,
}

impl Mode {
    pub(super) fn without_prune(&self, reason: Reason) -> Outcome {
        match self {
            Self::PruneOnly | Self::Skip(_) => Outcome::Skipped(reason),
            Self::Compact | Self::Preview | Self::Summarise(_) => Outcome::Summary(reason),
        }
    }
}

impl Outcome {
    pub fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Pruned(_) => None,
            Self::Partial { reason, .. } | Self::Summary(reason) | Self::Skipped(reason) => Some(reason),
        }
    }
}

impl Compacted {
    /// One that has cut nothing yet.
    pub(super) fn new(rows: &[Row], compaction: &Compaction, judge: Judge) -> Self {
        let chars = compaction.chars();
        Self {
            outcome: Outcome::Skipped(Reason::Shortfall(Shortfall::NothingToCut)),
            judge,
            setbacks: Vec::new(),
            decisions: Vec::new(),
            stats: Stats {
                chars_before: chars,
                chars_after: chars,
                messages_before: rows.len(),
                messages_after: rows.len(),
                ..Stats::default()
            },
            picks: None,
            no_picks: None,
            shortened: Shortened::new(),
            dropped_lists: Vec::new(),
            cut_recent: false,
            map: Vec::new(),
            unrecognised_tools: compaction.unrecognised_tools().into_iter().map(str::to_owned).collect(),
            id: None,
            outline: None,
        }
    }

    /// Takes over a prune's sizes and decisions, and returns its history.
    pub(super) fn take_figures(&mut self, pruned: Pruned) -> Vec<Slot> {
        self.stats.chars_after = pruned.chars_after;
        self.stats.tokens_before = pruned.tokens_before;
        self.stats.tokens_after = pruned.tokens_after;
        self.stats.messages_after = pruned.slots.len();
        self.decisions = pruned.decisions;
        self.shortened = pruned.shortened;
        self.dropped_lists = pruned.dropped_lists;
        self.map = pruned.map;
        pruned.slots
    }

    /// Every reason, in the order in which they arose.
    pub(super) fn reasons(&self) -> Option<String> {
        let all: Vec<String> = self.setbacks.iter().chain(self.outcome.reason()).map(Reason::to_string).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }
}
