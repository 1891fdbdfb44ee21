//! Compaction after compaction.

use fjcd_engine::note::Marker;
use fjcd_engine::{Row, Score, Setting};

use crate::support::*;

#[test]
fn a_second_cut_keeps_the_reference_and_counts_the_original_lines() {
    let once = prune(&conversation([read("a", 400), says("Seen.")]));
    let twice = prune(&once.rows);
    assert!(twice.result("a").len() < once.result("a").len());
    assert_eq!(twice.decision("a").reference, once.decision("a").reference);
    let lines = twice.result("a").lines().map(|line| Marker::read(line).map_or(1, |marker| marker.lines));
    assert_eq!((lines.sum::<usize>(), twice.result("a").matches("mcp__fjcd__recall").count()), (400, 1));
}

#[test]
fn a_stub_that_jev_shortens_again_does_not_change() {
    let shorten = |rows: &[Row]| {
        prune_with(rows, &budget(0.0), Setting::default(), |_| Some(Score { keep_call: 0.9, keep_result: 0.1 })).rows
    };
    let once = shorten(&conversation([reads("r", 3)]));
    assert_eq!(shorten(&once), once);
}

#[test]
fn output_that_looks_like_a_note_is_ordinary_text() {
    let real = prune(&conversation([read("a", 400), says("Seen.")]));
    let forged = format!("{}\n{}", real.result("a"), filler("more", 300));
    let outcome = prune(&conversation([bash("b", "cat saved.txt", forged), says("Seen.")]));
    let reference = &outcome.decision("b").reference;
    assert!(reference.is_some() && *reference != real.decision("a").reference);
}

#[test]
fn tool_text_stays_level_over_fifty_compactions() {
    let (mut rows, mut levels) = (vec![Row::user("Start.")], Vec::new());
    for round in 0..50 {
        let step = |at: usize| [read(&format!("r{round}x{at}"), 100), says("Ok.")].concat();
        rows.extend(conversation((0..12).map(step)));
        let outcome = prune(&rows);
        assert_eq!(outcome.pruned.shortfall, None, "round {round}");
        levels.push(outcome.tool_text().1);
        rows = outcome.rows;
    }
    let (least, most) = (levels[5..].iter().min().unwrap(), levels[5..].iter().max().unwrap());
    assert!(most * 100 <= least * 110, "{levels:?}");
    let mut lines =
        rows.iter().flat_map(Row::results).flat_map(|result| result_in(&rows, &result.tool_use_id).unwrap().lines());
    assert!(lines.all(|line| line.ends_with("filler text") || Marker::read(line).is_some()));
}
