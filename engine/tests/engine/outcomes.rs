//! Protection, the three outcomes, and when a prune is not worth it.

use fjcd_engine::{Action, Compaction, Context, Host, Options, Row, Score, Seen, Setting, Shortfall, Trigger};
use serde_json::json;

use crate::support::*;

fn judged(rows: &[Row], options: Options, keep_call: f64, keep_result: f64) -> Outcome {
    let options = Options { keep_budget: Some(0.0), ..options };
    prune_with(rows, &options, Setting::default(), |_| Some(Score { keep_call, keep_result }))
}

#[test]
fn the_two_scores_choose_between_three_outcomes() {
    let rows = conversation([read("a", 100)]);
    for (call, result, action) in
        [(0.0, 0.5, Action::Keep), (0.5, 0.49, Action::Shorten), (0.49, 0.49, Action::Drop), (1.0, 1.0, Action::Keep)]
    {
        let outcome = judged(&rows, Options::default(), call, result);
        let decision = outcome.decision("a");
        assert_eq!((decision.action, decision.keep_call, decision.keep_result), (action, Some(call), Some(result)));
        assert_eq!(result_in(&outcome.rows, "a").is_some(), action != Action::Drop);
        assert_eq!(input_in(&outcome.rows, "a").is_some(), action != Action::Drop);
    }
}

#[test]
fn a_shortened_result_is_its_head_and_one_note() {
    let rows = conversation([read("a", 100)]);
    let outcome = judged(&rows, Options::default(), 0.9, 0.1);
    let (head, note) = outcome.result("a").rsplit_once('\n').unwrap();
    assert_eq!(head, &filler("a", 100)[..300]);
    let reference = outcome.decision("a").reference.as_ref().unwrap();
    assert_eq!(note, format!("[… 90 lines cut: mcp__fjcd__recall {reference}]"));

    let bare = judged(&rows, Options { truncate_head_chars: 0, ..Options::default() }, 0.9, 0.1);
    assert_eq!(bare.result("a"), format!("[… 100 lines cut: mcp__fjcd__recall {reference}]"));
}

#[test]
fn a_result_that_a_note_would_not_shorten_stays_whole() {
    let outcome = judged(&conversation([bash("a", "ls", "x".repeat(320))]), Options::default(), 0.9, 0.1);
    assert_eq!((outcome.decision("a").action, outcome.result("a").len()), (Action::Keep, 320));
}

#[test]
fn an_emoji_across_the_cut_stays_whole() {
    let rows = conversation([bash("a", "ls", format!("{}😀{}", "x".repeat(299), "y".repeat(900)))]);
    assert!(judged(&rows, Options::default(), 0.9, 0.1).result("a").contains("x😀…\n[… "));
}

#[test]
fn without_the_archive_a_note_offers_nothing_back() {
    let outcome = judged(&conversation([read("a", 100)]), Options { archive: false, ..Options::default() }, 0.9, 0.1);
    assert!(outcome.result("a").contains("lines cut: fjcd ") && !outcome.result("a").contains("recall"));
    assert_eq!(outcome.decision("a").reference, None);
}

#[test]
fn protected_calls_stay_whatever_their_scores() {
    let unanswered = vec![Row::call("open", "Bash", json!({"command": "sleep 9"})), Row::user("Stop.")];
    let loaders = ["Skill", "ToolSearch"].map(|tool| pair(tool, tool, json!({}), filler(tool, 50))).concat();
    let twice = [read("twin", 50), says("Again."), read("twin", 60)].concat();
    let mut rows = [read("first", 50), conversation([unanswered, loaders, twice, read("old", 50)])].concat();
    rows.extend(read("newest", 50));

    let outcome = judged(&rows, Options::default(), 0.0, 0.0);
    let ids: Vec<_> = outcome.pruned.decisions.iter().map(|decision| &*decision.tool_use_id).collect();
    assert_eq!(ids, ["old"]);
    rows.retain(|row| {
        result_in(std::slice::from_ref(row), "old").is_none()
            && !row.tool_uses.iter().any(|call| call.tool_use_id == "old")
    });
    assert_eq!(outcome.rows, rows);
}

#[test]
fn a_reply_that_straddles_the_boundary_keeps_its_inputs() {
    let input = json!({"file_path": "/a", "content": filler("new", 300)});
    let calls = vec![Row::call("a", "Write", input.clone()), Row::call("b", "Bash", json!({"command": "ls"}))];
    let results = vec![Row::result("a", "ok"), Row::result("b", "a")];
    let rows = [vec![Row::user("Go.")], reads("r", 4), calls, results, says("Done.")].concat();
    let options = Options { preserve_recent_messages: 2, ..Options::default() };
    let outcome = prune_with(&rows, &options, Setting::default(), |_| None);
    assert!(input_in(&outcome.rows, "a").is_none_or(|left| *left == input));
    assert_eq!(outcome.result("b"), "a");
}

#[test]
fn thinking_goes_from_the_first_change_on() {
    let think = || says("");
    let rows = conversation([think(), says("Before."), vec![Row::user("Go.")], reads("r", 6), think(), says("After.")]);
    let thoughts: Vec<_> =
        (0..).zip(prune(&rows).rows).filter(|(_, row)| row.is_thinking()).map(|(at, _)| at).collect();
    assert_eq!(thoughts, [1]);
}

#[test]
fn a_row_with_the_users_words_is_left_alone_and_a_routine_reminder_pins_nothing() {
    let rows = conversation([reads("r", 8)]);
    let seen = |at: usize| {
        let reminder = if at == 0 {
            "The user sent a new message: never touch production."
        } else {
            "<total_tokens>900</total_tokens>"
        };
        let beyond = format!("<system-reminder>{reminder}</system-reminder>");
        [Seen::Reply { calls: vec![format!("r{at}")] }, Seen::Result { id: format!("r{at}"), beyond, media: false }]
    };
    // The view does not reach the last call.
    let host = Host { version: "2.1.358".into(), view: (0..7).flat_map(seen).collect() };
    let outcome = prune_with(&rows, &budget(0.0), Setting { host: Some(&host), ..Setting::default() }, |_| None);
    let kept = outcome.pruned.decisions.iter().filter(|decision| decision.action == Action::Keep);
    assert_eq!(kept.map(|decision| &*decision.tool_use_id).collect::<Vec<_>>(), ["r0", "r7"]);
}

#[test]
fn a_cut_under_the_minimum_falls_short_and_rescue_gives_way_before_that() {
    let with_prose = |chars: usize| conversation([says(&"p".repeat(chars)), reads("r", 4)]);
    assert!(matches!(prune(&with_prose(50_000)).pruned.shortfall, Some(Shortfall::TooSmall { .. })));
    assert_eq!(prune(&conversation([says("Hello.")])).pruned.shortfall, Some(Shortfall::NothingToCut));

    let tight = prune(&with_prose(33_000));
    let (before, after) = tight.tool_text();
    assert_eq!(tight.pruned.shortfall, None);
    assert!(after > 0 && after < before / 6, "{after} of {before}");
}

#[test]
fn a_prune_leaves_room_under_the_trigger_or_falls_short() {
    let context = Context {
        tokens: Some(190_000),
        window: 200_000,
        threshold: Some(167_000),
        overhead: 20_000,
        ..Context::default()
    };
    let setting = Setting { trigger: Trigger::Auto, context: Some(&context), ..Setting::default() };
    let with_prose = |chars: usize| {
        prune_with(&conversation([says(&"p".repeat(chars)), reads("r", 20)]), &Options::default(), setting, |_| None)
            .pruned
    };
    let tight = with_prose(45_000);
    assert_eq!(tight.shortfall, None);
    assert!(tight.tokens_after <= 100_000, "{}", tight.tokens_after);
    assert_eq!(with_prose(70_000).shortfall, Some(Shortfall::NoRoom));
}

#[test]
fn an_option_out_of_range_is_named() {
    for (option, value) in [
        ("keepThreshold", json!(1.01)),
        ("keepBudget", json!(-0.1)),
        ("minReductionRatio", json!(2)),
        ("compactAtPercent", json!(0)),
        ("maxStateTokens", json!(0)),
        ("maxRequestTokens", json!(0)),
        ("model", json!(" ")),
        ("baseUrl", json!("http://example.com")),
        ("baseUrl", json!("https://me:pw@example.com")),
        ("neverCut", json!(["a["])),
    ] {
        let options: Options = serde_json::from_value(json!({option: value})).unwrap();
        assert_eq!(Compaction::new(&[], &options, Setting::default()).err().map(|error| error.option), Some(option));
    }
}

#[test]
fn images_weigh_what_they_cost_so_cutting_them_is_worth_a_prune() {
    let look = |at: usize| {
        let mut rows = pair(&format!("s{at}"), "Read", json!({"file_path": format!("/shots/{at}.png")}), "");
        rows[1].tool_results.as_mut().unwrap()[0].record = Some(json!({"type": "image"}));
        [rows, says("The button has moved a little.")].concat()
    };
    let outcome = prune(&conversation((0..30).map(look)));
    assert_eq!(outcome.pruned.shortfall, None);
    assert!(outcome.pruned.tokens_before > 30 * 1_600 && outcome.pruned.tokens_after < 2_000);
    assert!((0..30).all(|at| outcome.result(&format!("s{at}")).starts_with("[… image cut: mcp__fjcd__recall ")));
}
