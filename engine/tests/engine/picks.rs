//! The model's picks: how they are found, and what they can and cannot do to a prune.

use fjcd_engine::{Compaction, Judgement, Options, Row, Setting};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const RULES: &str = "# Rules\n\nRefunds must be \"idempotent\", whatever the gateway says.\nNever log a card number.\n\
    Amounts are kept in cents, as integers.\n\nSee the wiki for more.";
const PICKED: &str = "Refunds must be \"idempotent\", whatever the gateway says.\nNever log a card number.\n\
    Amounts are kept in cents, as integers.";

fn numbered(text: &str) -> String {
    text.lines().zip(101..).map(|(line, number)| format!("{number:6}→{line}\n")).collect()
}

/// What each passage of the answer stands for: its call, and its text.
fn found(rows: &[Row], answer: &str) -> Vec<(String, String)> {
    let options = Options::default();
    let passages = Compaction::new(rows, &options, Setting::default()).unwrap().find_picks(answer).passages;
    let text_of = |id: &str, string: Option<usize>| match string {
        Some(at) => fjcd_engine::text::strings(input_in(rows, id).unwrap())[at].1,
        None => result_in(rows, id).unwrap(),
    };
    let quote = |one: fjcd_engine::PickedPassage| {
        (one.tool_use_id.clone(), text_of(&one.tool_use_id, one.input_string)[one.bytes].to_owned())
    };
    passages.into_iter().map(quote).collect()
}

fn with_picks(rows: &[Row], keep_budget: f64, answer: &str, seen_up_to: Option<&str>) -> Outcome {
    let options = budget(keep_budget);
    let compaction = Compaction::new(rows, &options, Setting::default()).unwrap();
    let passages = compaction.find_picks(answer).passages;
    let judgement = Judgement { passages, seen_up_to: seen_up_to.map(Into::into), ..Judgement::default() };
    let pruned = compaction.prune_by(&judgement, || false).unwrap();
    Outcome { rows: pruned.rows(rows).into_iter().cloned().collect(), pruned }
}

fn lines_of(name: &str, first: usize, last: usize) -> String {
    format!("{name} line {first} of plain ... {name} line {last} of plain filler text\n")
}

#[test]
fn a_passage_is_found_however_it_is_copied() {
    let rows = conversation([bash("doc", "cat RULES.md", RULES), reads("r", 3)]);
    for answer in [
        "Refunds must be \"idempotent\", whatever ... kept in cents, as integers.",
        "  refunds  must be idempotent, whatever … kept in cents, as integers.\r\n",
        "Refunds must be \\\"idempotent\\\", whatever ... number.\\nAmounts are kept in cents, as integers.",
        "1. `Refunds must be \"idempotent\"` ... `kept in cents, as integers.`",
        "- 103→Refunds must be \"idempotent\" ... number. 105\tAmounts are kept in cents, as integers.",
        "Refunds must be \"idempotent\", whatever the bank thinks ... kept in cents, as integers.",
        "Refunds must be ... Never log ... in cents, as integers.",
        "Here are my picks:\n\nRefunds must be \"idempotent\" ... kept in cents, as integers.\nAnd that is",
    ] {
        assert_eq!(found(&rows, answer), [("doc".into(), PICKED.into())], "{answer}");
    }
}

#[test]
fn a_quotation_may_run_across_the_lines_of_a_read_and_hold_an_ellipsis() {
    let text = numbered("fn main() {\n    run();\n}\ntest pays ... ok\ntest refunds ... FAILED\nthe end of it all");
    let rows = conversation([pair("read", "Read", json!({"file_path": "/a.rs"}), text)]);
    assert!(found(&rows, "fn main() { run(); }")[0].1.ends_with("103→}"));
    let passage = &found(&rows, "test refunds ... FAILED ... the end of it all")[0].1;
    assert!(passage.starts_with("test refunds") && passage.ends_with("it all"), "{passage}");
}

#[test]
fn the_newest_call_and_the_shortest_span_are_meant() {
    let twice = "begin here\nlong\nway\nbegin here\nshort\nend there";
    let rows = conversation([bash("old", "ls", twice), bash("new", "ls", twice), bash("part", "ls", "begin here")]);
    assert_eq!(found(&rows, "begin here ... end there"), [("new".into(), "begin here\nshort\nend there".into())]);
}

#[test]
fn a_pick_stays_with_its_call_where_the_ranking_would_drop_it() {
    let rows = conversation([reads("r", 30)]);
    assert!(
        !prune_with(&rows, &budget(0.05), Setting::default(), |_| None)
            .rows
            .iter()
            .any(|row| { row.results().iter().any(|result| result.text.contains("r2 line 52 ")) })
    );
    let outcome = with_picks(&rows, 0.05, &lines_of("r2", 50, 54), None);
    let wanted = filler("r2", 54);
    assert!(outcome.result("r2").contains(&wanted[wanted.find("r2 line 50").unwrap()..]));
    assert_eq!(outcome.decision("r2").why, "picked by the model");
}

#[test]
fn with_picks_a_long_history_keeps_no_more_than_a_fixed_size_unless_a_share_is_set() {
    let rows = conversation([reads("r", 250)]);
    let kept = |options: &Options, answer: &str| {
        let compaction = Compaction::new(&rows, options, Setting::default()).unwrap();
        let judgement = Judgement { passages: compaction.find_picks(answer).passages, ..Judgement::default() };
        let pruned = compaction.prune_by(&judgement, || false).unwrap();
        pruned.rows(&rows).into_iter().map(Row::chars).sum::<usize>()
    };
    let answer = lines_of("r2", 50, 54);
    assert!((60_000..72_000).contains(&kept(&Options::default(), &answer)));
    assert!(kept(&Options::default(), "") > 150_000 && kept(&budget(0.25), &answer) > 150_000);
}

#[test]
fn the_first_picks_win_and_records_still_stay() {
    let commit = bash("commit", "git commit -m Fix", "[main 3f2a9c1] Fix");
    let rows = conversation([commit, reads("r", 30)]);
    let answer: String = (0..30).map(|at| lines_of(&format!("r{at}"), 1, 30)).collect();
    let outcome = with_picks(&rows, 0.1, &answer, None);
    assert!(outcome.result("r0").contains("r0 line 30 ") && outcome.result("commit").contains("3f2a9c1"));
    assert!(!result_in(&outcome.rows, "r20").is_some_and(|left| left.contains("r20 line 30 ")));
}

#[test]
fn what_came_after_the_question_is_favoured() {
    let rows = conversation([reads("r", 30)]);
    let answer: String = (0..24).map(|at| lines_of(&format!("r{at}"), 1, 40)).collect();
    let left = |seen| {
        let outcome = with_picks(&rows, 0.25, &answer, seen);
        (24..30).map(|at| outcome.decision(&format!("r{at}")).chars_after).sum::<usize>()
    };
    assert!(left(Some("r23")) > left(None) * 2, "{} against {}", left(Some("r23")), left(None));
}

#[test]
fn an_answer_that_names_nothing_changes_nothing() {
    let rows = conversation([reads("r", 12)]);
    for answer in ["", "ok", "I can't help with that.", " ... \n…\n...", &"zebra ... yak\n".repeat(700_000)] {
        assert_eq!(with_picks(&rows, 0.25, answer, None).rows, prune(&rows).rows);
    }
}

#[test]
fn the_question_has_the_room_and_the_instructions_and_is_not_asked_twice() {
    let rows = conversation([reads("r", 20)]);
    let question = |keep_budget, instructions, answered| {
        let options = budget(keep_budget);
        Compaction::new(&rows, &options, Setting { instructions, ..Setting::default() }).unwrap().question(answered)
    };
    let asked = question(0.25, Some("keep the {lines} schema"), Some("r19")).unwrap();
    assert!(asked.text.starts_with("<fjcd-picks>\n") && asked.text.contains("keep the {lines} schema"));
    assert!(asked.text.contains("about 12500 characters"), "{}", asked.text);
    assert_eq!(asked.seen_up_to.as_deref(), Some("r19"));
    assert!(question(0.25, None, Some("r17")).is_none() && question(0.0, None, None).is_none());
    assert!(question(0.25, None, Some("r5")).is_some() && question(0.25, None, Some("gone")).is_some());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_answer_only_chooses_and_stays_in_the_budget(
        picks in prop::collection::vec((0..12usize, 1..100usize, 1..100usize, "[A-Z…. \\n]{0,12}"), 0..60),
    ) {
        let rows = conversation([reads("r", 12)]);
        let line = |(call, first, last, junk): &(usize, usize, usize, String)| {
            format!("INJECTED{junk}{}", lines_of(&format!("r{call}"), *first, *last))
        };
        let outcome = with_picks(&rows, 0.25, &picks.iter().map(line).collect::<String>(), None);
        let (before, after) = outcome.tool_text();
        prop_assert!(after * 4 <= before);
        prop_assert!(!serde_json::to_string(&outcome.rows).unwrap().contains("INJECTED"));
    }
}
