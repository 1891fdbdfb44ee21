//! Puts back what is likeliest to be needed, up to the budget.
//!
//! 1. `call_history` and `text_index` read the conversation once.
//! 2. `records`, `must_keep` and `task_sources` list what stays before anything is weighed, and `picked` what a
//!    judge has asked for.
//! 3. `scoring` gives each line a worth, from three small fitted models, each with its `*_features`.
//! 4. `select` spends the rest of the `budget` on the passages that are worth the most for their size.

mod boilerplate;
mod budget;
mod call_history;
mod command_output;
mod line_features;
mod mentions;
mod must_keep;
mod name_features;
mod open_steps;
mod passage_features;
mod passages;
mod picked;
mod records;
mod replaced;
mod requested_lines;
mod scoring;
mod select;
mod task_sources;
mod text_index;
mod topics;
pub(crate) mod weights;
mod word_index;
pub(crate) mod words;

use budget::{Budget, REPLACES_A_STATE};
use must_keep::{RequiredLines, RequiredStub};
use records::Record;
use replaced::Replacements;
use scoring::Scoring;
pub(crate) use scoring::{PIECE_CHARS, SampleSink};
use text_index::TextIndex;
use weights::Weights;

use crate::conversation::{Conversation, CuttableId};
use crate::judgement::{Judgement, PickedPassage};
use crate::prune::draft::Drafts;
use crate::prune::dropped_runs::DroppedRuns;

/// Records take one part in this many of the budget before any pick, and picks then take theirs before the other records.
const FIRST_RECORDS_PART: usize = 7;
const FIRST_PICKS_PART: usize = 2;
/// Calls that only may have changed something are guaranteed one part in this many. The rest are named where they stood.
const OTHER_CHANGES_PART: usize = 6;
/// What is held back for the lines that stand for dropped calls, until the ranking knows better.
const LINE_CHARS_PER_CALL: usize = 20;
const ONE_LINE_CHARS: usize = 140;
const LINES_PART: usize = 12;
/// About what a model picks of a long history.
const USUAL_PICKED_CHARS: usize = 20_000;
/// A stand-in for picks gets no credit for the names that real ones would keep only by chance.
const NEEDS_ALONE: f32 = 100.0;

/// The ranking, as far as it can be made without a judgement.
pub(crate) struct Rescue {
    pub runs: DroppedRuns,
    replacements: Replacements,
    /// The lines of a result that stay if its call does, such as those that say how a check went.
    stub_lines: Vec<(CuttableId, Vec<usize>)>,
    records: Vec<Record>,
    other_changes: Vec<Record>,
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
            runs: DroppedRuns::new(conversation, records::effects(conversation, history)),
            replacements: replaced::replacements(history, drafts.len()),
            stub_lines: [records::verdicts(history, drafts), must_keep::confirmations(history, drafts)].concat(),
            other_changes: records::other_changes(conversation, history, drafts),
            records: records::list(conversation, history, drafts),
            task_sources: task_sources::lines(conversation, history, drafts),
            required_lines: must_keep::lines(history, drafts),
            required_stubs: must_keep::stubs(conversation, history, drafts),
            scoring: Scoring::new(&index, drafts, conversation.setting.instructions, weights, samples),
            stale: cuttable().filter(|(_, call)| history.is_stale(call.id)).map(|(id, _)| id).collect(),
            superseded: cuttable().filter(|(_, call)| history.is_superseded(call.id)).map(|(id, _)| id).collect(),
        }
    }

    /// Adds to the drafts until those that are not pinned take `chars` characters in all. It returns how many
    /// of those it has left for the lines that stand for dropped calls.
    pub fn fill(&self, drafts: &mut Drafts, judgement: &Judgement, chars: usize) -> usize {
        let passages = &judgement.passages;
        for draft in &self.stale {
            drafts[*draft].mark_stale();
        }
        for (draft, lines) in &self.stub_lines {
            let result = drafts[*draft].result();
            for line in lines {
                drafts[*draft].add_to_stub(result, *line..line + 1);
            }
        }
        let for_lines =
            (drafts.len() * LINE_CHARS_PER_CALL).clamp(ONE_LINE_CHARS, ONE_LINE_CHARS.max(chars / LINES_PART));
        let mut budget = Budget::new(drafts, &self.replacements.of, chars);
        for draft in &self.replacements.of_protected {
            budget.keep_stub(*draft, REPLACES_A_STATE);
        }
        for draft in budget.drafts.keys() {
            if budget.drafts[draft].is_present() {
                budget.make_truthful(draft, 0);
            }
        }
        budget.at_most(budget.left.saturating_sub(for_lines.min(chars / 3)), |budget| {
            self.keep_required(passages, budget)
        });
        if judgement.stands_in_for_picks {
            budget.at_most(USUAL_PICKED_CHARS, |budget| {
                select::best_passages(&self.scoring, &self.runs, budget, NEEDS_ALONE)
            });
        }
        select::best_passages(&self.scoring, &self.runs, &mut budget, 1.0);
        let left = budget.left;
        for draft in &self.superseded {
            if !drafts[*draft].is_present() {
                drafts[*draft].why = "a later call shows the file";
            }
        }
        left
    }

    /// Keeps all that comes before the ranking. Where there is not room for both records and picks, the oldest records
    /// and the least important picks are what goes.
    fn keep_required(&self, passages: &[PickedPassage], budget: &mut Budget) {
        let first_records = if passages.is_empty() { budget.total } else { budget.total / FIRST_RECORDS_PART };
        budget.at_most(first_records, |budget| budget.keep_records(&self.records));
        for required in &self.required_lines {
            budget.keep_as_much_as_fits(required);
        }
        if !passages.is_empty() {
            budget.at_most(budget.total / FIRST_PICKS_PART, |budget| picked::keep_whole(passages, budget));
            budget.keep_records(&self.records);
        }
        budget.reserve_stubs(&self.required_stubs);
        picked::keep_rest(passages, budget);
        budget.at_most(budget.total / OTHER_CHANGES_PART, |budget| budget.keep_records(&self.other_changes));
        for required in &self.task_sources {
            budget.keep_as_much_as_fits(required);
        }
    }
}
