//! Finds hidden content that a later copy replaces, or that the host will send again after this compaction.
//!
//! A summary drops all of it. In a history that is kept, it would pile up.

use foldhash::{HashMap, HashSet};

use super::user_turns::UserTurn;
use crate::hosts::reminders;
use crate::machine_output::MachineOutput;
use crate::note::RESTORED;
use crate::row::Row;
use crate::setting::Setting;

/// How repeated hidden content is taken out. Only rebuilding its row does that, and it takes the rest along.
#[derive(Default)]
pub(crate) struct Removal {
    /// The repeats, oldest first. Their words may differ from the copy that replaces them.
    pub texts: Vec<String>,
    /// The reminders of a passing state that go, each with the row that it followed.
    pub passing: Vec<(usize, String)>,
    /// The hidden texts that are put back with their output shortened.
    pub attachments: HashSet<(usize, String)>,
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

/// Takes the repeats out of the turns that can be rebuilt. Returns them, and the rows that hold nothing else.
pub(super) fn remove(rows: &[Row], turns: &mut [UserTurn], rebuild_every_row: bool) -> Removal {
    let can_rebuild = |turn: &UserTurn| rebuild_every_row || turn.is_rebuildable;
    // Until a hook has been seen to run after a compaction, it may be one that only runs at the start.
    let hooks_run_again = turns
        .iter()
        .enumerate()
        .any(|(at, turn)| turn.texts.iter().any(|text| reminders::is_hook_output_after_compaction(text, at == 0)));
    // The host compares the files with what the history shows, and sends what it lacks. A first and only copy can stay.
    let instructions_go = turns.iter().skip(1).any(|turn| turn.has_instructions);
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
    for turn in turns.iter_mut().rev() {
        for at in (0..turn.texts.len()).rev() {
            if is_repeat(&turn.texts[at]) && can_rebuild(turn) {
                removal.texts.push(turn.texts.remove(at));
                turn.has_repeats = true;
            }
        }
        turn.has_repeats |= instructions_go && turn.has_instructions && can_rebuild(turn);
        for row in turn.user_rows.iter().rev() {
            let text = rows[*row].text.strip_prefix(RESTORED).map(str::trim).filter(|text| reminders::is_single(text));
            if let Some(text) = text.filter(|text| is_repeat(text) && can_rebuild(turn)) {
                removal.texts.push(text.to_owned());
                removal.dropped_rows.insert(*row);
                // A row takes along what the host has attached to it since.
                turn.has_repeats = true;
            }
        }
    }
    removal.texts.reverse();
    removal
}

/// Frees the attachments of a turn to be cut, and takes out what it says of a passing state.
pub(super) fn remove_stale(turn: &mut UserTurn, setting: &Setting, removal: &mut Removal) {
    let Some(&last_row) = turn.user_rows.last() else { return };
    let outputs = setting.machine_output;
    let own = outputs[outputs.partition_point(|output| output.row < last_row)..].iter();
    for text in own.take_while(|output| output.row == last_row).filter_map(MachineOutput::hidden_text) {
        removal.attachments.insert((last_row, text.to_owned()));
        turn.has_repeats = true;
    }
    if setting.drop_stale_hidden && !turn.passing.is_empty() {
        turn.texts.retain(|text| !turn.passing.contains(text));
        removal.passing.extend(turn.passing.drain(..).map(|text| (last_row, text)));
        turn.has_repeats = true;
    }
}
