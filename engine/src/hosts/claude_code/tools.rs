//! Claude Code's tools, and the keys of their inputs.

use serde_json::Value;

use crate::hosts::call_kind::{CallInfo, CallKind, Change, PlanStep, Replacement, TextKind};
use crate::note::ToolNames;
use crate::text::strings;

const LOADING_TOOLS: [&str; 2] = ["Skill", "ToolSearch"];
/// The first of these that an input has is its path. Only the searching tools use the last.
const PATH_KEYS: [&str; 3] = ["file_path", "notebook_path", "path"];
const OLD_TEXT_KEY: &str = "old_string";

/// What [`check_call`](crate::note::check_call) needs to know of Claude Code.
pub const TOOL_NAMES: ToolNames = ToolNames {
    looking: &["Read", "Grep", "Glob", "LS", "ToolSearch", "AskUserQuestion"],
    editing: &["Edit", "MultiEdit"],
    old_text_key: OLD_TEXT_KEY,
    shell: "Bash",
    command_key: "command",
    path_keys: &PATH_KEYS,
};

/// Says what a call of this tool with this input does. A tool that is not known is [`CallKind::Other`].
pub fn classify<'a>(tool: &str, input: &'a Value) -> CallInfo<'a> {
    let path = path_of(input);
    let file = path.filter(|_| input.get("path").is_none());
    CallInfo { kind: kind_of(tool, input), path, file, target: target_of(input) }
}

fn kind_of<'a>(tool: &str, input: &'a Value) -> CallKind<'a> {
    match tool {
        "Read" => {
            CallKind::ReadFile { is_partial: ["offset", "limit", "pages"].iter().any(|key| input.get(key).is_some()) }
        }
        "Write" => CallKind::ChangeFile(Change::Whole(text(input, "content"))),
        "Edit" => CallKind::ChangeFile(Change::Parts(vec![replacement(input)])),
        "MultiEdit" => {
            let edits = input["edits"].as_array().into_iter().flatten();
            CallKind::ChangeFile(Change::Parts(edits.map(replacement).collect()))
        }
        "NotebookEdit" => {
            CallKind::ChangeFile(Change::Parts(vec![Replacement { old: "", new: text(input, "new_source") }]))
        }
        "Bash" => CallKind::RunCommand { command: text(input, "command") },
        "BashOutput" | "TaskOutput" => CallKind::CommandOutput,
        "Grep" | "Glob" | "LS" => CallKind::Search,
        "Agent" | "Task" => CallKind::Delegate,
        "TodoWrite" => CallKind::Plan(PlanStep::SetTodos { text_key: "content" }),
        "TaskCreate" => CallKind::Plan(PlanStep::CreateTask { text_key: "description" }),
        "TaskUpdate" => CallKind::Plan(match text(input, "status") {
            "completed" | "deleted" => PlanStep::CloseTask { id: text(input, "taskId") },
            _ => PlanStep::UpdateTask,
        }),
        "ExitPlanMode" => CallKind::Plan(PlanStep::Propose { text_key: "plan" }),
        "AskUserQuestion" => CallKind::AskUser,
        _ if LOADING_TOOLS.contains(&tool) => CallKind::Load,
        _ => CallKind::Other,
    }
}

fn text<'a>(input: &'a Value, key: &str) -> &'a str {
    input[key].as_str().unwrap_or_default()
}

fn replacement(edit: &Value) -> Replacement<'_> {
    Replacement { old: text(edit, OLD_TEXT_KEY), new: text(edit, "new_string") }
}

/// The names of the tools whose calls are of the kind [`CallKind::Load`].
pub fn loading_tools() -> impl Iterator<Item = &'static str> {
    LOADING_TOOLS.into_iter()
}

pub(crate) fn path_of(input: &Value) -> Option<&str> {
    PATH_KEYS.iter().find_map(|key| input.get(key)?.as_str())
}

/// Whether this is a file in which plan mode keeps a plan, in the default folder for those.
pub(crate) fn is_plan_file(path: &str) -> bool {
    path.contains("/.claude/plans/")
}

/// What a call with this input is about: its command, pattern, address or path.
pub fn target_of(input: &Value) -> &str {
    let mut keys = ["command", "pattern", "url", "query"].iter().chain(&PATH_KEYS).chain(&["description"]);
    let named = keys.find_map(|key| input.get(key)?.as_str());
    named.or_else(|| strings(input).first().map(|(_, text)| *text)).unwrap_or_default()
}

/// What the string under this key of a call's input is.
pub(crate) fn input_kind(call: &CallKind, key: &str) -> TextKind {
    match (call, key) {
        _ if key.ends_with("path") => TextKind::Path,
        (_, "command" | "pattern") => TextKind::Command,
        (CallKind::ChangeFile(Change::Parts(_)), OLD_TEXT_KEY) => TextKind::Replaced,
        (CallKind::ChangeFile(_), _) => TextKind::Written,
        _ => TextKind::Brief,
    }
}
