//! What Claude Code's own wording in a result means.

use crate::row::ToolResult;

/// How a refusal opens. What the user said about it follows.
const REFUSALS: [&str; 3] = ["The user doesn't want to", "Permission for this", "User rejected"];

/// Whether the user, or a rule of theirs, refused the call.
pub(crate) fn is_refusal(result: &ToolResult) -> bool {
    result.failed() && REFUSALS.iter().any(|opening| result.text.starts_with(opening))
}

/// Whether the call never ran, because another of its reply failed.
pub(crate) fn was_cancelled(result: &ToolResult) -> bool {
    result.text.contains("Sibling tool call errored")
}

/// The `4` of "Task #4 created successfully".
pub(crate) fn created_task_id(result: &ToolResult) -> Option<&str> {
    result.text.strip_prefix("Task #")?.split(' ').next()
}

/// The tasks that a list of them names, as in "#4 [pending] Write the tests".
pub(crate) fn task_ids(result: &ToolResult) -> impl Iterator<Item = &str> {
    result.text.split('#').skip(1).filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric()).next())
}

/// Whether the approval of a plan repeats it, with any changes that the user made.
pub(crate) fn repeats_plan(result: &ToolResult) -> bool {
    result.text.contains("## Approved Plan")
}

/// Whether the record beside the result's text says that it is an image.
pub(crate) fn is_image(result: &ToolResult) -> bool {
    result.record.as_ref().is_some_and(|record| record["type"] == "image")
}

/// What stands in for the empty text of this tool's result once its row is rebuilt, if rebuilding undoes the call.
pub(crate) fn text_after_rebuilding(tool: &str) -> Option<&'static str> {
    (tool == "ToolSearch").then_some("[fjcd: load these tools with ToolSearch again before calling them]")
}

/// Whether this is the file in which Claude Code put some tool's long output.
pub fn is_saved_tool_output(path: &str) -> bool {
    path.contains("/tool-results/")
}

/// Whether this line opens what Claude Code adds after a subagent's own words.
pub(crate) fn ends_report(line: &str) -> bool {
    line.starts_with("agentId: ") || line.starts_with("<usage>")
}

/// Whether the host added this line to what a command printed.
pub(crate) fn is_remark_after_output(line: &str) -> bool {
    line.starts_with("Shell cwd was reset")
}

/// Whether this reply is Claude Code's own report of a failed request, whose words many sessions share.
pub fn is_api_error(reply: &str) -> bool {
    reply.starts_with("API Error")
}

/// Whether this line, or this result of one line, says only that a call worked, which its not failing says too.
pub(crate) fn is_boilerplate(text: &str) -> bool {
    let confirms_a_file = text.starts_with("The file ") && text.contains(" has been updated");
    let openings = ["File created successfully at", "Todos have been modified successfully", "Shell cwd was reset"];
    (confirms_a_file || openings.iter().any(|opening| text.starts_with(opening))) && !text.contains('\n')
}

/// Whether such a line also says that the file is in the context, which is false once its call is shortened.
pub(crate) fn claims_file_is_shown(text: &str) -> bool {
    text.contains("file state is current")
}

/// Whether this line is part of the figures that follow a subagent's report.
pub(crate) fn counts_usage(line: &str) -> bool {
    line.starts_with("<usage>") || line.starts_with("tool_uses: ") || line.ends_with("</usage>")
}
