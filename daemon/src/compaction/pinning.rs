//! A conversation's pins, before and after its compaction. A subagent has none.

use fjcd_client::wire::CompactRequest;
use fjcd_engine::{Pin, Row};
use tracing::warn;

use super::answer::PendingAnswer;
use crate::commands::pins;
use crate::store::Store;

fn main_session<'a>(request: &'a CompactRequest) -> Option<&'a str> {
    request.session_id.as_deref().filter(|_| request.agent_id.is_none())
}

/// Pins that cannot be read are no reason for a summary, which would keep even less.
pub(super) fn load(store: &Store, request: &CompactRequest, rows: &[Row]) -> Vec<Pin> {
    let Some(session_id) = main_session(request) else { return Vec::new() };
    let loaded = pins::of(store, session_id, request.project.as_deref(), rows);
    loaded.inspect_err(|error| warn!("cannot read the pins: {error}")).unwrap_or_default()
}

/// Ties the pins to the new history, which may have lost all that they were known by.
pub(super) fn carry_over(store: &Store, request: &CompactRequest, pins: &[Pin], rows: &[Row], pending: &PendingAnswer) {
    let Some(session_id) = main_session(request).filter(|_| !pins.is_empty()) else { return };
    let notice = pending.notice.as_deref().map(Row::user);
    let mut history = pending.history(rows).unwrap_or_default();
    history.extend(&notice);
    let save = || {
        if !store.has_pins(session_id) {
            store.save_pins(session_id, request.project.as_deref(), pins.to_vec())?;
        }
        store.mark_pins(session_id, pins::marks(history.iter().copied()))
    };
    if let Err(error) = save() {
        warn!("cannot save the pins: {error}");
    }
}
