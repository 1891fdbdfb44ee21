//! A pruned history has to read true: what was done stays on record, and no cut misleads.

use fjcd_engine::{Options, Row, Score, Setting};
use serde_json::json;

use crate::support::*;

fn replies_with(id: &str, command: &str, last_line: &str) -> Vec<Row> {
    bash(id, command, format!("{}\n{last_line}", filler(id, 60)))
}

#[test]
fn a_deed_keeps_its_verb_and_the_line_that_confirms_it() {
    let message = format!(
        "git add -A && git commit -m \"$(cat <<'EOF'\nFix the retry\n\n{}\nEOF\n)\" && git push",
        filler("why", 60)
    );
    let hooks = filler("hook", 40);
    let outcome = long_ago([
        bash(
            "commit",
            &message,
            format!("{hooks}\n[main 3f2a9c1] Fix the retry\n{hooks}\n   11aa..3f2a  main -> main"),
        ),
        replies_with("pr", "gh pr create --fill", "https://example.com/shop/pull/7"),
        replies_with("add", "cd web && pnpm add zod", "added 1 package in 2s"),
        replies_with("migrate", "bin/rails db:migrate", "== 20260101 AddOrders: migrated"),
    ]);
    let command = outcome.input("commit")["command"].as_str().unwrap();
    for words in ["git commit", "\nFix the retry\n", "git push", "cut by fjcd"] {
        assert!(command.contains(words), "{command}");
    }
    for (id, line) in [
        ("commit", "[main 3f2a9c1] Fix the retry"),
        ("commit", "main -> main"),
        ("pr", "/pull/7"),
        ("add", "added 1 package"),
        ("migrate", "AddOrders: migrated"),
    ] {
        assert!(outcome.result(id).contains(line), "{}", outcome.result(id));
        assert_eq!(outcome.decision(id).why, "what was done");
    }
}

#[test]
fn what_explains_later_commands_stays() {
    let refused = format!("{}\nerror: the hook is broken", filler("hook", 60));
    let outcome = long_ago([
        bash("move", "cd ../other && ls", filler("file", 60)),
        bash("rename", "sed -i 's/old/new/' bench.rs && cat bench.rs", filler("code", 60)),
        failing("first", "Bash", json!({"command": "git commit -m Rename"}), refused),
        bash("second", "git commit --no-verify -m Rename", "[main 3f2a9c1] Rename"),
    ]);
    assert_eq!(outcome.decision("move").why, "it changed the working folder");
    assert_eq!(outcome.decision("rename").why, "what was done");
    assert!(outcome.result("first").ends_with("error: the hook is broken"));
}

#[test]
fn a_failure_is_not_hidden_by_a_pipe_or_by_another_part_passing() {
    let noise = filler("noise", 60);
    let outcome = long_ago([
        bash("push", "git push 2>&1 | tail -99", format!("error: failed to push some refs\n{noise}")),
        bash("api", "pytest tests/api", format!("{noise}\n2 failed, 9 passed")),
        bash("web", "pytest tests/web", format!("{noise}\n12 passed\nShell cwd was reset to /shop")),
        bash("script", "./deploy.sh staging", format!("{noise}\nLive at https://example.com/s")),
        bash("look", "git stash list", noise.clone()),
    ]);
    assert!(outcome.result("push").contains("error: failed to push"));
    assert!(outcome.result("api").contains("2 failed, 9 passed"));
    assert!(outcome.result("web").contains("12 passed"));
    assert!(outcome.result("script").contains("Live at"));
    assert_ne!(outcome.decision("look").why, "what was done");
}

#[test]
fn a_short_input_is_whole_or_its_call_is_gone() {
    let command = |at: usize| format!("grep -rn 'needle{at}' {}", "src/some/folder ".repeat(at));
    let step = |at: usize| [bash(&format!("c{at}"), &command(at), filler("hit", 50)), says("Looked.")].concat();
    let outcome = prune(&conversation((0..25).map(step)));
    for at in 0..25 {
        assert_eq!(outcome.input(&format!("c{at}"))["command"], command(at));
    }
}

#[test]
fn at_most_one_call_in_six_has_a_shortened_input() {
    let script = |at: usize| {
        bash(&format!("s{at}"), &format!("python3 - <<EOF\n{}\nEOF", filler(&format!("name_{at}_x"), 60)), "ok")
    };
    let outcome = prune(&conversation((0..60).map(script)));
    let inputs: Vec<String> =
        outcome.rows.iter().flat_map(|row| &row.tool_uses).map(|call| call.input.to_string()).collect();
    let shortened = inputs.iter().filter(|input| input.contains("cut by fjcd")).count();
    assert!(inputs.len() > 6 && shortened * 6 <= inputs.len(), "{shortened} of {}", inputs.len());
}

#[test]
fn the_run_behind_a_claim_stays_and_a_mended_failure_is_no_open_error() {
    let outcome = long_ago([
        failing("missing", "Bash", json!({"command": "pytest"}), "pytest: command not found"),
        bash("help", "uv run pytest --help", filler("option", 50)),
        replies_with("run", "uv run pytest -q", "40 passed in 1.2s"),
        says("All 40 tests pass."),
    ]);
    assert!(outcome.result("run").ends_with("\n40 passed in 1.2s"));
    assert_eq!(outcome.decision("run").why, "the newest verdict");
    assert_eq!(input_in(&outcome.rows, "help"), None);
    assert_ne!(outcome.decision("missing").why, "an unresolved error");
}

#[test]
fn a_command_that_was_found_to_work_stays() {
    let working = "DATABASE_URL=postgres://localhost/dev ./manage.py loaddata seed";
    let outcome = long_ago([
        failing("first", "Bash", json!({"command": "./manage.py loaddata seed"}), "no database"),
        bash("second", working, filler("row", 60)),
    ]);
    assert_eq!(outcome.input("second")["command"], working);
    assert_eq!(outcome.decision("second").why, "a command that worked");
}

#[test]
fn what_a_prompt_points_to_outranks_what_can_be_read_again() {
    let issue = format!("title: Refunds fail\n{}", filler("issue", 15));
    let spec = filler("spec", 15);
    let outcome = long_ago([
        vec![Row::user("Work on issue 47.")],
        bash("issue", "gh issue view 47", &issue),
        vec![Row::user("Follow SPEC.md.")],
        pair("spec", "Read", json!({"file_path": "/shop/SPEC.md"}), &spec),
    ]);
    assert_eq!([outcome.result("issue"), outcome.result("spec")], [issue, spec]);
    assert_eq!(outcome.decision("issue").why, "it states the task");
}

#[test]
fn a_subagents_conclusions_stay() {
    let conclusion = "## Conclusion\nThe lock is taken twice in the retry loop.\nMove it out.";
    let report = format!("{}\n{conclusion}\n\n## Files\n{}", filler("seen", 200), filler("file", 60));
    let outcome = long_ago([pair("agent", "Agent", json!({"prompt": "Find the hang."}), &report)]);
    assert!(outcome.result("agent").contains(conclusion) && outcome.result("agent").len() < report.len() / 2);
}

#[test]
fn no_marker_is_longer_than_what_it_hides() {
    let listing: Vec<String> =
        (0..400).map(|at| if at % 2 == 0 { format!("src/wanted/part_{at}.rs") } else { "-".into() }).collect();
    let rows = conversation([
        bash("short", "git branch --show-current", "main"),
        says("Fine."),
        bash("list", "ls", listing.join("\n")),
    ]);
    let outcome = steered(&rows, "keep wanted");
    assert_eq!(outcome.result("short"), "main");
    assert!(
        outcome.result("list").contains("cut") && !outcome.result("list").contains("[… 1 line"),
        "{}",
        outcome.result("list")
    );
}

#[test]
fn a_long_line_is_cut_in_marked_pieces() {
    let order = |at: usize| json!({"id": format!("order_{at:05}"), "note": "x ".repeat(60)});
    let line = json!((0..60).map(order).collect::<Vec<_>>()).to_string();
    let once = prune(&conversation([pair("m", "mcp__shop__orders", json!({}), &line)]));
    for left in [once.result("m"), prune_with(&once.rows, &budget(0.6), Setting::default(), |_| None).result("m")] {
        assert!(left.matches("order_").count() >= 4 && left.contains(" characters cut"), "{left}");
        let mut chars = 0;
        for part in left.lines() {
            if let Some(marker) = part.strip_prefix("[… ") {
                chars += marker.split(' ').next().unwrap().parse::<usize>().unwrap();
                continue;
            }
            let piece = part.trim_matches('…');
            assert!(part.len() > piece.len() && line[chars..].starts_with(piece), "{part}");
            chars += piece.len();
        }
        assert_eq!(chars, line.len());
    }
}

#[test]
fn a_head_that_ends_inside_a_line_says_so() {
    let config = format!("timeout_ms = 30000\n{}", filler("rest", 50));
    let options = Options { truncate_head_chars: 15, ..budget(0.0) };
    let shorten = |_: &str| Some(Score { keep_call: 0.9, keep_result: 0.1 });
    let outcome = prune_with(&conversation([bash("c", "cat app.toml", config)]), &options, Setting::default(), shorten);
    assert!(outcome.result("c").starts_with("timeout_ms = 30…\n[… 50 lines cut"), "{}", outcome.result("c"));
}

#[test]
fn the_reasons_are_true() {
    let status = |at: usize| bash(&format!("s{at}"), "git status", filler(&format!("modified_{at}"), 30));
    let outcome = prune(&conversation((0..20).flat_map(|at| [status(at), read(&format!("r{at}"), 60)])));
    for decision in &outcome.pruned.decisions {
        assert!(decision.tool != "Bash" || decision.why != "likely to be edited", "{decision:?}");
        let is_bare = result_in(&outcome.rows, &decision.tool_use_id).is_some_and(|text| text.lines().count() == 1);
        assert!(!is_bare || decision.why != "names likely to be used", "{decision:?}");
    }
}

#[test]
fn old_deeds_age_out_oldest_first() {
    let mut rows = conversation([]);
    for round in 0..30 {
        let commit = |at: usize| {
            bash(&format!("c{round}-{at}"), &format!("git commit -m 'Step {round} {at}'"), "[main 3f2a9c1] Step")
        };
        rows.extend(conversation((0..5).map(commit).chain([reads(&format!("r{round}-"), 6)])));
        rows = prune(&rows).rows;
    }
    let is_left = |round: usize| input_in(&rows, &format!("c{round}-0")).is_some();
    assert!((25..30).all(is_left));
    assert!((0..10).filter(|round| is_left(*round)).count() < 3);
}
