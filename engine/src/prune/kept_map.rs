//! The map of a prune: how much was kept of each stretch of the conversation.

use super::decide::Decision;
use crate::conversation::Conversation;
use crate::text::chars;

const CELLS: usize = 120;

/// The percentage kept of each of a number of equal stretches, oldest first.
pub(crate) fn kept_map(conversation: &Conversation, decisions: &[Decision]) -> Vec<u8> {
    let mut lost_by_row = vec![0.0; conversation.rows.len()];
    for (call, decision) in conversation.cuttable.iter().zip(decisions) {
        let share = 1.0 - (decision.chars_after as f64 / decision.chars_before.max(1) as f64).min(1.0);
        let result = chars(call.text);
        lost_by_row[call.result_row] += share * (result + call.media_chars) as f64;
        lost_by_row[call.call_row] += share * (call.chars - result) as f64;
    }

    let cell_chars = conversation.chars().max(1) as f64 / CELLS as f64;
    let mut lost_by_cell = [0.0; CELLS];
    let mut start = 0.0;
    for (size, lost) in conversation.row_chars.iter().zip(lost_by_row).filter(|(size, _)| **size > 0) {
        let size = *size as f64;
        let end = start + size;
        let cells = lost_by_cell.iter_mut().enumerate();
        for (cell, total) in cells.take((end / cell_chars) as usize + 1).skip((start / cell_chars) as usize) {
            let overlap = end.min((cell + 1) as f64 * cell_chars) - start.max(cell as f64 * cell_chars);
            *total += overlap.max(0.0) * lost / size;
        }
        start = end;
    }
    lost_by_cell.iter().map(|lost| (100.0 - 100.0 * lost / cell_chars).round() as u8).collect()
}
