//! When a prune alone cannot make room: the newest turns that stay, while a summary replaces the rest.

use crate::compaction::{Compaction, Pruned, Shortfall};
use crate::conversation::{Call, Conversation, NEVER_CUT, PINNED};
use crate::judgement::Judgement;
use crate::options::Options;
use crate::row::{Role, Row, Slot, ToolResult, ToolUse};
use crate::setting::context_size::share_of_space;
use crate::setting::{Host, Setting, Trigger};

/// The newest turns take this share of the space under the trigger.
const KEPT_SHARE: f64 = 1.0 / 3.0;
/// Where even the newest reply is larger than that, it may take this share.
const LARGEST_SHARE: f64 = 0.55;
/// A conversation that fills less of that space than this is short, and is summarised whole.
const FULL_SHARE: f64 = 2.0 / 3.0;

/// The part of a conversation that follows a summary of the rest.
#[derive(Debug)]
pub struct NewestTurns {
    /// The rows before this one are to be summarised.
    pub first_row: usize,
    /// The prune of the rows from there on. Its indices and sizes "before" are those of the whole conversation.
    pub pruned: Pruned,
    /// The pinned calls of the oldest part, each a row and its result's, to stand between the summary and the rest.
    pub pinned: Vec<Row>,
    /// How many more there are, for which there is no room or no way.
    pub pinned_lost: usize,
}

/// A place where a conversation can be parted.
#[derive(Clone, Copy)]
struct Split {
    row: usize,
    starts_a_turn: bool,
    /// About what a prune leaves of the rows from here on.
    chars: f64,
}

impl Compaction<'_> {
    /// The newest turns, pruned, as many as leave real room. `None` if all of it has to be summarised.
    pub fn newest_turns(&self, judgement: &Judgement) -> Option<NewestTurns> {
        let (first_row, space) = self.split()?;
        let mut pruned = self.prune_from(first_row, judgement)?;
        if pruned.chars_after as f64 > space * LARGEST_SHARE {
            return None;
        }
        for slot in &mut pruned.slots {
            if let Slot::Untouched(row) = slot {
                *row += first_row;
            }
        }
        let (mut pinned, mut pinned_lost) = (Vec::new(), 0);
        let is_asked_for = |call: &&Call| matches!(call.pinned, Some(PINNED | NEVER_CUT));
        for call in self.calls().iter().filter(is_asked_for).filter(|call| call.call_row < first_row).rev() {
            let fits = (pruned.chars_after + call.chars) as f64 <= space * LARGEST_SHARE;
            if !fits || call.has_image() || call.is_machine_output() {
                pinned_lost += 1;
                continue;
            }
            pruned.chars_after += call.chars;
            let ToolUse { tool_use_id: id, tool, input, .. } = call.tool_use;
            pinned.extend([
                ToolResult::new(id, call.text, call.result.failed()).into(),
                Row::call(id, tool, input.clone()),
            ]);
        }
        pinned.reverse();
        pruned.chars_before = self.chars();
        (pruned.tokens_before, pruned.tokens_after) = self.tokens_before_and_after(pruned.chars_after);
        Some(NewestTurns { first_row, pruned, pinned, pinned_lost })
    }

    /// Foretells, without pruning, how many rows a summary of the oldest part would get. `None` if none is likely.
    pub fn likely_split(&self) -> Option<usize> {
        self.is_past_pruning().then(|| self.split())?.map(|(first_row, _)| first_row)
    }

    /// The first of the newest turns' rows, and the characters that would fill the space under the trigger.
    fn split(&self) -> Option<(usize, f64)> {
        let Conversation { setting, options, .. } = &self.conversation;
        let share = share_of_space(setting.context, self.tokens_now(), setting.trigger, options.compact_at_percent)?;
        let space = share * self.chars() as f64;
        if (self.chars() as f64) < space * FULL_SHARE {
            return None;
        }
        Some((choose(&splits(&self.conversation, options.keep_share()), space * KEPT_SHARE)?, space))
    }

    fn prune_from(&self, first_row: usize, judgement: &Judgement) -> Option<Pruned> {
        let Conversation { rows, hidden, options, setting, .. } = &self.conversation;
        let host = setting.host.map(|host| Host {
            version: host.version.clone(),
            view: host.view[hidden.view_index_of_row[&first_row]..].to_vec(),
        });
        let outputs: Vec<_> = setting.machine_output.iter().filter_map(|all| all.counted_from(first_row)).collect();
        let options = Options { min_reduction_ratio: 0.0, ..(*options).clone() };
        let setting = Setting {
            trigger: Trigger::default(),
            host: host.as_ref(),
            context: None,
            machine_output: &outputs,
            follows_summary: true,
            ..*setting
        };
        let mut pruned = Compaction::new(&rows[first_row..], &options, setting).ok()?.prune_by(judgement, || false)?;
        let shortfall = pruned.shortfall.take();
        (!matches!(shortfall, Some(Shortfall::RowsOutOfView | Shortfall::WouldLoseContent))).then_some(pruned)
    }
}

/// The oldest split that fits. That of a whole turn is better, unless it would leave half of the room unused.
fn choose(splits: &[Split], room: f64) -> Option<usize> {
    let mut fitting = splits.iter().filter(|split| split.chars <= room);
    let oldest = fitting.clone().next().or(splits.last())?;
    let whole_turn = fitting.find(|split| split.starts_a_turn).filter(|split| split.chars >= oldest.chars / 2.0);
    Some(whole_turn.unwrap_or(oldest).row)
}

/// Each end of a reply that parts no call from its result and no prompt from its answer, oldest first.
fn splits(conversation: &Conversation, keep_budget: f64) -> Vec<Split> {
    let rows = conversation.rows;
    let mut chars_from: Vec<f64> = conversation.row_chars.iter().map(|chars| *chars as f64).collect();
    for call in conversation.cuttable.iter().filter(|call| call.pinned.is_none()) {
        chars_from[call.call_row] -= call.chars as f64 * (1.0 - keep_budget) + call.media_chars as f64;
    }
    for row in (1..rows.len()).rev() {
        chars_from[row - 1] += chars_from[row];
    }

    let mut splits = Vec::new();
    let mut last_result_row = 0;
    for reply in &conversation.replies {
        let result_rows = conversation.calls_in(&reply.rows).map(|id| conversation.all_calls[id].first_result_row);
        last_result_row = result_rows.flatten().fold(last_result_row, usize::max);
        let row = reply.rows.end;
        let is_in_view = !conversation.has_host || conversation.hidden.view_index_of_row.contains_key(&row);
        if row < rows.len() && row > last_result_row && is_in_view {
            splits.push(Split { row, starts_a_turn: rows[row].role == Role::User, chars: chars_from[row] });
        }
    }
    splits
}
