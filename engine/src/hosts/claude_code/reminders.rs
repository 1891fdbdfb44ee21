//! The reminders that Claude Code attaches to prompts and results, and which of them matter.

use crate::note::QUOTE_TAG;

/// The tags around a reminder.
pub const OPENING_TAG: &str = "<system-reminder>";
pub const CLOSING_TAG: &str = "</system-reminder>";
/// How the context opens that a plugin adds to a prompt.
pub const PROMPT_CONTEXT: &str = "prompt.submit hook additional context:";

/// How the reminders open that the host repeats, or sends again after a compaction. A prune may lose them.
pub const ROUTINE_REMINDERS: &[&str] = &[
    "Codebase and user instructions are shown below",
    "<total_tokens>",
    "Token usage:",
    "USD budget:",
    "The user hasn't heard from you in a while",
    "The task tools haven't been used recently",
    "The TodoWrite tool hasn't been used recently",
    "Whenever you read a file, you should consider whether",
    "# Environment\nYou have been invoked",
    "You are powered by the model",
    "Today's date is",
    "The date has changed",
    "Attribution for git commits",
    "Available agent types for the Agent tool",
    "The following deferred tools are now available",
    "# MCP Server Instructions",
    "<local-command-caveat>",
];

/// The reminders in some hidden text that are neither routine nor fjcd's own quotations.
pub(crate) fn meaningful(text: &str) -> impl Iterator<Item = String> {
    text.split_inclusive(CLOSING_TAG).map(without_quotation).filter(|reminder| {
        let body = reminder.trim_start_matches(OPENING_TAG).trim_end_matches(CLOSING_TAG).trim();
        let body = body.trim_start_matches(PROMPT_CONTEXT);
        !body.is_empty() && !ROUTINE_REMINDERS.iter().any(|routine| body.starts_with(routine))
    })
}

/// The host lists the skills again after each resume, but not after a compaction.
pub(crate) fn lists_skills(reminder: &str) -> bool {
    reminder.strip_prefix(OPENING_TAG).is_some_and(|body| body.starts_with("\nThe following skills are available"))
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
