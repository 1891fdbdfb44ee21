//! The reminders that Claude Code attaches to prompts and results, and which of them matter.

use super::output_rows::{self, OutputKind, OutputRow};
use crate::note::QUOTE_TAG;

/// The tags around a reminder.
pub const OPENING_TAG: &str = "<system-reminder>";
pub const CLOSING_TAG: &str = "</system-reminder>";
/// How the context opens that a plugin adds to a prompt.
pub const PROMPT_CONTEXT: &str = "prompt.submit hook additional context:";

const INSTRUCTIONS: &str = "Codebase and user instructions are shown below";
const CHANGED_INSTRUCTIONS: &str = "Instruction files were re-read";
const ENVIRONMENT: &str = "# Environment\nYou have been invoked";
const SKILLS: &str = "The following skills are available";
const SESSION_START: &str = "SessionStart";

/// How the reminders open that the host sends again after a compaction, in their current form.
pub const RESENT_REMINDERS: &[&str] = &[INSTRUCTIONS, CHANGED_INSTRUCTIONS, SESSION_START, SKILLS];
/// How the texts open whose first line names a skill or a file. A later one with that line replaces it.
pub const VERSIONED_REMINDERS: &[&str] = &["Base directory for this skill: ", "Contents of "];

/// How the reminders open that the host repeats, or sends again after a compaction. A prune may lose them.
pub const ROUTINE_REMINDERS: &[&str] = &[
    INSTRUCTIONS,
    "<total_tokens>",
    "Token usage:",
    "USD budget:",
    "The user hasn't heard from you in a while",
    "The task tools haven't been used recently",
    "The TodoWrite tool hasn't been used recently",
    "Whenever you read a file, you should consider whether",
    ENVIRONMENT,
    "You are powered by the model",
    "Today's date is",
    "The date has changed",
    "Attribution for git commits",
    "Available agent types for the Agent tool",
    "The following deferred tools are now available",
    "# MCP Server Instructions",
    "<local-command-caveat>",
    "(Re-invocation of /",
];

const ATTACHED_RESULT: &str = "Result of calling the ";
const CHANGED_FILE: &str = "Note: /";
const NOTIFICATION: &str = "[SYSTEM NOTIFICATION - NOT USER INPUT]";
/// How the reminders open that hold a file or a program's output, which a prune may shorten.
pub const ATTACHMENTS: &[&str] = &[ATTACHED_RESULT, CHANGED_FILE, NOTIFICATION];
/// How the reminders open that tell of a passing state. A prune takes old ones out.
pub const PASSING_REMINDERS: &[&str] = &["<new-diagnostics>", "The following new diagnostic issues"];
const TASK_LISTS: [&str; 2] = ["Here are the existing tasks", "Here are the existing contents of your todo list"];

/// The part of a reminder that may be cut. `previous` is the text before it, which names a file that a prompt mentioned.
pub(crate) fn attachment<'a>(reminder: &'a str, previous: &'a str) -> Option<OutputRow<'a>> {
    if !opens_with(reminder, ATTACHMENTS) || reminder.matches(CLOSING_TAG).count() > 1 {
        return None;
    }
    let text = body(reminder);
    let start = text.as_ptr().addr() - reminder.as_ptr().addr();
    let (first_line, _) = text.split_once('\n')?;
    let mut body = start + first_line.len() + 1..start + text.len();
    let (about, kind) = if text.starts_with(NOTIFICATION) {
        body = output_rows::section(reminder, "result")?;
        (output_rows::section(reminder, "summary").map_or("", |summary| &reminder[summary]), OutputKind::Notification)
    } else if text.starts_with(CHANGED_FILE) {
        (first_line.split(' ').nth(1)?, OutputKind::File)
    } else {
        (previous.split_once(r#"":""#).and_then(|(_, rest)| rest.split('"').next()).unwrap_or(""), OutputKind::File)
    };
    Some(OutputRow { source: &reminder[start..body.start], body, about, kind })
}

/// Whether it tells of a state that has probably passed, such as the tasks that were open then.
pub(crate) fn is_passing(reminder: &str) -> bool {
    opens_with(reminder, PASSING_REMINDERS)
        || (is_routine(reminder) && TASK_LISTS.iter().any(|list| reminder.contains(list)))
}

/// Whether it holds what the user typed in mid-turn, or has no wrapper that says otherwise.
pub(crate) fn is_typed(reminder: &str) -> bool {
    opens_with(reminder, &["The user sent"]) || !reminder.starts_with(OPENING_TAG)
}

/// The reminders in some hidden text, without fjcd's own quotations of the archive.
pub(crate) fn split(text: &str) -> impl Iterator<Item = String> {
    text.split_inclusive(CLOSING_TAG).map(without_quotation).filter(|reminder| !body(reminder).is_empty())
}

fn body(reminder: &str) -> &str {
    reminder.trim_start_matches(OPENING_TAG).trim_end_matches(CLOSING_TAG).trim().trim_start_matches(PROMPT_CONTEXT)
}

fn opens_with(reminder: &str, openings: &[&str]) -> bool {
    let body = body(reminder);
    openings.iter().any(|opening| body.starts_with(opening))
}

pub(crate) fn is_routine(reminder: &str) -> bool {
    opens_with(reminder, ROUTINE_REMINDERS)
}

pub(crate) fn is_resent(reminder: &str) -> bool {
    opens_with(reminder, RESENT_REMINDERS)
}

/// Whether it shows CLAUDE.md and its like, or a change to them.
pub(crate) fn shows_instructions(reminder: &str) -> bool {
    opens_with(reminder, &[INSTRUCTIONS, CHANGED_INSTRUCTIONS])
}

pub(crate) fn describes_environment(reminder: &str) -> bool {
    opens_with(reminder, &[ENVIRONMENT])
}

pub(crate) fn is_session_start_output(reminder: &str) -> bool {
    opens_with(reminder, &[SESSION_START])
}

/// Whether a SessionStart hook said this after a compaction. Context that one adds does not say when, so its place does.
pub(crate) fn is_hook_output_after_compaction(reminder: &str, opens_the_conversation: bool) -> bool {
    opens_with(reminder, &["SessionStart:compact"])
        || (!opens_the_conversation && opens_with(reminder, &["SessionStart hook"]))
}

/// What a reminder is about, if a later one about the same replaces it. What a person typed never has a subject.
pub(crate) fn subject(reminder: &str) -> Option<&str> {
    let body = body(reminder);
    let first_line = body.lines().next()?;
    if opens_with(reminder, VERSIONED_REMINDERS) {
        return Some(first_line);
    }
    if body.starts_with("Plan mode ") {
        return Some(body);
    }
    // Such as "PostToolUse:Read hook additional context: …". Only the same words replace those.
    let (_, after_event) = first_line.split_once(' ')?;
    let is_from_a_hook = ["hook success:", "hook additional context:"].iter().any(|it| after_event.starts_with(it));
    is_from_a_hook.then_some(body)
}

/// Whether this text is one reminder. An earlier release put several back in one row.
pub(crate) fn is_single(text: &str) -> bool {
    let body = body(text);
    let opens_another = |line: &str| VERSIONED_REMINDERS.iter().any(|opening| line.starts_with(opening));
    !body.contains(OPENING_TAG) && !body.contains(CLOSING_TAG) && !body.lines().skip(1).any(opens_another)
}

/// A host that keeps rows lists the skills again once the list is gone. An older one does so only after a resume.
pub(crate) fn lists_skills(reminder: &str) -> bool {
    opens_with(reminder, &[SKILLS])
}

/// fjcd attaches a quotation only as a prompt's context. Anywhere else the tag is somebody's own words.
fn without_quotation(reminder: &str) -> String {
    let quoting = reminder.split_once(&format!("<{QUOTE_TAG}>")).filter(|(before, _)| before.contains(PROMPT_CONTEXT));
    let around = quoting.and_then(|(before, rest)| {
        let (_, after) = rest.rsplit_once(&format!("</{QUOTE_TAG}>"))?;
        Some([before, after].concat())
    });
    around.as_deref().unwrap_or(reminder).trim().to_owned()
}
