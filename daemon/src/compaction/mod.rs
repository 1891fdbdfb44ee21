//! A compaction from its request to its answer: judge, prune, archive, log.

mod answer;
mod judging;
mod media;
mod pinning;
mod recording;

use std::time::Instant;

use fjcd_client::wire::{CompactAnswer, CompactExtras, CompactRequest, FullAnswer, Outcome};
use fjcd_engine::formats::Input;
use fjcd_engine::hosts::claude_code::ROUTINE_REMINDERS;
use fjcd_engine::text::one_line;
use fjcd_engine::{Compaction, Extras, Judge, MachineOutput, OptionError, Options, Setting, Summarise, Trigger};
use tokio_util::sync::CancellationToken;
use tracing::info;

use crate::daemon::Daemon;
use crate::jev::Jev;
use answer::PendingAnswer;
use judging::{apply_data_rules, judge_and_prune};
use recording::Recorder;

/// About what a built-in summary takes. It only stands in until the host counts again.
const SUMMARY_TOKENS: u64 = 3_000;

/// Why a compaction has no answer, not even a fallback.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CompactError {
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error("the client went away")]
    Cancelled,
}

/// Compacts `input`, which is the request's messages. `started` is when the request arrived.
pub(crate) fn run(
    daemon: &Daemon,
    mut request: CompactRequest,
    mut request_extras: CompactExtras,
    input: Input,
    started: Instant,
    cancel: &CancellationToken,
) -> Result<FullAnswer, CompactError> {
    let mut options = request.options.take().unwrap_or_default();
    options.archive &= daemon.config.archive;
    let mut extras = Extras::default();
    extras.options = request_extras.options.take().unwrap_or_default();
    let mut files = request_extras.media;
    files.extend(media::inside(&input));
    media::measure(&mut files);
    media::weigh(&files, &mut extras);
    // Text in a Messages array comes back as it was sent.
    if extras.options.cut_machine_output && input.anthropic.is_none() {
        extras.machine_output = MachineOutput::find(&input.rows);
    }
    extras.drop_repeated_hidden = request_extras.drop_repeated_hidden;
    extras.tools = request_extras.tools;
    extras.pins = pinning::load(&daemon.store, &request, &input.rows);
    if request_extras.preview {
        options.judge = Judge::Local;
    }
    let why_local = apply_data_rules(&mut options, &request_extras.data_rules);
    let setting = Setting {
        trigger: request.trigger.unwrap_or_default(),
        instructions: request.instructions.as_deref(),
        host: request.host.as_ref(),
        context: request.context.as_ref(),
        weights: None,
    };
    let compaction = Compaction::with_extras(&input.rows, &options, setting, &extras)?;
    let mut pending = PendingAnswer::new(&input.rows, &options);
    pending.reason = why_local;
    let unrecognised_tools = unrecognised_tools(&compaction);

    // The host may never use this answer, so it must leave no trace.
    if setting.trigger == Trigger::Precompute {
        pending.skip_pruning(&compaction, "nothing is computed ahead of need".into());
        drop(compaction);
        return Ok(pending.finish(input, false));
    }
    if let Some(id) = request.rejected {
        // The store logs its own faults, and a wrong total is no reason to leave the conversation unarchived.
        let _ = daemon.store.retract(id, request.session_id.as_deref());
    }

    match &request.fallback {
        Some(reason) => pending.skip_pruning(&compaction, one_line(reason, 300)),
        None => judge_and_prune(&mut pending, &compaction, &options, extras.options.summarise, &daemon.jev, cancel),
    }
    if cancel.is_cancelled() {
        info!("a compaction's client went away");
        return Err(CompactError::Cancelled);
    }

    let changes_nothing = request_extras.preview || (request_extras.prune_only && pending.outcome() != Outcome::Pruned);
    if !changes_nothing {
        // Nothing is cut before it is on disk: if archiving fails, the answer becomes a fallback.
        let recorder = Recorder { store: &daemon.store, request: &request, rows: &input.rows, media: &files, started };
        if options.archive && !input.rows.is_empty() {
            recorder.archive_and_log(&mut pending, &compaction);
        } else {
            recorder.log_only(&mut pending);
        }
        pinning::carry_over(&daemon.store, &request, &extras.pins, &input.rows, &pending);
        trace(&request, &pending, started);
        update_session(daemon, &request, &pending);
    }

    drop(compaction);
    let mut answer = pending.finish(input, request.by_index);
    answer.unrecognised_tools = unrecognised_tools;
    if request.host.is_some() {
        answer.answer.routine = ROUTINE_REMINDERS.iter().map(ToString::to_string).collect();
    }
    Ok(answer)
}

/// What a compaction of this conversation would answer. Nothing is stored.
pub fn preview(input: Input, options: &Options, jev: &Jev) -> Result<CompactAnswer, OptionError> {
    Ok(preview_with_extras(input, options, &Extras::default(), jev)?.answer)
}

/// Like [`preview`], with all that a compaction can be told.
pub fn preview_with_extras(
    input: Input,
    options: &Options,
    extras: &Extras,
    jev: &Jev,
) -> Result<FullAnswer, OptionError> {
    let setting = Setting { trigger: input.trigger, instructions: input.instructions.as_deref(), ..Setting::default() };
    let mut extras = extras.clone();
    if extras.media_tokens.is_empty() {
        let mut files = media::inside(&input);
        media::measure(&mut files);
        media::weigh(&files, &mut extras);
    }
    let compaction = Compaction::with_extras(&input.rows, options, setting, &extras)?;
    let mut pending = PendingAnswer::new(&input.rows, options);
    judge_and_prune(&mut pending, &compaction, options, Summarise::All, jev, &CancellationToken::new());
    let unrecognised_tools = unrecognised_tools(&compaction);
    drop(compaction);
    let mut answer = pending.finish(input, false);
    answer.unrecognised_tools = unrecognised_tools;
    Ok(answer)
}

fn unrecognised_tools(compaction: &Compaction) -> Vec<String> {
    compaction.unrecognised_tools().into_iter().map(str::to_owned).collect()
}

fn trace(request: &CompactRequest, pending: &PendingAnswer, started: Instant) {
    // A caller's own reason could quote the conversation, which the log file never holds.
    let reason = if request.fallback.is_some() { None } else { pending.reason.as_deref() };
    info!(
        id = pending.id,
        outcome = ?pending.outcome(),
        judge = ?pending.judge,
        before = pending.stats.chars_before,
        after = pending.stats.chars_after,
        millis = started.elapsed().as_millis(),
        reason,
        "compaction"
    );
}

/// Estimates the session's new size, since the host has no figure until the next reply.
fn update_session(daemon: &Daemon, request: &CompactRequest, pending: &PendingAnswer) {
    // A subagent has a context of its own, so its compaction leaves the session's as it was.
    let (Some(session_id), None) = (&request.session_id, &request.agent_id) else { return };
    let tokens_left = match pending.outcome() {
        Outcome::Pruned => pending.stats.tokens_after,
        Outcome::Fallback if pending.keeps_newest() => pending.stats.tokens_after.saturating_add(SUMMARY_TOKENS),
        Outcome::Fallback => request.context.map_or(0, |context| context.overhead).saturating_add(SUMMARY_TOKENS),
    };
    daemon.sessions.compacted(session_id, tokens_left);
}
