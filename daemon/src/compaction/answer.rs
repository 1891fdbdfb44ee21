//! Puts an outcome into words, and its history into the shape that the conversation came in.

use fjcd_client::wire::{Advice, CompactAnswer, Kept, Messages};
use fjcd_engine::formats::Input;
use fjcd_engine::hosts::user_rows;
use fjcd_engine::jev::MAX_REQUESTS;
use fjcd_engine::{Action, Decision, Judge, Role, Row, Slot, note};

use super::job::Job;
use super::judging;
use super::outcome::{Compacted, Mode, Outcome, Reason};
use crate::wording::{about_tokens, counted};

pub(super) fn write(compacted: Compacted, toast: String, mut input: Input, by_index: bool) -> CompactAnswer {
    let reason = compacted.reasons();
    let Compacted { outcome, judge, mut decisions, stats, map, unrecognised_tools, id, outline, cut_recent, .. } =
        compacted;
    if let Some(array) = &input.array {
        for decision in &mut decisions {
            decision.tool_use_id = array.own_id(&decision.tool_use_id).to_owned();
        }
    }
    let archive_error = outcome.reason().filter(|why| matches!(why, Reason::Archive(_))).map(Reason::to_string);
    let skipped = matches!(outcome, Outcome::Skipped(_));
    let (outcome, messages, kept) = match outcome {
        Outcome::Pruned(slots) => (Advice::Pruned, Some(in_shape_of(input, slots, by_index)), None),
        Outcome::Partial { first_row, slots, mut pinned, .. } => {
            let mut after = first_row;
            if let Some(array) = &mut input.array {
                after = array.count_before(first_row).unwrap_or_default();
                array.remove_first(after);
                pinned.clear();
            }
            (Advice::Fallback, None, Some(Kept { after, messages: in_shape_of(input, slots, by_index), pinned }))
        }
        Outcome::Summary(_) | Outcome::Skipped(_) => (Advice::Fallback, None, None),
    };
    let notice = outline.map(note::searchable);
    CompactAnswer {
        outcome,
        skipped,
        cut_recent,
        toast,
        judge,
        reason,
        messages,
        kept,
        notice,
        archive_error,
        decisions,
        stats,
        map,
        id,
        unrecognised_tools,
    }
}

/// One line for the person. A prune and its preview give the same measure: the share of the conversation that goes.
pub(super) fn toast(job: &Job, compacted: &Compacted) -> String {
    let Compacted { outcome, stats, .. } = compacted;
    let judge = if compacted.judge == Judge::Jev { "Jev" } else { "local judge" };
    let reason = compacted.reasons().unwrap_or_default();
    let share = format!("{:.0}% of the conversation", stats.reduction() * 100.0);
    let picks = about_picks(compacted);
    match (outcome, matches!(job.mode, Mode::Preview)) {
        (Outcome::Pruned(_), true) => {
            let tokens = about_tokens(stats.tokens_before.saturating_sub(stats.tokens_after));
            let caveat =
                if judging::wants_jev(job) { " This is the local judge's view; Jev may keep more." } else { "" };
            format!("A prune now would cut {share}, {tokens}.{caveat}")
        }
        (Outcome::Partial { .. }, true) => {
            format!("A compaction now would summarise the oldest part, and keep the newest turns: {reason}.")
        }
        (Outcome::Summary(_), true) => format!("A compaction now would end in the built-in summary: {reason}."),
        (Outcome::Pruned(_), false) => {
            let aside = match stats.judged_locally {
                _ if !reason.is_empty() => format!(", because {reason}"),
                0 => String::new(),
                oldest => format!("; the oldest {oldest} calls were judged locally, past {MAX_REQUESTS} requests"),
            };
            let said = said(job.rows);
            let kept = if said > 1 { format!("all {said} prompts and replies") } else { "the prompt".into() };
            format!("fjcd pruned {share} and kept {kept}; {} ({judge}{aside}){picks}", what_went(&compacted.decisions))
        }
        (Outcome::Partial { first_row, pinned, pinned_lost, .. }, false) => {
            let pins = match pinned_lost + if job.is_array() { pinned.len() / 2 } else { 0 } {
                0 => String::new(),
                lost => format!(". The summary also replaces {}", counted(lost, "pinned call")),
            };
            let kept =
                format!("the newest {} of {} prompts and replies", said(&job.rows[*first_row..]), said(job.rows));
            format!("fjcd keeps {kept}, and the built-in summary replaces the rest ({judge}): {reason}{pins}{picks}")
        }
        (Outcome::Summary(_), false) => format!("fjcd fell back to the built-in summary ({judge}): {reason}"),
        (Outcome::Skipped(_), _) => format!("fjcd did not prune: {reason}"),
    }
}

fn about_picks(compacted: &Compacted) -> String {
    match (&compacted.no_picks, compacted.stats.picks) {
        (None, 0) => String::new(),
        (None, picks) => format!(". The model picked {}", counted(picks, "passage")),
        (Some(why), 0) => format!(". It went without picks: {why}"),
        (Some(why), _) => format!(". It kept the earlier picks, and went without new picks: {why}"),
    }
}

fn what_went(decisions: &[Decision]) -> String {
    // A call that only gained the line for dropped calls has lost nothing.
    let cut = || decisions.iter().filter(|decision| decision.chars_after < decision.chars_before);
    let count = |action: Action| cut().filter(|decision| decision.action == action).count();
    match (count(Action::Shorten), count(Action::Drop)) {
        (0, 0) => "no tool call was cut".into(),
        (shortened, 0) => format!("{} shortened", counted(shortened, "tool call")),
        (0, dropped) => format!("{} dropped", counted(dropped, "tool call")),
        (shortened, dropped) => format!("{} shortened, {dropped} dropped", counted(shortened, "tool call")),
    }
}

/// The number of prompts and replies.
fn said(rows: &[Row]) -> usize {
    let is_reply = |row: &Row| row.role == Role::Assistant && !row.text.is_empty();
    rows.iter().filter(|row| is_reply(row) || user_rows::typed(row).is_some()).count()
}

fn in_shape_of(input: Input, slots: Vec<Slot>, by_index: bool) -> Messages {
    match input.array {
        Some(array) => Messages::Api(array.pruned(&input.rows, &slots)),
        None if by_index => Messages::Rows(slots),
        None => Messages::Rows(with_whole_rows(slots, input.rows)),
    }
}

/// Replaces the index of each untouched row with the row itself.
fn with_whole_rows(slots: Vec<Slot>, rows: Vec<Row>) -> Vec<Slot> {
    let mut rows: Vec<Option<Row>> = rows.into_iter().map(Some).collect();
    let whole = |slot: Slot| match slot {
        Slot::Untouched(index) => rows[index].take().map(Slot::Rebuilt),
        rebuilt => Some(rebuilt),
    };
    slots.into_iter().filter_map(whole).collect()
}
