//! What providers demand of a pruned array: reasoning, alternating roles, cache marks and exact numbers.

use fjcd_engine::{Options, Pruned, Setting, formats};
use serde_json::{Value, json};

use crate::support::*;

fn pruned_text(array: &str, keep_budget: f64) -> (String, Pruned) {
    let input = formats::messages(array).unwrap();
    let options = Options { preserve_recent_messages: 2, ..budget(keep_budget) };
    let pruned = prune_with(&input.rows, &options, Setting::default(), |_| None).pruned;
    (serde_json::to_string(&input.array.unwrap().pruned(&input.rows, &pruned.slots)).unwrap(), pruned)
}

fn pruned(messages: &[Value], keep_budget: f64) -> (Vec<Value>, Pruned) {
    let (text, pruned) = pruned_text(&json!(messages).to_string(), keep_budget);
    (serde_json::from_str(&text).unwrap(), pruned)
}

/// A prompt, and eight replies with a call each, the last of which the model is waiting to go on from.
fn anthropic(before_call: impl Fn(usize) -> Vec<Value>) -> Vec<Value> {
    let turn = |at: usize| {
        let id = format!("t{at}");
        let call = json!({"type": "tool_use", "id": id, "name": "Read", "input": {"file_path": id}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": filler(&id, 100)});
        let content = [before_call(at), vec![call]].concat();
        [json!({"role": "assistant", "content": content}), json!({"role": "user", "content": [result]})]
    };
    [json!({"role": "user", "content": "Read."})].into_iter().chain((0..8).flat_map(turn)).collect()
}

/// The same in OpenAI's shape, with these further fields on each reply.
fn openai(fields: impl Fn(usize) -> Value) -> Vec<Value> {
    let turn = |at: usize| {
        let id = format!("t{at}");
        let mut reply = fields(at);
        reply["role"] = "assistant".into();
        reply["tool_calls"] = json!([{"id": id, "type": "function", "function": {"name": "look", "arguments": "{}"}}]);
        [reply, json!({"role": "tool", "tool_call_id": id, "content": filler(&id, 100)})]
    };
    [json!({"role": "user", "content": "Read."})].into_iter().chain((0..8).flat_map(turn)).collect()
}

fn roles(messages: &[Value]) -> Vec<&str> {
    messages.iter().map(|message| message["role"].as_str().unwrap()).collect()
}

#[test]
fn signed_thinking_goes_from_the_reply_in_progress_too() {
    let (after, _) =
        pruned(&anthropic(|_| vec![json!({"type": "thinking", "thinking": "Hm.", "signature": "s"})]), 0.0);
    assert_eq!(after[1]["content"][0]["id"], "t7");
    assert!(!json!(after).to_string().contains("thinking"));
}

#[test]
fn claudes_thinking_goes_from_a_gateways_array() {
    for (key, value) in [
        ("thinking_blocks", json!([{"type": "thinking", "thinking": "Hm.", "signature": "s"}])),
        ("reasoning_details", json!([{"type": "reasoning.text", "text": "Hm.", "format": "anthropic-claude-v1"}])),
    ] {
        let (after, _) = pruned(&openai(|_| json!({key: value, "reasoning_content": "Hm."})), 0.0);
        assert_eq!(roles(&after), ["user", "assistant", "tool"]);
        assert!(!json!(after).to_string().contains("Hm."), "{key}");
    }
}

#[test]
fn other_models_keep_their_reasoning_with_every_call_and_it_counts() {
    let details = json!([{"type": "reasoning.encrypted", "data": "x", "format": "google-gemini-v1"}]);
    let before =
        openai(|_| json!({"content": "On.", "reasoning_content": filler("why", 1000), "reasoning_details": details}));
    let (after, pruned) = pruned(&before, 0.25);
    let real = json!(after).to_string().len() as f64 / json!(before).to_string().len() as f64;
    assert!((pruned.chars_after as f64 / pruned.chars_before as f64 - real).abs() < 0.02 && real > 0.85, "{real}");
    let mut replies = after.iter().filter(|message| message["role"] == "assistant");
    assert!(replies.all(|reply| reply["reasoning_content"].is_string() && reply["reasoning_details"].is_array()));
}

#[test]
fn replies_become_one_where_their_calls_went() {
    let (after, _) = pruned(&openai(|at| json!({"content": format!("Step {at}."), "refusal": null})), 0.0);
    assert_eq!(roles(&after), ["user", "assistant", "tool"]);
    assert_eq!(after[1]["content"], (0..8).map(|at| format!("Step {at}.")).collect::<Vec<_>>().join("\n\n"));
    assert_eq!(after[1]["tool_calls"][0]["id"], "t7");
}

#[test]
fn a_call_stays_between_messages_that_cannot_become_one() {
    let (after, _) = pruned(&openai(|at| json!({"content": "On.", "name": format!("agent{at}")})), 0.0);
    assert_eq!(after.len(), 17);

    let mut interrupted = openai(|_| json!({}));
    interrupted.insert(7, json!({"role": "user", "content": "Wait."}));
    assert_eq!(roles(&pruned(&interrupted, 0.0).0), ["user", "assistant", "tool", "user", "assistant", "tool"]);
}

#[test]
fn the_live_history_starts_at_the_apis_own_summary() {
    let thought = json!({"type": "thinking", "thinking": "Hm.", "signature": "s"});
    let summary = json!({"type": "compaction", "content": "So far."});
    let only_in =
        |turn: usize| anthropic(|at| if at == turn { vec![summary.clone(), thought.clone()] } else { vec![] });
    let (after, nothing_live) = pruned(&only_in(7), 0.0);
    assert!(after == only_in(7) && nothing_live.decisions.is_empty());

    let (after, some_live) = pruned(&only_in(4), 0.0);
    assert_eq!(after[..9], only_in(4)[..9]);
    assert_eq!(some_live.decisions.iter().map(|it| &*it.tool_use_id).collect::<Vec<_>>(), ["t4", "t5", "t6"]);
}

#[test]
fn no_blank_text_is_left_where_a_call_went() {
    let (after, _) = pruned(&anthropic(|_| vec![json!({"type": "text", "text": "\n\n"})]), 0.0);
    assert_eq!((after.len(), after[1]["content"].as_array().unwrap().len()), (3, 2));
    assert_eq!(roles(&pruned(&openai(|_| json!({"content": "\n\n"})), 0.0).0), ["user", "assistant", "tool"]);
}

#[test]
fn a_cache_mark_stays_with_its_shortened_result() {
    let mut before = anthropic(|_| vec![]);
    let mark = json!({"type": "ephemeral", "ttl": "1h"});
    before[2]["content"][0]["content"] = json!([{"type": "text", "text": filler("a", 100), "cache_control": mark}]);
    let (after, _) = pruned(&before, 0.0);
    let part = &after[2]["content"][0]["content"][0];
    assert!(part["cache_control"] == mark && part["text"].as_str().unwrap().starts_with("[… 100 lines cut"));
}

#[test]
fn numbers_come_back_as_they_went() {
    let numbers = "[123456789012345678901234567890,0.10000000000000000001,1.50,-0]";
    let before = json!(anthropic(|_| vec![])).to_string().replace(r#""file_path":"t7""#, &format!(r#""n":{numbers}"#));
    assert!(pruned_text(&before, 0.0).0.contains(numbers));
}
