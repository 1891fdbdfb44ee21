//! The same work is pruned alike, whatever an agent calls its tools.

use fjcd_engine::hosts::{CallKind, Tools, classify};
use fjcd_engine::{Action, Compaction, Options, Pin, Row, Scores, Setting, eval};
use serde_json::{Value, json};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Agent {
    ClaudeCode,
    OpenCode,
    Pi,
    TextEditor,
    /// Only [`descriptions`] explains its tools.
    Own,
}
use Agent::*;

const OTHERS: [Agent; 4] = [OpenCode, Pi, TextEditor, Own];
const EDITOR: &str = "str_replace_based_edit_tool";

fn descriptions() -> Value {
    json!({
        "open_doc": {"kind": "read", "path": "doc"},
        "amend": {"kind": "edit", "path": "doc", "oldText": "was", "newText": "now"},
        "launch": {"kind": "shell", "command": "line"},
        "agenda": {"kind": "todos", "content": "item"},
        "playbook": {"kind": "load"},
    })
}

fn described(tools: Value) -> Tools {
    serde_json::from_value(tools).unwrap()
}

impl Agent {
    fn read(self, id: &str, path: &str, text: &str) -> Vec<Row> {
        let numbered =
            |gutter| (1..).zip(text.lines()).map(|(at, line)| format!("{at}{gutter}{line}\n")).collect::<String>();
        let tagged = format!("<path>{path}</path>\n<type>file</type>\n<content>\n{}</content>", numbered(": "));
        match self {
            ClaudeCode => pair(id, "Read", json!({"file_path": path}), numbered("\t")),
            OpenCode => pair(id, "read", json!({"filePath": path}), tagged),
            Pi => pair(id, "read", json!({"path": path}), text),
            TextEditor => pair(id, EDITOR, json!({"command": "view", "path": path}), numbered(": ")),
            Own => pair(id, "open_doc", json!({"doc": path}), numbered(": ")),
        }
    }

    fn edit(self, id: &str, path: &str, old: &str, new: &str) -> Vec<Row> {
        let (tool, input) = match self {
            ClaudeCode => ("Edit", json!({"file_path": path, "old_string": old, "new_string": new})),
            OpenCode => ("edit", json!({"oldString": old, "newString": new, "filePath": path})),
            Pi => ("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]})),
            TextEditor => (EDITOR, json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new})),
            Own => ("amend", json!({"doc": path, "changes": [{"was": old, "now": new}]})),
        };
        pair(id, tool, input, "Edited.")
    }

    fn run(self, id: &str, command: &str, output: &str) -> Vec<Row> {
        let (tool, input) = match self {
            ClaudeCode => ("Bash", json!({"command": command})),
            OpenCode | Pi => ("bash", json!({"command": command})),
            TextEditor => ("shell", json!({"command": ["bash", "-lc", command]})),
            Own => ("launch", json!({"line": command})),
        };
        pair(id, tool, input, output)
    }

    fn plan(self, id: &str, text: &str) -> Vec<Row> {
        let (tool, input) = match self {
            ClaudeCode => ("TodoWrite", json!({"todos": [{"content": text}]})),
            OpenCode | Pi => ("todowrite", json!({"todos": [{"content": text}]})),
            TextEditor => ("update_plan", json!({"plan": [{"step": text}]})),
            Own => ("agenda", json!({"items": [{"item": text}]})),
        };
        pair(id, tool, input, "Noted.")
    }

    fn load(self, id: &str) -> Vec<Row> {
        let tool = match self {
            ClaudeCode => "Skill",
            Own => "playbook",
            _ => "skill",
        };
        pair(id, tool, json!({"name": "release"}), filler("skill", 20))
    }

    /// Each step reads a file, gets an error that cites a line of an earlier one, and later edits that line.
    fn session(self) -> Vec<Row> {
        let path = |file: usize| format!("/src/part{file}.rs");
        let line = |file: usize, at: usize| format!("    let total = {file} * weight({at}) + rest.len() - offset;");
        let cited = |file: usize| 10 + file * 37 % 80;
        let mut parts = vec![self.load("skill"), self.plan("plan", &filler("plan", 6))];
        for step in 0..70 {
            let text: Vec<String> = (1..=100).map(|at| line(step, at)).collect();
            parts.push(self.read(&format!("read{step}"), &path(step), &text.join("\n")));
            if let Some(file) = step.checked_sub(14) {
                let warning = format!("warning: unused\n --> {}:{}:9", path(file), cited(file));
                parts.push(self.run(&format!("run{step}"), "cargo check", &warning));
            }
            if let Some(file) = step.checked_sub(20) {
                parts.push(self.edit(&format!("edit{step}"), &path(file), &line(file, cited(file)), "    skip();"));
            }
            if step == 20 {
                parts.push(self.run("commit", "git commit -am 'Tidy up'", "[main 1a2b3c4] Tidy up"));
            }
        }
        conversation(parts)
    }

    fn tools(self) -> Tools {
        described(if matches!(self, Own) { descriptions() } else { Value::Null })
    }
}

fn prune_as(rows: &[Row], options: &Options, tools: &Tools, pins: &[Pin]) -> Outcome {
    let setting = Setting { tools: Some(tools), pins, ..Setting::default() };
    let pruned = Compaction::new(rows, options, setting).unwrap().prune(&Scores::new());
    Outcome { rows: pruned.rows(rows).into_iter().cloned().collect(), pruned }
}

fn kept_edit_targets(agent: Agent, pruned_with: &Tools) -> eval::Share {
    let rows = agent.session();
    let mut share = eval::Share::default();
    for cut in eval::cuts(&rows, &agent.tools()) {
        let outcome = prune_as(cut.rows, &Options::default(), pruned_with, &[]);
        share += cut.measure(&outcome.pruned.rows(cut.rows)).edits;
    }
    share
}

#[test]
fn as_many_edit_targets_stay_as_with_claude_codes_names() {
    let percent = |share: eval::Share| share.percent().unwrap();
    let expected = percent(kept_edit_targets(ClaudeCode, &Tools::default()));
    for agent in OTHERS {
        let kept = kept_edit_targets(agent, &agent.tools());
        assert!(kept.of > 20 && percent(kept) >= expected - 5.0, "{agent:?}: {kept:?}, not {expected}%");
    }
    let undescribed = percent(kept_edit_targets(Own, &Tools::default()));
    assert!(undescribed < expected - 15.0, "{undescribed}% with no descriptions, and {expected}% with");
}

#[test]
fn skills_plans_deeds_and_changes_stay_for_the_same_reasons() {
    let reasons = |agent: Agent| {
        let outcome = prune_as(&agent.session(), &budget(0.1), &agent.tools(), &[]);
        assert_eq!(outcome.result("skill"), filler("skill", 20), "{agent:?}");
        ["plan", "commit", "edit29", "run69"]
            .map(|id| outcome.decision(id))
            .map(|it| (it.chars_after >= it.chars_before, it.why.clone()))
    };
    let expected = reasons(ClaudeCode);
    assert_eq!(expected[0], (true, "the current to-do list".into()));
    for agent in OTHERS {
        assert_eq!(reasons(agent), expected, "{agent:?}");
    }
}

#[test]
fn never_cut_and_pins_find_the_path() {
    for agent in OTHERS {
        let rows = agent.session();
        let pins = [Pin::read("src/part5.rs", &rows).unwrap()];
        let outcome =
            prune_as(&rows, &Options { never_cut: vec!["part3.rs".into()], ..budget(0.0) }, &agent.tools(), &pins);
        let kept = outcome.pruned.decisions.iter().filter(|decision| decision.action == Action::Keep);
        let kept: Vec<_> = kept.map(|it| (&*it.tool_use_id, it.target.as_deref().unwrap())).collect();
        let [three, five] = ["/src/part3.rs", "/src/part5.rs"];
        assert_eq!(kept, [("read3", three), ("read5", five), ("edit23", three), ("edit25", five)], "{agent:?}");
    }
}

#[test]
fn a_known_name_counts_in_any_spelling_but_only_with_its_keys() {
    let is_read = |tool: &str, input: Value| matches!(classify(tool, &input).kind, CallKind::ReadFile { .. });
    for tool in ["read_file", "readFile", "ReadFile", "read-file", "READ"] {
        assert!(is_read(tool, json!({"FilePath": "a"})), "{tool}");
        assert!(!is_read(tool, json!({"url": "a"})), "{tool}");
    }
    let whole = json!({"path": "a", "offset": null});
    assert!(matches!(classify("read", &whole).kind, CallKind::ReadFile { is_partial: false, .. }));
    let tools: Tools = serde_json::from_value(json!({"read": {"kind": "other"}})).unwrap();
    assert_eq!(tools.classify("read", &whole).kind, CallKind::Other);
}

#[test]
fn only_tools_that_are_worth_describing_are_reported() {
    let unrecognised = |rows: &[Row], tools: Value| {
        let (options, tools) = (Options::default(), described(tools));
        let setting = Setting { tools: Some(&tools), ..Setting::default() };
        Compaction::new(rows, &options, setting).unwrap().unrecognised_tools().join(" ")
    };
    assert_eq!(unrecognised(&Own.session(), Value::Null), "open_doc amend launch playbook agenda");
    assert_eq!(unrecognised(&Own.session(), descriptions()), "");
    let mut mistyped = descriptions();
    mistyped["amend"]["path"] = "document".into();
    assert_eq!(unrecognised(&Own.session(), mistyped), "amend");

    let quiet = ["WebFetch", "webfetch", "mcp__notes__save"].map(|tool| pair(tool, tool, json!({"url": "a"}), "Page."));
    let odd = [failing("x", "made_up", json!({}), "No such tool."), pair("y", "read", json!({}), "No path.")];
    assert_eq!(unrecognised(&conversation(quiet.into_iter().chain(odd).chain([Pi.session()])), Value::Null), "");
}
