//! One compaction: protect, decide, rescue, assemble, and check that it was worth it.

use std::sync::OnceLock;

use crate::conversation::context_size::{CHARS_PER_TOKEN, share_that_fits};
use crate::conversation::{Call, Context, Conversation, Host, Trigger, unrecognised};
use crate::extras::{Extras, NO_EXTRAS};
use crate::hosts::claude_code::FIRST_TO_KEEP_ROWS;
use crate::jev::Interview;
use crate::jev::scores::Scores;
use crate::note::RESTORED;
use crate::options::{OptionError, Options};
use crate::prune::assemble::assemble;
use crate::prune::decide::{Decision, conclude, decide};
use crate::prune::draft::{Drafts, Remains, empty_drafts};
use crate::prune::kept_map::kept_map;
use crate::rescue::Rescue;
use crate::rescue::weights::{self, Weights};
use crate::row::{Role, Row, Slot};

/// Old calls that load a skill or a tool may take one part in this many of the budget.
const LOADERS_PART: usize = 8;
/// What each image adds to the text that `keepBudget` is a share of: by default, enough for its stub.
const IMAGE_NOTE_CHARS: usize = 800;

/// Why a conversation is being compacted, and in what surroundings. Every part is optional.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting<'a> {
    pub trigger: Trigger,
    /// What the person typed after `/compact`.
    pub instructions: Option<&'a str>,
    pub host: Option<&'a Host>,
    pub context: Option<&'a Context>,
    /// Other weights than the checked-in ones, to try a fit.
    pub weights: Option<&'a Weights>,
}

/// A conversation that is ready to be judged and pruned.
pub struct Compaction<'a> {
    pub(crate) conversation: Conversation<'a>,
    pub(crate) options: &'a Options,
    pub(crate) setting: Setting<'a>,
    rescue: OnceLock<Rescue>,
}

/// The result of a prune.
#[derive(Debug)]
pub struct Pruned {
    /// The new history.
    pub slots: Vec<Slot>,
    /// One for each cuttable call, oldest first.
    pub decisions: Vec<Decision>,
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

/// Why a summary has to run instead.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Shortfall {
    #[error("there are no old tool calls to cut")]
    NothingToCut,
    #[error("only {:.0}% could be cut, under the {:.0}% of minReductionRatio", (reduction * 100.0).floor(), minimum * 100.0)]
    TooSmall { reduction: f64, minimum: f64 },
    #[error("pruning would leave the context too close to its limit")]
    NoRoom,
    #[error(
        "this Claude Code needs every message rebuilt and does not show them all; update it to {FIRST_TO_KEEP_ROWS} or later"
    )]
    Unseen,
    #[error(
        "a prune in this Claude Code would lose an image or other content that has to stay; update it to {FIRST_TO_KEEP_ROWS} or later"
    )]
    NewImage,
}

impl<'a> Compaction<'a> {
    /// Checks the options and finds the cuttable calls.
    pub fn new(rows: &'a [Row], options: &'a Options, setting: Setting<'a>) -> Result<Self, OptionError> {
        Self::with_extras(rows, options, setting, &NO_EXTRAS)
    }

    /// Like [`Compaction::new`], with all that a compaction can be told.
    pub fn with_extras(
        rows: &'a [Row],
        options: &'a Options,
        setting: Setting<'a>,
        extras: &'a Extras,
    ) -> Result<Self, OptionError> {
        options.validate()?;
        let conversation = Conversation::new(rows, options, setting.host, setting.instructions, extras)?;
        Ok(Self { conversation, options, setting, rescue: OnceLock::new() })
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

    /// The tools of which no call was understood, those with the most text first. [`Extras::tools`] can describe them.
    pub fn unrecognised_tools(&self) -> Vec<&'a str> {
        unrecognised::tools(&self.conversation.all_calls.raw)
    }

    /// What the model sees and the rows' own text lacks: hidden content that matters, then blocks of unknown kinds.
    pub fn hidden(&self) -> impl Iterator<Item = &str> {
        let Conversation { rows, hidden, .. } = &self.conversation;
        self.repeats().chain(hidden.in_order(rows.len())).chain(rows.iter().filter_map(Row::unknown_block))
    }

    /// The hidden texts that a prune takes out because a later one replaces them, oldest first.
    pub fn repeats(&self) -> impl Iterator<Item = &str> {
        self.conversation.hidden.removal.texts.iter().map(String::as_str)
    }

    /// Why no scores could make a prune succeed, so that Jev need not be asked.
    pub fn obstacle(&self) -> Option<Shortfall> {
        if self.conversation.rebuild_every_row && self.conversation.has_unseen_result(self.conversation.rows) {
            return Some(Shortfall::Unseen);
        }
        if self.conversation.rebuild_every_row && self.conversation.needs_a_row_untouched() {
            return Some(Shortfall::NewImage);
        }
        let removal = &self.conversation.hidden.removal;
        let has_repeats = removal.chars_removed > removal.chars_resent;
        (self.conversation.cuttable_chars() == 0 && !has_repeats).then_some(Shortfall::NothingToCut)
    }

    /// Does the part of [`Compaction::prune`] that needs no scores. Call it while Jev is thinking.
    pub fn prepare(&self) {
        if self.options.keep_budget > 0.0 {
            self.rescue(&self.drafts());
        }
    }

    /// Prunes by these scores. Calls that have none are judged locally.
    pub fn prune(&self, scores: &Scores) -> Pruned {
        self.prune_unless(scores, || false).expect("nothing cancels it")
    }

    /// Like [`Compaction::prune`], but it gives up between two steps once it `is_cancelled`.
    pub fn prune_unless(&self, scores: &Scores, is_cancelled: impl Fn() -> bool) -> Option<Pruned> {
        let mut drafts = self.drafts();
        if is_cancelled() {
            return None;
        }
        let rescue = (self.options.keep_budget > 0.0).then(|| self.rescue(&drafts));
        if is_cancelled() {
            return None;
        }
        for draft in &mut drafts {
            draft.score = scores.get(&draft.call.tool_use.tool_use_id).copied();
            decide(draft, self.options);
        }
        let chars_before = self.conversation.chars();
        let tokens = self.tokens_now();
        let fits = share_that_fits(self.setting.context, tokens, self.setting.trigger, self.options.compact_at_percent);
        if let Some(rescue) = rescue {
            // A crowded context is cut deeper, down to half of keepBudget, so that the cache is rewritten less often.
            let roomy = self.budget(fits / 2.0).max(self.budget(f64::INFINITY) / 2);
            rescue.fill(&mut drafts, roomy.min(self.budget(fits)));
        }

        for draft in &mut drafts {
            draft.close_small_gaps();
        }
        let concluded = drafts.iter().map(|draft| conclude(&self.conversation, draft));
        let (decisions, remains): (Vec<Decision>, Vec<Remains>) = concluded.unzip();
        let slots = assemble(&self.conversation, &remains);
        let slot_chars = |slot: &Slot| match slot {
            Slot::Untouched(row) => self.conversation.row_chars[*row],
            Slot::Rebuilt(row) => row.chars(),
        };
        let chars_after = slots.iter().map(slot_chars).sum::<usize>() + self.conversation.hidden.removal.chars_resent;
        let share = chars_after as f64 / chars_before.max(1) as f64;
        let reduction = (1.0 - share).max(0.0);
        let minimum = self.options.min_reduction_ratio;
        let too_small = chars_after > self.chars_at(1.0 - minimum);
        let shortfall = (self.obstacle())
            .or(too_small.then_some(Shortfall::TooSmall { reduction, minimum }))
            .or((share > fits).then_some(Shortfall::NoRoom));
        let (tokens_before, tokens_after) = self.tokens_before_and_after(chars_after);
        let map = kept_map(&self.conversation, &decisions);
        Some(Pruned { slots, decisions, chars_before, chars_after, tokens_before, tokens_after, map, shortfall })
    }

    fn drafts(&self) -> Drafts<'_> {
        empty_drafts(&self.conversation, self.options.archive)
    }

    fn rescue(&self, drafts: &Drafts) -> &Rescue {
        let Setting { instructions, weights, .. } = self.setting;
        let weights = weights.unwrap_or(&weights::FITTED);
        self.rescue.get_or_init(|| Rescue::new(&self.conversation, drafts, instructions, weights, &mut ()))
    }

    pub(crate) fn tokens_before_and_after(&self, chars_after: usize) -> (u64, u64) {
        let tokens = self.tokens_now();
        let before = tokens.unwrap_or((self.chars() as f64 / CHARS_PER_TOKEN) as u64);
        let context = self.setting.context.filter(|_| tokens.is_some()).copied().unwrap_or_default();
        (before, context.scaled(before, chars_after as f64 / self.chars().max(1) as f64))
    }

    pub(crate) fn tokens_now(&self) -> Option<u64> {
        let rows = self.conversation.rows.iter().zip(&self.conversation.row_chars).rev();
        let uncounted = rows.take_while(|(row, _)| row.role == Role::User).map(|(_, chars)| chars).sum();
        self.setting.context?.tokens_now(self.setting.trigger, uncounted)
    }

    fn chars_at(&self, share: f64) -> usize {
        (self.conversation.chars() as f64 * share + 1e-9) as usize
    }

    /// What the calls that are not pinned may take in all.
    fn budget(&self, share_that_fits: f64) -> usize {
        let conversation = &self.conversation;
        let cuttable = conversation.cuttable_chars();
        // Assembly joins a reply's texts with a blank line, and may put hidden content back.
        let texts_in = |rows: &[Row]| rows.iter().filter(|row| !row.text.is_empty()).count();
        let joins = conversation.replies.iter().map(|reply| texts_in(&conversation.rows[reply.rows.clone()]));
        let joins = joins.map(|texts| 2 * texts.saturating_sub(1)).sum::<usize>();
        let restored = conversation.hidden.in_order(conversation.rows.len()).count() * (RESTORED.len() + 1);
        let images = conversation.cuttable.iter().filter(|call| call.pinned.is_none()).map(|call| call.media_chars);
        let removal = &conversation.hidden.removal;
        let removable = cuttable + images.sum::<usize>() + removal.chars_removed;
        let fixed = (conversation.chars() + joins + restored + removal.chars_resent).saturating_sub(removable);
        let most = self.chars_at(share_that_fits.min(1.0 - self.options.min_reduction_ratio));
        let notes = conversation.cuttable.iter().filter(|call| call.has_image() && call.pinned.is_none()).count();
        let share = ((cuttable + notes * IMAGE_NOTE_CHARS) as f64 * self.options.keep_budget) as usize;
        // Old calls that load something have to stay, and take a little of the budget rather than come on top of it.
        most.saturating_sub(fixed).min(share - conversation.old_loader_chars.min(share / LOADERS_PART))
    }
}

impl<'a> Interview<'a> {
    /// Gathers what Jev may be told about a compaction's conversation.
    pub fn new(compaction: &'a Compaction) -> Self {
        Self::about(&compaction.conversation, compaction.options, compaction.setting.instructions)
    }
}

impl Pruned {
    /// The new history as rows, given the rows that were pruned.
    pub fn rows<'r>(&'r self, original: &'r [Row]) -> Vec<&'r Row> {
        let row = |slot: &'r Slot| match slot {
            Slot::Untouched(index) => &original[*index],
            Slot::Rebuilt(row) => row,
        };
        self.slots.iter().map(row).collect()
    }
}
