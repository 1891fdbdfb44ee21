//! Tells what a person typed from the other things that sit in user rows.

use std::borrow::Cow;

use crate::note::{IMAGE_GONE, NOT_TYPED, QUOTE_TAG, RESTORED, SEARCHABLE};
use crate::row::{Role, Row};
use crate::text::chars;

/// Tags around output or file content, which Jev is never sent.
const OUTPUT_TAGS: [&str; 13] = [
    "bash-stdout",
    "bash-stderr",
    "local-command-stdout",
    "local-command-stderr",
    "task-notification",
    "background-task-output",
    "teammate-message",
    "user-prompt-submit-hook",
    "system-reminder",
    "ide_selection",
    "ide_opened_file",
    "ide_diagnostics",
    QUOTE_TAG,
];

const SUMMARY_OPENING: &str = "This session is being continued";

/// How the user rows open that the host or fjcd writes.
const NOTICES: [&str; 10] = [
    "<command-name>",
    "<command-message>",
    "<bash-input>",
    "<local-command-caveat>",
    "Caveat: The messages below",
    "[Request interrupted",
    SUMMARY_OPENING,
    SEARCHABLE,
    IMAGE_GONE,
    NOT_TYPED,
];

/// What the person typed in this row; `None` for command echoes, output and the host's notices.
pub fn typed(row: &Row) -> Option<Cow<'_, str>> {
    let start = row.text.trim_start();
    if row.role != Role::User || is_attached(row) || NOTICES.iter().any(|notice| start.starts_with(notice)) {
        return None;
    }
    Some(replace_output(&row.text, |_| String::new())).filter(|text| !text.trim().is_empty())
}

/// Whether a row that opens like this is a prompt or a slash command that the model answers. Only the start counts.
pub fn opens_a_turn(text: &str) -> bool {
    let is_output = text.strip_prefix('<').is_some_and(|rest| OUTPUT_TAGS.iter().any(|tag| rest.starts_with(tag)));
    let is_notice = text.starts_with(RESTORED) || NOTICES.iter().any(|notice| text.starts_with(notice));
    text.starts_with("<command-message>") || !(text.is_empty() || is_output || is_notice)
}

/// Whether a person set Claude to work with this row, by a prompt or by a slash command with arguments.
pub(crate) fn gives_a_task(row: &Row) -> bool {
    let has_arguments = || row.text.contains("<command-args>") && !row.text.contains("<command-args></");
    typed(row).is_some() || (row.role == Role::User && has_arguments())
}

/// Whether this row is the summary that the host's own compaction wrote.
pub fn is_summary(row: &Row) -> bool {
    row.role == Role::User && row.text.starts_with(SUMMARY_OPENING)
}

/// The row's text with a note in place of any output in it.
pub(crate) fn without_output(row: &Row) -> Cow<'_, str> {
    let withheld = |output: &str| format!("[output withheld, {} characters]", chars(output));
    match row.role {
        Role::Assistant => Cow::Borrowed(&row.text),
        Role::User if is_attached(row) => Cow::Owned(withheld(&row.text)),
        Role::User => replace_output(&row.text, withheld),
    }
}

/// Hidden content that has become a row: put back by fjcd, or marked as meta in a transcript.
fn is_attached(row: &Row) -> bool {
    row.text.starts_with(RESTORED) || row.is_meta == Some(true)
}

/// Output can hold a closing tag of its own, so it runs from the first opening tag to the last closing one.
fn replace_output(text: &str, replacement: impl Fn(&str) -> String) -> Cow<'_, str> {
    if !text.contains('<') {
        return Cow::Borrowed(text);
    }
    let spans = OUTPUT_TAGS.iter().filter_map(|tag| {
        let start = text.find(&format!("<{tag}"))?;
        let closing = format!("</{tag}>");
        Some((start, text[start..].rfind(&closing).map_or(text.len(), |end| start + end + closing.len())))
    });
    match spans.reduce(|all, span| (all.0.min(span.0), all.1.max(span.1))) {
        Some((start, end)) => Cow::Owned([&text[..start], &replacement(&text[start..end]), &text[end..]].concat()),
        None => Cow::Borrowed(text),
    }
}
