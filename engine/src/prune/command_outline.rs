//! What always stays of a long command: enough to say what it did, and to leave it well formed.

use super::draft_text::DraftText;
use crate::conversation::shell;
use crate::conversation::shell_lines::{self, LineRole};

/// About how much of its code stays, besides the lines that do something or hold it together.
const CODE_CHARS: usize = 300;

/// Keeps its first code, every deed and check, a commit's subject, and each line that opens or closes something.
pub(super) fn keep(command: &mut DraftText) {
    let mut roles = shell_lines::roles(command.source).into_iter();
    let mut role = LineRole::Code;
    let mut is_after_deed = false;
    let mut chars = 0;
    let mut open_quote = None;
    for at in command.all_lines() {
        let line = &command.lines[at];
        if line.starts_line {
            role = roles.next().unwrap_or(role);
            open_quote = None;
        }
        // Of a very long line, the pieces that stay have to hold its two ends and balance its quotes.
        let quote_before = open_quote;
        open_quote = shell_lines::quote_left_open(line.text, open_quote);
        let is_piece = !(line.starts_line && line.ends_line);
        let holds_together = match role {
            _ if !is_piece => role == LineRole::Structure,
            LineRole::Code | LineRole::Structure => line.starts_line || line.ends_line || quote_before != open_quote,
            LineRole::Opening | LineRole::Body => false,
        };
        let does_something = role.is_code() && shell::does_something(line.text);
        let is_subject = role == LineRole::Opening && is_after_deed;
        if holds_together || does_something || is_subject || (role != LineRole::Body && chars < CODE_CHARS) {
            chars += line.cost as usize;
            command.keep(at..at + 1);
        }
        is_after_deed = does_something;
    }
    command.close_small_gaps();
}
