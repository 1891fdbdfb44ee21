//! The reminders that Claude Code attaches to prompts and results, and which of them matter.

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
