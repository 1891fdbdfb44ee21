//! Puts back what is likeliest to be needed, up to the budget.
//!
//! 1. `call_history` and `text_index` read the conversation once.
//! 2. `records`, `must_keep` and `task_sources` list what stays before anything is weighed, and `picked` what a
//!    judge has asked for.
//! 3. `scoring` gives each line a worth, from three small fitted models, each with its `*_features`.
//! 4. `select` spends the rest of the `budget` on the passages that are worth the most for their size.

mod budget;
mod call_history;
mod command_output;
mod line_features;
mod mentions;
mod must_keep;
mod name_features;
mod passage_features;
mod passages;
mod picked;
mod records;
mod requested_lines;
mod scoring;
mod select;
mod task_sources;
mod text_index;
mod topics;
pub(crate) mod weights;
mod word_index;
pub(crate) mod words;

use budget::Budget;
use must_keep::{RequiredLines, RequiredStub};
use records::Record;
use scoring::Scoring;
pub(crate) use scoring::{PIECE_CHARS, SampleSink};
use text_index::TextIndex;
use weights::Weights;

use crate::conversation::{Conversation, CuttableId};
use crate::judgement::PickedPassage;
use crate::prune::draft::Drafts;

/// Records take one part in this many of the budget before any pick, and picks then take theirs before the other records.
const FIRST_RECORDS_PART: usize = 4;
const FIRST_PICKS_PART: usize = 2;

/// The ranking, as far as it can be made without a judgement.
pub(crate) struct Rescue {
    records: Vec<Record>,
    required_lines: Vec<RequiredLines>,
    task_sources: Vec<RequiredLines>,
    required_stubs: Vec<RequiredStub>,
    scoring: Scoring,
    /// Reads of a file that changed later.
    stale: Vec<CuttableId>,
    /// Calls whose file a later one shows whole.
    superseded: Vec<CuttableId>,
}

impl Rescue {
    /// Reads the conversation. Nothing may have been kept of the drafts yet.
    pub fn new<'a>(
        conversation: &Conversation<'a>,
        drafts: &Drafts<'a>,
        weights: &Weights,
        samples: &mut impl SampleSink,
    ) -> Self {
        let index = TextIndex::new(conversation, drafts);
        let history = &index.history;
        let cuttable = || conversation.cuttable.iter_enumerated();
        Self {
            records: records::list(conversation, history, drafts),
            task_sources: task_sources::lines(history, drafts),
            required_lines: must_keep::lines(history, drafts),
            required_stubs: must_keep::stubs(conversation, history, drafts),
            scoring: Scoring::new(&index, drafts, conversation.setting.instructions, weights, samples),
            stale: cuttable().filter(|(_, call)| history.is_stale(call.id)).map(|(id, _)| id).collect(),
            superseded: cuttable().filter(|(_, call)| history.is_superseded(call.id)).map(|(id, _)| id).collect(),
        }
    }

    /// Adds to the drafts until those that are not pinned take `chars` characters in all.
    pub fn fill(&self, drafts: &mut Drafts, passages: &[PickedPassage], chars: usize) {
        for draft in &self.stale {
            drafts[*draft].mark_stale();
        }
        let mut budget = Budget::new(drafts, chars);
        // Where there is not room for both, the oldest records and the least important picks are what goes.
        let first_records = if passages.is_empty() { chars } else { chars / FIRST_RECORDS_PART };
        budget.at_most(first_records, |budget| budget.keep_records(&self.records));
        for required in &self.required_lines {
            budget.keep_as_much_as_fits(required);
        }
        if !passages.is_empty() {
            budget.at_most(chars / FIRST_PICKS_PART, |budget| picked::keep_whole(passages, budget));
            budget.keep_records(&self.records);
        }
        budget.reserve_stubs(&self.required_stubs);
        picked::keep_rest(passages, &mut budget);
        for required in &self.task_sources {
            budget.keep_as_much_as_fits(required);
        }
        select::best_passages(&self.scoring, &mut budget);
        budget.keep_reserved_stubs();
        for draft in &self.superseded {
            if !drafts[*draft].is_present() {
                drafts[*draft].why = "a later call shows the file";
            }
        }
    }
}
