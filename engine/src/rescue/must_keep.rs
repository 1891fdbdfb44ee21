//! Lists what has to stay whatever its score, the most important first.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::call_history::CallHistory;
use super::command_output;
use super::passages::Passage;
use crate::conversation::{AnyCall, Conversation, CuttableId};
use crate::hosts::{CallKind, Change, PlanStep, TextKind};
use crate::hosts::{results, tools};
use crate::prune::draft::{Draft, Drafts};
use crate::row::{Role, Row};

/// An error stops counting as unresolved after this many calls, by when it has probably been worked around.
const ERROR_LIFETIME_CALLS: f32 = 40.0;
/// How many recently used files keep a call. Claude Code names as many after its own summary.
const RECENT_FILES: usize = 5;

/// To show that a file changed, a change up to this size is preferred, because it can stay without a marker.
const SMALL_CHANGE_CHARS: usize = 900;

/// Lines that have to stay.
pub(super) struct RequiredLines {
    pub passage: Passage,
    pub why: &'static str,
}

/// Calls of which one has to stay, at least as a stub.
pub(super) struct RequiredStub {
    pub among: RangeInclusive<CuttableId>,
    pub why: &'static str,
    /// It predates an earlier compaction. Such stubs share a small part of the budget, and go when that is spent.
    pub is_old: bool,
}

/// What a user said through a tool, the current plan, and unresolved errors.
pub(super) fn lines(history: &CallHistory, drafts: &Drafts) -> Vec<RequiredLines> {
    let mut required = Vec::new();
    // Requires the input's strings under `key`, or the result if `key` is `None`.
    let mut require = |call: &AnyCall, key: Option<&str>, why: &'static str| {
        let Some(draft) = call.cuttable else { return };
        for (id, text) in drafts[draft].texts.iter_enumerated().filter(|(_, text)| text.key == key) {
            required.push(RequiredLines { passage: Passage { draft, text: id, lines: text.all_lines() }, why });
        }
    };
    for call in history.calls.iter().rev() {
        if call.was_refused() {
            require(call, None, "the user refused it");
        } else if call.info.kind == CallKind::AskUser {
            require(call, None, "the user's answer");
        }
    }

    let mut todos = None;
    let mut plan = None;
    let mut tasks = Vec::new();
    let mut closed_tasks = HashSet::default();
    for call in history.calls {
        let CallKind::Plan(step) = call.info.kind else { continue };
        match step {
            PlanStep::SetTodos { text_key } if !call.failed() => todos = Some((call, text_key)),
            PlanStep::Propose { text_key } if !call.failed() => plan = Some((call, text_key)),
            PlanStep::CreateTask { text_key } => tasks.push((call, text_key)),
            PlanStep::CloseTask { id } => {
                closed_tasks.insert(id);
            }
            _ => {}
        }
    }
    if let Some((call, key)) = todos {
        require(call, Some(key), "the current to-do list");
    }
    for (call, key) in tasks.into_iter().rev() {
        if call.result.and_then(results::created_task_id).is_some_and(|id| !closed_tasks.contains(id)) {
            require(call, Some(key), "an open task");
            require(call, None, "an open task");
        }
    }
    if let Some((call, key)) = plan {
        let is_in_result = call.result.is_some_and(results::repeats_plan);
        require(call, if is_in_result { None } else { Some(key) }, "the current plan");
    }
    for draft in plan_file_changes(history) {
        for (id, text) in drafts[draft].texts.iter_enumerated().filter(|(_, text)| text.kind == TextKind::Written) {
            let passage = Passage { draft, text: id, lines: text.all_lines() };
            required.push(RequiredLines { passage, why: "the current plan" });
        }
    }

    for draft in unresolved_errors(history) {
        let text = drafts[draft].result();
        for lines in command_output::telling_lines(&drafts[draft].texts[text]) {
            required.push(RequiredLines { passage: Passage { draft, text, lines }, why: "an unresolved error" });
        }
    }
    required
}

/// The calls that have to stay at least as a stub, newest first: one change of each file, each image, each recent file,
/// and one of the calls before each reply.
pub(super) fn stubs(conversation: &Conversation, history: &CallHistory, drafts: &Drafts) -> Vec<RequiredStub> {
    let mut required = Vec::new();
    let mut require = |first: CuttableId, last: CuttableId, why: &'static str| {
        required.push(RequiredStub { among: first..=last, why, is_old: conversation.was_pruned_before(first) });
    };
    let changes = one_change_of_each_file(history, drafts);
    let recent_files = last_calls_of_recent_files(history);
    for (draft, call) in conversation.cuttable.iter_enumerated() {
        if changes.contains(&draft) {
            require(draft, draft, "it changed a file");
        } else if call.has_image() {
            require(draft, draft, "an old image");
        } else if recent_files.contains(&draft) {
            require(draft, draft, "a recent file");
        }
    }

    let speaks = |row: &Row| row.role == Role::Assistant && !row.text.trim().is_empty();
    let reply_rows: Vec<usize> = (0..conversation.rows.len()).filter(|row| speaks(&conversation.rows[*row])).collect();
    let mut calls_before_reply: HashMap<usize, Vec<Option<CuttableId>>> = HashMap::default();
    for call in history.calls.iter().filter(|call| call.output.is_none()) {
        let next_reply = reply_rows.partition_point(|row| *row <= call.row);
        calls_before_reply.entry(next_reply).or_default().push(call.cuttable);
    }
    for reply in 0..reply_rows.len() {
        let Some(calls) = calls_before_reply.remove(&reply) else { continue };
        // A protected call stays anyway, so a reply that follows one needs no stub.
        if let Some(drafts) = calls.into_iter().collect::<Option<Vec<CuttableId>>>() {
            require(drafts[0], drafts[drafts.len() - 1], "it backs a reply");
        }
    }
    required.sort_by_key(|stub| (Reverse(*stub.among.end()), Reverse(*stub.among.start())));
    required
}

/// One confirmation for each file says that it was changed. All others are boilerplate.
pub(super) fn confirmations(history: &CallHistory, drafts: &Drafts) -> Vec<(CuttableId, Vec<usize>)> {
    let is_true = |draft: &Draft| !draft.has_shortened_input() || !results::claims_file_is_shown(draft.call.text);
    let confirms = |id: &CuttableId| results::is_boilerplate(drafts[*id].call.text) && is_true(&drafts[*id]);
    one_change_of_each_file(history, drafts).into_iter().filter(confirms).map(|draft| (draft, vec![0])).collect()
}

/// For each file that a cuttable call changed: the newest change that can stay with its input whole, or else the newest.
fn one_change_of_each_file(history: &CallHistory, drafts: &Drafts) -> HashSet<CuttableId> {
    let is_small = |draft: CuttableId| drafts[draft].cost_of_whole_input() <= SMALL_CHANGE_CHARS;
    let mut chosen = HashMap::default();
    for (id, call) in history.calls.iter_enumerated().filter(|(_, call)| call.changed_a_file()) {
        let Some((file, draft)) = history.file_ids[id].zip(call.cuttable) else { continue };
        let earlier = chosen.entry(file).or_insert(draft);
        if is_small(draft) || !is_small(*earlier) {
            *earlier = draft;
        }
    }
    chosen.into_values().collect()
}

/// The calls that wrote the plan file as it now stands, unless it has been approved since.
fn plan_file_changes(history: &CallHistory) -> Vec<CuttableId> {
    let mut changes = Vec::new();
    for call in history.calls.iter().filter(|call| !call.failed()) {
        match &call.info.kind {
            CallKind::Plan(PlanStep::Propose { .. }) => changes.clear(),
            CallKind::ChangeFile(change) if call.info.file.is_some_and(tools::is_plan_file) => {
                if matches!(change, Change::Whole(_)) {
                    changes.clear();
                }
                changes.extend(call.cuttable);
            }
            _ => {}
        }
    }
    changes
}

fn last_calls_of_recent_files(history: &CallHistory) -> Vec<CuttableId> {
    let mut seen = HashSet::default();
    let worked = history.calls.iter().rev().filter(|call| !call.failed());
    let last_calls = worked.filter(|call| call.info.file.is_some_and(|file| seen.insert(file)));
    last_calls.take(RECENT_FILES).filter(|call| !call.changed_a_file()).filter_map(|call| call.cuttable).collect()
}

/// The recent calls that failed and were not tried again, newest first.
fn unresolved_errors(history: &CallHistory) -> Vec<CuttableId> {
    let mut tried = HashSet::default();
    let mut unresolved = Vec::new();
    for (id, call) in
        history.calls.iter_enumerated().rev().take_while(|(id, _)| history.age(*id) < ERROR_LIFETIME_CALLS)
    {
        let is_check = !history.purposes[id].checks.is_empty();
        let is_last_try = if is_check {
            history.is_newest_check[id]
        } else {
            tried.insert((&call.tool_use.tool, first_words(call.info.target)))
        };
        let Some((draft, result)) = call.cuttable.zip(call.result) else { continue };
        let is_command = matches!(call.info.kind, CallKind::RunCommand { .. });
        let failed =
            (call.failed() && !call.was_refused()) || (is_command && command_output::ends_in_failure(&result.text));
        if is_last_try && failed && !results::was_cancelled(result) {
            unresolved.push(draft);
        }
    }
    unresolved
}

/// The first two words of a command, after any `cd`. They identify a retry, even one with other flags.
fn first_words(target: &str) -> Vec<&str> {
    let command = target.split("&&").map(str::trim).find(|part| !part.starts_with("cd ")).unwrap_or(target);
    command.split_whitespace().filter(|word| !word.contains('=')).take(2).collect()
}
