//! Inputs that are ranked more coarsely to keep time and memory linear still come back true.

use fjcd_engine::note::Marker;
use fjcd_engine::{Compaction, Options, Score, Setting};
use serde_json::json;

use crate::support::*;

/// Checks that what is left is the source's lines, with markers that count the rest. Returns the number of gaps.
fn gaps_in(left: &str, source: &[String]) -> usize {
    let mut at = 0;
    let mut gaps = 0;
    for line in left.lines() {
        if let Some(marker) = Marker::read(line) {
            at += marker.lines;
            gaps += 1;
        } else {
            assert!(source[at].starts_with(line.trim_end_matches('…')), "line {at} is {line}");
            at += 1;
        }
    }
    assert_eq!(at, source.len());
    gaps
}

#[test]
fn very_short_lines_keep_their_numbers_through_two_prunes() {
    let source: Vec<String> = (1..=5_000).map(|at| if at % 7 == 6 { String::new() } else { at.to_string() }).collect();
    let rows = conversation([bash("a", "seq 5000", source.join("\n")), says("Counted.")]);
    for head in 0..12 {
        let options = Options { truncate_head_chars: 100 + head, ..budget(0.25) };
        let call_matters = |_: &str| Some(Score { keep_call: 0.9, keep_result: 0.1 });
        let once = prune_with(&rows, &options, Setting::default(), call_matters);
        assert!(gaps_in(once.result("a"), &source) > 0);
    }
    let once = prune(&rows);
    let twice = prune(&once.rows);
    assert!(gaps_in(once.result("a"), &source) > 0);
    assert!(gaps_in(twice.result("a"), &source) > 0);
    assert!(twice.result("a").len() < once.result("a").len() / 2);
}

#[test]
fn each_of_many_strings_stays_in_its_place_when_a_long_one_is_cut() {
    let mut values: Vec<String> = (0..500).map(|at| format!("v{at}")).collect();
    values[300] = filler("long", 2_000);
    let insert = pair("a", "mcp__table__insert", json!({"values": values}), "Inserted.");
    let outcome = prune(&conversation([insert, says("Inserted them.")]));

    let input = &outcome.rows.iter().find_map(|row| row.tool_uses.first()).unwrap().input;
    let left: Vec<String> = serde_json::from_value(input["values"].clone()).unwrap();
    assert!(left[300].contains("cut by fjcd"), "{}", left[300]);
    assert_eq!((&left[..300], &left[301..]), (&values[..300], &values[301..]));
    assert_eq!(outcome.pruned.decisions[0].chars_after, input.to_string().chars().count() + "Inserted.".len());
}

#[test]
fn a_prune_that_is_cancelled_on_the_way_gives_up() {
    let rows = conversation([reads("a", 3)]);
    let options = budget(0.25);
    let compaction = Compaction::new(&rows, &options, Setting::default()).unwrap();
    let was_asked = std::cell::Cell::new(false);
    assert!(compaction.prune_by(&Default::default(), || was_asked.replace(true)).is_none());
}
