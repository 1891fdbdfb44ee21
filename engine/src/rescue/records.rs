//! Chooses the commands that show what Claude did: commits and the like, the newest checks, and the runs it cites.

use std::collections::BTreeMap;

use foldhash::HashSet;
use typed_index_collections::TiVec;

use super::call_history::CallHistory;
use super::command_output;
use crate::conversation::{AnyCall, CallId, Conversation, CuttableId};
use crate::hosts::{CallKind, PlanStep};
use crate::note::DroppedCalls;
use crate::prune::draft::Drafts;
use crate::row::Role;

/// A command counts as a retry if it comes within this many calls of the failure.
const RETRY_WITHIN_CALLS: usize = 4;
/// A longer command that is no known deed is mostly a script that only looks, so it is just named where it stood.
const CHEAP_STUB_CHARS: usize = 400;
const MOST_CHANGES_OF_FOLDER: usize = 2;
/// A reply with one of these says how a check went.
const CLAIM_WORDS: [&str; 10] = ["pass", "green", "succe", "fail", "clean", "compile", "builds", "works", "✓", "✅"];

/// A command that stays, with the lines of its output that say how it went.
pub(super) struct Record {
    pub draft: CuttableId,
    pub lines: Vec<usize>,
    pub why: &'static str,
    /// It predates an earlier compaction. Such records share a small part of the budget, and go when that is spent.
    pub is_old: bool,
}

/// The commands to keep, grouped by reason with the most important first. Within a group, the newest comes first.
pub(super) fn list(conversation: &Conversation, history: &CallHistory, drafts: &Drafts) -> Vec<Record> {
    let mut listed = HashSet::default();
    let mut records = Vec::new();
    let groups = [
        (newest_checks(history), "the newest verdict"),
        (deeds(history), "what was done"),
        (checks_behind_claims(conversation, history), "it shows what a reply claims"),
        (working_commands(history), "a command that worked"),
        (changes_of_folder(history), "it changed the working folder"),
    ];
    for (calls, why) in groups {
        for call in calls {
            let Some(draft) = history.calls[call].cuttable.filter(|draft| listed.insert(*draft)) else { continue };
            let output = &drafts[draft].texts[drafts[draft].result()];
            let purpose = &history.purposes[call];
            let mut lines = Vec::new();
            if purpose.is_deed && history.calls[call].failed() {
                lines.extend(command_output::telling_lines(output).flatten());
            }
            if purpose.is_deed {
                lines.extend(command_output::confirming_lines(output));
            }
            if history.is_newest_check[call] {
                lines.extend(command_output::passed_parts(output));
            }
            // A pipe to `tail` hides a failure from the exit code, and a verdict does not say what failed.
            if purpose.is_deed || history.is_newest_check[call] {
                lines.extend(command_output::first_short_errors(output));
            }
            records.push(Record { draft, lines, why, is_old: conversation.was_pruned_before(draft) });
        }
    }
    records
}

/// The other calls that may have changed something, newest first. A file's changes are stubs of their own.
pub(super) fn other_changes(conversation: &Conversation, history: &CallHistory, drafts: &Drafts) -> Vec<Record> {
    let is_cheap = |id: &CuttableId| drafts[*id].stub_cost() <= CHEAP_STUB_CHARS && !drafts[*id].has_shortened_input();
    let changes = history.calls.iter_enumerated().rev().filter(|(id, call)| {
        !history.purposes[*id].changes.is_empty() && !history.purposes[*id].is_deed && may_have_worked(call)
    });
    let record = |draft| Record {
        draft,
        lines: Vec::new(),
        why: "what was done",
        is_old: conversation.was_pruned_before(draft),
    };
    changes.filter_map(|(_, call)| call.cuttable).filter(is_cheap).map(record).collect()
}

/// For each run of a check, the lines that have to stay if its call does.
pub(super) fn verdicts(history: &CallHistory, drafts: &Drafts) -> Vec<(CuttableId, Vec<usize>)> {
    let mut verdicts = Vec::new();
    for (id, draft) in drafts.iter_enumerated() {
        let (output, purpose) = (&draft.texts[draft.result()], &history.purposes[draft.call.id]);
        if !purpose.checks.is_empty() || (purpose.program.is_some() && command_output::reads_as_a_check(output)) {
            verdicts.push((id, command_output::verdict_lines(output)));
        }
    }
    verdicts
}

/// What a line for dropped calls says of each cuttable call.
pub(super) fn effects(conversation: &Conversation, history: &CallHistory) -> TiVec<CuttableId, DroppedCalls> {
    let effect = |id: CallId| {
        let call = &history.calls[id];
        let mut effect = DroppedCalls { count: 1, ..DroppedCalls::default() };
        if let Some(file) = call.info.file.filter(|_| call.changed_a_file()) {
            effect.changed.push(DroppedCalls::name(file.rsplit(['/', '\\']).next().unwrap_or(file)));
        } else if !history.purposes[id].changes.is_empty() && may_have_worked(call) {
            let name = |(program, subcommand): &(&str, &str)| DroppedCalls::name(&format!("{program} {subcommand}"));
            effect.ran.extend(history.purposes[id].changes.iter().map(name));
        } else if let Some(check) = history.purposes[id].checks.first().filter(|_| !call.was_refused()) {
            let outcome = if call.failed() { " and failed" } else { "" };
            effect.ran.push(DroppedCalls::name(&format!("{} {}{outcome}", check.runner.0, check.runner.1)));
        } else if let (CallKind::Plan(PlanStep::CloseTask { id }), false) = (&call.info.kind, call.failed()) {
            effect.changed.push(DroppedCalls::name(&format!("task {id} to closed")));
        } else if matches!(call.info.kind, CallKind::ChangeFile(_)) && call.failed() && !call.was_refused() {
            effect.ran.push(DroppedCalls::name(&format!("{} and failed", call.tool_use.tool)));
        } else if matches!(call.info.kind, CallKind::Delegate | CallKind::Plan(_)) && !call.failed() {
            effect.ran.push(DroppedCalls::name(&call.tool_use.tool));
        }
        effect
    };
    conversation.cuttable.iter().map(|call| effect(call.id)).collect()
}

/// The commits, pushes, installs and the like. A failed one counts if a part of it may have worked, or if a retry soon
/// did, since it explains the retry.
fn deeds(history: &CallHistory) -> Vec<CallId> {
    let mut deeds: Vec<CallId> = Vec::new();
    for (id, call) in history.calls.iter_enumerated().rev().filter(|(id, _)| history.purposes[*id].is_deed) {
        let is_retry = |next: &CallId| {
            usize::from(*next) - usize::from(id) <= RETRY_WITHIN_CALLS && !history.calls[*next].failed()
        };
        if may_have_worked(call) || deeds.last().is_some_and(is_retry) {
            deeds.push(id);
        }
    }
    deeds
}

/// A command of several steps can fail at its last.
fn may_have_worked(call: &AnyCall) -> bool {
    let has_steps = matches!(call.info.kind, CallKind::RunCommand { command } if command.contains(['&', ';', '\n']));
    !call.failed() || (has_steps && !call.was_refused())
}

/// The last few commands that went to another folder. Without them, later commands seem to run in the wrong one.
fn changes_of_folder(history: &CallHistory) -> Vec<CallId> {
    let mut current = None;
    let mut changes = Vec::new();
    for (id, purpose) in history.purposes.iter_enumerated().filter(|(_, purpose)| purpose.folder.is_some()) {
        if purpose.folder != current {
            current = purpose.folder;
            changes.push(id);
        }
    }
    changes.into_iter().rev().take(MOST_CHANGES_OF_FOLDER).collect()
}

fn newest_checks(history: &CallHistory) -> Vec<CallId> {
    history.calls.keys().rev().filter(|call| history.is_newest_check[*call]).collect()
}

/// For each reply that says how a check went, the last check since the reply before.
fn checks_behind_claims(conversation: &Conversation, history: &CallHistory) -> Vec<CallId> {
    let replies = conversation.rows.iter().enumerate().filter(|(_, row)| row.role == Role::Assistant);
    let replies: BTreeMap<usize, &str> =
        replies.filter(|(_, row)| !row.text.trim().is_empty()).map(|(at, row)| (at, row.text.as_str())).collect();
    let mut backed = HashSet::default();
    let mut checks = Vec::new();
    for (id, call) in history.calls.iter_enumerated().rev().filter(|(id, _)| !history.purposes[*id].checks.is_empty()) {
        let Some((row, text)) = replies.range(call.row + 1..).next() else { continue };
        if backed.insert(*row) && CLAIM_WORDS.iter().any(|word| text.contains(word)) {
            checks.push(id);
        }
    }
    checks
}

/// For each program, the newest command that succeeded just after one that failed.
fn working_commands(history: &CallHistory) -> Vec<CallId> {
    let mut programs = HashSet::default();
    let mut commands = Vec::new();
    for (id, _) in history.calls.iter_enumerated().rev().filter(|(_, call)| !call.failed()) {
        let Some(program) = history.purposes[id].program else { continue };
        let mut before = (0..usize::from(id)).rev().take(RETRY_WITHIN_CALLS).map(CallId::from);
        let had_failed =
            before.any(|call| history.calls[call].failed() && history.purposes[call].program == Some(program));
        if had_failed && programs.insert(program) {
            commands.push(id);
        }
    }
    commands
}
