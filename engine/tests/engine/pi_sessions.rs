//! pi's session files: the tree, compactions, edits and further roles.

use fjcd_engine::formats::{self, requests, transcript};
use fjcd_engine::hosts::user_rows;
use serde_json::{Value, json};

use crate::formats::text_of;

/// Without the entries' ids, which open those of the calls.
fn outline(rows: &[fjcd_engine::Row]) -> String {
    let whole = crate::formats::outline(rows);
    whole.split(' ').map(|word| word.rsplit(':').next().unwrap()).collect::<Vec<_>>().join(" ")
}

/// A file in which each entry follows the one before, unless it names its parent. Its id is its position.
fn file(entries: impl IntoIterator<Item = Value>) -> String {
    let mut lines = vec![json!({"type": "session", "version": 3, "id": "s", "cwd": "/"})];
    for (at, mut entry) in entries.into_iter().enumerate() {
        entry["id"] = at.to_string().into();
        entry["timestamp"] = "2026-01-01T00:00:00.000Z".into();
        if entry.get("parentId").is_none() {
            entry["parentId"] = json!(at.checked_sub(1).map(|parent| parent.to_string()));
        }
        lines.push(entry);
    }
    text_of(&lines)
}

fn message(message: Value) -> Value {
    json!({"type": "message", "message": message})
}

fn prompt(text: &str) -> Value {
    message(json!({"role": "user", "content": [{"type": "text", "text": text}]}))
}

fn call(id: &str) -> Value {
    let content = json!([{"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": "ls"}}]);
    let usage = json!({"input": 1, "cacheRead": 20, "cacheWrite": 300, "output": 7});
    message(json!({"role": "assistant", "content": content, "usage": usage}))
}

fn result(id: &str) -> Value {
    message(json!({"role": "toolResult", "toolCallId": id, "content": [{"type": "text", "text": "whole"}]}))
}

fn compaction(summary: &str, first_kept: &str) -> Value {
    json!({"type": "compaction", "summary": summary, "firstKeptEntryId": first_kept})
}

fn edit(target: &str, replacement: Value) -> Value {
    json!({"type": "context_edit", "targetId": target, "replacement": replacement})
}

fn live(text: &str) -> String {
    outline(&formats::read(text).unwrap().rows)
}

#[test]
fn only_the_newest_branch_is_live() {
    let back = json!({"type": "branch_summary", "parentId": "2", "summary": "tried"});
    let gone = [prompt("gone"), edit("0", Value::Null), compaction("unused", "3")];
    let entries = [prompt("p"), call("a"), result("a")].into_iter().chain(gone).chain([back, prompt("q")]);
    assert_eq!(live(&file(entries)), "p a? a! tried q");
}

#[test]
fn the_last_compaction_leads_what_it_kept() {
    let start = [prompt("p"), call("a"), result("a"), compaction("one", "1"), prompt("q")];
    let with = |last: Value| file(start.clone().into_iter().chain([last, prompt("r")]));
    assert_eq!(live(&with(compaction("two", "1"))), "two a? a! q r");
    assert_eq!(live(&with(compaction("two", "5"))), "two r");
    let histories = transcript::histories(&with(compaction("two", "4"))).unwrap();
    assert_eq!(histories.iter().map(|rows| outline(rows)).collect::<Vec<_>>(), ["p a? a!", "one a? a! q", "two q r"]);
    assert_eq!(outline(&transcript::first_messages(&with(prompt("s")), 2).unwrap()), "p a?");
}

#[test]
fn the_newest_edit_holds_and_a_replay_sees_what_the_model_saw() {
    let calls = [prompt("p"), call("a"), result("a"), call("b"), result("b")];
    let edits =
        [edit("2", Value::Null), edit("2", json!({"content": "cut"})), edit("3", Value::Null), edit("4", Value::Null)];
    let text = file(calls.into_iter().chain(edits).chain([compaction("sum", "0")]));
    let rows = formats::read(&text).unwrap().rows;
    assert_eq!((&*outline(&rows), &*rows[3].results()[0].text), ("sum p a? a!", "cut"));
    let histories = transcript::histories(&text).unwrap();
    assert_eq!((&*outline(&histories[0]), &*histories[0][2].results()[0].text), ("p a? a! b? b!", "whole"));
    assert_eq!(histories[1], rows);
}

#[test]
fn further_roles_are_read_as_pi_sends_them() {
    let mut aborted = call("a");
    aborted["message"]["stopReason"] = "aborted".into();
    let text = file([
        message(json!({"role": "system", "content": "", "sections": {"preamble": "Help."}})),
        message(json!({"role": "user", "content": "typed"})),
        aborted,
        message(json!({"role": "bashExecution", "command": "pwd", "output": "/"})),
        message(json!({"role": "bashExecution", "command": "env", "output": "", "excludeFromContext": true})),
        json!({"type": "custom_message", "content": "injected"}),
        json!({"type": "custom", "data": {}}),
        message(json!({"role": "nextYear", "content": "unsent"})),
    ]);
    let rows = formats::read(&text).unwrap().rows;
    assert_eq!(outline(&rows), "typed $ pwd\n/ injected");
    assert_eq!(rows.iter().filter_map(user_rows::typed).collect::<Vec<_>>(), ["typed"]);
}

#[test]
fn each_reply_with_usage_is_a_request() {
    let text = file([
        prompt("p"),
        call("a"),
        result("a"),
        compaction("sum", "0"),
        prompt("q"),
        call("b"),
        result("b"),
        call("c"),
    ]);
    let requests = requests::read(&text).unwrap();
    let seen = requests.iter().map(|one| (outline(&one.new_rows), one.turn_ended_after, one.follows_compaction));
    let expected = [("p".into(), Some(0), false), ("a? a! q".into(), Some(2), true), ("b? b!".into(), None, false)];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    assert_eq!((requests[0].usage.context, requests[0].usage.output), (321, 7));
}

#[test]
fn half_a_last_line_is_skipped_and_another_version_is_refused() {
    let clean = file([prompt("p"), call("a"), result("a")]);
    let input = formats::read(&format!("\n{}{{\"type\":\"mess", clean.replace('\n', "\r\n"))).unwrap();
    assert_eq!((&*outline(&input.rows), input.skipped_lines), ("p a? a!", vec![6]));
    for (text, cause) in [
        (clean.replace("\"version\":3,", ""), "version 1; open it in pi"),
        (clean.replace("\"version\":3", "\"version\":4"), "version 4; update fjcd"),
        (clean.split_once('\n').unwrap().1.into(), "the whole session file"),
        (clean.replace("parentId", "event"), "no session entry follows"),
    ] {
        let error = formats::read(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
