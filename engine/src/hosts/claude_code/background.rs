//! How Claude Code says that a shell, an agent or a monitor has started in the background, and that it has ended.

use crate::row::{ToolResult, ToolUse};

const AGENT_STARTED: &str = "Async agent launched";
/// What comes before the id of a shell that was started in the background, or moved there.
const SHELL_STARTED: [&str; 3] = ["in background with ID: ", "by user with ID: ", "background (ID: "];
/// The keys under which a call names the task that it stops or looks at.
const ID_KEYS: [&str; 3] = ["task_id", "shell_id", "bash_id"];
/// What a stop fails with when there was nothing left to stop.
const ALREADY_GONE: [&str; 3] = ["is not running", "No task found", "No shell found"];
const FINAL_STATUSES: [&str; 4] = ["completed", "failed", "killed", "stopped"];
/// A monitor that runs out of time says so in an event, which has no status.
const LAST_MONITOR_EVENTS: [&str; 2] = ["<event>[Monitor timed out", "<event>[Monitor expired"];

/// The id of the task that this call left running.
pub(crate) fn started_by<'a>(call: &ToolUse, result: &'a ToolResult) -> Option<&'a str> {
    let text = result.text.as_str();
    let from_id = match call.tool.as_str() {
        "Bash" | "PowerShell" => {
            let mut notices = text.lines().rev().filter(|line| line.starts_with("Command "));
            notices.find_map(|line| SHELL_STARTED.iter().find_map(|words| after(line, words)))?
        }
        "Agent" | "Task" => after(text.strip_prefix(AGENT_STARTED)?, "agentId: ")?,
        "Monitor" => text.strip_prefix("Monitor started (task ")?,
        _ => return None,
    };
    from_id.split(|letter: char| !letter.is_ascii_alphanumeric()).next().filter(|id| !id.is_empty())
}

/// The id of the task that this call stopped, or found to have ended.
pub(crate) fn ended_by<'a>(call: &'a ToolUse, result: &ToolResult) -> Option<&'a str> {
    let has_ended = match call.tool.as_str() {
        "TaskStop" | "KillShell" | "KillBash" => {
            !result.failed() || ALREADY_GONE.iter().any(|words| result.text.contains(words))
        }
        "TaskOutput" | "BashOutput" => has_final_status(&result.text),
        _ => return None,
    };
    ID_KEYS.iter().find_map(|key| call.input.get(key)?.as_str()).filter(|_| has_ended)
}

/// The ids of the tasks whose end the notifications in this text report.
pub(crate) fn reported_ends(text: &str) -> Vec<&str> {
    let mut ids = Vec::new();
    for notification in text.split("<task-notification>").skip(1) {
        // From the summary on, the words are the task's own.
        let header = notification.split_once("<summary>").map_or(notification, |(header, _)| header);
        if has_final_status(header) || LAST_MONITOR_EVENTS.iter().any(|event| notification.contains(event)) {
            ids.extend(header.split("<task-id>").skip(1).filter_map(|rest| Some(rest.split_once('<')?.0)));
        }
    }
    ids
}

/// Whether this line of a result gives the task's id, its output path or its state.
pub(crate) fn describes_task(line: &str, id: &str) -> bool {
    line.contains(id) || line.starts_with(AGENT_STARTED) || line.starts_with("<status>")
}

fn has_final_status(text: &str) -> bool {
    after(text, "<status>").is_some_and(|rest| FINAL_STATUSES.iter().any(|status| rest.starts_with(status)))
}

fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    text.split_once(words).map(|(_, rest)| rest)
}
