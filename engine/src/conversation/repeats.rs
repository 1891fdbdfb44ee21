//! Finds hidden content that a later copy replaces, or that the host will send again after this compaction.
//!
//! A summary drops all of it. In a history that is kept, it would pile up.

use foldhash::{HashMap, HashSet};

use super::exchanges::Exchange;
use crate::hosts::claude_code::reminders;
use crate::note::RESTORED;
use crate::row::Row;

/// How repeated hidden content is taken out. Only rebuilding its row does that, and it takes the rest along.
#[derive(Default)]
pub(crate) struct Removal {
    /// The repeats, oldest first. Their words may differ from the copy that replaces them.
    pub texts: Vec<String>,
    pub rebuilt_rows: HashSet<usize>,
    /// Rows in which an earlier prune put back something that is repeated now.
    pub dropped_rows: HashSet<usize>,
    /// What still matters of the rebuilt rows' hidden content, by the row that it is put back after.
    pub put_back: HashMap<usize, Vec<String>>,
    /// The hidden characters that go with rebuilt and dropped rows, and are not put back.
    pub chars_removed: usize,
    /// About as many of those as the host sends again.
    pub chars_resent: usize,
}

/// Takes the repeats out of the exchanges that can be rebuilt. Returns them, and the rows that hold nothing else.
pub(super) fn remove(rows: &[Row], exchanges: &mut [Exchange], rebuild_every_row: bool) -> Removal {
    let can_rebuild = |exchange: &Exchange| rebuild_every_row || exchange.is_rebuildable;
    // Until a hook has been seen to run after a compaction, it may be one that only runs at the start.
    let hooks_run_again = exchanges.iter().enumerate().any(|(at, exchange)| {
        exchange.texts.iter().any(|text| reminders::is_hook_output_after_compaction(text, at == 0))
    });
    // The host compares the files with what the history shows, and sends what it lacks. A first and only copy can stay.
    let instructions_go = exchanges.iter().skip(1).any(|exchange| exchange.has_instructions);
    let is_resent = |text: &str| {
        (hooks_run_again && reminders::is_session_start_output(text))
            || (instructions_go && reminders::shows_instructions(text))
    };

    let mut removal = Removal::default();
    let mut later_subjects: HashSet<String> = HashSet::default();
    let mut is_repeat = |text: &str| {
        let is_replaced = reminders::subject(text).is_some_and(|subject| !later_subjects.insert(subject.to_owned()));
        is_replaced || is_resent(text)
    };
    for exchange in exchanges.iter_mut().rev() {
        for at in (0..exchange.texts.len()).rev() {
            if is_repeat(&exchange.texts[at]) && can_rebuild(exchange) {
                removal.texts.push(exchange.texts.remove(at));
                exchange.has_repeats = true;
            }
        }
        exchange.has_repeats |= instructions_go && exchange.has_instructions && can_rebuild(exchange);
        for row in exchange.user_rows.iter().rev() {
            let text = rows[*row].text.strip_prefix(RESTORED).map(str::trim).filter(|text| reminders::is_single(text));
            if let Some(text) = text.filter(|text| is_repeat(text) && can_rebuild(exchange)) {
                removal.texts.push(text.to_owned());
                removal.dropped_rows.insert(*row);
                // A row takes along what the host has attached to it since.
                exchange.has_repeats = true;
            }
        }
    }
    removal.texts.reverse();
    removal
}
