//! Keeps the passages that a judge has named.

use foldhash::HashMap;

use super::budget::Budget;
use super::must_keep::RequiredLines;
use super::passages::Passage;
use crate::conversation::CuttableId;
use crate::judgement::{PICKED, PickedPassage};

/// A passage that takes more than one part in this many of the budget waits for the others. Its ends may be mismatched.
const LARGE_PART: usize = 3;
/// The ranking's best passages are worth more than the last picks of a long answer, so it keeps one part in this many.
const RANKING_PART: usize = 6;
/// Calls that the judge has not seen get this many times their share of the room.
const UNJUDGED_WEIGHT: f64 = 1.5;

/// Keeps each passage that fits whole.
pub(super) fn keep_whole(picks: &[PickedPassage], budget: &mut Budget) {
    for passage in passages(picks, budget) {
        if budget.cost(&passage) <= budget.total / LARGE_PART && budget.keep(&passage, PICKED) {
            budget.drafts[passage.draft].why = PICKED;
        }
    }
}

/// Keeps all that fits, also the start of a passage, but leaves some room for the ranking.
pub(super) fn keep_rest(picks: &[PickedPassage], budget: &mut Budget) {
    if picks.is_empty() {
        return;
    }
    let for_ranking = room_for_unjudged(budget).max(budget.total / RANKING_PART);
    budget.at_most(budget.left.saturating_sub(for_ranking), |budget| {
        keep_whole(picks, budget);
        for passage in passages(picks, budget) {
            budget.keep_as_much_as_fits(&RequiredLines { passage, why: PICKED });
        }
    });
}

fn passages(picks: &[PickedPassage], budget: &Budget) -> Vec<Passage> {
    let drafts = budget.drafts.iter_enumerated().filter(|(_, draft)| draft.call.pinned.is_none());
    let by_id: HashMap<&str, CuttableId> = drafts.map(|(id, draft)| (&*draft.call.tool_use.tool_use_id, id)).collect();
    let passage = |pick: &PickedPassage| {
        let draft = *by_id.get(pick.tool_use_id.as_str())?;
        let (text, lines) = budget.drafts[draft].lines_at(pick.input_string, &pick.bytes)?;
        Some(Passage { draft, text, lines })
    };
    picks.iter().filter_map(passage).collect()
}

fn room_for_unjudged(budget: &Budget) -> usize {
    let calls = || budget.drafts.iter().filter(|draft| draft.call.pinned.is_none());
    let all: usize = calls().map(|draft| draft.call.chars).sum();
    let unjudged: usize = calls().filter(|draft| draft.is_unjudged).map(|draft| draft.call.chars).sum();
    (budget.total as f64 * (UNJUDGED_WEIGHT * unjudged as f64 / all.max(1) as f64).min(0.4)) as usize
}
