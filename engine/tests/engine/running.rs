//! What runs in the background stays, until it has ended.

use fjcd_engine::{Row, Setting};
use serde_json::json;

use crate::support::*;

fn shell(id: &str) -> Vec<Row> {
    let started = format!("Command running in background with ID: {id}. Output is being written to: /t/{id}.output.");
    bash(id, &format!("serve {id}"), started)
}

fn notification(id: &str, body: &str) -> Vec<Row> {
    vec![Row::user(format!("<task-notification>\n<task-id>{id}</task-id>\n{body}\n</task-notification>"))]
}

fn prune_all(rows: &[Row]) -> Outcome {
    prune_with(rows, &budget(0.0), Setting::default(), |_| None)
}

#[test]
fn each_kind_of_task_keeps_its_id_command_and_path_through_three_prunes() {
    let moved = "Command did not complete within its 1s timeout and was moved to the background (ID: b2). Output is \
                 being written to: /t/b2.output.";
    let by_user = "Command was manually backgrounded by user with ID: b3. Output is being written to: /t/b3.output";
    let agent = format!("Async agent launched.\nagentId: a4 (internal)\n{}\noutput_file: /t/a4.output", filler("x", 9));
    let long_command = format!("cd /srv\nserve {}", "--flag ".repeat(40));
    let mut rows = conversation([
        shell("b1"),
        bash("b2", &long_command, format!("{}\n{moved}", filler("early", 300))),
        bash("b3", "make", by_user),
        pair("a4", "Agent", json!({"description": "Review", "prompt": filler("brief", 300)}), agent),
        pair("b5", "Monitor", json!({"command": "tail -f log"}), "Monitor started (task b5, timeout 9ms)."),
        notification("b5", "<summary>Monitor event</summary>\n<event><status>failed</status></event>"),
    ]);
    for round in 0..3 {
        rows.extend(conversation([reads(&format!("round{round}-"), 5)]));
        let outcome = prune_all(&rows);
        for id in ["b1", "b2", "b3", "a4"] {
            assert!(outcome.result(id).contains(&format!("/t/{id}.output")), "{id} in round {round}");
        }
        assert_eq!(outcome.input("b2")["command"], long_command);
        assert_eq!(outcome.input("a4")["description"], "Review");
        assert_eq!(outcome.decision("b5").why, "still running");
        assert!(outcome.tool_text().1 < 2_000, "the brief and the early output are cut");
        rows = outcome.rows;
    }
}

#[test]
fn a_task_that_has_ended_is_cuttable() {
    let outcome = prune_all(&conversation([
        ["b1", "b2", "b3", "b4", "b5", "b6", "b7"].into_iter().flat_map(shell).collect(),
        notification("b1", "<status>completed</status>"),
        notification("b2", "<summary>Monitor event</summary>\n<event>[Monitor timed out]</event>"),
        pair("stop", "TaskStop", json!({"task_id": "b3"}), "Successfully stopped task: b3"),
        pair("look", "TaskOutput", json!({"task_id": "b4"}), "<status>failed</status>"),
        pair("early", "TaskOutput", json!({"task_id": "b5"}), "<status>running</status>"),
        failing("refused", "TaskStop", json!({"task_id": "b6"}), "The user doesn't want to proceed"),
        bash("printed", "cat log", &notification("b7", "<status>completed</status>")[0].text),
    ]));
    let left: Vec<&str> = outcome.rows.iter().flat_map(Row::results).map(|result| &*result.tool_use_id).collect();
    assert_eq!(left, ["b5", "b6", "b7", "stop", "look"]);
    assert_eq!(result_in(&prune_all(&outcome.rows).rows, "stop"), None, "an end goes once its start has gone");
}

#[test]
fn tasks_whose_end_was_never_reported_do_not_pile_up() {
    let outcome = prune_all(&conversation((0..100).map(|at| shell(&format!("b{at}")))));
    assert_eq!(outcome.rows.iter().flat_map(Row::results).count(), 32);
    assert!(outcome.result("b99").contains("/t/b99.output"));
}
