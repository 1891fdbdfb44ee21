//! Any text is refused as a prune's record, or undone without a panic.

#![no_main]

use fjcd_engine::Row;
use fjcd_engine::undo::PruneRecord;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(record) = serde_json::from_str::<PruneRecord>(text) else { return };
    let rows = [
        Row::user("Build it."),
        Row::assistant("Building «é»."),
        Row::call("t1", "Bash", json!({"command": "make"})),
        Row::result("t1", "ok"),
        Row::assistant("It builds."),
    ];
    drop(record.undo(&rows, None, |_| Ok((json!({"command": "ls"}), "a.rs".into()))));
});
