//! What stays by right, in order of rank, before any line is weighed.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::story::{Step, Story};
use super::verdict;
use crate::conversation::Conversation;
use crate::draft::Draft;
use crate::row::Role;

/// An error that this many calls have passed over was worked around.
const ERROR_LIFETIME_CALLS: f32 = 40.0;
/// How Claude Code words a refusal, and what a user adds to it.
const REFUSALS: [&str; 3] = ["The user doesn't want to", "Permission for this", "User rejected"];

/// Lines of one text of one call.
pub(super) struct Claim {
    pub draft: usize,
    pub text: usize,
    pub lines: Range<usize>,
    pub why: &'static str,
}

/// Calls of which one has to stay, at least as a stub.
pub(super) struct Witnesses {
    pub drafts: Range<usize>,
    pub why: &'static str,
    /// It has been through a compaction before, and gives way once it is crowded.
    pub is_old: bool,
}

/// What a user said through a tool, the current plan, and unresolved errors.
pub(super) fn of_content(story: &Story, drafts: &[Draft]) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut claim = |step: &Step, key: Option<&str>, why: &'static str| {
        let Some(draft) = step.call else { return };
        let texts = drafts[draft].texts.iter().enumerate().filter(|(_, text)| text.key == key);
        claims.extend(texts.map(|(number, text)| Claim { draft, text: number, lines: 0..text.lines.len(), why }));
    };
    let newest_first = || story.steps.iter().rev();
    for step in newest_first() {
        if is_refusal(step) {
            claim(step, None, "the user refused it");
        } else if step.tool() == "AskUserQuestion" {
            claim(step, None, "the user's answer");
        }
    }

    if let Some(step) = newest_first().find(|step| step.tool() == "TodoWrite" && !step.failed()) {
        claim(step, Some("content"), "the current to-do list");
    }
    let is_done = |step: &&Step| matches!(step.tool_use.input["status"].as_str(), Some("completed" | "deleted"));
    let updates = newest_first().filter(|step| step.tool() == "TaskUpdate").filter(is_done);
    let done: HashSet<&str> = updates.filter_map(|step| step.tool_use.input["taskId"].as_str()).collect();
    for step in
        newest_first().filter(|step| step.tool() == "TaskCreate" && task_id(step).is_some_and(|id| !done.contains(id)))
    {
        claim(step, Some("description"), "an open task");
        claim(step, None, "an open task");
    }
    if let Some(step) = newest_first().find(|step| step.tool() == "ExitPlanMode" && !step.failed()) {
        // The approval repeats the plan, with any changes that the user made to it.
        let is_repeated = step.result.is_some_and(|result| result.text.contains("## Approved Plan"));
        claim(step, (!is_repeated).then_some("plan"), "the current plan");
    }

    for draft in unresolved(story) {
        let text = drafts[draft].result();
        let lines = verdict::telling_lines(&drafts[draft].texts[text]);
        claims.extend(lines.map(|lines| Claim { draft, text, lines, why: "an unresolved error" }));
    }
    claims
}

/// A stub behind each report, changed file and image, newest first.
pub(super) fn of_stubs(conversation: &Conversation, story: &Story) -> Vec<Witnesses> {
    let last_noted = conversation.calls.iter().rposition(|call| call.earlier.is_some());
    let witnesses = |drafts: Range<usize>, why| Witnesses { is_old: Some(drafts.start) <= last_noted, drafts, why };
    let (mut all, mut reports) = (Vec::new(), HashMap::<usize, Vec<Option<usize>>>::default());
    let is_report = |row: &crate::Row| row.role == Role::Assistant && !row.text.trim().is_empty();
    let report_rows: Vec<usize> =
        (0..conversation.rows.len()).filter(|row| is_report(&conversation.rows[*row])).collect();
    for (at, step) in story.steps.iter().enumerate() {
        reports.entry(report_rows.partition_point(|row| *row <= step.row)).or_default().push(step.call);
        let Some(draft) = step.call else { continue };
        if story.file(at).is_some_and(|file| file.last_change == Some(at)) {
            all.push(witnesses(draft..draft + 1, "it changed a file"));
        } else if conversation.calls[draft].has_image {
            all.push(witnesses(draft..draft + 1, "an old image"));
        }
    }
    // A report behind which a protected call stands needs no other.
    let groups =
        (0..report_rows.len()).filter_map(|report| reports.remove(&report)?.into_iter().collect::<Option<Vec<_>>>());
    all.extend(groups.map(|drafts| witnesses(drafts[0]..drafts[drafts.len() - 1] + 1, "it backs a reply")));
    all.sort_by_key(|witnesses| (std::cmp::Reverse(witnesses.drafts.end), witnesses.drafts.len()));
    all
}

fn is_refusal(step: &Step) -> bool {
    step.failed() && step.result.is_some_and(|result| REFUSALS.iter().any(|words| result.text.starts_with(words)))
}

/// From "Task #4 created successfully".
fn task_id<'a>(step: &Step<'a>) -> Option<&'a str> {
    step.result?.text.strip_prefix("Task #")?.split(' ').next()
}

/// The failed calls that nothing like them has followed, newest first.
fn unresolved(story: &Story) -> impl Iterator<Item = usize> {
    let mut tried = HashSet::default();
    let recent = story.steps.iter().enumerate().rev().take_while(|(at, _)| story.age(*at) < ERROR_LIFETIME_CALLS);
    recent.filter_map(move |(_, step)| {
        let is_last_try = tried.insert((step.tool(), attempt(step.tool_use.target())));
        let text = step.result.map_or("", |result| &result.text);
        let failed = (step.failed() && !is_refusal(step)) || (step.tool() == "Bash" && verdict::ends_in_failure(text));
        step.call.filter(|_| is_last_try && failed && !text.contains("Sibling tool call errored"))
    })
}

/// The first two words of a command, past any change of folder: `cargo test` is tried again with other flags.
fn attempt(target: &str) -> Vec<&str> {
    let command = target.split("&&").map(str::trim).find(|part| !part.starts_with("cd ")).unwrap_or(target);
    command.split_whitespace().filter(|word| !word.contains('=')).take(2).collect()
}
