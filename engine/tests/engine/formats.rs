//! Rows, events, and transcripts as Claude Code really writes them.

use fjcd_engine::Row;
use fjcd_engine::formats::{self, MAX_MESSAGES, ReadError, transcript};
use serde_json::{Value, json};

use crate::support::*;

fn line(kind: &str, uuid: &str, parent: &str, content: Value) -> Value {
    let parent = Some(parent).filter(|parent| !parent.is_empty());
    json!({"type": kind, "uuid": uuid, "parentUuid": parent, "message": {"id": &uuid[..1], "content": content}})
}

fn prompt(uuid: &str, parent: &str) -> Value {
    line("user", uuid, parent, json!(uuid))
}

/// Lines whose uuids start with the same letter are one reply.
fn call(uuid: &str, parent: &str) -> Value {
    line("assistant", uuid, parent, json!([{"type": "tool_use", "id": uuid, "name": "Bash", "input": {}}]))
}

fn result(uuid: &str, of: &str) -> Value {
    line(
        "user",
        uuid,
        of,
        json!([{"type": "tool_result", "tool_use_id": of, "content": [{"type": "text", "text": "x"}]}]),
    )
}

pub fn text_of(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn outline(rows: &[Row]) -> String {
    let name = |row: &Row| match (row.tool_uses.first(), row.results().first()) {
        (Some(call), _) => format!("{}?", call.tool_use_id),
        (_, Some(result)) => format!("{}!", result.tool_use_id),
        _ => row.text.clone(),
    };
    rows.iter().map(name).collect::<Vec<_>>().join(" ")
}

fn check(lines: &[Value], expected: &str) {
    assert_eq!(outline(&formats::read(&text_of(lines)).unwrap().rows), expected);
}

#[test]
fn parallel_results_are_found_on_side_branches_and_ahead_of_their_calls() {
    let progress = json!({"type": "progress", "uuid": "g", "parentUuid": "r2"});
    let lines = [
        prompt("p", ""),
        call("a1", "p"),
        result("r1", "a1"),
        result("r2", "a2"),
        call("a2", "a1"),
        progress,
        prompt("q", "g"),
    ];
    check(&lines, "p a1? a2? a1! a2! q");
}

#[test]
fn a_rewound_branch_a_sidechain_and_unknown_lines_are_left_out() {
    let mut side = prompt("side", "");
    side["isSidechain"] = true.into();
    let unknown = json!({"type": "next-year", "data": [1]});
    check(
        &[
            prompt("p", ""),
            call("a", "p"),
            result("r", "a"),
            prompt("gone", "r"),
            call("b", "gone"),
            side,
            unknown,
            prompt("q", "r"),
        ],
        "p a? a! q",
    );
}

#[test]
fn the_live_history_follows_the_last_boundary_with_its_preserved_segment() {
    let segment = json!({"preservedSegment": {"headUuid": "a", "tailUuid": "r", "anchorUuid": "summary"}});
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "uuid": "b", "compactMetadata": segment});
    let lines = [
        prompt("old", ""),
        call("a", "old"),
        result("r", "a"),
        boundary,
        prompt("summary", "b"),
        prompt("q", "summary"),
    ];
    check(&lines, "summary a? a! q");
    let histories = transcript::histories(&text_of(&lines)).unwrap();
    assert_eq!(histories.iter().map(|rows| outline(rows)).collect::<Vec<_>>(), ["old a? a!", "summary a? a! q"]);
}

#[test]
fn line_ends_blank_lines_and_half_a_last_line_change_nothing() {
    let clean = text_of(&[prompt("p", ""), call("a", "p"), result("r", "a")]);
    let rows = formats::read(&clean).unwrap().rows;
    for saved in [clean.replace('\n', "\r\n"), format!("\n \n{}", clean.replace('\n', "\n\n")), clean.trim_end().into()]
    {
        let input = formats::read(&saved).unwrap();
        assert_eq!((&input.rows, input.skipped_lines), (&rows, vec![]));
    }
    let cut_off = formats::read(&format!("{clean}{{\"type\":\"assis")).unwrap();
    assert_eq!((cut_off.rows, cut_off.skipped_lines), (rows, vec![4]));
}

#[test]
fn rows_and_events_keep_fields_that_fjcd_does_not_know() {
    let rows = json!([{"role": "user", "text": "Hi", "toolUses": [], "handle": "h1"}]);
    let event = formats::read(&json!({"trigger": "auto", "instructions": "x", "messages": rows}).to_string()).unwrap();
    assert_eq!(json!(event.rows), rows);
    assert_eq!(formats::read(&format!("{rows:#}")).unwrap().rows, event.rows);
}

#[test]
fn a_messages_array_comes_back_in_its_own_shape() {
    let picture =
        json!({"role": "user", "content": [{"type": "image", "source": {}}, {"type": "text", "text": "See."}]});
    let step = |at: usize| {
        let id = format!("t{at}");
        [
            json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "Bash", "input": {}}]}),
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": filler(&id, 100)}]}),
        ]
    };
    let talk = ["assistant", "user"].repeat(3).into_iter().map(|role| json!({"role": role, "content": "Fine."}));
    let before: Vec<Value> = [picture].into_iter().chain((0..10).flat_map(step)).chain(talk).collect();
    let input = formats::read(&json!(before).to_string()).unwrap();
    let after = input.array.unwrap().pruned(&input.rows, &prune(&input.rows).pruned.slots);

    assert!(after.windows(2).all(|pair| pair[0].role != pair[1].role));
    assert!(json!(after).to_string().len() < json!(before).to_string().len() / 3);
    assert_eq!(json!([after[..1], after[after.len() - 6..]]), json!([before[..1], before[before.len() - 6..]]));
}

#[test]
fn half_a_surrogate_pair_is_mended_and_a_whole_one_is_not() {
    let input = formats::read(r#"[{"role": "user", "text": "\ud83d \ud83d\ude00 \ude00 \\ud83d"}]"#).unwrap();
    assert_eq!(input.rows[0].text, "\u{fffd} 😀 \u{fffd} \\ud83d");
}

#[test]
fn bad_input_names_its_cause() {
    let deep = format!(r#"[{{"role": "user", "text": "", "x": {}{}}}]"#, "[".repeat(200), "]".repeat(200));
    for (input, cause) in [
        (" \n", "the input is empty"),
        ("Dear diary", "this is not a Claude Code transcript"),
        (r#"[{"role": "robot", "text": ""}]"#, "messages[0].role: unknown variant `robot`"),
        (r#"[{"role": "user", "content": 3}]"#, "messages[0]: content must be a string or an array"),
        (r#"{"messages": 3}"#, "messages: invalid type"),
        (&deep, "nested deeper than the limit of 128"),
    ] {
        let error = formats::read(input).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let many = format!("[{}]", vec![r#"{"role":"user","text":""}"#; MAX_MESSAGES + 1].join(","));
    assert!(matches!(formats::read(&many), Err(ReadError::TooManyMessages)));
}
