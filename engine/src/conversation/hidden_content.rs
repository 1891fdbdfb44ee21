//! Hidden content: what the model sees beyond the rows, and which row it travels with.

use foldhash::{HashMap, HashSet};

use super::repeats::{self, Removal};
use super::user_turns::{self, UserTurn};
use crate::hosts::reminders;
use crate::note::RESTORED;
use crate::row::Row;
use crate::setting::context_size::MEDIA_CHARS;
use crate::setting::{Host, Seen, Setting};
use crate::text::chars;

/// What the host's view of a conversation adds to its rows.
#[derive(Default)]
pub(crate) struct HiddenContent<'a> {
    /// Hidden text that matters, by the row that carries it. It is lost when that row is rebuilt or dropped.
    pub texts: HashMap<usize, Vec<String>>,
    /// By row: the characters of all that it carries, routine reminders and pasted images included.
    pub chars_by_row: HashMap<usize, usize>,
    /// The ids of the results that the view shows. Nothing is known about what the others carry.
    pub seen_results: HashSet<&'a str>,
    /// The ids of the results that hold an image or a document.
    pub media_results: HashSet<&'a str>,
    /// The rows that carry an image or a document which a person pasted.
    pub pasted_media_rows: Vec<usize>,
    /// For a call of a reply that made several, the id of that reply's first call.
    pub first_sibling: HashMap<&'a str, &'a str>,
    /// The user rows that the view shows, and whose rebuilding loses nothing that matters.
    pub rebuildable_rows: HashSet<usize>,
    /// For each row at which the view can be parted too, where.
    pub view_index_of_row: HashMap<usize, usize>,
    pub removal: Removal,
}

impl<'a> HiddenContent<'a> {
    /// What is attached to the first `old_rows` may be cut.
    pub fn new(rows: &[Row], host: &'a Host, setting: &Setting, old_rows: usize) -> Self {
        let view = &host.view;
        let rebuild_every_row = host.profile().needs_every_row_rebuilt();
        let mut hidden = Self::default();
        for seen in view {
            match seen {
                Seen::Reply { calls } => {
                    hidden.first_sibling.extend(calls.iter().map(|id| (id.as_str(), calls[0].as_str())));
                }
                Seen::Result { id, media, .. } => {
                    hidden.seen_results.insert(id);
                    if *media {
                        hidden.media_results.insert(id);
                    }
                }
                Seen::Text { .. } | Seen::Media => {}
            }
        }

        let mut turns = user_turns::read(rows, view);
        if setting.drop_repeated_hidden {
            hidden.removal = repeats::remove(rows, &mut turns, rebuild_every_row);
            hidden.removal.chars_removed = hidden.removal.dropped_rows.iter().map(|row| rows[*row].chars()).sum();
        }
        for mut turn in turns {
            if (rebuild_every_row || turn.is_rebuildable) && turn.user_rows.last().is_some_and(|row| *row < old_rows) {
                repeats::remove_stale(&mut turn, setting, &mut hidden.removal);
            }
            let was_restored = |text: &str| {
                let mut restored = rows.iter().enumerate().filter(|(_, row)| row.text.starts_with(RESTORED));
                restored.any(|(at, row)| row.text.contains(text) && !hidden.removal.dropped_rows.contains(&at))
            };
            turn.texts.retain(|text| !(reminders::lists_skills(text) && was_restored(text)));
            if let (Some(first), Some(last)) = (turn.user_rows.first(), turn.user_rows.last()) {
                hidden.view_index_of_row.extend([(*first, turn.view.start), (last + 1, turn.view.end)]);
            }
            hidden.add(turn, rebuild_every_row);
        }
        hidden
    }

    fn add(&mut self, turn: UserTurn, rebuild_every_row: bool) {
        let UserTurn { carrier, user_rows, mut texts, hidden_chars, pasted_media, has_repeats, .. } = turn;
        *self.chars_by_row.entry(carrier).or_default() += hidden_chars + pasted_media * MEDIA_CHARS;
        if pasted_media > 0 {
            self.pasted_media_rows.push(carrier);
        }
        if pasted_media == 0 && (texts.is_empty() || has_repeats || rebuild_every_row) {
            self.rebuildable_rows.extend(&user_rows);
        }
        if has_repeats && !rebuild_every_row {
            texts.retain(|text| !reminders::lists_skills(text));
        }
        if has_repeats || rebuild_every_row {
            let removed = hidden_chars.saturating_sub(texts.iter().map(|text| chars(text)).sum());
            self.removal.chars_removed += removed;
            self.removal.chars_resent = self.removal.chars_resent.max(turn.resent_chars.min(removed));
        }
        if has_repeats && !rebuild_every_row {
            self.removal.put_back.entry(user_rows[user_rows.len() - 1]).or_default().append(&mut texts);
            self.removal.rebuilt_rows.extend(user_rows);
        } else if !texts.is_empty() {
            self.texts.entry(carrier).or_default().append(&mut texts);
        }
    }

    /// All hidden text that matters, oldest first.
    pub fn in_order(&self, rows: usize) -> impl Iterator<Item = &str> {
        let of_row = |row: usize| self.texts.get(&row).into_iter().chain(self.removal.put_back.get(&row));
        (0..rows).flat_map(of_row).flatten().map(String::as_str)
    }
}
