//! Reads a call by its tool's kind and the keys of its input.

use serde_json::Value;

use super::call_kind::{CallInfo, CallKind, Change, InputKeys, PlanStep, Replacement};
use super::claude_code::tools::{FILE_KEYS, is_mcp_tool};
use super::description::{ToolDescription, Tools};
use super::tool_kind::ToolKind;
use super::vocabulary::{
    self, COMMAND_KEYS, CONTENT_KEYS, FIRST_LINE_KEYS, NEW_TEXT_KEYS, OLD_TEXT_KEYS, PATH_KEYS, PATTERN_KEYS,
    RANGE_KEYS, TODO_KEYS,
};
use crate::text::{strings, values_under};

/// Says what a call of this tool with this input does. A tool that is not known is [`CallKind::Other`].
pub fn classify<'a>(tool: &str, input: &'a Value) -> CallInfo<'a> {
    let fields = Fields { input, described: None };
    if let Some(kind) = vocabulary::kind_in_claude_code(tool) {
        return CallInfo { is_claude_codes: true, ..fields.call(kind) };
    }
    match vocabulary::kind_of(tool).and_then(|kind| fields.confirm(kind)) {
        Some(kind) => fields.call(kind),
        None => CallInfo { is_recognised: is_mcp_tool(tool), ..fields.call(ToolKind::Other) },
    }
}

impl Tools {
    /// Like [`classify()`], with these descriptions.
    pub fn classify<'a>(&self, tool: &str, input: &'a Value) -> CallInfo<'a> {
        let Some(description) = self.0.get(tool) else { return classify(tool, input) };
        let fields = Fields { input, described: Some(description) };
        match fields.confirm(description.kind) {
            Some(kind) => fields.call(kind),
            None => CallInfo { is_recognised: false, ..fields.call(ToolKind::Other) },
        }
    }
}

/// What a call with this input is about, whatever its tool: its command, pattern, address or path.
pub fn target_of(input: &Value) -> &str {
    let mut keys = ["command", "pattern", "url", "query"].iter().chain(&FILE_KEYS).chain(&["path", "description"]);
    let named = keys.find_map(|key| input.get(key)?.as_str());
    named.or_else(|| strings(input).first().map(|(_, text)| *text)).unwrap_or_default()
}

/// A key as the input spells it, and its string.
type Field<'a> = (&'a str, &'a str);

/// A call's input, and where to look in it.
#[derive(Clone, Copy)]
struct Fields<'a, 'd> {
    input: &'a Value,
    described: Option<&'d ToolDescription>,
}

impl<'a, 'd> Fields<'a, 'd> {
    /// The kind of this call, if its input is that of such a tool. A `read` may as well take an address.
    fn confirm(self, kind: ToolKind) -> Option<ToolKind> {
        let has_path = self.path().is_some();
        let fits = match kind {
            ToolKind::TextEditor => {
                return self.confirm(match self.input["command"].as_str()? {
                    "view" => ToolKind::Read,
                    "create" => ToolKind::Write,
                    _ => ToolKind::Edit,
                });
            }
            ToolKind::Read => has_path,
            ToolKind::Write => has_path && self.content().is_some(),
            ToolKind::Edit => has_path && self.parts().any(|part| part.new_text().is_some()),
            ToolKind::Shell => self.command().is_some(),
            ToolKind::Search => {
                let has_pattern = values_under(self.input, PATTERN_KEYS).next().is_some();
                self.described.is_some() || has_path || has_pattern || strings(self.input).is_empty()
            }
            _ => true,
        };
        fits.then_some(kind)
    }

    fn call(self, tool: ToolKind) -> CallInfo<'a> {
        let (path_key, path) = self.path().unzip();
        let mut keys = InputKeys::default();
        let mut file = FILE_KEYS.iter().find_map(|key| self.input.get(key)?.as_str());
        file = file.filter(|_| self.input.get("path").is_none());
        let mut target = None;
        let kind = self.call_kind(tool);
        match kind {
            CallKind::ReadFile { .. } | CallKind::ChangeFile(_) => {
                keys.path = path_key;
                keys.old_text = self.parts().find_map(Self::old_text).map(|(key, _)| key);
                file = path;
                target = path;
            }
            CallKind::RunCommand { .. } => (keys.command, target) = self.command().unzip(),
            _ => {}
        }
        CallInfo {
            kind,
            path,
            file,
            target: target.unwrap_or_else(|| target_of(self.input)),
            keys,
            first_line: if tool == ToolKind::Read { self.first_line() } else { 1 },
            is_claude_codes: false,
            is_recognised: true,
        }
    }

    fn call_kind(self, tool: ToolKind) -> CallKind<'a> {
        let text = |field: Option<Field<'a>>| field.map_or("", |(_, text)| text);
        match tool {
            ToolKind::Read => CallKind::ReadFile { is_partial: values_under(self.input, RANGE_KEYS).next().is_some() },
            ToolKind::Write => CallKind::ChangeFile(Change::Whole(text(self.content()))),
            ToolKind::Edit => {
                let parts = self.parts().filter(|part| part.old_text().or(part.new_text()).is_some());
                let parts = parts.map(|part| Replacement { old: text(part.old_text()), new: text(part.new_text()) });
                CallKind::ChangeFile(Change::Parts(parts.collect()))
            }
            ToolKind::Shell => CallKind::RunCommand { command: text(self.command()) },
            ToolKind::CommandOutput => CallKind::CommandOutput,
            ToolKind::Search => CallKind::Search,
            ToolKind::Delegate => CallKind::Delegate,
            ToolKind::Todos => {
                let item = self.parts().find_map(|item| item.string(|tool| &tool.content, TODO_KEYS));
                CallKind::Plan(PlanStep::SetTodos { text_key: item.map_or("content", |(key, _)| key) })
            }
            ToolKind::CreateTask => CallKind::Plan(PlanStep::CreateTask { text_key: "description" }),
            ToolKind::UpdateTask => CallKind::Plan(match self.input["status"].as_str() {
                Some("completed" | "deleted") => {
                    PlanStep::CloseTask { id: self.input["taskId"].as_str().unwrap_or_default() }
                }
                status => PlanStep::UpdateTask {
                    id: self.input["taskId"].as_str().unwrap_or_default(),
                    sets_status: status.is_some(),
                },
            }),
            ToolKind::ShowTasks => CallKind::Plan(PlanStep::ShowTasks),
            ToolKind::ProposePlan => CallKind::Plan(PlanStep::Propose { text_key: "plan" }),
            ToolKind::Ask => CallKind::AskUser,
            ToolKind::Load => CallKind::Load,
            ToolKind::Other | ToolKind::TextEditor => CallKind::Other,
        }
    }

    /// The objects in the input's lists, such as the parts of an edit, and then the input itself.
    fn parts(self) -> impl Iterator<Item = Self> {
        let lists = self.input.as_object().into_iter().flat_map(|fields| fields.values().filter_map(Value::as_array));
        lists.flatten().chain([self.input]).map(move |input| Self { input, ..self })
    }

    fn path(self) -> Option<Field<'a>> {
        self.string(|tool| &tool.path, PATH_KEYS)
    }

    fn content(self) -> Option<Field<'a>> {
        self.string(|tool| &tool.content, CONTENT_KEYS)
    }

    fn old_text(self) -> Option<Field<'a>> {
        self.string(|tool| &tool.old_text, OLD_TEXT_KEYS)
    }

    fn new_text(self) -> Option<Field<'a>> {
        self.string(|tool| &tool.new_text, NEW_TEXT_KEYS)
    }

    /// A string, or the script of a list such as `["bash", "-lc", "make"]`.
    fn command(self) -> Option<Field<'a>> {
        self.values(|tool| &tool.command, COMMAND_KEYS).find_map(|(key, value)| {
            let script = match value.as_array().map(Vec::as_slice) {
                Some([_, flag, script]) if flag == "-c" || flag == "-lc" => script,
                _ => value,
            };
            Some((key, script.as_str()?))
        })
    }

    fn first_line(self) -> usize {
        let number = |value: &Value| value.get(0).unwrap_or(value).as_u64();
        let first = values_under(self.input, FIRST_LINE_KEYS).find_map(|(_, value)| number(value));
        first.unwrap_or(1).clamp(1, u32::MAX.into()) as usize
    }

    fn string(self, key_in: fn(&ToolDescription) -> &Option<String>, usual: &'d [&str]) -> Option<Field<'a>> {
        self.values(key_in, usual).find_map(|(key, value)| Some((key, value.as_str()?)))
    }

    /// What stands under the described key, or if none is described under the usual ones.
    fn values(
        self,
        key_in: fn(&ToolDescription) -> &Option<String>,
        usual: &'d [&str],
    ) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let described = self.described.and_then(|tool| key_in(tool).as_deref());
        let own = described.and_then(|key| self.input.as_object()?.get_key_value(key));
        let usual = values_under(self.input, if described.is_some() { &[] } else { usual });
        own.map(|(key, value)| (key.as_str(), value)).into_iter().chain(usual)
    }
}
