//! Any text is refused, or read into rows that can be pruned without losing a prompt or reply.

#![no_main]

use fjcd_engine::{Compaction, Options, Row, Scores, Setting, formats};

fn prose<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    // A rebuilt reply has its texts joined by blank lines.
    rows.into_iter().flat_map(|row| row.text.split('\n')).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    drop(formats::transcript::histories(text));
    drop(formats::requests::read(text));
    let Ok(input) = formats::read(text) else { return };
    let options = Options { preserve_recent_messages: 1, ..Options::default() };
    let pruned = Compaction::new(&input.rows, &options, Setting::default()).unwrap().prune(&Scores::new());
    assert_eq!(prose(pruned.rows(&input.rows)), prose(&input.rows));
    if let Some(messages) = input.array {
        let array = serde_json::to_string(&messages.pruned(&input.rows, &pruned.slots)).unwrap();
        if let Ok(again) = formats::messages(&array) {
            assert_eq!(prose(&again.rows), prose(&input.rows));
        }
    }
});
