//! Whatever a tool printed, and however often it is cut, its reference goes on leading to the original.

#![no_main]

use fjcd_engine::note::{Earlier, Marker};
use fjcd_engine::{Compaction, Options, Reference, Row, Scores, Setting};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (line, marker) in text.split('\n').filter_map(|line| Some((line, Marker::read(line)?))) {
        assert_eq!(marker.write(), line);
    }

    let (command, output) = text.split_once('\0').unwrap_or(("make", text));
    let mut rows = vec![
        Row::user("Build it."),
        Row::call("t1", "Bash", json!({"command": command})),
        Row::result("t1", output),
        Row::assistant("It builds."),
    ];
    // No tool sees its call's id, but a fuzzer watches comparisons and so learns the seal.
    if Earlier::find(&rows[1].tool_uses[0], rows[2].results().first()).is_some() {
        return;
    }
    let original = Reference::of_call(&rows[1].tool_uses[0], rows[2].results().first());
    let whole = rows.clone();
    let options =
        Options { preserve_recent_messages: 1, keep_budget: Some(0.7), min_reduction_ratio: 0.0, ..Options::default() };
    for _ in 0..3 {
        let pruned = Compaction::new(&rows, &options, Setting::default()).unwrap().prune(&Scores::new());
        rows = pruned.rows(&rows).into_iter().cloned().collect();
        let Some(call) = rows.iter().flat_map(|row| &row.tool_uses).next() else { return };
        let earlier = Earlier::find(call, rows.iter().flat_map(Row::results).next());
        assert_eq!(earlier.and_then(|earlier| earlier.reference), (rows != whole).then_some(original));
    }
});
