//! How many characters of tool text a prune may keep.

use crate::conversation::Conversation;
use crate::note::RESTORED;
use crate::row::Row;

/// Old calls that load a skill or a tool may take one part in this many of the budget.
const LOADERS_PART: usize = 8;
/// What each image adds to the text that `keepBudget` is a share of: by default, enough for its stub.
const IMAGE_NOTE_CHARS: usize = 800;
/// The default share in a host when there are no picks. The ranking alone is less sure of what matters, so it also gets
/// the room that is won by cutting the host's reminders loose from their results.
const HOST_SHARE_WITHOUT_PICKS: f64 = 0.28;
/// What the work needs does not grow with the history, and picks find it. This is about 20,000 tokens.
const MOST_CHARS_WITH_PICKS: usize = 70_000;

pub(crate) struct Room<'a> {
    pub conversation: &'a Conversation<'a>,
    /// The largest share of the conversation that may be left.
    pub share_that_fits: f64,
}

impl Room<'_> {
    /// What the calls that are not pinned may take in all. A crowded context is cut deeper, down to half of what is
    /// wanted, so that the cache is rewritten less often.
    pub fn budget(&self, has_picks: bool) -> usize {
        let wanted = self.wanted(has_picks);
        // Old calls that load something have to stay, and take a little of the budget rather than come on top of it.
        let wanted = wanted - self.conversation.old_loader_chars.min(wanted / LOADERS_PART);
        let within = |share: f64| wanted.min(self.left_within(share));
        within(self.share_that_fits / 2.0).max(within(f64::INFINITY) / 2).min(within(self.share_that_fits))
    }

    /// `keepBudget`, in characters. Reminders that go for good count as cuttable text too.
    pub fn wanted(&self, has_picks: bool) -> usize {
        let conversation = self.conversation;
        let notes = conversation.cuttable.iter().filter(|call| call.has_image() && call.pinned.is_none()).count();
        let removal = &conversation.hidden.removal;
        let hidden = removal.chars_removed.saturating_sub(removal.chars_resent) + conversation.routine_chars();
        let cuttable = conversation.cuttable_chars() + hidden + notes * IMAGE_NOTE_CHARS;
        let share_of = |share: f64| (cuttable as f64 * share) as usize;
        match conversation.options.keep_budget {
            None if has_picks => share_of(conversation.options.keep_share()).min(MOST_CHARS_WITH_PICKS),
            None if conversation.has_host => share_of(HOST_SHARE_WITHOUT_PICKS),
            _ => share_of(conversation.options.keep_share()),
        }
    }

    /// Whether what no prune can cut already takes all of it.
    pub fn is_taken(&self) -> bool {
        self.left_within(self.share_that_fits) == 0
    }

    /// The characters of the bound thinking that follows more tool text than can stay, and so follows a cut.
    fn thinking_that_goes(&self) -> usize {
        let Conversation { rows, cuttable, .. } = self.conversation;
        let most = self.wanted(false);
        let mut passed = 0;
        let first_cut = cuttable.iter().filter(|call| call.pinned.is_none()).find(|call| {
            passed += call.chars;
            passed > most
        });
        let later = first_cut.map_or(&[][..], |call| &rows[call.result_row..]);
        later.iter().filter(|row| row.is_bound_thinking()).map(Row::chars).sum()
    }

    /// The characters that are left of this share of the conversation, beside all that cannot be cut.
    fn left_within(&self, share: f64) -> usize {
        let conversation = self.conversation;
        let cuttable = conversation.cuttable_chars();
        // Assembly joins a reply's texts with a blank line, and may put hidden content back.
        let texts_in = |rows: &[Row]| rows.iter().filter(|row| !row.text.is_empty()).count();
        let joins = conversation.replies.iter().map(|reply| texts_in(&conversation.rows[reply.rows.clone()]));
        let joins = joins.map(|texts| 2 * texts.saturating_sub(1)).sum::<usize>();
        let restored = conversation.hidden.in_order(conversation.rows.len()).count() * (RESTORED.len() + 1);
        let images = conversation.cuttable.iter().filter(|call| call.pinned.is_none()).map(|call| call.media_chars);
        let removal = &conversation.hidden.removal;
        let removable = cuttable + images.sum::<usize>() + removal.chars_removed + self.thinking_that_goes();
        let fixed = (conversation.chars() + joins + restored + removal.chars_resent).saturating_sub(removable);
        let most = conversation.chars_at(share.min(1.0 - conversation.options.min_reduction_ratio));
        most.saturating_sub(fixed)
    }
}
