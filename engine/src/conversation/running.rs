//! Finds what still runs in the background: a call that started a task, with no word of its end.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiVec;

use super::calls::{AnyCall, Call, CallId, CuttableId, TaskNews};
use super::hidden_content::HiddenContent;
use crate::hosts::background;
use crate::row::{Role, Row};

/// A task that died with its session is never reported as ended, so only the newest count as running.
const MOST_RUNNING_TASKS: usize = 32;

/// Sets `task_news` on each cuttable call that started a running task, or that shows the end of a task.
pub(super) fn mark_calls<'a>(
    rows: &[Row],
    hidden: &HiddenContent,
    all_calls: &TiVec<CallId, AnyCall<'a>>,
    cuttable: &mut TiVec<CuttableId, Call<'a>>,
) {
    let mut starts = Vec::new();
    let mut ending_calls = HashMap::default();
    for call in all_calls {
        let Some(result) = call.result else { continue };
        if let Some(id) = background::started_by(call.tool_use, result) {
            starts.push((id, call.cuttable));
        } else if let Some(id) = background::ended_by(call.tool_use, result) {
            ending_calls.entry(id).or_insert(call.cuttable);
        }
    }
    if starts.is_empty() {
        return;
    }

    let user_texts = rows.iter().filter(|row| row.role == Role::User).map(|row| row.text.as_str());
    let texts = user_texts.chain(hidden.in_order(rows.len()));
    let reported: HashSet<&str> = texts.flat_map(background::reported_ends).collect();
    starts.retain(|(id, _)| !reported.contains(id));

    let mut running = 0;
    for (id, start) in starts.into_iter().rev() {
        let (call, why) = match ending_calls.get(id) {
            // The start may survive this prune. Without its end, it would read as running from then on.
            Some(end) => (*end, "it ended a background task"),
            None if running == MOST_RUNNING_TASKS => continue,
            None => {
                running += 1;
                (start, "still running")
            }
        };
        if let Some(call) = call {
            cuttable[call].task_news = Some(TaskNews { id, why });
        }
    }
}
