//! Notices a host that compacts again straight after a prune. Another prune would not help, and after three tries
//! Claude Code ends the turn.

use std::time::{Duration, Instant};

use dashmap::DashMap;
use fjcd_engine::Row;

/// With this few rows since a prune, the prune is what left too little room.
const FEW_ROWS: usize = 2;
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60 * 60);

struct LastPrune {
    rows_left: usize,
    /// Tells the history that it left from a shorter one, as after a rewind.
    newest_row: blake3::Hash,
    at: Instant,
}

/// By the id of the subagent, or else of the session.
#[derive(Default)]
pub(crate) struct LastPrunes(DashMap<String, LastPrune>);

impl LastPrunes {
    /// `rows` is the conversation that was pruned.
    pub fn remember(&self, conversation: &str, rows: &[Row], rows_left: usize) {
        if let Some(newest_row) = rows.last().map(identity) {
            self.0.insert(conversation.into(), LastPrune { rows_left, newest_row, at: Instant::now() });
        }
    }

    pub fn forget(&self, conversation: &str) {
        self.0.remove(conversation);
    }

    pub fn forget_idle(&self, now: Instant) {
        self.0.retain(|_, prune| now.duration_since(prune.at) < FORGOTTEN_AFTER);
    }

    /// Whether these rows are what the last prune left, with hardly anything added.
    pub fn has_hardly_grown(&self, conversation: &str, rows: &[Row]) -> bool {
        self.0.get(conversation).is_some_and(|prune| {
            let mut newest = rows.iter().rev().take(FEW_ROWS + 1);
            rows.len() <= prune.rows_left + FEW_ROWS && newest.any(|row| identity(row) == prune.newest_row)
        })
    }
}

/// A result goes by its id, since a prune may have shortened it.
fn identity(row: &Row) -> blake3::Hash {
    blake3::hash(row.results().last().map_or(&row.text, |result| &result.tool_use_id).as_bytes())
}
