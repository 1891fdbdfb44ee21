//! Finds a conversation's last prune in the archive, and takes it back if the result fits.

use std::io;

use fjcd_client::wire::{Scope, UndoAnswer, UndoRequest};
use fjcd_engine::note::Earlier;
use fjcd_engine::undo::{PruneRecord, UndoError, Undone};
use fjcd_engine::{Context, Row, hosts};
use tracing::info;

use crate::archive;
use crate::daemon::Daemon;
use crate::store::Reader;
use crate::store::records::{EffectRecord, StatsRecord};
use crate::wording::{about_tokens, counted};

/// An undo may fill this share of the size at which the host compacts. The rest is for the next turn.
const MOST_OF_LIMIT: f64 = 0.97;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the archive has no prune of this conversation")]
    NoPrune,
    #[error("a summary cannot be taken back, and the archive has no prune since the last one")]
    Summarised,
    #[error("the archive lacks the last prune: it has expired, was purged, or was not archived")]
    NotArchived,
    #[error(
        "the result would not fit: {}, and Claude Code has room for {}",
        about_tokens(*.tokens),
        about_tokens(*.room)
    )]
    TooLarge { tokens: u64, room: u64 },
    #[error(transparent)]
    Undo(#[from] UndoError),
    #[error("the archive cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

pub(crate) fn answer(daemon: &Daemon, request: &UndoRequest) -> UndoAnswer {
    match undo(daemon, request) {
        Ok((undone, tokens_back)) => UndoAnswer { text: describe(&undone, tokens_back), messages: Some(undone.slots) },
        Err(refusal) => UndoAnswer { text: format!("Nothing was undone: {refusal}."), messages: None },
    }
}

/// The new history, and the tokens that it gains.
fn undo(daemon: &Daemon, request: &UndoRequest) -> Result<(Undone, u64), Refusal> {
    let UndoRequest { session_id, project, messages: rows, .. } = request;
    let store = &daemon.store;
    let marks = archive::scope_marks(rows);
    let scope = Scope { session_id: Some(session_id.clone()), project: project.clone(), marks };
    let mut reader = Reader::new(store);
    let prunes = store.packs(&scope)?.into_iter().filter_map(|id| {
        let record = reader.prune_record(id).transpose()?;
        Some(record.map(|record| (id, record)))
    });
    let (id, record) = PruneRecord::find(rows, prunes)?.ok_or_else(|| why_none(rows))?;

    let stats = store.report(Some(id))?.ok_or(Refusal::NotArchived)?.compaction.stats;
    let tokens = tokens_after_undo(request.context.unwrap_or_default(), &stats)?;
    let undone = record.undo(rows, request.host.as_ref(), |reference| match reader.recall(reference) {
        Ok(Some(archived)) => Ok((archived.input, archived.result)),
        Ok(None) => Err(format!("{reference} has expired or was purged")),
        Err(error) => Err(error.to_string()),
    })?;
    if !request.preview {
        info!(id, "undo");
        daemon.sessions.compacted(session_id, None, tokens);
        daemon.sessions.last_prunes.forget(session_id);
        // The store logs its own faults, and a wrong total is no reason to refuse.
        let _ = store.take_back(id, Some(session_id), EffectRecord::Undone);
    }
    Ok((undone, stats.tokens_freed()))
}

fn why_none(rows: &[Row]) -> Refusal {
    if rows.iter().any(hosts::user_rows::is_summary) {
        return Refusal::Summarised;
    }
    let results = || rows.iter().flat_map(Row::results);
    let mut calls = rows.iter().flat_map(|row| &row.tool_uses);
    let has_note = calls
        .any(|call| Earlier::find(call, results().find(|result| result.tool_use_id == call.tool_use_id)).is_some());
    if has_note { Refusal::NotArchived } else { Refusal::NoPrune }
}

fn tokens_after_undo(context: Context, prune: &StatsRecord) -> Result<u64, Refusal> {
    // The host has no figure until the first reply after a compaction.
    let tokens = context.tokens.unwrap_or(prune.tokens_after).saturating_add(prune.tokens_freed());
    let room = (context.threshold.unwrap_or(context.window) as f64 * MOST_OF_LIMIT) as u64;
    if room > 0 && tokens > room { Err(Refusal::TooLarge { tokens, room }) } else { Ok(tokens) }
}

fn describe(undone: &Undone, tokens: u64) -> String {
    let mut back = counted(undone.calls, "tool call");
    if undone.texts > 0 {
        back += &format!(" and {}", counted(undone.texts, "other output"));
    }
    let mut text = format!("Put back {back}, {}, and kept all that was said since.", about_tokens(tokens));
    let mut lost = Vec::new();
    if undone.images > 0 {
        lost.push(format!("the images of {} (Claude can recall them)", counted(undone.images, "call")));
    }
    if undone.lost_thinking {
        lost.push("Claude's thinking since the first cut".into());
    }
    if !lost.is_empty() {
        text += &format!(" Cannot come back: {}.", lost.join(", and "));
    }
    text
}
