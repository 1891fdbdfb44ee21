//! One compaction: protect, decide, rescue, assemble, and check that it was worth it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use typed_index_collections::ti_vec;

use crate::conversation::{Call, Conversation, unrecognised};
use crate::hosts::FIRST_TO_KEEP_ROWS;
use crate::jev::Interview;
use crate::judgement::{Judgement, Scores};
use crate::options::{OptionError, Options};
use crate::picks::{self, Found};
use crate::prune::assemble::assemble;
use crate::prune::call_text::call_text;
use crate::prune::decide::{Decision, conclude, decide};
use crate::prune::draft::{Drafts, Remains, empty_drafts};
use crate::prune::dropped_runs::DroppedList;
use crate::prune::kept_map::kept_map;
use crate::rescue::Rescue;
use crate::rescue::weights::{self, Weights};
use crate::room::Room;
use crate::row::{Role, Row, Slot, rows_of};
use crate::setting::Setting;
use crate::setting::context_size::{CHARS_PER_TOKEN, share_that_fits};

/// The question offers the model this share of the budget. Records and stubs take the rest.
const PICKS_SHARE: f64 = 0.75;

/// A conversation that is ready to be judged and pruned.
pub struct Compaction<'a> {
    pub(crate) conversation: Conversation<'a>,
    weights: &'a Weights,
    rescue: OnceLock<Rescue>,
}

/// What is left of each shortened call, by its id, as [`call_text`] writes it.
pub type Shortened = BTreeMap<String, String>;

/// The result of a prune.
#[derive(Debug)]
pub struct Pruned {
    /// The new history.
    pub slots: Vec<Slot>,
    /// One for each cuttable call, oldest first.
    pub decisions: Vec<Decision>,
    pub shortened: Shortened,
    /// What the references in the lines for runs of dropped calls lead to.
    pub dropped_lists: Vec<DroppedList>,
    /// Images and hidden content count for as many characters as would cost the same.
    pub chars_before: usize,
    pub chars_after: usize,
    /// Estimates: from the host's count where there is one, else from the characters.
    pub tokens_before: u64,
    pub tokens_after: u64,
    /// The percentage kept of each of a number of equal stretches of the conversation, oldest first.
    pub map: Vec<u8>,
    /// Why this history should not replace the old one.
    pub shortfall: Option<Shortfall>,
}

/// What to ask the conversation's own model.
#[derive(Debug)]
pub struct Question {
    pub text: String,
    /// For [`Judgement::seen_up_to`].
    pub seen_up_to: Option<String>,
}

/// Why a summary has to run instead.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Shortfall {
    #[error("there are no old tool calls to cut")]
    NothingToCut,
    #[error("every old tool call is pinned")]
    AllPinned,
    #[error("only {:.0}% could be cut, under the {:.0}% of minReductionRatio", (reduction * 100.0).floor(), minimum * 100.0)]
    TooSmall { reduction: f64, minimum: f64 },
    #[error("pruning would leave the context too close to its limit")]
    NoRoom,
    #[error(
        "this Claude Code needs every message rebuilt and does not show them all; update it to {FIRST_TO_KEEP_ROWS} or later"
    )]
    RowsOutOfView,
    #[error(
        "a prune in this Claude Code would lose an image or other content that has to stay; update it to {FIRST_TO_KEEP_ROWS} or later"
    )]
    WouldLoseContent,
}

impl<'a> Compaction<'a> {
    /// Checks the options and finds the cuttable calls.
    pub fn new(rows: &'a [Row], options: &'a Options, setting: Setting<'a>) -> Result<Self, OptionError> {
        options.validate()?;
        let conversation = Conversation::new(rows, options, setting)?;
        Ok(Self { conversation, weights: &weights::FITTED, rescue: OnceLock::new() })
    }

    /// Ranks by other weights than the checked-in ones, to try a fit.
    pub fn with_weights(self, weights: &'a Weights) -> Self {
        Self { weights, ..self }
    }

    /// The cuttable calls, oldest first.
    pub fn calls(&self) -> &[Call<'a>] {
        &self.conversation.cuttable.raw
    }

    /// The characters of the whole conversation, with what its images and hidden content weigh.
    pub fn chars(&self) -> usize {
        self.conversation.chars()
    }

    /// How many of the calls that Jev is asked about have no score.
    pub fn unanswered(&self, scores: &Scores) -> usize {
        let asked = self.calls().iter().filter(|call| call.pinned.is_none());
        asked.filter(|call| !scores.contains_key(&call.tool_use.tool_use_id)).count()
    }

    /// The tools of which no call was understood, those with the most text first. [`Setting::tools`] can describe them.
    pub fn unrecognised_tools(&self) -> Vec<&'a str> {
        unrecognised::tools(&self.conversation.all_calls.raw)
    }

    /// What the model sees and the rows' own text lacks: hidden content that matters, then blocks of unknown kinds.
    pub fn hidden(&self) -> impl Iterator<Item = &str> {
        let Conversation { rows, hidden, .. } = &self.conversation;
        self.repeats().chain(hidden.in_order(rows.len())).chain(rows.iter().filter_map(|row| row.block.as_deref()))
    }

    /// The hidden texts that a prune takes out because they are out of date.
    pub fn repeats(&self) -> impl Iterator<Item = &str> {
        let removal = &self.conversation.hidden.removal;
        removal.texts.iter().chain(removal.passing.iter().map(|(_, text)| text)).map(String::as_str)
    }

    /// Why no scores could make a prune succeed, so that Jev need not be asked.
    pub fn obstacle(&self) -> Option<Shortfall> {
        if self.conversation.rebuild_every_row && self.conversation.has_unseen_result(self.conversation.rows) {
            return Some(Shortfall::RowsOutOfView);
        }
        if self.conversation.rebuild_every_row && self.conversation.needs_a_row_untouched() {
            return Some(Shortfall::WouldLoseContent);
        }
        let removal = &self.conversation.hidden.removal;
        let has_repeats = removal.chars_removed > removal.chars_resent;
        let has_pins = self.conversation.cuttable.iter().any(|call| call.pinned.is_some());
        let shortfall = if has_pins { Shortfall::AllPinned } else { Shortfall::NothingToCut };
        (self.conversation.cuttable_chars() == 0 && !has_repeats).then_some(shortfall)
    }

    /// The question about what to keep. There is none if no answer could change the prune, or if one that saw the calls
    /// up to `answered_up_to` still serves.
    pub fn question(&self, answered_up_to: Option<&str>) -> Option<Question> {
        let conversation = &self.conversation;
        let instructions = conversation.setting.instructions.filter(|words| !words.trim().is_empty());
        let answered = answered_up_to.and_then(|id| conversation.call_with_id(id)).filter(|_| instructions.is_none());
        // The newest turns after a summary of the rest get a budget of their own.
        let room = self.room();
        let budget = if self.likely_split().is_some() { room.wanted(true) / 3 } else { room.budget(true) };
        if budget == 0 || self.obstacle().is_some() || answered.is_some_and(|seen| !picks::is_stale(conversation, seen))
        {
            return None;
        }
        let seen = picks::newest_seen(conversation).map(|call| &conversation.all_calls[call].tool_use.tool_use_id);
        let text = picks::question((budget as f64 * PICKS_SHARE) as usize, instructions);
        Some(Question { text, seen_up_to: seen.cloned() })
    }

    /// The passages that an answer to [`Compaction::question`] names.
    pub fn find_picks(&self, answer: &str) -> Found {
        picks::find(&self.conversation, answer)
    }

    /// Whether [`Setting::cuts_recent`] has made anything cuttable.
    pub fn cuts_recent(&self) -> bool {
        self.calls().iter().any(|call| call.is_recent && call.pinned.is_none())
    }

    /// A hash of the files in a call's result, which its reference covers.
    pub fn files_hash(&self, call_id: &str) -> Option<&'a str> {
        self.conversation.setting.files_of(call_id).map(|files| files.hash.as_str())
    }

    /// Whether a call with this id is in the conversation.
    pub fn has_call(&self, id: &str) -> bool {
        self.conversation.call_with_id(id).is_some()
    }

    /// Does the part of [`Compaction::prune`] that needs no scores. Call it while Jev is thinking.
    pub fn prepare(&self) {
        if self.conversation.options.keep_share() > 0.0 {
            self.rescue(&empty_drafts(&self.conversation));
        }
    }

    /// Prunes by scores alone. Calls that have none are judged locally.
    pub fn prune(&self, scores: &Scores) -> Pruned {
        self.prune_by(&Judgement { scores: scores.clone(), ..Judgement::default() }, || false)
            .expect("nothing cancels it")
    }

    /// Prunes by a judgement. It gives up between two steps once it `is_cancelled`.
    pub fn prune_by(&self, judgement: &Judgement, is_cancelled: impl Fn() -> bool) -> Option<Pruned> {
        let mut drafts = empty_drafts(&self.conversation);
        if is_cancelled() {
            return None;
        }
        let rescue = (self.conversation.options.keep_share() > 0.0).then(|| self.rescue(&drafts));
        if is_cancelled() {
            return None;
        }
        let seen = judgement.seen_up_to.as_deref().and_then(|id| self.conversation.call_with_id(id));
        for draft in &mut drafts {
            draft.is_unjudged = seen.is_some_and(|seen| draft.call.id > seen);
            draft.score = judgement.scores.get(&draft.call.tool_use.tool_use_id).copied();
            decide(draft, self.conversation.options);
        }
        let chars_before = self.conversation.chars();
        let fits = self.share_that_fits();
        let (mut lines, mut dropped_lists) = (ti_vec![Vec::new(); drafts.len()], Vec::new());
        if let Some(rescue) = rescue {
            let budget = self.room().budget(!judgement.passages.is_empty() || judgement.stands_in_for_picks);
            let room = rescue.fill(&mut drafts, judgement, budget);
            (lines, dropped_lists) = rescue.runs.write(&self.conversation, &drafts, room);
        }

        for draft in &mut drafts {
            draft.close_small_gaps();
        }
        let concluded = drafts.iter().zip(&lines).map(|(draft, lines)| conclude(&self.conversation, draft, lines));
        let (decisions, remains): (Vec<Decision>, Vec<Remains>) = concluded.unzip();
        let slots = assemble(&self.conversation, &remains);
        let slot_chars = |slot: &Slot| match slot {
            Slot::Untouched(row) => self.conversation.row_chars[*row],
            Slot::Rebuilt(row) => row.chars(),
        };
        let chars_after = slots.iter().map(slot_chars).sum::<usize>() + self.conversation.hidden.removal.chars_resent;
        let share = chars_after as f64 / chars_before.max(1) as f64;
        let reduction = (1.0 - share).max(0.0);
        let minimum = self.conversation.options.min_reduction_ratio;
        let too_small = chars_after > self.conversation.chars_at(1.0 - minimum);
        let shortfall = (self.obstacle())
            .or(too_small.then_some(Shortfall::TooSmall { reduction, minimum }))
            .or((share > fits).then_some(Shortfall::NoRoom));
        let (tokens_before, tokens_after) = self.tokens_before_and_after(chars_after);
        let map = kept_map(&self.conversation, &decisions);
        Some(Pruned {
            slots,
            decisions,
            shortened: self.calls().iter().zip(&remains).filter_map(what_is_left).collect(),
            dropped_lists,
            chars_before,
            chars_after,
            tokens_before,
            tokens_after,
            map,
            shortfall,
        })
    }

    fn rescue(&self, drafts: &Drafts) -> &Rescue {
        self.rescue.get_or_init(|| Rescue::new(&self.conversation, drafts, self.weights, &mut ()))
    }

    /// Whether what no prune can cut already takes all the room. It needs no ranking, so it is quick.
    pub fn is_past_pruning(&self) -> bool {
        self.obstacle().is_some() || self.room().is_taken()
    }

    fn share_that_fits(&self) -> f64 {
        let Conversation { setting, options, .. } = &self.conversation;
        share_that_fits(setting.context, self.tokens_now(), setting.trigger, options.compact_at_percent)
    }

    pub(crate) fn tokens_before_and_after(&self, chars_after: usize) -> (u64, u64) {
        let context = self.conversation.setting.context.cloned().unwrap_or_default();
        let estimate = context.overhead.saturating_add((self.chars() as f64 / CHARS_PER_TOKEN) as u64);
        let before = self.tokens_now().unwrap_or(estimate);
        (before, context.scaled(before, chars_after as f64 / self.chars().max(1) as f64))
    }

    pub(crate) fn tokens_now(&self) -> Option<u64> {
        let rows = self.conversation.rows.iter().zip(&self.conversation.row_chars).rev();
        let uncounted = rows.take_while(|(row, _)| row.role == Role::User).map(|(_, chars)| chars).sum();
        self.conversation.setting.context?.tokens_now(self.conversation.setting.trigger, uncounted)
    }

    fn room(&self) -> Room<'_> {
        Room { conversation: &self.conversation, share_that_fits: self.share_that_fits() }
    }
}

fn what_is_left((call, remains): (&Call, &Remains)) -> Option<(String, String)> {
    let Remains::Part { input, result } = remains else { return None };
    let text = call_text(input.as_ref().unwrap_or(&call.tool_use.input), result.as_ref().unwrap_or(&call.result.text));
    Some((call.tool_use.tool_use_id.clone(), text))
}

impl<'a> Interview<'a> {
    /// Gathers what Jev may be told about a compaction's conversation.
    pub fn new(compaction: &'a Compaction) -> Self {
        let conversation = &compaction.conversation;
        Self::about(conversation, conversation.options, conversation.setting.instructions)
    }
}

impl Pruned {
    /// The new history as rows, given the rows that were pruned.
    pub fn rows<'r>(&'r self, original: &'r [Row]) -> Vec<&'r Row> {
        rows_of(&self.slots, original)
    }
}
