//! What a replay takes the later calls to have needed.

use fjcd_engine::eval;
use serde_json::json;

use crate::support::*;

#[test]
fn an_edit_in_several_parts_has_a_target_like_any_other() {
    let part = |line: usize| json!({"old_string": format!("r0 line {line} of plain filler text"), "new_string": "x"});
    let edit = pair("e", "MultiEdit", json!({"file_path": "/src/r0.txt", "edits": [part(3), part(9)]}), "ok");
    let later = (0..10).map(|at| bash(&format!("b{at}"), "ls", ""));
    let rows = conversation([reads("r", 33), edit].into_iter().chain(later));
    let cuts = eval::cuts(&rows, &Default::default());
    let targets: Vec<Vec<&str>> = cuts[0].edits.iter().map(|edit| edit.iter().copied().collect()).collect();
    assert_eq!(targets, [["r0 line 3 of plain filler text", "r0 line 9 of plain filler text"]]);
}
