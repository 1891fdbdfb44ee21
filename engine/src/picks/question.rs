//! Writes the question, and tells when an earlier answer no longer serves.

use crate::conversation::{CallId, Conversation};
use crate::text::head;

/// Opens the question.
pub const QUESTION_TAG: &str = "<fjcd-picks>";
const QUESTION: &str = include_str!("question.txt");

/// About what one pick keeps.
const CHARS_PER_PICK: usize = 350;
/// A longer answer would take too long to write.
const MOST_LINES: usize = 60;
const FEWEST_LINES: usize = 5;
const MOST_INSTRUCTION_CHARS: usize = 2_000;
/// An answer is stale once this share of the tool text has come after its question.
const STALE_SHARE: f64 = 0.3;

/// `room` is the characters that picks can take.
pub(crate) fn question(room: usize, instructions: Option<&str>) -> String {
    let instructions = instructions.map(str::trim).filter(|words| !words.is_empty()).map(|words| {
        format!("\n\nAbove all, follow what the user said about this cut: {}", head(words, MOST_INSTRUCTION_CHARS))
    });
    let text = QUESTION
        .replace("{room}", &room.next_multiple_of(500).to_string())
        .replace("{lines}", &(room / CHARS_PER_PICK).clamp(FEWEST_LINES, MOST_LINES).to_string())
        .replace("{instructions}", &instructions.unwrap_or_default());
    format!("{QUESTION_TAG}\n{text}{}", QUESTION_TAG.replace('<', "</"))
}

/// The newest call that the model sees if it is asked now. A host asks on its last request, which in mid-turn lacks
/// the newest reply.
pub(crate) fn newest_seen(conversation: &Conversation) -> Option<CallId> {
    let unseen = conversation.replies.last().filter(|reply| reply.in_progress);
    let end = unseen.map_or(conversation.rows.len(), |reply| reply.rows.start);
    conversation.calls_in(&(0..end)).last()
}

/// Whether too much has happened since a question that saw the calls up to this one.
pub(crate) fn is_stale(conversation: &Conversation, seen: CallId) -> bool {
    let unseen: usize = conversation.cuttable.iter().filter(|call| call.id > seen).map(|call| call.chars).sum();
    unseen as f64 > conversation.cuttable_chars() as f64 * STALE_SHARE
}
