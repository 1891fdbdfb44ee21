//! Hidden content: what the model sees beyond the rows, and which row it travels with.

use foldhash::{HashMap, HashSet};

use super::view::Seen;
use crate::hosts::claude_code::reminders;
use crate::note::{IMAGE_GONE, RESTORED};
use crate::row::{Role, Row};

/// How far ahead a block of text is looked for among the rows.
const LOOKAHEAD_ROWS: usize = 64;

/// What the host's view of a conversation adds to its rows.
#[derive(Default)]
pub(crate) struct HiddenContent<'a> {
    /// Hidden text that matters, by the row that carries it. It is lost when that row is rebuilt or dropped.
    pub texts: HashMap<usize, Vec<String>>,
    /// The ids of the results that the view shows. Nothing is known about what the others carry.
    pub seen_results: HashSet<&'a str>,
    /// The ids of the results that hold an image or a document.
    pub media_results: HashSet<&'a str>,
    /// An image or document has come since the last reply, so the model has yet to see it.
    pub has_new_media: bool,
    /// For a call of a reply that made several, the id of that reply's first call.
    pub first_sibling: HashMap<&'a str, &'a str>,
}

impl<'a> HiddenContent<'a> {
    pub fn new(rows: &[Row], view: &'a [Seen]) -> Self {
        let mut row_of_result: HashMap<&str, usize> = HashMap::default();
        for (at, row) in rows.iter().enumerate() {
            row_of_result.extend(row.results().iter().map(|result| (result.tool_use_id.as_str(), at)));
        }
        let mut newest = view.iter().rev().take_while(|seen| !matches!(seen, Seen::Reply { .. }));
        let has_new_media = newest.any(|seen| matches!(seen, Seen::Media | Seen::Result { media: true, .. }));
        let was_restored =
            |text: &str| rows.iter().any(|row| row.text.starts_with(RESTORED) && row.text.contains(text));

        let mut hidden = Self { has_new_media, ..Self::default() };
        let mut next_row = 0;
        // An exchange is a reply, and all that the model is sent before the next one.
        for exchange in view.chunk_by(|_, next| !matches!(next, Seen::Reply { .. })) {
            let mut texts = Vec::new();
            let mut last_result = None;
            let mut last_prompt = None;
            for seen in exchange {
                match seen {
                    Seen::Reply { calls } => {
                        hidden.first_sibling.extend(calls.iter().map(|id| (id.as_str(), calls[0].as_str())));
                    }
                    Seen::Result { id, beyond, media } => {
                        hidden.seen_results.insert(id);
                        if *media {
                            hidden.media_results.insert(id);
                        }
                        last_result = last_result.max(row_of_result.get(id.as_str()).copied());
                        texts.extend(reminders::meaningful(beyond));
                    }
                    Seen::Text { text } => match own_row(rows, last_prompt.or(last_result).unwrap_or(next_row), text) {
                        Some(row) => last_prompt = Some(row),
                        None => texts.extend(reminders::meaningful(text)),
                    },
                    Seen::Media => texts.push(IMAGE_GONE.to_owned()),
                }
            }
            // With no row of its own, as with a Stop hook's feedback, the text travels with the reply before it.
            let reply_end = || next_row + rows[next_row..].iter().take_while(|row| row.role == Role::Assistant).count();
            let carrier = last_result.or(last_prompt).unwrap_or_else(|| reply_end().saturating_sub(1));
            next_row = next_row.max(last_result.max(last_prompt).map_or(0, |row| row + 1));
            texts.retain(|text| !(reminders::lists_skills(text) && was_restored(text)));
            if !texts.is_empty() {
                hidden.texts.entry(carrier).or_default().append(&mut texts);
            }
        }
        hidden
    }
}

/// The row whose own text this block is. It cannot lie beyond the next call.
fn own_row(rows: &[Row], from: usize, block: &str) -> Option<usize> {
    let ahead = rows.iter().enumerate().skip(from).take(LOOKAHEAD_ROWS).take_while(|(_, row)| row.tool_uses.is_empty());
    ahead.filter(|(_, row)| row.role == Role::User).find(|(_, row)| row.text.contains(block.trim())).map(|(at, _)| at)
}
