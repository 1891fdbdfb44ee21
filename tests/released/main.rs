//! The notes that each release wrote into people's conversations are still recognised.

use fjcd_engine::Row;
use fjcd_engine::note::{DroppedLine, Earlier, Marker, RESTORED, SEARCHABLE};

/// For each release, the conversations that it pruned.
const PRUNED: &[&str] =
    &[include_str!("0.1.0/pruned.json"), include_str!("0.2.0/pruned.json"), include_str!("0.3.0/pruned.json")];

fn pruned_conversations() -> Vec<Vec<Row>> {
    PRUNED.iter().flat_map(|json| serde_json::from_str::<Vec<Vec<Row>>>(json).unwrap()).collect()
}

#[test]
fn released_notes_are_recognised() {
    for rows in pruned_conversations() {
        let mut notes = 0;
        for call in rows.iter().flat_map(|row| &row.tool_uses) {
            let result = rows.iter().flat_map(Row::results).find(|result| result.tool_use_id == call.tool_use_id);
            let text = format!("{} {}", call.input, result.unwrap().text);
            let reference = text.split_once(": mcp__fjcd__recall ").map(|(_, rest)| rest[..12].to_owned());
            let has_note = reference.is_some() || text.contains(": fjcd ");

            let found = Earlier::find(call, result);
            assert_eq!(found.is_some(), has_note, "{text}");
            assert_eq!(found.and_then(|note| note.reference).map(|found| found.to_string()), reference);
            notes += usize::from(has_note);
        }
        assert!(notes > 0);
    }
}

#[test]
fn released_gap_markers_are_recognised() {
    for rows in pruned_conversations() {
        let mut markers = 0;
        for result in rows.iter().flat_map(Row::results) {
            for line in result.text.lines().filter(|line| line.starts_with("[… ")) {
                assert!(
                    Marker::read(line).is_some() || DroppedLine::read(line, &result.tool_use_id).is_some(),
                    "{line}"
                );
                markers += 1;
            }
        }
        assert!(markers > 0);
    }
}

#[test]
fn the_rows_that_fjcd_adds_open_as_in_the_first_release() {
    assert_eq!(RESTORED, "[fjcd restored what Claude Code had attached at this point]");
    assert_eq!(SEARCHABLE, "[fjcd archived the conversation before this summary.");
}
