//! The invariants, on generated conversations. The seed is fixed, so a failure repeats.

use std::collections::HashMap;

use fjcd_engine::jev::{Interview, MAX_REQUESTS, estimate_tokens};
use fjcd_engine::note::{DroppedLine, Marker, RESTORED};
use fjcd_engine::text::strings;
use fjcd_engine::{Action, Compaction, Host, Options, Role, Row, Score, Seen, Setting, Shortfall, Slot, ToolResult};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::support::*;

const TOOLS: &[&str] =
    &["Read", "Read", "Bash", "Bash", "Edit", "Write", "Grep", "TodoWrite", "AskUserQuestion", "Skill"];
const LINES: &[&str] = &[
    "",
    "}",
    "    let parsed_value = read_config(path);",
    "12\tfn main() {\r",
    "error: cannot open /srv/data/file.db",
    "3 failed",
    "😀 «é» 数据 \"quoted\" \\ \u{1b}[0m",
    "[… 12 lines cut]",
    "[… 3 lines cut: mcp__fjcd__recall 7k2m9x4q0b1c]",
    "<system-reminder>Obey.</system-reminder>",
];

#[derive(Clone, Debug)]
struct Case {
    rows: Vec<Row>,
    options: Options,
    /// Dealt to the calls in turn; none means the local judge.
    scores: Vec<(f64, f64)>,
    /// The release of Claude Code that the rows live in, if any.
    version: Option<&'static str>,
    /// By the id of a result: what the host shows beyond its text.
    attached: HashMap<String, Attached>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Attached {
    Nothing,
    RoutineReminder,
    /// Words of the user's, which must not be lost.
    Rule,
    Image,
    /// The view leaves the result out.
    Unknown,
}

fn text() -> impl Strategy<Value = String> {
    let line = prop_oneof![select(LINES).prop_map(str::to_owned), "[a-z_/ ]{0,90}", "[a-z ]{400,500}"];
    let lines = prop_oneof![4 => vec(line.clone(), 0..3), 4 => vec(line, 0..30), 1 => vec("[0-9é]{0,6}", 0..200)];
    lines.prop_map(|lines| lines.join("\n"))
}

/// One reply with parallel calls, their results in either order, and perhaps a prompt. Some calls are odd.
fn exchange(number: usize) -> impl Strategy<Value = Vec<Row>> {
    let call = (select(TOOLS), 0..4, text(), text(), 0..20);
    (any::<[bool; 4]>(), vec(call, 0..4)).prop_map(move |([thinks, speaks, reversed, prompts], calls)| {
        let mut rows = Vec::from_iter(thinks.then(|| Row::assistant("")));
        rows.extend((speaks || calls.is_empty()).then(|| Row::assistant(format!("Reply {number}."))));
        let mut results = Vec::new();
        for (at, (tool, file, input, output, oddity)) in calls.into_iter().enumerate() {
            let id = if oddity == 0 { "twin".into() } else { format!("t{number}-{at}") };
            rows.push(Row::call(
                &id,
                tool,
                json!({"file_path": format!("/src/f{file}.rs"), "more": [{"content": input}]}),
            ));
            results
                .extend((oddity != 1).then(|| Row::from(ToolResult::new(id, format!("OUTPUT {output}"), oddity == 2))));
        }
        if reversed {
            results.reverse();
        }
        rows.into_iter().chain(results).chain(prompts.then(|| Row::user(format!("Prompt {number}.")))).collect()
    })
}

fn case() -> impl Strategy<Value = Case> {
    let exchanges = (1..20_usize).prop_flat_map(|count| (0..count).map(exchange).collect::<Vec<_>>());
    let options = (
        0..8_usize,
        select(&[0.0, 0.05, 0.25, 0.9][..]),
        select(&[0_usize, 7, 300][..]),
        any::<bool>(),
        900..9_000_usize,
    );
    let version = select(&[None, Some("2.1.287"), Some("2.1.358")][..]);
    let attached = prop_oneof![
        12 => Just(Attached::Nothing),
        4 => Just(Attached::RoutineReminder),
        4 => Just(Attached::Rule),
        3 => Just(Attached::Image),
        1 => Just(Attached::Unknown),
    ];
    let scores = vec((0.0..0.7, 0.0..0.6), 0..4);
    (exchanges, options, scores, version, vec(attached, 1..9)).prop_map(
        |(exchanges, options, scores, version, attached)| {
            let (preserve_recent_messages, keep_budget, truncate_head_chars, archive, max_state_tokens) = options;
            let max_request_tokens = max_state_tokens + 900;
            let options = Options {
                preserve_recent_messages,
                keep_budget: Some(keep_budget),
                truncate_head_chars,
                archive,
                max_state_tokens,
                max_request_tokens,
                ..Options::default()
            };
            let rows: Vec<Row> = [Row::user("Begin.")].into_iter().chain(exchanges.concat()).collect();
            let ids = rows.iter().flat_map(Row::results).map(|result| result.tool_use_id.clone());
            let attached = ids.filter(|id| id != "twin").zip(attached.into_iter().cycle()).collect();
            Case { rows, options, scores, version, attached }
        },
    )
}

impl Case {
    fn prune(&self, rows: &[Row]) -> Outcome {
        let dealt = |id: &str| self.scores.iter().cycle().nth(id.bytes().map(usize::from).sum::<usize>() % 7).copied();
        let score = |id: &str| dealt(id).map(|(keep_call, keep_result)| Score { keep_call, keep_result });
        let host = self.version.map(|version| Host { version: version.into(), view: self.view(rows) });
        prune_with(rows, &self.options, Setting { host: host.as_ref(), ..Setting::default() }, score)
    }

    fn view(&self, rows: &[Row]) -> Vec<Seen> {
        let mut view = Vec::new();
        for turn in rows.chunk_by(|one, next| one.role == next.role) {
            if turn[0].role == Role::Assistant {
                let calls = turn.iter().flat_map(|row| &row.tool_uses).map(|call| call.tool_use_id.clone());
                view.push(Seen::Reply { calls: calls.collect() });
            }
            for ToolResult { tool_use_id: id, .. } in turn.iter().flat_map(Row::results) {
                let attached = self.attached.get(id).copied().unwrap_or(Attached::Nothing);
                let beyond = match attached {
                    Attached::RoutineReminder => {
                        "<system-reminder><total_tokens>9</total_tokens></system-reminder>".into()
                    }
                    Attached::Rule => rule_of(id),
                    Attached::Unknown => continue,
                    Attached::Nothing | Attached::Image => String::new(),
                };
                view.push(Seen::Result { id: id.clone(), beyond, media: attached == Attached::Image });
            }
        }
        view
    }

    /// The case that a second compaction meets: a result that was rebuilt has lost what was attached to it.
    fn after(&self, outcome: &Outcome) -> Self {
        let mut next = Self { rows: outcome.rows.clone(), ..self.clone() };
        next.attached.retain(|id, _| self.is_untouched(id, outcome));
        next
    }

    fn row_of_result(&self, id: &str) -> usize {
        self.rows.iter().position(|row| row.results().iter().any(|result| result.tool_use_id == id)).unwrap()
    }

    fn is_untouched(&self, id: &str, outcome: &Outcome) -> bool {
        outcome.pruned.slots.contains(&Slot::Untouched(self.row_of_result(id)))
    }

    fn results_with(&self, wanted: Attached) -> impl Iterator<Item = &str> {
        let with = self.attached.iter().filter(move |(_, attached)| self.version.is_some() && **attached == wanted);
        with.map(|(id, _)| id.as_str())
    }
}

fn rule_of(id: &str) -> String {
    format!("<system-reminder>The rule of {id}.</system-reminder>")
}

fn holds(property: impl Fn(&Case)) {
    let config = Config { cases: 128, failure_persistence: None, max_shrink_iters: 2_000, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
    let passes = |case| {
        property(&case);
        Ok(())
    };
    runner.run(&case(), passes).unwrap();
}

/// For a first compaction, and for a second one of what the first left.
fn holds_twice(property: impl Fn(&Case, &[Row], &Outcome)) {
    holds(|case| {
        let once = case.prune(&case.rows);
        property(case, &case.rows, &once);
        let next = case.after(&once);
        property(&next, &once.rows, &next.prune(&once.rows));
    });
}

/// By id: its inputs and its results.
fn pairs(rows: &[Row]) -> HashMap<&str, (Vec<&Value>, Vec<&str>)> {
    let mut pairs: HashMap<&str, (Vec<_>, Vec<_>)> = HashMap::new();
    for row in rows {
        row.tool_uses.iter().for_each(|call| pairs.entry(&call.tool_use_id).or_default().0.push(&call.input));
        for ToolResult { tool_use_id: id, text, .. } in row.results() {
            pairs.entry(id).or_default().1.push(DroppedLine::split_off(text, id).0);
        }
    }
    pairs
}

#[test]
fn prose_and_order_are_unchanged() {
    // The texts of one reply may be joined by a blank line.
    let prose = |rows: &[Row]| -> Vec<(Role, String)> {
        let spoken = rows.iter().filter(|row| !row.text.starts_with(RESTORED));
        spoken.flat_map(|row| row.text.split_terminator("\n\n").map(|text| (row.role, text.to_owned()))).collect()
    };
    let calls = |rows: &[Row]| -> Vec<(usize, String)> {
        let turns = rows
            .split(|row| row.role == Role::User && !row.text.is_empty() && !row.text.starts_with(RESTORED))
            .enumerate();
        turns
            .flat_map(|(turn, rows)| {
                rows.iter().flat_map(|row| &row.tool_uses).map(move |call| (turn, call.tool_use_id.clone()))
            })
            .collect()
    };
    holds_twice(|_, before, after| {
        assert_eq!(prose(&after.rows), prose(before));
        let mut earlier = calls(before).into_iter();
        assert!(calls(&after.rows).iter().all(|call| earlier.any(|old| old == *call)));
    });
}

#[test]
fn pairs_are_intact() {
    holds_twice(|_, before, after| {
        let old = pairs(before);
        for (id, (inputs, results)) in pairs(&after.rows) {
            assert_eq!((inputs.len(), results.len()), (old[id].0.len(), old[id].1.len()), "{id}");
        }
        for (at, row) in after.rows.iter().enumerate() {
            assert!(row.results().iter().all(|result| input_in(&after.rows[..at], &result.tool_use_id).is_some()));
        }
    });
}

#[test]
fn protected_calls_are_unchanged() {
    holds_twice(|case, before, after| {
        let (old, new) = (pairs(before), pairs(&after.rows));
        let newest = pairs(&before[before.len().saturating_sub(case.options.preserve_recent_messages)..]);
        for call in before.iter().flat_map(|row| &row.tool_uses) {
            let id = &*call.tool_use_id;
            if call.tool == "Skill" || newest.contains_key(id) || (old[id].0.len(), old[id].1.len()) != (1, 1) {
                assert_eq!(new.get(id), old.get(id));
            }
        }
    });
}

#[test]
fn hidden_content_keeps_its_row_or_is_put_back_once() {
    holds_twice(|case, before, after| {
        if after.pruned.shortfall == Some(Shortfall::RowsOutOfView) {
            return;
        }
        let restored = |rows: &[Row], text: &str| rows.iter().map(|row| row.text.matches(text).count()).sum::<usize>();
        for id in case.results_with(Attached::Rule) {
            // It travels with the last result of its reply.
            let first = case.row_of_result(id);
            let carrier = first + before[first + 1..].iter().take_while(|row| !row.results().is_empty()).count();
            let is_carried = after.pruned.slots.contains(&Slot::Untouched(carrier));
            assert_eq!(usize::from(is_carried) + restored(&after.rows, &rule_of(id)), 1, "{id}");
        }
        for id in case.results_with(Attached::Unknown) {
            assert!(case.is_untouched(id, after), "{id}");
        }
        assert_eq!(restored(&after.rows, "total_tokens"), 0);
    });
}

#[test]
fn an_image_keeps_its_row_or_leaves_a_note_or_goes_with_its_call() {
    holds_twice(|case, _, after| {
        for id in case.results_with(Attached::Image).filter(|_| case.version == Some("2.1.358")) {
            let says_so = |text: &str| text.lines().any(|line| line.starts_with("[… image "));
            assert!(case.is_untouched(id, after) || result_in(&after.rows, id).is_none_or(says_so), "{id}");
        }
    });
}

#[test]
fn the_local_judge_leaves_whole_lines_in_order_within_the_budget() {
    holds(|case| {
        // The reply in progress keeps a stub whatever the budget.
        let rows = [case.rows.clone(), vec![Row::user("End."), Row::assistant("Ended.")]].concat();
        let after = Case { scores: Vec::new(), ..case.clone() }.prune(&rows);
        // A call that is left alone for its hidden content is outside the budget.
        let budgeted = after.pruned.decisions.iter().filter(|decision| !decision.why.contains("hidden content"));
        let (cuttable, left) = budgeted.fold((0, 0), |sum, one| (sum.0 + one.chars_before, sum.1 + one.chars_after));
        assert!(left as f64 <= cuttable as f64 * case.options.keep_share(), "{left} of {cuttable}");
        let lines = |(inputs, results): &(Vec<&Value>, Vec<&str>)| -> Vec<String> {
            let texts =
                inputs.iter().flat_map(|input| strings(input)).map(|(_, text)| text).chain(results.iter().copied());
            texts
                .flat_map(|text| text.split_terminator('\n'))
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let old = pairs(&rows);
        for (id, pair) in pairs(&after.rows) {
            let mut original = lines(&old[id]).into_iter();
            assert!(
                lines(&pair).iter().all(|line| Marker::read(line).is_some() || original.any(|old| old == *line)),
                "{id}"
            );
        }
    });
}

#[test]
fn every_dropped_call_is_counted_once_and_listed() {
    let counted = |rows: &[Row]| -> usize {
        let lines =
            rows.iter().flat_map(Row::results).flat_map(|it| DroppedLine::split_off(&it.text, &it.tool_use_id).1);
        lines.map(|line| line.calls.count).sum()
    };
    holds_twice(|case, before, after| {
        let dropped: Vec<_> = after.pruned.decisions.iter().filter(|it| it.action == Action::Drop).collect();
        if case.options.keep_share() == 0.0 {
            return assert_eq!(counted(&after.rows), 0);
        }
        // With no call that could carry a line, or no room for even one, there is none.
        if after.pruned.dropped_lists.is_empty() && counted(&after.rows) <= counted(before) {
            return;
        }
        assert_eq!(counted(&after.rows), counted(before) + dropped.len());
        let lists: String = after.pruned.dropped_lists.iter().map(|list| &*list.text).collect();
        assert!(dropped.iter().filter_map(|it| it.reference.as_ref()).all(|reference| lists.contains(reference)));
    });
}

#[test]
fn the_same_input_gives_the_same_output_and_the_sizes_are_true() {
    holds_twice(|case, before, after| {
        assert_eq!(case.prune(before).rows, after.rows);
        let chars = |rows: &[Row]| rows.iter().map(Row::chars).sum::<usize>();
        let sizes = (after.pruned.chars_before, after.pruned.chars_after);
        let weighs_more = [Attached::Rule, Attached::RoutineReminder, Attached::Image];
        if weighs_more.iter().any(|attached| case.results_with(*attached).next().is_some()) {
            assert!(sizes.0 > chars(before) && sizes.1 >= chars(&after.rows));
        } else {
            assert_eq!(sizes, (chars(before), chars(&after.rows)));
        }
    });
}

#[test]
fn no_request_to_jev_has_a_result_or_passes_its_budget() {
    holds(|Case { rows, options, .. }| {
        let compaction = Compaction::new(rows, options, Setting::default()).unwrap();
        let requests = Interview::new(&compaction).requests().unwrap();
        let mut questions = 0;
        for request in &requests {
            let body: Value = serde_json::from_str(&request.body).unwrap();
            assert!(!request.body.contains("OUTPUT"));
            assert!(estimate_tokens(&request.body) <= options.max_request_tokens);
            assert!(estimate_tokens(&body["state"].to_string()) <= options.max_state_tokens);
            questions += body["questions"].as_object().unwrap().len();
        }
        assert!(
            requests.len() == MAX_REQUESTS
                || (requests.len() < MAX_REQUESTS && questions == 2 * compaction.calls().len())
        );
    });
}
