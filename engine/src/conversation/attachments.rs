//! Finds all the output that is no call's result: in user rows, and among what the host attached to them.

use super::user_turns;
use crate::hosts::{output_rows, reminders};
use crate::machine_output::{MachineOutput, OutputIds};
use crate::note::RESTORED;
use crate::row::Row;
use crate::setting::Seen;

/// All that is worth cutting, oldest first. A notification's row needs `isNotification: true`. Attachments, such as a
/// file that a prompt mentions, are only found with a `view`.
pub fn find_output(rows: &[Row], view: Option<&[Seen]>) -> Vec<MachineOutput> {
    let mut turns = user_turns::read(rows, view.unwrap_or_default()).into_iter().peekable();
    let mut ids = OutputIds::default();
    let mut found = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let previous = &rows[at.saturating_sub(1)];
        let restored = || row.text.strip_prefix(RESTORED).map(str::trim_start).filter(|_| view.is_some());
        if let Some(output) = output_rows::find(previous, row).filter(|_| at > 0) {
            found.extend(MachineOutput::new(at, &row.text, output, false, &mut ids));
        } else if let Some(mut output) = restored().and_then(|text| reminders::attachment(text, &previous.text)) {
            let before = row.text.len() - restored().unwrap_or_default().len();
            output.body = before + output.body.start..before + output.body.end;
            found.extend(MachineOutput::new(at, &row.text, output, false, &mut ids));
        }
        while let Some(turn) = turns.next_if(|turn| turn.user_rows.last().is_none_or(|last| *last <= at)) {
            for (place, text) in turn.texts.iter().enumerate() {
                let output = reminders::attachment(text, &turn.texts[place.saturating_sub(1)]);
                found.extend(output.and_then(|output| MachineOutput::new(at, text, output, true, &mut ids)));
            }
        }
    }
    found
}
