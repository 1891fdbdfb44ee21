//! Groups the rows into the model's replies.

use std::ops::Range;

use foldhash::HashMap;

use super::calls::AnyCall;
use super::hidden_content::HiddenContent;
use crate::row::{Role, Row};

/// One answer of the model: its thinking, text and calls, and the results of those.
#[derive(Debug)]
pub(crate) struct Reply {
    pub rows: Range<usize>,
    /// Whether its assistant rows may be replaced by one, which shortening an input takes.
    pub rebuildable: bool,
    /// The model is waiting to go on from it, so its text and calls stay exactly as they are.
    pub in_progress: bool,
    /// Its hidden content is put back as text if any of its rows changes.
    pub carries_hidden: bool,
}

/// The rows of each reply. Results can arrive while a reply is still being written, so it runs on while one of its
/// calls is unanswered or the host says that the next call belongs to it. A prompt always ends it.
pub(super) fn spans(rows: &[Row], calls: &[AnyCall], hidden: &HiddenContent) -> Vec<Range<usize>> {
    let first_sibling = |call: &AnyCall| hidden.first_sibling.get(&*call.tool_use.tool_use_id).copied();
    let last_sibling_row: HashMap<&str, usize> =
        calls.iter().filter_map(|call| Some((first_sibling(call)?, call.row))).collect();

    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut calls = calls.iter().peekable();
    let mut runs_to = 0;
    for (at, row) in rows.iter().enumerate() {
        let open = spans.last_mut().filter(|span| span.end == at);
        match (row.role, open) {
            (Role::User, Some(span)) if !row.results().is_empty() => span.end += 1,
            (Role::User, _) => runs_to = 0,
            (Role::Assistant, Some(span)) if at <= runs_to || rows[at - 1].role == Role::Assistant => span.end += 1,
            (Role::Assistant, _) => spans.push(at..at + 1),
        }
        while let Some(call) = calls.next_if(|call| call.row == at) {
            let sibling_row = first_sibling(call).map(|first| last_sibling_row[first]);
            runs_to = runs_to.max(call.first_result_row.max(sibling_row).unwrap_or(0));
        }
    }
    spans
}
