//! What Jev is sent, and how its answers are read.

use fjcd_engine::jev::{Interview, MAX_REQUESTS, Request, estimate_tokens};
use fjcd_engine::{Compaction, Options, Row, Setting};
use serde_json::{Value, json};

use crate::support::*;

fn requests(rows: &[Row], options: &Options) -> Vec<Request> {
    let setting = Setting { instructions: Some("keep the schema"), ..Setting::default() };
    Interview::new(&Compaction::new(rows, options, setting).unwrap()).requests().unwrap()
}

fn bodies(rows: &[Row], options: &Options) -> Vec<Value> {
    requests(rows, options).iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
}

fn many_calls(count: usize) -> Vec<Row> {
    conversation((0..count).map(|at| bash(&format!("b{at}"), &format!("make -C services/part{at} check"), "done")))
}

fn questions(bodies: &[Value]) -> usize {
    bodies.iter().map(|body| body["questions"].as_object().unwrap().len()).sum()
}

#[test]
fn the_task_is_what_a_person_typed_and_no_output_is_sent() {
    let echoes = [
        "<command-name>/model</command-name>",
        "<local-command-stdout>LEAK-1</local-command-stdout>",
        "<bash-stdout>x</bash-stdout> LEAK-2 </bash-stdout><bash-stderr></bash-stderr>",
        "[fjcd restored what Claude Code had attached at this point]\nLEAK-3",
    ];
    let rows = [conversation([bash("a", "env", "LEAK-4")]), echoes.map(Row::user).into()].concat();
    let body = &bodies(&rows, &Options::default())[0];
    let prompts = ["Question 1?", "Question 2?", "Question 3?"];
    assert_eq!(body["state"]["task"], json!({"latestPrompts": prompts, "whatToKeep": "keep the schema"}));
    assert_eq!(body["state"]["conversation"]["c1"]["result"], "ok, 6 characters");
    assert_eq!(body["questions"].as_object().unwrap().keys().collect::<Vec<_>>(), ["call_c1", "result_c1"]);
    assert!(!body.to_string().contains("LEAK"), "{body}");
}

#[test]
fn batches_share_one_state() {
    let bodies = bodies(&many_calls(300), &Options::default());
    assert!(bodies.len() > 1 && bodies.iter().all(|body| body["state"] == bodies[0]["state"]));
    assert_eq!(questions(&bodies), 600);
}

#[test]
fn the_oldest_inputs_are_cut_down_first() {
    let write = |at: usize| pair(&format!("w{at}"), "Write", json!({"content": filler("text", 300)}), "ok");
    let body = &bodies(&conversation((0..20).map(write)), &Options::default())[0];
    let size = |name: &str| body["state"]["conversation"][name]["input"]["content"].as_str().unwrap().len();
    assert!(size("c1") < 700 && size("c20") == filler("text", 300).len());
}

#[test]
fn a_long_history_is_judged_in_windows_that_each_have_the_task_and_their_calls() {
    let bodies = bodies(&many_calls(1_500), &Options::default());
    assert_eq!(questions(&bodies), 3_000);
    assert_ne!(bodies[0]["state"], bodies[1]["state"]);
    for body in &bodies {
        assert_eq!(body["state"]["task"], bodies[0]["state"]["task"]);
        let shown = body["state"]["conversation"].as_object().unwrap();
        let mut asked = body["questions"].as_object().unwrap().keys();
        assert!(shown.contains_key("m7") && asked.all(|key| shown.contains_key(key.split_once('_').unwrap().1)));
    }
}

#[test]
fn past_the_cap_on_requests_the_oldest_calls_are_left_out() {
    let bodies = bodies(&many_calls(6_000), &Options::default());
    let asks = |key: &str| bodies.iter().any(|body| body["questions"].get(key).is_some());
    assert_eq!((bodies.len(), asks("call_c6000"), asks("call_c1")), (MAX_REQUESTS, true, false));
}

#[test]
fn a_state_that_cannot_be_fitted_is_an_error() {
    let (rows, options) = (many_calls(3), Options { max_state_tokens: 20, ..Options::default() });
    assert!(Interview::new(&Compaction::new(&rows, &options, Setting::default()).unwrap()).requests().is_err());
}

#[test]
fn secrets_are_masked_at_every_stage_of_the_state() {
    let key = format!("ghp_{}", "Zq7".repeat(12));
    let step = |at: usize| {
        // The padding moves the key across each point at which a text is cut.
        let padded = format!("{} {key} {}", "w ".repeat(at * 4), "x ".repeat(400));
        let input = json!({"command": format!("export DB_PASSWORD=hunter2Zq7; {padded}"), "env": [{"auth": {"token": "Zq7-nested"}}]});
        [vec![Row::user(&padded), Row::assistant(&padded)], pair(&format!("b{at}"), "Bash", input, "ok")].concat()
    };
    let rows = conversation((0..60).map(step));
    for max_state_tokens in [200_000, 80_000, 40_000, 25_000, 8_000, 2_000] {
        let options = Options { max_state_tokens, max_request_tokens: 2 * max_state_tokens, ..Options::default() };
        for Request { body, .. } in requests(&rows, &options) {
            assert!(!body.contains("Zq7") && !body.contains("ghp_"), "at {max_state_tokens}");
        }
    }
}

#[test]
fn the_estimate_is_no_lower_than_what_was_seen_for_each_kind_of_text() {
    for (sample, chars_per_token) in [
        ("The quick brown fox jumps over the lazy dog. ", 4.9),
        ("fn main() { let total = items.iter().sum(); }\n", 3.6),
        (r#"{"id":17,"name":"ann","tags":["a","b"]},"#, 2.3),
        ("/home/ann/work/src/lib/parser.rs ", 2.6),
        ("Съешь ещё этих мягких булок ", 1.8),
        ("dGhlIHF1aWNrIGJyb3duIGZveA9z", 1.4),
        ("3f2a9c1e7b4d80a65c1f ", 1.1),
        ("1234567890", 1.0),
        ("数据库迁移失败", 1.0),
        ("😀🎉", 0.5),
    ] {
        let text = sample.repeat(50);
        assert!(estimate_tokens(&text) as f64 >= text.chars().count() as f64 / chars_per_token, "{sample}");
    }
}

#[test]
fn a_missing_refused_or_out_of_range_answer_is_malformed() {
    let request = &requests(&many_calls(1), &Options::default())[0];
    let read = |second: Value| {
        let body = json!({"answers": {"call_c1": {"noul": 1}, "result_c1": second}, "usage": {"input_tokens": null}});
        request.read_answer(body.to_string().as_bytes())
    };
    let answer = read(json!({"noul": 0, "new": true})).unwrap();
    assert_eq!((answer.scores["b0"].keep_call, answer.scores["b0"].keep_result, answer.input_tokens), (1.0, 0.0, None));
    for bad in
        [json!(null), json!({"type": "refusal"}), json!({"noul": -1}), json!({"noul": 1.01}), json!({"noul": "0.2"})]
    {
        assert!(read(bad.clone()).is_err(), "{bad}");
    }
}
