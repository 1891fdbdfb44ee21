//! What rescue brings back, and how it reads.

use fjcd_engine::note::Marker;
use fjcd_engine::{Action, Options, Score, Setting};
use serde_json::json;

use crate::support::*;

#[test]
fn typical_scores_delete_everything_and_rescue_fills_the_budget() {
    let rows = conversation([reads("r", 30)]);
    let left = |share| prune_with(&rows, &budget(share), Setting::default(), |_| Some(TYPICAL)).tool_text();
    assert_eq!(left(0.0).1, 0);
    for share in [0.1, 0.25, 0.5] {
        let (before, after) = left(share);
        let filled = after as f64 / (before as f64 * share);
        assert!((0.95..=1.0).contains(&filled), "{filled} of a budget of {share}");
    }
}

#[test]
fn what_jev_keeps_stays_even_over_the_budget() {
    let score = |id: &str| Some(if id < "r5" { Score { keep_call: 0.9, keep_result: 0.9 } } else { TYPICAL });
    let outcome = prune_with(&conversation([reads("r", 10)]), &Options::default(), Setting::default(), score);
    let actions: Vec<_> = outcome.pruned.decisions.iter().map(|decision| decision.action).collect();
    assert_eq!(actions, [[Action::Keep; 5], [Action::Drop; 5]].concat());
}

#[test]
fn scores_under_the_threshold_still_tilt_the_ranking() {
    let rows = conversation([reads("r", 12)]);
    let left = |keep_result: f64| {
        let score = |id: &str| Some(if id == "r6" { Score { keep_call: 0.4, keep_result } } else { TYPICAL });
        prune_with(&rows, &Options::default(), Setting::default(), score).decision("r6").chars_after
    };
    assert!(left(0.45) > left(0.0) + 1_000, "{} against {}", left(0.45), left(0.0));
}

#[test]
fn a_call_stays_behind_each_report() {
    let step = |at: usize| {
        [bash(&format!("b{at}"), &format!("gh pr create -H topic{at}"), filler("out", 80)), says("Opened the PR.")]
            .concat()
    };
    let outcome = long_ago((0..9).map(step));
    for at in 0..9 {
        assert_eq!(outcome.input(&format!("b{at}"))["command"], format!("gh pr create -H topic{at}"));
        assert!(outcome.result(&format!("b{at}")).contains("cut: mcp__fjcd__recall "));
    }
    assert!(outcome.rows.iter().all(|row| !row.text.contains('…')), "a note stands in prose");
}

#[test]
fn the_trail_of_changed_files_stays() {
    let change = |at: usize| {
        let input = json!({"file_path": format!("/src/changed{at}.rs"), "content": filler("code", 40)});
        pair(&format!("w{at}"), "Write", input, "File created")
    };
    let outcome = long_ago((0..20).map(change));
    for at in 0..20 {
        assert_eq!(outcome.input(&format!("w{at}"))["file_path"], format!("/src/changed{at}.rs"));
    }
}

#[test]
fn a_long_input_keeps_its_keys_and_says_that_fjcd_cut_it() {
    let input = json!({"file_path": "/big.txt", "content": filler("new", 900), "mode": 3});
    let outcome = long_ago([pair("w", "Write", input, "File created")]);
    let left = outcome.input("w");
    assert_eq!(left.as_object().unwrap().keys().collect::<Vec<_>>(), ["file_path", "content", "mode"]);
    assert!(left["content"].as_str().unwrap().contains(" lines cut by fjcd: mcp__fjcd__recall "), "{left}");
    assert_eq!((&left["mode"], outcome.result("w")), (&json!(3), "File created"));
}

#[test]
fn the_verdict_and_first_error_of_a_long_log_stay_until_it_is_run_again() {
    let log = format!("{}\nerror: no such table\n{}\n3 failed, 41 passed", filler("one", 200), filler("two", 200));
    let failed = bash("t", "cargo test --all | tail -500", log);
    let outcome = long_ago([failed.clone()]);
    assert!(
        outcome.result("t").ends_with("\n3 failed, 41 passed")
            && outcome.result("t").contains("\nerror: no such table\n")
    );
    assert_eq!(outcome.decision("t").why, "the newest verdict");
    let mended = long_ago([failed, bash("again", "cargo test", "44 passed")]);
    assert!(result_in(&mended.rows, "t").is_none_or(|text| !text.contains("3 failed")));
}

#[test]
fn what_a_user_said_through_a_tool_stays_whole() {
    let answer = format!("User has answered your questions:\n{}", filler("answer", 12));
    let refusal = format!("The user doesn't want to proceed with this tool use. They said:\n{}", filler("no", 12));
    let outcome = long_ago([
        pair("q", "AskUserQuestion", json!({"questions": [{"question": "Which?"}]}), &answer),
        failing("x", "Bash", json!({"command": "git push -f"}), &refusal),
    ]);
    assert_eq!([outcome.result("q"), outcome.result("x")], [answer, refusal]);
}

#[test]
fn the_current_plan_and_to_do_list_stay_and_older_ones_go() {
    let todos = |name: &str| json!({"todos": [{"content": filler(name, 10), "status": "pending"}]});
    let plan = json!({"plan": filler("plan", 20)});
    let outcome = long_ago([
        pair("old", "TodoWrite", todos("old"), "ok"),
        pair("plan", "ExitPlanMode", plan.clone(), "Approved."),
        pair("new", "TodoWrite", todos("new"), "ok"),
    ]);
    assert_eq!([outcome.input("plan"), outcome.input("new")], [&plan, &todos("new")]);
    assert_ne!(outcome.decision("old").action, Action::Keep);
}

#[test]
fn a_read_of_a_file_that_changed_says_so() {
    let edit = json!({"file_path": "/src/a.txt", "old_string": "x", "new_string": "y"});
    let outcome = long_ago([read("a", 50), says("Seen."), read("b", 50), says("Seen."), pair("e", "Edit", edit, "ok")]);
    assert!(outcome.result("a").contains("file changed since") && !outcome.result("b").contains("changed"));
}

#[test]
fn the_markers_keep_line_numbers_true() {
    let line = |at: usize| {
        format!(
            "    let value = compute({}, input);",
            if at.is_multiple_of(90) { format!("wanted{at}") } else { at.to_string() }
        )
    };
    let source: Vec<String> = (0..600).map(line).collect();
    let outcome = steered(&conversation([bash("a", "cat lib.rs", source.join("\n"))]), "keep wanted");
    let (mut at, mut gaps) = (0, 0);
    for left in outcome.result("a").lines() {
        match Marker::read(left) {
            Some(marker) => (at, gaps) = (at + marker.lines, gaps + 1),
            None => {
                assert_eq!(left, source[at]);
                at += 1;
            }
        }
    }
    assert!(at == source.len() && gaps > 2, "{at} lines, {gaps} gaps");
}

#[test]
fn instructions_bring_in_what_they_name_and_let_go_of_what_they_dismiss() {
    let old =
        bash("m", "./run", format!("{}\napplied migration 0042 to the ledger\n{}", filler("a", 90), filler("b", 90)));
    let rows = conversation([old, reads("r", 20), bash("w", "webpack", filler("dist/bundle_a.js", 20))]);
    let has_migration =
        |outcome: &Outcome| result_in(&outcome.rows, "m").is_some_and(|text| text.contains("applied migration"));
    let (plain, wished) = (prune(&rows), steered(&rows, "keep the migration details, drop the webpack output"));
    assert!(!has_migration(&plain) && has_migration(&wished));
    let [before, after] = [plain, wished].map(|outcome| outcome.decision("w").chars_after);
    assert!(after < before / 2, "{after} against {before}");
}

#[test]
fn never_cut_takes_tool_names_and_path_globs() {
    let rows = conversation([pair("m", "mcp__db__query", json!({}), filler("rows", 100)), reads("r", 12)]);
    let options: Options =
        serde_json::from_value(json!({"neverCut": "mcp__db__*, src/r{0,1}.txt", "keepBudget": 0})).unwrap();
    let outcome = prune_with(&rows, &options, Setting::default(), |_| None);
    let kept = outcome.pruned.decisions.iter().filter(|decision| decision.action == Action::Keep);
    assert_eq!(kept.map(|decision| &*decision.tool_use_id).collect::<Vec<_>>(), ["m", "r0", "r1"]);
}

#[test]
fn never_cut_takes_a_folder_however_it_is_written() {
    let read = |id, path| pair(id, "Read", json!({"file_path": path}), filler(id, 100));
    let rows = conversation([read("in", "/home/ann/docs/a/b.md"), read("out", "/home/ann/docs2/b.md"), reads("r", 12)]);
    for folder in ["docs", "docs/", "./docs", "/home/ann/docs", "docs/**"] {
        let options: Options = serde_json::from_value(json!({"neverCut": folder, "keepBudget": 0})).unwrap();
        let outcome = prune_with(&rows, &options, Setting::default(), |_| None);
        let kept = outcome.pruned.decisions.iter().filter(|decision| decision.action == Action::Keep);
        assert_eq!(kept.map(|decision| &*decision.tool_use_id).collect::<Vec<_>>(), ["in"], "{folder}");
    }
}
