//! Matches the host's view to the rows, one user turn at a time: all that the model is sent between two replies.

use std::ops::Range;

use foldhash::HashMap;

use crate::hosts::{reminders, results};
use crate::note::RESTORED;
use crate::row::{Role, Row};
use crate::setting::Seen;
use crate::text::chars;

/// How far ahead a block of text is looked for among the rows.
const LOOKAHEAD_ROWS: usize = 64;
const LARGE_BYTES: usize = 20_000;

/// All that stands between two replies.
#[derive(Default)]
pub(super) struct UserTurn {
    /// Its results and prompts, in order. The view does not say which of them a hidden text travels with.
    pub user_rows: Vec<usize>,
    /// Where it stands in the view.
    pub view: Range<usize>,
    /// The row that its hidden content is taken to travel with.
    pub carrier: usize,
    /// The hidden texts that matter.
    pub texts: Vec<String>,
    /// The hidden texts that tell of a passing state.
    pub passing: Vec<String>,
    /// The characters of all hidden text, routine reminders included.
    pub hidden_chars: usize,
    /// The part of those that the host sends again once it is gone.
    pub resent_chars: usize,
    pub pasted_media: usize,
    /// It shows the project's instruction files, or a change to them.
    pub has_instructions: bool,
    /// It describes the machine and the tools.
    has_environment: bool,
    /// Rebuilding its user rows loses nothing but hidden text.
    pub is_rebuildable: bool,
    /// Some of its hidden content is repeated later, and has been taken out of `texts`.
    pub has_repeats: bool,
}

impl UserTurn {
    fn add_hidden(&mut self, text: &str) {
        self.hidden_chars += chars(text);
        for reminder in reminders::split(text) {
            self.has_instructions |= reminders::shows_instructions(&reminder);
            self.has_environment |= reminders::describes_environment(&reminder);
            if reminders::is_resent(&reminder) || reminders::is_routine(&reminder) {
                self.resent_chars += chars(&reminder);
            }
            if reminders::is_passing(&reminder) {
                self.passing.push(reminder.clone());
            }
            if !reminders::is_routine(&reminder) {
                self.texts.push(reminder);
            }
        }
    }
}

pub(super) fn read(rows: &[Row], view: &[Seen]) -> Vec<UserTurn> {
    let mut rows_of_result: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut tool_of_call: HashMap<&str, &str> = HashMap::default();
    for (at, row) in rows.iter().enumerate() {
        for result in row.results() {
            rows_of_result.entry(&result.tool_use_id).or_default().push(at);
        }
        tool_of_call.extend(row.tool_uses.iter().map(|call| (call.tool_use_id.as_str(), call.tool.as_str())));
    }

    let is_mid_turn = rows.last().is_some_and(|row| row.role == Role::User);
    let mut turns = Vec::new();
    let mut next_row = 0;
    let mut view_end = 0;
    for steps in view.chunk_by(|_, next| !matches!(next, Seen::Reply { .. })) {
        let view_start = view_end + usize::from(matches!(steps[0], Seen::Reply { .. }));
        view_end += steps.len();
        let mut turn = UserTurn { view: view_start..view_end, is_rebuildable: true, ..UserTurn::default() };
        let mut last_result = None;
        let mut last_prompt = None;
        for seen in steps {
            match seen {
                Seen::Reply { .. } => {}
                Seen::Result { id, beyond, media } => {
                    let row = rows_of_result.get(id.as_str()).map(|rows| next_of(rows, next_row, &turn.user_rows));
                    let tool = tool_of_call.get(id.as_str()).copied().unwrap_or_default();
                    last_result = last_result.max(row);
                    turn.user_rows.extend(row);
                    turn.is_rebuildable &= !media && results::text_after_rebuilding(tool).is_none();
                    turn.add_hidden(beyond);
                }
                Seen::Text { text } => match own_row(rows, last_prompt.or(last_result).unwrap_or(next_row), text) {
                    Some(row) => {
                        last_prompt = Some(row);
                        turn.user_rows.push(row);
                    }
                    None => turn.add_hidden(text),
                },
                Seen::Media => turn.pasted_media += 1,
            }
        }
        turn.user_rows.sort_unstable();
        turn.user_rows.dedup();
        turn.is_rebuildable &= turn.pasted_media == 0 && !turn.user_rows.is_empty();
        // In mid-turn, the host would send the environment again one request late.
        // That is still better than the summary that large attachments would bring.
        let attached = turn.texts.iter().filter(|text| reminders::attachment(text, "").is_some()).map(String::len);
        turn.is_rebuildable &= !(is_mid_turn && turn.has_environment) || attached.sum::<usize>() > LARGE_BYTES;
        // With no row of its own, as with a Stop hook's feedback, the text travels with the reply before it.
        let reply_end = || next_row + rows[next_row..].iter().take_while(|row| row.role == Role::Assistant).count();
        turn.carrier = last_result.or(last_prompt).unwrap_or_else(|| reply_end().saturating_sub(1));
        next_row = next_row.max(turn.user_rows.last().map_or(0, |row| row + 1));
        turns.push(turn);
    }
    // The model may be about to answer the newest one.
    if let Some(newest) = turns.last_mut() {
        newest.is_rebuildable = false;
    }
    turns
}

/// Of the rows that have a result with one id, the first from this row on that is not `taken`, or else the last.
fn next_of(rows: &[usize], from: usize, taken: &[usize]) -> usize {
    let Some((last, earlier)) = rows.split_last() else { return from };
    *earlier[earlier.partition_point(|row| *row < from)..].iter().find(|row| !taken.contains(row)).unwrap_or(last)
}

/// The row whose own text this block is. It cannot lie beyond the next call.
fn own_row(rows: &[Row], from: usize, block: &str) -> Option<usize> {
    // A reminder that the host sent again is not the row in which an earlier copy was put back.
    let is_own = |row: &Row| {
        row.role == Role::User
            && row.text.starts_with(RESTORED) == block.trim().starts_with(RESTORED)
            && row.text.contains(block.trim())
    };
    let ahead = rows.iter().enumerate().skip(from).take(LOOKAHEAD_ROWS);
    ahead.take_while(|(_, row)| row.tool_uses.is_empty()).find(|(_, row)| is_own(row)).map(|(at, _)| at)
}
