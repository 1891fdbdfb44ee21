//! Any answer, on any tool text, only chooses among lines that are there, inside the budget.

#![no_main]

use fjcd_engine::note::Marker;
use fjcd_engine::{Compaction, Judgement, Options, Row, Setting};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (answer, output) = text.split_once('\0').unwrap_or((text, text));
    let rows = [
        Row::user("Build it."),
        Row::call("t1", "Write", json!({"file_path": "/a.txt", "content": output})),
        Row::result("t1", output.repeat(4)),
        Row::assistant("It builds."),
    ];
    let options = Options { preserve_recent_messages: 1, keep_budget: Some(0.5), ..Options::default() };
    let compaction = Compaction::new(&rows, &options, Setting::default()).unwrap();
    let judgement = Judgement { passages: compaction.find_picks(answer).passages, ..Judgement::default() };
    let pruned = compaction.prune_by(&judgement, || false).unwrap();
    assert!(pruned.decisions[0].chars_after * 2 <= pruned.decisions[0].chars_before);
    for result in pruned.rows(&rows).iter().flat_map(|row| row.results()) {
        let mut kept = result.text.split('\n').filter(|line| Marker::read(line).is_none());
        assert!(kept.all(|line| rows[2].results()[0].text.contains(line.trim_matches('…'))));
    }
});
