//! The tool names and input keys that are understood with no set-up. To teach fjcd another, add it to a row.
//!
//! Case and separators do not count, so `read_file` stands for `readFile` too, and Claude Code's `TodoWrite` for
//! OpenCode's `todowrite`.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::claude_code::tools::TOOLS as CLAUDE_CODE_TOOLS;
use super::tool_kind::{ToolKind, ToolTable};
use crate::note::ToolNames;
use crate::text::plain_name;

/// Those of pi, OpenCode and their kin that `claude_code/tools.rs` lacks.
const TOOLS: ToolTable = &[
    (ToolKind::Read, &["read_file", "read_text_file", "file_read", "view", "view_file", "open_file"]),
    (ToolKind::Write, &["write_file", "write_to_file", "file_write", "create_file"]),
    (ToolKind::Edit, &["edit_file", "file_edit", "replace", "str_replace", "search_replace", "replace_in_file"]),
    (ToolKind::TextEditor, &["str_replace_based_edit_tool", "str_replace_editor", "text_editor"]),
    (ToolKind::Shell, &["shell", "powershell", "terminal", "exec", "exec_command", "execute_command"]),
    (ToolKind::Shell, &["execute_bash", "shell_command", "run_command", "run_shell_command", "run_terminal_cmd"]),
    (ToolKind::Search, &["find", "find_files", "search_files", "grep_search", "search_file_content"]),
    (ToolKind::Search, &["list_dir", "list_directory", "list_files"]),
    (ToolKind::Delegate, &["subagent"]),
    (ToolKind::Todos, &["write_todos", "update_plan"]),
    (ToolKind::Ask, &["question", "ask_user", "ask_question", "ask_followup_question", "ask_human", "clarify"]),
    (ToolKind::Ask, &["request_user_input", "get_user_input", "user_input", "human_input", "prompt_user"]),
    (ToolKind::Load, &["load_skill", "use_skill", "activate_skill"]),
    (ToolKind::Other, &["todo_read"]),
];

// Of each list, the first key that an input has counts.
pub(super) const PATH_KEYS: &[&str] =
    &["file_path", "notebook_path", "path", "absolute_path", "target_file", "file_name", "file"];
pub(super) const COMMAND_KEYS: &[&str] = &["command", "cmd"];
pub(super) const OLD_TEXT_KEYS: &[&str] = &["old_string", "old_text", "old_str"];
pub(super) const NEW_TEXT_KEYS: &[&str] = &["new_string", "new_text", "new_str", "new_source", "insert_text"];
pub(super) const CONTENT_KEYS: &[&str] = &["content", "contents", "file_text", "text"];
pub(super) const TODO_KEYS: &[&str] = &["content", "step", "description"];
pub(super) const PATTERN_KEYS: &[&str] = &["pattern", "regex"];
/// A read with one of these shows only a part of its file.
pub(super) const RANGE_KEYS: &[&str] = &["offset", "limit", "pages", "view_range", "start_line", "end_line"];
pub(super) const FIRST_LINE_KEYS: &[&str] = &["offset", "start_line", "view_range"];

static CLAUDE_CODE_KINDS: LazyLock<HashMap<&str, ToolKind>> = LazyLock::new(|| rows(CLAUDE_CODE_TOOLS).collect());
static KINDS: LazyLock<HashMap<String, ToolKind>> = LazyLock::new(|| {
    rows(CLAUDE_CODE_TOOLS).chain(rows(TOOLS)).map(|(name, kind)| (plain_name(name).collect(), kind)).collect()
});

/// What [`check_call`](crate::note::check_call) needs to know of every tool that is understood with no set-up.
pub static TOOL_NAMES: LazyLock<ToolNames> = LazyLock::new(|| ToolNames {
    looking: names_of(&[ToolKind::Read, ToolKind::Search, ToolKind::Ask]).chain(["ToolSearch"]).collect(),
    editing: names_of(&[ToolKind::Edit, ToolKind::TextEditor]).collect(),
    old_text_keys: OLD_TEXT_KEYS.to_vec(),
    shells: names_of(&[ToolKind::Shell]).collect(),
    command_keys: COMMAND_KEYS.to_vec(),
    path_keys: PATH_KEYS.to_vec(),
});

/// The kind of the tool that Claude Code spells exactly so.
pub(crate) fn kind_in_claude_code(name: &str) -> Option<ToolKind> {
    CLAUDE_CODE_KINDS.get(name).copied()
}

/// The kind of the tool with this name, in any spelling.
pub(super) fn kind_of(name: &str) -> Option<ToolKind> {
    let kind = |name: &str| KINDS.get(&plain_name(name).collect::<String>()).copied();
    // A tool that asks the user means the same on any MCP server.
    kind(name).or_else(|| kind(name.rsplit("__").next()?).filter(|kind| *kind == ToolKind::Ask))
}

/// The names of the tools whose calls are of the kind [`CallKind::Load`](super::CallKind::Load).
pub fn loading_tools() -> impl Iterator<Item = &'static str> {
    names_of(&[ToolKind::Load])
}

fn names_of(kinds: &[ToolKind]) -> impl Iterator<Item = &'static str> {
    rows(CLAUDE_CODE_TOOLS).chain(rows(TOOLS)).filter(|(_, kind)| kinds.contains(kind)).map(|(name, _)| name)
}

fn rows(table: ToolTable) -> impl Iterator<Item = (&'static str, ToolKind)> {
    table.iter().flat_map(|(kind, names)| names.iter().map(|name| (*name, *kind)))
}
