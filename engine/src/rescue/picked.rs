//! Keeps the passages that a judge has named.

use foldhash::HashMap;

use super::budget::Budget;
use super::must_keep::RequiredLines;
use super::passages::Passage;
use crate::conversation::CuttableId;
use crate::judgement::PickedPassage;

pub(super) fn keep(passages: &[PickedPassage], budget: &mut Budget) {
    let drafts = budget.drafts.iter_enumerated();
    let by_id: HashMap<&str, CuttableId> = drafts.map(|(id, draft)| (&*draft.call.tool_use.tool_use_id, id)).collect();
    for PickedPassage { tool_use_id, input_string, bytes } in passages {
        let Some(&draft) = by_id.get(tool_use_id.as_str()) else { continue };
        let Some((text, lines)) = budget.drafts[draft].lines_at(*input_string, bytes) else { continue };
        budget.keep_as_much_as_fits(&RequiredLines { passage: Passage { draft, text, lines }, why: "picked" });
    }
}
