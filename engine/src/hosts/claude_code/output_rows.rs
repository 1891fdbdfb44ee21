//! The user rows that hold a program's output: task notifications, and the output of `!` and local commands.

use std::ops::Range;

use crate::note::NOT_TYPED;
use crate::row::{Role, Row};

/// How a task notification opens.
pub const NOTIFICATION_TAG: &str = "<task-notification>";
/// How a command's echo opens, and how the row with its output does.
pub const COMMAND_TAGS: [(&str, &str); 3] = [
    ("<bash-input>", "<bash-stdout>"),
    ("<command-name>", "<local-command-stdout>"),
    ("<command-name>", "<local-command-stderr>"),
];
const COMMAND_SECTIONS: [&str; 4] = ["bash-stdout", "bash-stderr", "local-command-stdout", "local-command-stderr"];

/// The output in one row.
pub(crate) struct OutputRow<'a> {
    /// The part of the row's text that may be cut. The tags and a task's id and status are outside it.
    pub body: Range<usize>,
    /// A text that no prune changes, and that tells this output from others.
    pub source: &'a str,
    /// The command, or what the task was.
    pub about: &'a str,
    pub kind: OutputKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum OutputKind {
    Notification,
    Command,
    File,
}

/// The output in this row, given the row before it. A row that a person typed has none, whatever it looks like.
pub(crate) fn find<'a>(previous: &'a Row, row: &'a Row) -> Option<OutputRow<'a>> {
    let text = row.text.as_str();
    if row.role != Role::User || !row.results().is_empty() {
        return None;
    }
    if is_notification(row) {
        let body = section(text, "result")?;
        let source = text.get(text.find(NOTIFICATION_TAG)?..body.start)?;
        let about = section(source, "summary").map_or("", |summary| &source[summary]);
        return Some(OutputRow { body, source, about, kind: OutputKind::Notification });
    }
    // A prompt gets a reply, so it never stands straight after a command's echo.
    let source = previous.text.as_str();
    let is_pair = |(echo, output): &&(&str, &str)| source.starts_with(echo) && text.starts_with(output);
    let (echo, _) = COMMAND_TAGS.iter().find(is_pair).filter(|_| previous.role == Role::User)?;
    let body = COMMAND_SECTIONS.iter().filter_map(|tag| section(text, tag)).max_by_key(Range::len)?;
    let about = source[echo.len()..].split("</").next().unwrap_or_default();
    Some(OutputRow { body, source, about, kind: OutputKind::Command })
}

/// The text of a row that is rebuilt. Claude Code warns that a notification is no prompt, and rebuilding loses that.
pub(crate) fn rebuilt_text(row: &Row, text: String) -> String {
    if is_notification(row) && !text.starts_with(NOT_TYPED) { format!("{NOT_TYPED}\n{text}") } else { text }
}

fn is_notification(row: &Row) -> bool {
    row.text.starts_with(NOT_TYPED) || row.is_notification == Some(true)
}

/// Output can hold a closing tag of its own, so it runs from the first opening tag to the last closing one.
pub(super) fn section(text: &str, tag: &str) -> Option<Range<usize>> {
    let opening = format!("<{tag}>");
    let start = text.find(&opening)? + opening.len();
    Some(start..start + text[start..].rfind(&format!("</{tag}>"))?)
}
