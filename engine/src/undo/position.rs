//! Knows a conversation, and a place in it, whatever its rows: a host joins, trims and adds to them.

use serde::{Deserialize, Serialize};

use crate::note::{Earlier, RESTORED};
use crate::row::{Role, Row};
use crate::text::strings;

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
            self.reply_bytes += prose_bytes(&row.text);
        }
    }

    /// If the place lies inside this next row, the row's text on either side of it. A later prune may have joined the
    /// replies that a dropped call stood between.
    pub fn split(self, text: &str, has_calls: bool, place: Self) -> Option<(&str, &str)> {
        let wanted = place.reply_bytes.checked_sub(self.reply_bytes).filter(|bytes| *bytes > 0)?;
        if !(Self { reply_bytes: place.reply_bytes, ..self }).has_reached(place) {
            return None;
        }
        let (mut passed, mut start) = (0, 0);
        for (at, joint) in text.match_indices("\n\n") {
            passed += prose_bytes(&text[start..at]);
            start = at;
            if passed == wanted && prose_bytes(&text[at..]) > 0 {
                return Some((&text[..at], &text[at + joint.len()..]));
            }
        }
        (has_calls && prose_bytes(text) == wanted).then_some((text, ""))
    }

    pub fn has_reached(self, place: Self) -> bool {
        self.user_texts >= place.user_texts && self.reply_bytes >= place.reply_bytes && self.calls >= place.calls
    }
}

pub(super) fn prose_bytes(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}

/// A hash of the rows so far.
#[derive(Default)]
pub(super) struct Fingerprint {
    prose: blake3::Hasher,
    /// A sum, since parallel results come in any order.
    calls: u64,
    /// What is left of the shortened inputs, which a later prune may shorten further.
    input_bytes: usize,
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
        let input_texts = row.tool_uses.iter().flat_map(|call| strings(&call.input)).map(|(_, text)| text);
        self.input_bytes += input_texts.filter(|text| text.contains(" cut by fjcd")).map(prose_bytes).sum::<usize>();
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
        format!("{}-{:x}", self.released_text(), self.input_bytes)
    }

    /// As releases up to 0.2.0 stored it.
    pub fn released_text(&self) -> String {
        format!("{:.16}{:016x}", self.prose.finalize().to_hex().as_str(), self.calls)
    }
}

fn without_spaces(text: &str) -> Vec<u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect()
}
