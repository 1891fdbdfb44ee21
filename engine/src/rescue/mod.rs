//! Puts back what is likeliest to be needed, up to the budget.

use crate::conversation::Conversation;
use crate::draft::Draft;

/// The ranking, as far as it can be made without Jev's scores.
pub(crate) struct Rescue {
    newest_first: Vec<usize>,
}

impl Rescue {
    /// Reads the conversation. The drafts are as [`Draft::new`] made them.
    pub fn new(_conversation: &Conversation, drafts: &[Draft], _instructions: Option<&str>) -> Self {
        Self { newest_first: (0..drafts.len()).rev().collect() }
    }

    /// Adds to the drafts until those that are not pinned take `budget` characters in all.
    pub fn fill(&self, _conversation: &Conversation, drafts: &mut [Draft], budget: usize) {
        let spent: usize = drafts.iter().filter(|draft| draft.call.pinned.is_none()).map(Draft::size).sum();
        let mut left = budget.saturating_sub(spent);
        for lines in [0, 8, usize::MAX] {
            for &index in &self.newest_first {
                let draft = &mut drafts[index];
                for text in 0..draft.texts.len() {
                    let range = 0..lines.min(draft.texts[text].lines.len());
                    if let Some(rest) = left.checked_sub(draft.price(text, range.clone())) {
                        if !draft.is_present() {
                            draft.why = "recent";
                        }
                        draft.keep(text, range);
                        left = rest;
                    }
                }
            }
        }
    }
}
