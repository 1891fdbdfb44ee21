//! Knows a conversation, and a place in it, whatever its rows: a host joins, trims and adds to them.

use serde::{Deserialize, Serialize};

use crate::note::{Earlier, RESTORED};
use crate::row::{Role, Row};

/// Whether the row is a prompt, or other text of the host's on the user's side.
pub(super) fn is_user_text(row: &Row) -> bool {
    row.role == Role::User && !row.text.is_empty() && !row.text.starts_with(RESTORED)
}

/// How much of a conversation comes before a place.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Position {
    pub user_texts: usize,
    /// Without white space.
    pub reply_bytes: usize,
    pub calls: usize,
}

impl Position {
    pub fn pass(&mut self, row: &Row) {
        self.user_texts += usize::from(is_user_text(row));
        self.calls += row.tool_uses.len();
        if row.role == Role::Assistant {
            self.reply_bytes += row.text.split_whitespace().map(str::len).sum::<usize>();
        }
    }

    pub fn has_reached(self, place: Self) -> bool {
        self.user_texts >= place.user_texts && self.reply_bytes >= place.reply_bytes && self.calls >= place.calls
    }
}

/// A hash of the rows so far.
#[derive(Default)]
pub(super) struct Fingerprint {
    prose: blake3::Hasher,
    /// A sum, since parallel results come in any order.
    calls: u64,
}

impl Fingerprint {
    pub fn add(&mut self, row: &Row) {
        if row.role == Role::Assistant || is_user_text(row) {
            self.prose.update(&without_spaces(&row.text));
        }
        let inputs = row.tool_uses.iter().map(|call| (&call.tool_use_id, call.tool.as_str()));
        let results = row.results().iter().map(|result| (&result.tool_use_id, result.text.as_str()));
        for (id, text) in inputs.chain(results) {
            self.add_part(id, text);
        }
        // Only the notes, since a host may give an input's keys in another order.
        for call in row.tool_uses.iter().filter(|call| Earlier::find(call, None).is_some()) {
            self.add_part(&call.tool_use_id, "shortened");
        }
    }

    fn add_part(&mut self, id: &str, text: &str) {
        let hash = blake3::Hasher::new().update(id.as_bytes()).update(&without_spaces(text)).finalize();
        self.calls = self.calls.wrapping_add(u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at])));
    }

    pub fn text(&self) -> String {
        format!("{:.16}{:016x}", self.prose.finalize().to_hex().as_str(), self.calls)
    }
}

fn without_spaces(text: &str) -> Vec<u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect()
}
