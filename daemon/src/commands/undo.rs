//! Finds a conversation's last prune in the archive, and takes it back if the result fits.

use std::collections::HashMap;
use std::io;

use fjcd_client::wire::{UndoAnswer, UndoRequest};
use fjcd_engine::note::Earlier;
use fjcd_engine::undo::{PruneRecord, UndoError, Undone};
use fjcd_engine::{Context, Row, ToolResult, hosts};
use tracing::info;

use crate::daemon::Daemon;
use crate::store::records::{EffectRecord, StatsRecord};
use crate::store::{Asker, Reader, Trail};
use crate::wording::{about_tokens, counted};

/// An undo may fill this share of the size at which the host compacts. The rest is for the next turn.
const MOST_OF_LIMIT: f64 = 0.97;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("no prune in the archive matches this conversation")]
    NoPrune,
    #[error("a summary cannot be taken back, and the archive has no prune since the last one")]
    Summarised,
    #[error("the archive lacks the last prune: it has expired or was purged")]
    NotArchived,
    #[error("the last prune was made with the archive off")]
    ArchiveWasOff,
    #[error("the archive has what was cut, for recall, but no record of a prune that left this very history")]
    NoRecord,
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
    let trail = Trail::new(rows);
    let asker = Asker { session_id: Some(session_id), project: project.as_deref(), trail: Some(&trail), marks: &[] };
    let mut reader = Reader::new(store);
    let is_undone = |id: u64| store.report(Some(id)).ok().flatten().is_some_and(|it| it.compaction.is_taken_back());
    let prunes = store.related_packs(asker)?.into_keys().rev().filter_map(|id| match reader.prune_record(id) {
        Ok(record) => record.filter(|record| !(record.leaves_no_trace && is_undone(id))).map(|it| Ok((id, it))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => Some(Err(error)),
    });
    let Some((id, record)) = PruneRecord::find(rows, prunes)? else { return Err(why_none(rows, &mut reader)) };

    let context = request.context.clone().unwrap_or_default();
    let stats = store.report(Some(id))?.ok_or(Refusal::NotArchived)?.compaction.stats;
    let tokens = tokens_after_undo(&context, &stats)?;
    let undone = record.undo(rows, request.host.as_ref(), |reference| match reader.recall(reference) {
        Ok(Some(archived)) => Ok((archived.input, archived.result)),
        Ok(None) => Err(format!("{reference} has expired or was purged")),
        Err(error) => Err(error.to_string()),
    })?;
    if !request.preview {
        info!(id, "undo");
        daemon.sessions.undone(session_id, id, tokens, &context);
        daemon.sessions.last_prunes.forget(session_id);
        let _ = daemon.sessions.save();
        // The store logs its own faults, and a wrong total is no reason to refuse.
        let _ = store.take_back(id, Some(session_id), EffectRecord::Undone);
    }
    Ok((undone, stats.tokens_freed()))
}

fn why_none(rows: &[Row], reader: &mut Reader) -> Refusal {
    if rows.iter().any(hosts::user_rows::is_summary) {
        return Refusal::Summarised;
    }
    let results: HashMap<&str, &ToolResult> =
        rows.iter().flat_map(Row::results).map(|it| (&*it.tool_use_id, it)).collect();
    let mut calls = rows.iter().rev().flat_map(|row| &row.tool_uses);
    match calls.find_map(|call| Earlier::find(call, results.get(&*call.tool_use_id).copied())) {
        None => Refusal::NoPrune,
        Some(Earlier { reference: None }) => Refusal::ArchiveWasOff,
        Some(Earlier { reference: Some(reference) }) => match reader.recall(&reference.to_string()) {
            Ok(Some(_)) => Refusal::NoRecord,
            Ok(None) => Refusal::NotArchived,
            Err(error) => error.into(),
        },
    }
}

fn tokens_after_undo(context: &Context, prune: &StatsRecord) -> Result<u64, Refusal> {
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
