//! Claude Code's tools.

use crate::hosts::tool_kind::{ToolKind, ToolTable};

pub(crate) const TOOLS: ToolTable = &[
    (ToolKind::Read, &["Read"]),
    (ToolKind::Write, &["Write"]),
    (ToolKind::Edit, &["Edit", "MultiEdit", "NotebookEdit"]),
    (ToolKind::Shell, &["Bash"]),
    (ToolKind::CommandOutput, &["BashOutput", "TaskOutput"]),
    (ToolKind::Search, &["Grep", "Glob", "LS"]),
    (ToolKind::Delegate, &["Agent", "Task"]),
    (ToolKind::Todos, &["TodoWrite"]),
    (ToolKind::CreateTask, &["TaskCreate"]),
    (ToolKind::UpdateTask, &["TaskUpdate"]),
    (ToolKind::ShowTasks, &["TaskGet", "TaskList"]),
    (ToolKind::ProposePlan, &["ExitPlanMode"]),
    (ToolKind::Ask, &["AskUserQuestion"]),
    (ToolKind::Load, &["Skill", "ToolSearch"]),
    // Known, so that they are not reported as unrecognised.
    (ToolKind::Other, &["WebFetch", "WebSearch", "LSP", "PowerShell", "Monitor", "KillShell", "KillBash"]),
    (ToolKind::Other, &["TaskStop", "EnterPlanMode", "EnterWorktree", "ExitWorktree"]),
    (ToolKind::Other, &["SendMessage", "TeamCreate", "TeamDelete", "Workflow", "RemoteTrigger", "ScheduleWakeup"]),
    (ToolKind::Other, &["CronCreate", "CronDelete", "CronList", "PushNotification", "SendUserFile", "Artifact"]),
    (ToolKind::Other, &["DesignSync", "ListMcpResourcesTool", "ReadMcpResourceTool", "StructuredOutput"]),
];

/// Under one of these keys, any tool names one file and not a place to search.
pub(crate) const FILE_KEYS: [&str; 2] = ["file_path", "notebook_path"];

/// What the plugin has to know of the rule that a file is read before it is edited.
pub fn read_before_edit() -> serde_json::Value {
    serde_json::json!({
        "read": "Read",
        "edit": "Edit",
        "write": "Write",
        "pathKey": FILE_KEYS[0],
        "refusal": "File has not been read yet",
    })
}

/// Whether a tool of this name comes from an MCP server.
pub(crate) fn is_mcp_tool(name: &str) -> bool {
    name.starts_with("mcp__")
}

/// Whether this is a file in which plan mode keeps a plan, in the default folder for those.
pub(crate) fn is_plan_file(path: &str) -> bool {
    path.contains("/.claude/plans/")
}
